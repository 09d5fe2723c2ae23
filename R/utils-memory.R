# Refuses a job that would exceed the memory limit.

#' Refuse a table of distances that cannot fit in memory, before any work is done
#' @param bytes A number: the size of the table.
#' @param rows A number: how many subjects it is for.
#' @noRd
check_memory <- function(bytes, rows) {
  check_gigabytes(
    bytes, sprintf("The distances between %s rows", format_thousands(rows)), "fewer rows"
  )
}

#' @inheritParams check_memory
#' @param description,reduction Strings: what needs the memory, and what would need less.
#' @noRd
check_gigabytes <- function(bytes, description, reduction) {
  limit <- check_number_range(getOption("phenostrata.max_gb", 8), Inf, arg = "phenostrata.max_gb")
  if (bytes > limit * 1e9) {
    signal_error("too_large", c(
      "{description} would take {signif(bytes / 1e9, 3)} GB.",
      i = "The limit is {limit} GB. Use {reduction}, or raise
           {.code options(phenostrata.max_gb =)}."
    ))
  }
}
