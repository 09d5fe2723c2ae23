# A prediction rule gives each row a cluster from that row alone. Fits label their training data
# with it too, so predict() always agrees with them.

#' A rule that picks the nearest prototype
#' @param prototypes A numeric matrix, one column a prototype, in the metric's coordinates.
#' @param metric A string.
#' @param clusters An integer vector: each prototype's cluster.
#' @noRd
new_nearest_rule <- function(prototypes, metric, clusters = seq_len(ncol(prototypes))) {
  list(type = "nearest", prototypes = prototypes, metric = metric, clusters = clusters)
}

#' A rule that picks the most probable component of a mixture
#' @param model A list, as the core stores a mixture.
#' @param family A string.
#' @noRd
new_mixture_rule <- function(model, family) {
  list(type = "mixture", model = model, family = family, clusters = seq_along(model$shares))
}

#' Apply a rule
#' @param rule A list from `new_nearest_rule()`, `new_mixture_rule()` or `fit_score_classifier()`.
#' @param table An encoded table.
#' @param threads A whole number.
#' @param design A numeric matrix from `build_design()`, for a rule on scores.
#' @returns A list with each row's `cluster` (an integer, `NA` with too few answers) and
#'   `n_observed`. It also has the `distance`, or the `probabilities` by cluster and the `surprise`.
#' @noRd
apply_rule <- function(rule, table, threads, design = NULL) {
  result <- switch(rule$type,
    nearest = run_core(nearest_cpp, table, rule$prototypes, rule$metric, threads = threads),
    mixture = run_core(memberships_cpp, table, rule$family, rule$model, threads = threads),
    factor_mixture = run_core(
      classify_cpp, table, rule$scores, design, rule$model, threads = threads
    )
  )
  result$n_observed <- count_observed(table)
  result$cluster <- rule$clusters[result$index]
  result$cluster[result$n_observed < get_min_observed_count(length(table$cells))] <- NA
  if (rule$type != "nearest") {
    result$probabilities <- result$probabilities[, order(rule$clusters), drop = FALSE]
    result$probabilities[is.na(result$cluster), ] <- NA
  }
  result
}

#' New numbers for clusters 1 to `k`: from the largest, and among equals from the first seen
#' @param cluster An integer vector.
#' @param k A whole number.
#' @noRd
rank_by_size <- function(cluster, k) order(order(-tabulate(cluster, k), match(seq_len(k), cluster)))

#' Renumber a rule and its training labels from the largest cluster
#' @param rule A list from `new_nearest_rule()` or `new_mixture_rule()`.
#' @param cluster An integer vector.
#' @noRd
number_by_size <- function(rule, cluster) {
  ranks <- rank_by_size(cluster, max(rule$clusters))
  rule$clusters <- ranks[rule$clusters]
  list(rule = rule, cluster = ranks[cluster])
}

#' @param fit A fit with clusters.
#' @param index An integer vector of cluster numbers.
#' @noRd
as_cluster <- function(fit, index) {
  structure(as.integer(index), levels = fit$names, class = "factor")
}
