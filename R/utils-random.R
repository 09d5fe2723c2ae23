# R's random state.

get_random_state <- function() globalenv()[[".Random.seed"]]

#' Evaluate code with the same random numbers every time, and leave R's generator as it was
#' @param code An expression.
#' @noRd
with_fixed_seed <- function(code) {
  state <- get_random_state()
  on.exit(rlang::env_bind(globalenv(), .Random.seed = state %||% rlang::zap()))
  # This state selects the default generator, which set.seed() then initialises.
  rlang::env_bind(globalenv(), .Random.seed = 10403L)
  set.seed(1)
  code
}

#' A key for the core's random streams, drawn from R's generator
#' @noRd
new_seed <- function() sum((sample.int(2^26, 2, replace = TRUE) - 1) * c(1, 2^26))

#' Every index up to `n`, or a random `max_count` of them in order
#' @param n,max_count Whole numbers.
#' @noRd
sample_rows <- function(n, max_count) {
  if (n <= max_count) seq_len(n) else sort(sample.int(n, max_count))
}
