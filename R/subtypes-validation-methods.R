#' @rdname validate_subtypes
#' @export
glance.phenostrata_validation <- function(x, ...) {
  tibble::tibble(
    n = check_fit(x)$n, k = x$k, ari = x$ari[1], conf_low = x$ari[2], conf_high = x$ari[3],
    agreement = x[["agreement"]] %||% (sum(diag(x$counts)) / sum(x$counts)),
    verdict = x$new_verdict, p_value = x$p_value
  )
}

#' @rdname validate_subtypes
#' @export
tidy.phenostrata_validation <- function(x, type = c("clusters", "counts"), ...) {
  check_fit(x)
  if (check_choice(type, c("clusters", "counts")) == "clusters") {
    return(tibble::tibble(.cluster = as_cluster(x, seq_len(x$k)), x$clusters))
  }
  tibble::tibble(
    .cluster = as_cluster(x, row(x$counts)), .fresh_cluster = as_cluster(x, col(x$counts)),
    n = as.vector(x$counts)
  )
}

#' @rdname validate_subtypes
#' @export
augment.phenostrata_validation <- function(x, ...) {
  check_no_dots(...)
  added <- tibble::tibble(
    .cluster = get_training_clusters(x), .fresh_cluster = as_cluster(x, x$fresh)
  )
  add_columns(x$data, added)
}

format_validation <- function(fit) {
  overall <- glance(fit)
  c(
    sprintf(
      paste(
        "In a second cohort of %s, the frozen %ss and a fresh clustering agree on %s,",
        "with an ARI of %s (95%% interval %s to %s)."
      ),
      format_count(overall$n, "patient"), get_group_noun(fit), format_percent(overall$agreement),
      format_decimal(overall$ari), format_decimal(overall$conf_low),
      format_decimal(overall$conf_high)
    ),
    sprintf(
      "On its own, that cohort %s (%s).",
      c(
        distinct = "has distinct clusters", inconclusive = "is clustered, but no trough was found",
        continuum = "gives no evidence of distinct clusters"
      )[[overall$verdict]],
      format_p_value(overall$p_value)
    )
  )
}

#' @export
print.phenostrata_validation <- function(x, ...) {
  print_lines(format_validation(x), "")
  print_table(tidy(x))
  invisible(x)
}
