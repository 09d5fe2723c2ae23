#' The values that a cohort did not accept
#'
#' Both functions describe the reading, so they give the same after rows or columns are dropped.
#' The problems hold patients' ids and answers.
#' @param cohort A cohort from [read_cohort()] or [as_cohort()], or a fit that was made from one.
#' @returns `cohort_problems()` gives a tibble, one row a value:
#'   * `source` and `row`: its file, and its row as a spreadsheet would number it. In JSON, SPSS,
#'     Stata and SAS files and in data frames, that is the record's number.
#'   * `id`, `item`, and the `value` as it was typed.
#'   * `problem`: `"out of range"` (a number that the item does not allow), `"unreadable"` (neither
#'     a number nor a label), `"conflict"`, `"ambiguous date"`, or `"no id"` (the row is kept, but
#'     joined to no other).
#'
#'   `cohort_codebook()` gives the codebook, or `NULL` if there is none.
#' @examples
#' codebook <- data.frame(item = "sad", levels = "0::3", missing = "9")
#' cohort <- as_cohort(data.frame(id = c("a", "b", "c"), sad = c(2, 9, 33)), codebook)
#' cohort_problems(cohort)
#' cohort_codebook(cohort)
#' @export
cohort_problems <- function(cohort) {
  if (!missing(cohort) && inherits(cohort, "phenostrata_fit")) cohort <- get_training_data(cohort)
  check_cohort(cohort)$problems
}

#' @rdname cohort_problems
#' @export
cohort_codebook <- function(cohort) {
  is_fit <- !missing(cohort) && inherits(cohort, "phenostrata_fit")
  (if (is_fit) cohort[["reading"]] else check_cohort(cohort))$codebook
}

check_cohort <- function(cohort) {
  (if (!missing(cohort)) get_cohort_metadata(cohort)) %||% signal_error("argument", c(
    "{.arg cohort} must come from {.fn read_cohort} or {.fn as_cohort}.",
    i = "Functions that build a new table, such as {.fn data.frame}, drop a cohort's record."
  ))
}
