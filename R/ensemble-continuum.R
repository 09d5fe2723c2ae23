max_test_rows <- 2000
max_test_features <- 500
max_continuum_scores <- 200
first_null_count <- 39
significance <- 0.05

#' One row of each group, as relatives and repeat visits are alike and a null's rows are not
#' @inheritParams test_continuum
#' @noRd
sample_independent_rows <- function(pool, rows) {
  rows <- rows[sample.int(length(rows))]
  sort(utils::head(rows[!duplicated(pool$groups[rows])], max_test_rows))
}

# The cohort is standardised along with the nulls, so that under the null they are exchangeable.
standardise_compactness <- function(compactness) {
  spread <- pmax(apply(compactness, 1, stats::sd), 1e-4)
  round(apply((compactness - rowMeans(compactness)) / spread, 2, min), 2)
}

#' Whether the cohort lies well inside one kind of null, or well beyond all of them
#' @param statistics A matrix, as `test_continuum()` returns it.
#' @noRd
is_decided <- function(statistics) {
  any(apply(statistics, 2, function(x) mean(x <= x[1]) > 4 * significance)) ||
    all(apply(statistics, 2, function(x) x[1] < min(x[-1]) - 0.5))
}

#' Test the cohort against a continuum with the same margins and correlations
#'
#' The statistic is k-means' log(within / total sum of squares), standardised against the nulls at
#' each k and taken where it is lowest. The cohort has to beat every kind of null, so the largest
#' p-value counts.
#' @param pool A list from `new_pool()`.
#' @param rows An integer vector: its rows to test.
#' @param ks An integer vector.
#' @param nulls,threads Whole numbers.
#' @param kinds A character vector: the nulls' traits.
#' @param first_count A whole number: the other nulls are drawn only if so many leave it undecided.
#' @returns A list: `p_value`, the numbers of `rows` and `features` tested, and the `statistics`.
#'   These have a column for each kind, and a row for the cohort and then for each null.
#' @noRd
test_continuum <- function(pool, rows, ks, nulls, threads, kinds = c("gaussian", "observed"),
                           first_count = nulls) {
  rows <- sample_independent_rows(pool, rows)
  table <- draw_table(slice_rows(pool$table, rows), pool$imputer, threads)
  if (length(table$cells) > max_test_features) {
    spread <- feature_squares_cpp(table, rep(1L, table$rows))
    table <- slice_columns(table, order(-spread)[seq_len(max_test_features)])
  }
  seeds <- vapply(kinds, function(kind) new_seed(), 1)
  compactness <- NULL
  for (cohorts in unique(list(0:min(first_count, nulls), 0:nulls))) {
    added <- utils::tail(cohorts, length(cohorts) - (ncol(compactness[[1]]) %||% 0))
    compactness <- lapply(rlang::set_names(kinds), function(kind) {
      cbind(compactness[[kind]], distribute_core_tasks(
        added, compactness_cpp, table, kind, ks, seeds[[kind]],
        threads = threads, label = "Testing against a continuum"
      ))
    })
    statistics <- vapply(compactness, standardise_compactness, double(length(cohorts)))
    if (is_decided(statistics)) break
  }
  list(
    p_value = max(apply(statistics, 2, function(x) mean(x <= x[1]))), statistics = statistics,
    rows = table$rows, features = length(table$cells)
  )
}

#' `test_continuum()` on the default protocol's scores
#' @param scored A list from `prepare_scores()`.
#' @inheritParams test_continuum
#' @noRd
test_score_continuum <- function(scored, rows, ks, nulls, threads) {
  scores <- draw_views(scored, rows, threads)$members
  # No copula makes indicators exclude each other, so the most variable one stands for its block.
  by_variance <- order(scores$schema$noise)
  kept <- sort(by_variance[!duplicated(scored$encoding$rules$block[by_variance])])
  scores <- slice_columns(scores, kept)
  scores <- slice_columns(scores, find_top_weighted_columns(scores, max_continuum_scores))
  pool <- list(table = scores, groups = scored$pool$groups[rows])
  kinds <- c("gaussian", "observed", "curved")
  test_continuum(pool, seq_along(rows), ks, nulls, threads, kinds, first_null_count)
}
