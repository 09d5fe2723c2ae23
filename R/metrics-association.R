# Clusters against a categorical variable.

#' A plain matrix of counts: one row a cluster, and one named column a level
#' @param cluster An integer vector from 1 to `k`.
#' @param x A factor.
#' @param k A whole number.
#' @noRd
cross_tabulate <- function(cluster, x, k) {
  counts <- tabulate(cluster + k * (as.integer(x) - 1L), k * nlevels(x))
  matrix(counts, k, dimnames = list(NULL, levels(x)))
}

drop_empty_margins <- function(counts) {
  counts[rowSums(counts) > 0, colSums(counts) > 0, drop = FALSE]
}

#' Pearson's chi-square test and Cramer's V. With nothing to compare, V is 0 and there is no test.
#' @param counts A matrix.
#' @noRd
test_association <- function(counts) {
  counts <- drop_empty_margins(counts)
  if (min(dim(counts)) < 2) return(list(v = 0, statistic = NA_real_, p_value = NA_real_))
  test <- suppressWarnings(stats::chisq.test(counts, correct = FALSE))
  statistic <- unname(test$statistic)
  v <- sqrt(statistic / sum(counts) / (min(dim(counts)) - 1))
  list(v = v, statistic = statistic, p_value = test$p.value)
}

#' Bind one tibble for each pair of clusters
#' @param names A character vector: the clusters.
#' @param describe A function of two cluster numbers that gives a tibble.
#' @noRd
map_cluster_pairs <- function(names, describe) {
  pairs <- if (length(names) > 1) utils::combn(length(names), 2, simplify = FALSE)
  empty_pairs <- tibble::tibble(
    cluster_1 = factor(levels = names), cluster_2 = factor(levels = names)
  )
  vctrs::vec_rbind(empty_pairs, !!!lapply(pairs, function(pair) {
    tibble::tibble(
      cluster_1 = factor(names[pair[1]], names), cluster_2 = factor(names[pair[2]], names),
      describe(pair[1], pair[2])
    )
  }))
}
