# The test for a density trough, which the verdict "distinct" needs.

max_trough_scores <- 150
reference_row_count <- 4000
max_block_patterns <- 200
# The second number of splits is taken where the first leaves z near the critical value.
trough_split_counts <- c(8, 32)

#' The indices of the columns with the most weight, ascending
#' @param table An encoded table.
#' @param count A whole number.
#' @noRd
find_top_weighted_columns <- function(table, count) {
  sort(utils::head(order(-table$schema$weight), count))
}

#' A large continuum with the table's margins and correlations
#' @param table An encoded table without missing values.
#' @param blocks An integer vector, one for each column.
#' @param threads A whole number.
#' @noRd
draw_reference <- function(table, blocks, threads) {
  copies <- ceiling(reference_row_count / table$rows)
  cells <- run_core(draw_reference_cpp, table, copies, new_seed(), threads = threads)
  # A copula's indicators do not exclude each other, so each row takes the nearest observed pattern.
  for (columns in Filter(function(x) length(x) > 1, split(seq_along(blocks), blocks))) {
    patterns <- as.matrix(vctrs::vec_unique(as_table_frame(slice_columns(table, columns))))
    patterns <- utils::head(patterns, max_block_patterns)
    drawn <- cells[, columns] + stats::rnorm(nrow(cells) * length(columns), sd = 0.5)
    closeness <- tcrossprod(cbind(drawn, -0.5), cbind(patterns, rowSums(patterns^2)))
    cells[, columns] <- patterns[max.col(closeness, "first"), ]
  }
  list(schema = table$schema, cells = split_matrix_cpp(cells), rows = nrow(cells))
}

# The two halves of a split are disjoint, so their z statistics add as independent ones do.
combine_halves <- function(mean_z) sqrt(2) * mean_z

compute_trough_p_value <- function(z) stats::pnorm(z, lower.tail = FALSE)

#' Run the search on random halves, and test its strongest trough on the other halves
#' @param scored A list from `prepare_scores()`.
#' @param threads,max_k Whole numbers.
#' @returns A list: `search_z` and `search_p_value`, and what `test_cluster_pairs()` needs.
#' @noRd
search_troughs <- function(scored, threads, max_k = search_max_ks[1]) {
  rows <- sample_independent_rows(scored$pool, seq_len(scored$pool$table$rows))
  table <- draw_views(scored, rows, threads)$search
  columns <- find_top_weighted_columns(table, max_trough_scores)
  table <- slice_columns(table, columns)
  reference <- draw_reference(table, scored$encoding$rules$block[columns], threads)
  z <- NULL
  for (split_count in trough_split_counts) {
    z <- cbind(z, distribute_core_tasks(
      seq(length(z) / 2, split_count - 1), cross_validate_search_cpp, table, reference, max_k,
      new_seed(), threads = threads, label = "Testing for a trough"
    ))
    search_z <- combine_halves(mean(z))
    margin <- abs(search_z - stats::qnorm(1 - significance))
    if (margin > 3 * stats::sd(combine_halves(colMeans(z))) / sqrt(ncol(z))) break
  }
  list(
    search_z = search_z, search_p_value = compute_trough_p_value(search_z), split_count = ncol(z),
    rows = scored$pool$rows[rows], table = table, reference = reference, max_k = max_k
  )
}

#' Test each pair of the final clusters
#'
#' The clusters were found in the same patients, so no pair counts as more significant than the
#' search itself.
#' @param search A list from `search_troughs()`.
#' @param cluster An integer vector, one for each row of the cohort.
#' @param k,threads Whole numbers.
#' @returns A list. Its `p_value` is the search's, or higher if the clusters do not follow a trough:
#'   they have to fall into two groups with one between every pair across them.
#' @noRd
test_cluster_pairs <- function(search, cluster, k, threads) {
  tests <- run_core(
    cross_validate_pairs_cpp, search$table, search$reference, cluster[search$rows], k, search$max_k,
    trough_split_counts[1] * 2, new_seed(), threads = threads
  )
  to_p_value <- function(z) compute_trough_p_value(pmin(z, search$search_z))
  pairs <- unname(which(upper.tri(tests$z), arr.ind = TRUE))
  pairs <- pairs[order(pairs[, 1]), , drop = FALSE]
  c(search[c("search_p_value", "split_count")], list(
    p_value = to_p_value(tests$cut_z), row_count = search$table$rows,
    detectable_separation = compute_detectable_separation(search$table$rows),
    pairs = tibble::tibble(
      cluster_1 = pairs[, 1], cluster_2 = pairs[, 2],
      separation = replace(tests$distances[pairs], is.nan(tests$distances[pairs]), NA),
      statistic = combine_halves(tests$z[pairs]), p_value = to_p_value(.data$statistic)
    )
  ))
}

#' The distance between two equal Gaussian subtypes at which the test has 80% power, or `Inf`
#' @param row_count A whole number.
#' @noRd
compute_detectable_separation <- function(row_count) {
  # A half has to hold several patients of each subtype.
  if (row_count < 2 * min_ensemble_rows) return(Inf)
  distances <- seq(3, 12, by = 0.1)
  z <- combine_halves(compute_expected_z_cpp(distances, row_count / 2))
  min(distances[z >= sum(stats::qnorm(c(1 - significance, 0.8)))], Inf)
}
