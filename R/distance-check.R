#' Check a `dist` that the core will read
#' @param dist The argument.
#' @param threads A whole number.
#' @inheritParams check_count
#' @returns `dist`, stored as doubles.
#' @noRd
check_dist <- function(dist, threads, arg = rlang::caller_arg(dist)) {
  size <- attr(dist, "Size")
  if (!inherits(dist, "dist") || !isTRUE(length(dist) == size * (size - 1) / 2)) {
    signal_error("argument", "{.arg {arg}} must be a {.cls dist}, as {.fn gower_distance} gives.")
  }
  if (size < 2) {
    signal_error("too_few_rows", "{.arg {arg}} has {size} row{?s}, and at least 2 are needed.")
  }
  if (!is.double(dist)) storage.mode(dist) <- "double"
  if (!run_core(valid_distances_cpp, dist, threads = threads)) {
    signal_error("value", c(
      "{.arg {arg}} has distances that are missing, negative, infinite or above 1e30.",
      i = "{.fn gower_distance} gives a distance for every pair, whatever the missing values."
    ))
  }
  dist
}
