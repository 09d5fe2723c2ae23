# Missing codes and entry errors that nobody declared, as a column's observed values show them.
# A sample leaves holes in a scale, so this asks for more evidence than a dictionary's codes need.

sentinel_codes <- c(-1, outer(c(-1, 1), c(
  7, 8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 7777, 8888, 9997, 9998, 9999, 99999, 999999
)))

is_common_sentinel <- function(x) x %in% sentinel_codes

#' Which values are common missing codes that stand apart from the range of the real ones
#' @param x A double vector.
#' @param lower,upper Numbers: that range.
#' @param run A flag: the real values are a run of scores, so any break sets a code apart.
#' @noRd
is_distant_sentinel <- function(x, lower, upper, run) {
  excess <- pmax(lower - x, x - upper)
  if (run) return(excess > 1 & is_common_sentinel(x))
  is_distant <- (abs(x) == 99 | abs(x) > 100) & excess > upper - lower
  negative <- x <= -7 & lower >= 0 & excess > (upper - lower) / 4
  (is_distant | negative) & is_common_sentinel(x)
}

#' The distinct values that remain when the common codes that don't continue them are taken away
#' @param distinct_values A double vector of distinct values, ascending.
#' @noRd
drop_end_sentinels <- function(distinct_values) {
  is_common <- is_common_sentinel(distinct_values)
  is_at_end <- distinct_values < min(distinct_values[!is_common], 0) |
    distinct_values > max(distinct_values[!is_common], 0)
  if (any(is_at_end)) {
    distinct_values[!is_isolated_code(distinct_values, is_at_end)]
  } else {
    distinct_values
  }
}

find_sentinel_codes <- function(values, distinct_values) {
  if (!is_common_sentinel(distinct_values[1]) &&
        !is_common_sentinel(distinct_values[length(distinct_values)])) {
    return(NULL)
  }
  valid_values <- drop_end_sentinels(distinct_values)
  if (length(valid_values) == length(distinct_values)) return(NULL)
  run <- length(valid_values) > 1 && is_ordinal_run(valid_values)
  codes <- distinct_values[is_distant_sentinel(
    distinct_values, valid_values[1], valid_values[length(valid_values)], run
  )]
  if (length(valid_values) == 1) codes <- codes[abs(codes) > 100]
  if (length(codes) > 0 && !is_thin_tail(values, valid_values, codes)) codes
}

# A count that dwindles, such as 0 to 6 and then one 8, has only skipped a value.
is_thin_tail <- function(values, valid_values, codes) {
  top <- valid_values[length(valid_values)]
  count <- function(x) sum(values %in% x)
  length(valid_values) >= 5 && codes[1] == top + 2 && all(diff(codes) == 1) &&
    count(c(top, codes)) <= max(3, 0.02 * sum(!is.na(values))) && count(codes) <= count(top) + 1
}

#' The rare `values` that lie well off a run of `scores`, or `NULL`
#' @param values A double vector: the column.
#' @inheritParams drop_end_sentinels
#' @noRd
find_isolated_outliers <- function(values, distinct_values) {
  has_few_values <- length(distinct_values) %in% 3:(max_ordinal_span + 2)
  if (!has_few_values || !is_integer_valued(distinct_values) || !any(diff(distinct_values) > 2)) {
    return(NULL)
  }
  run_index <- cumsum(c(1, diff(distinct_values) > 2))
  counts <- tabulate(run_index[match(values, distinct_values)])
  scores <- distinct_values[run_index == which.max(counts)]
  outliers <- setdiff(distinct_values, scores)
  rare <- sum(counts) - max(counts) <= max(1, 0.05 * sum(counts))
  if (all(length(outliers) %in% 1:2, length(scores) > 1, is_ordinal_run(scores), rare)) {
    list(values = outliers, scores = range(scores))
  }
}
