member_methods <- c("kmeans", "hclust", "gmm", "pam", "lca", "tied_gmm", "full_gmm")
max_ensemble_k <- 30
# Splits draw on a random pool of this many rows at most, which keeps memory flat in larger cohorts.
max_pool_rows <- 20000

#' How well clusterings replicate across halves of a cohort
#'
#' Replication analysis (Breckenridge 1989), as Shen et al. (2007) use it. Each split clusters two
#' random halves. A random forest is trained on one half's clusters and labels the other half, and
#' the adjusted Rand index compares those labels with that half's own clusters.
#'
#' Features are scaled to 0-1, and each split gets a fresh draw of the missing values from
#' [fit_imputer()]'s model. High stability does not show that subtypes exist: bands of a continuum
#' replicate well too. [cluster_ensemble()] tests for that.
#' @inheritParams cluster_hclust
#' @inheritParams gower_distance
#' @param data A data frame or matrix, with one row a subject. See [phenostrata-package] for how
#'   its columns are read.
#' @param k A vector of whole numbers from 2 to 30: the numbers of clusters to try.
#' @param methods A character vector from `"kmeans"`, `"hclust"`, `"gmm"`, `"pam"` (on Gower
#'   distance), `"lca"` (a latent class model), and two Gaussian mixtures on principal components
#'   that allow correlation within a cluster: `"tied_gmm"`, with one covariance matrix, and
#'   `"full_gmm"`, with one for each cluster. These two label the other half themselves.
#' @param splits A whole number: how many random splits.
#' @param trees A whole number: how many trees in each forest.
#' @param group A column name, bare or quoted. Rows that share a value, such as siblings or one
#'   patient's visits, stay on one side of every split.
#' @param starts A whole number: how many starts k-means takes.
#' @param max_half A whole number up to 10,000: the most rows in a half.
#' @returns A tibble of `split`, `method`, `k` and `ari`. `ari` is `NA` where a half had fewer than
#'   `k` distinct rows.
#' @examples
#' set.seed(1)
#' stability <- replicate_clusters(iris[1:4], k = 2:4, splits = 20)
#' aggregate(ari ~ method + k, stability, mean)
#' @export
replicate_clusters <- function(data, k = 3:7, methods = c("kmeans", "hclust", "gmm"), splits = 200,
                               trees = 100, features = NULL, group = NULL,
                               linkage = c("ward", "average", "complete", "single"), starts = 10,
                               max_half = 5000, threads = getOption("phenostrata.threads", 2)) {
  grid <- new_grid(k, methods, linkage, starts)
  plan <- new_resampling_plan(splits, trees, max_half)
  input <- prepare_input(data, rlang::enquo(features), list(group = rlang::enquo(group)))
  pool <- new_pool(input$table, get_group_indices(input), max(grid$k), threads)
  ari <- replicate_pool(pool, grid, plan, threads)
  cells <- list_grid_cells(grid)
  tibble::tibble(
    split = as.vector(col(ari)), method = cells$method[row(ari)], k = cells$k[row(ari)],
    ari = as.vector(ari)
  )
}

#' Checked settings for the members
#' @inheritParams replicate_clusters
#' @noRd
new_grid <- function(k, methods, linkage, starts = 10) {
  list(
    k = check_count(k, min = 2, max = max_ensemble_k, several = TRUE),
    methods = check_choice(methods, member_methods, several = TRUE),
    linkage = check_choice(linkage, linkages), starts = check_count(starts, max = 1000)
  )
}

list_grid_cells <- function(grid) {
  tibble::tibble(
    method = rep(grid$methods, each = length(grid$k)), k = rep(grid$k, length(grid$methods))
  )
}

new_resampling_plan <- function(splits, trees, max_half) {
  list(
    splits = check_count(splits, max = 100000), trees = check_count(trees, max = 100000),
    max_half = check_count(max_half, min = max_ensemble_k, max = max_pairwise_rows)
  )
}

#' Stop unless the rows can be split into halves that each hold k clusters
#' @inheritParams new_pool
#' @returns `groups`, numbered from 1.
#' @noRd
check_pool_size <- function(groups, k) {
  if (length(groups) < 2 * k) {
    signal_error("k_too_large", c(
      "{.arg k} is {k}, but half of the data holds only {length(groups) %/% 2} row{?s}.",
      i = "Each half is clustered on its own, so ask for fewer clusters."
    ))
  }
  groups <- as.vector(vctrs::vec_group_id(groups))
  if (max(groups) < 4) {
    signal_error("too_few_rows", c(
      "{.arg group} has only {max(groups)} group{?s}, and at least 4 are needed to split them.",
      i = "It is for families or repeat visits. For a hospital or centre, use {.arg site}."
    ))
  }
  groups
}

count_half_rows <- function(pool, plan) min(plan$max_half, pool$table$rows %/% 2)

#' The rows that resampling draws on, with the model that imputes their missing values
#' @param table An encoded table.
#' @param groups An integer vector, one for each row.
#' @param k A whole number: the most clusters wanted.
#' @param threads A whole number.
#' @returns A list: the pool's `rows`, `table`, `groups` and `imputer` (`NULL` if complete).
#' @noRd
new_pool <- function(table, groups, k, threads) {
  rows <- select_rows_to_cluster(table, k, max_pool_rows)
  groups <- check_pool_size(groups[rows], k)
  table <- slice_rows(table, rows)
  imputer <- if (has_missing_values(table)) fit_factor_model(table, threads)
  list(rows = rows, table = table, groups = groups, imputer = imputer)
}

#' Adjusted Rand indices: one row a cell of the grid, and one column a split
#' @param pool,grid,plan Lists from `new_pool()`, `new_grid()` and `new_resampling_plan()`.
#' @param threads A whole number.
#' @param splits A vector of split numbers, from 1.
#' @noRd
replicate_pool <- function(pool, grid, plan, threads, splits = seq_len(plan$splits)) {
  plan$groups <- pool$groups
  ari <- distribute_core_tasks(
    splits - 1, replicate_cpp, pool$table, pool$imputer, grid, plan, new_seed(),
    threads = threads, label = "Replicating"
  )
  replace(ari, is.nan(ari), NA)
}
