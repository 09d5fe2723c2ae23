#' Agreement between two clusterings
#'
#' The adjusted Rand index of Hubert and Arabie (1985). Only subjects labelled in both count.
#' @param x,y Vectors of cluster labels, one for each subject, in the same order.
#' @returns A number: 1 for the same partition, and near 0 for chance agreement.
#' @examples
#' adjusted_rand(c(1, 1, 2, 2), c("b", "b", "a", "a"))
#' @export
adjusted_rand <- function(x, y) {
  pair <- encode_label_pair(x, y)
  adjusted_rand_cpp(pair$x, pair$y)
}

#' Purity of clusters
#'
#' The proportion of subjects whose class is the most frequent in their cluster. Only subjects
#' labelled in both count.
#' @param cluster,truth Vectors of labels, one for each subject, in the same order.
#' @returns A number, at most 1.
#' @examples
#' cluster_purity(c(1, 1, 1, 2), c("a", "a", "b", "b"))
#' @export
cluster_purity <- function(cluster, truth) {
  pair <- encode_label_pair(cluster, truth, c("cluster", "truth"))
  purity_cpp(pair$x, pair$y)
}

#' Weighted kappa between two ratings
#'
#' Cohen's (1968) agreement beyond chance, where a disagreement costs more the further apart the
#' ratings are. Numbers are as far apart as their values, and factor levels as their positions. Only
#' subjects rated in both count.
#' @param x,y Ratings in the same order: both numeric or logical vectors, or both factors with the
#'   same levels or with numbers as levels.
#' @param weights A string: `"linear"` or `"quadratic"` in the distance between ratings.
#' @returns A number: 1 for full agreement, and near 0 for chance.
#' @examples
#' weighted_kappa(c(0, 1, 2, 3, 3), c(0, 1, 1, 3, 2))
#' @export
weighted_kappa <- function(x, y, weights = c("linear", "quadratic")) {
  power <- c(linear = 1L, quadratic = 2L)[[check_choice(weights, c("linear", "quadratic"))]]
  ratings <- get_rating_values(x, y)
  categories <- sort_distinct(c(vctrs::vec_unique(ratings$x), vctrs::vec_unique(ratings$y)))
  if (length(categories) > 5000 || any(abs(categories) > max_magnitude)) {
    signal_error("value", "Ratings must be finite, and take at most 5,000 different values.")
  }
  pair <- check_pair(lapply(ratings, vctrs::vec_match, categories), c("x", "y"))
  weighted_kappa_cpp(pair$x, pair$y, categories, power)
}

get_rating_values <- function(x, y) {
  if (is.factor(x) && is.factor(y)) {
    ratings <- list(x = x, y = y)
    levels <- lapply(ratings, get_factor_levels)
    scale <- levels[[which.max(lengths(levels))]]
    if (all(vapply(levels, function(side) identical(scale[scale %in% side], side), NA))) {
      return(lapply(ratings, function(z) match(as_utf8(levels(z)), scale)[z]))
    }
    # Each rater may have left another point of a numeric scale unused.
    if (all(vapply(levels, function(side) isFALSE(is.unsorted(as_number(side))), NA))) {
      return(lapply(ratings, function(z) as_number(levels(z))[z]))
    }
  } else if (is_rating(x) && is_rating(y)) {
    get_values <- function(z) if (is.object(z)) get_column_values(z, "") else as.vector(+z)
    return(list(x = get_values(x), y = get_values(y)))
  }
  signal_error("argument", c(
    "{.arg x} and {.arg y} must be on one ordered scale.",
    i = "Give numbers in both, or factors with the same levels in the same order."
  ))
}

is_rating <- function(x) is.numeric(x) || is.logical(x)

encode_label_pair <- function(x, y, args = c("x", "y")) {
  check_pair(list(x = encode_label_vector(x, args[1]), y = encode_label_vector(y, args[2])), args)
}

#' @param pair A list of two integer vectors, `x` and `y`.
#' @param args A character vector: the two arguments' names.
#' @noRd
check_pair <- function(pair, args) {
  sizes <- lengths(pair)
  if (sizes[1] != sizes[2]) {
    signal_error("size", c(
      "{.arg {args[1]}} has {format_count(sizes[1], 'label')}, but {.arg {args[2]}} has
       {sizes[2]}.",
      i = "Give each subject a label in both. Use {.code NA} where it is unknown."
    ))
  }
  if (sizes[1] == 0 || (anyNA(pair, recursive = TRUE) && all(is.na(pair$x + pair$y)))) {
    signal_error(
      "too_few_rows", "No subject has a label in both {.arg {args[1]}} and {.arg {args[2]}}."
    )
  }
  pair
}
