# What the printouts of all fits share.

#' Which features a fit used, as sentences
#' @param fit A fit.
#' @noRd
format_features <- function(fit) {
  if (is.null(fit$schema)) return(NULL)
  types <- table(fit$schema$type)
  c(
    sprintf(
      "Features (%s): %s.", format_enumeration(paste(types, names(types))),
      format_enumeration(fit$schema$name)
    ),
    format_excluded_columns(fit$set_aside), format_missing_codes(fit[["missing_codes"]])
  )
}

format_fitted_rows <- function(fit) {
  overall <- glance(fit)
  sprintf(
    "fitted to %s in which %s of the cells are missing", format_count(overall$n, "row"),
    format_percent(overall$missing)
  )
}

#' @export
summary.phenostrata_fit <- function(object, ...) {
  structure(list(overall = glance(object), details = tidy(object)), class = "phenostrata_summary")
}

#' @export
print.phenostrata_summary <- function(x, ...) {
  print_table(x$overall)
  cat("\n")
  print(x$details)
  invisible(x)
}
