# The ensemble's steps, in order. docs/subtypes.md explains each.

# The consensus is found on this many rows at most, and its rule assigns the others.
max_consensus_rows <- 3000
min_ensemble_rows <- 10

#' Everything that differs between the protocols
#' @param name A string, as in a fit's `settings$protocol`.
#' @returns A list. `methods` and `get_ks(consensus_k)` are the default grid.
#'   `prepare_input(input, transform)` checks or completes the input, `discover()` takes the
#'   arguments of `discover_subtypes()`, and `describe_consensus(fit)` writes the methods sentence.
#'   The other fields are `name` and flags.
#' @noRd
get_protocol <- function(name) {
  switch(name, default = new_default_protocol(), published = new_published_protocol())
}

#' The default values of k that this table can support
#' @param table An encoded table.
#' @param defaults An integer vector.
#' @noRd
get_default_ks <- function(table, defaults) {
  observed <- slice_rows(table, find_clusterable_rows(table, min_ensemble_rows))
  max_count <- max(2, min(observed$rows %/% 4, count_distinct_rows(observed, max(defaults))))
  if (max_count < min(defaults)) max_count else defaults[defaults <= max_count]
}

#' The ensemble itself, on an encoded table
#' @param table An encoded table.
#' @param design A numeric matrix from `build_design()`.
#' @param groups An integer vector, one for each row.
#' @param settings A list, as `cluster_ensemble()` makes it.
#' @param threads A whole number.
#' @returns A list. Besides the results, it has the protocol's functions `refit(row_sets, k)`, which
#'   gives the consensus on each set of the pool's rows, and `fit_rule(rows, labels)`.
#' @noRd
discover_subtypes <- function(table, design, groups, settings, threads) {
  find_clusterable_rows(table, min_ensemble_rows)
  result <- get_protocol(settings$protocol)$discover(table, design, groups, settings, threads)
  k <- max(result$rule$clusters)
  if (k < (settings$consensus_k %||% k)) {
    signal_warning(
      "fewer_clusters", "Only {k} of the {settings$consensus_k} clusters could be told apart."
    )
  }
  result$trough <- test_cluster_pairs(result$trough, result$cluster, k, threads)
  rows <- result$pool$rows[result$rows]
  c(result, list(
    settings = settings, k = k, verdict = decide_verdict(result$trough, result$continuum, k),
    sample = list(
      rows = rows, consensus = result$consensus, votes = result$votes,
      silhouette = compute_silhouettes(result$cluster[rows], result$distances, threads)
    )
  ))
}

#' @param trough,continuum Lists with a `p_value`.
#' @param k A whole number.
#' @noRd
decide_verdict <- function(trough, continuum, k) {
  if (trough$p_value <= significance) return("distinct")
  is_clustered <- trough$search_p_value <= significance || continuum$p_value <= significance
  if (k > 1 && is_clustered) "inconclusive" else "continuum"
}
