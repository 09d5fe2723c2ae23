# A sweep's findings in words. The printout and the report both use these.

format_sweep_finding <- function(fit) {
  overall <- glance(fit)
  sprintf(
    paste(
      "The best subset has %s and a purity of %s, where one cluster of everyone would have %s.",
      "Purities are in-sample: the search chose on these patients, so expect less on new ones.",
      "qsa_pam() gives a held-out figure."
    ),
    format_count(overall$n_features, "feature"), format_decimal(overall$purity),
    format_decimal(overall$baseline)
  )
}

format_sweep_evidence <- function(fit) {
  stages <- vapply(split(fit$searches, fit$searches$stage), function(stage) {
    sprintf(
      "Stage %s, on %s: %s of %s, with a mean purity of %s and a best of %s.", stage$stage[1],
      format_count(c(nrow(fit$candidates), fit$refine)[stage$stage[1]], "feature"),
      format_count(max(stage$run), "run"), format_count(length(unique(stage$size)), "size cap"),
      format_decimal(mean(stage$purity)), format_decimal(max(stage$purity))
    )
  }, "", USE.NAMES = FALSE)
  c(
    paste0("Best subset: ", format_enumeration(fit$schema$name, max_count = 20), "."),
    paste0(
      "Most often chosen: ", format_enumeration(fit$candidates$name[utils::head(fit$ranking, 5)]),
      "."
    ),
    stages,
    paste(format_schedule(fit$schedule), format_count(fit$evaluations, "evaluation"), "in all."),
    if (fit$rows_used < fit$n) {
      sprintf("The searches used a random %s of the rows.", format_thousands(fit$rows_used))
    },
    format_unknown_classes(fit)
  )
}

#' @export
print.phenostrata_sweep <- function(x, ...) {
  print_lines(format_sweep_finding(check_fit(x)), "")
  print_lines(format_sweep_evidence(x), format_features(use_candidate_schema(x)))
  invisible(x)
}
