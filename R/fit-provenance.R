# What is needed to make a fit again.

#' @param input A list from `prepare_input()`, or `NULL`.
#' @returns A list. Its `random_state` is R's from before the fit, if the fit drew from it.
#'   `is_random` says whether it did, or is `NULL` if that is not known.
#' @noRd
new_provenance <- function(input) {
  is_random <- if ("random_state" %in% names(input)) {
    !identical(input$random_state, get_random_state())
  }
  list(
    version = unname(getNamespaceVersion("phenostrata")), r_version = as.character(getRversion()),
    is_random = is_random, random_state = if (isTRUE(is_random)) input$random_state
  )
}
