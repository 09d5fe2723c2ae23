# Distinct values, counts and samples of vectors.

#' @param cells A vector.
#' @param keys A vector or data frame: what makes two cells the same.
#' @noRd
index_distinct <- function(cells, keys = cells) {
  index <- vctrs::vec_group_id(keys)
  values <- vector(typeof(cells), attr(index, "n"))
  attributes(index) <- NULL
  values[index] <- cells
  list(values = values, index = index)
}

#' Which columns are numbers without a class or any other attribute
#' @param columns A list.
#' @noRd
are_unclassed_numbers <- function(columns) {
  columns <- unname(columns)
  vapply(columns, is.numeric, NA) & lengths(lapply(columns, attributes)) == 0
}

# In an order that does not depend on the locale, or on a factor's levels.
sort_distinct <- function(values) {
  distinct_values <- vctrs::vec_unique(values)
  distinct_values[order(distinct_values, na.last = NA, method = "radix")]
}

#' A list of the distinct values of `x` in order of appearance (`key`), and the `count` of each
#' @param x A vector. Its missing values are left out.
#' @noRd
count_values <- function(x) {
  key <- vctrs::vec_unique(x[!is.na(x)])
  list(key = key, count = tabulate(match(x, key), length(key)))
}

#' The elements of a named list of vectors, each under its vector's name, or `NULL` if there is none
#' @param vectors A named list.
#' @noRd
unlist_by_name <- function(vectors) {
  names <- rep(names(vectors), lengths(vectors))
  if (length(names) > 0) rlang::set_names(unlist(vectors), names)
}

#' At most `max_count` elements, spread through `x` without using R's generator
#' @param x A vector.
#' @param max_count A whole number.
#' @noRd
sample_evenly <- function(x, max_count) x[unique(round(seq(1, length(x), length.out = max_count)))]
