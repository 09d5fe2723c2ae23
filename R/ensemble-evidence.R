# Whether the subtypes survive resampling, and whether missing values or sites explain them.

stability_splits <- 15
max_stability_rows <- 1000
max_sites_left_out <- 20

#' Recover the subtypes from random halves
#' @param discovery A list from `discover_subtypes()`.
#' @returns A list: the mean `ari` with the final clusters, and each one's mean `jaccard` index with
#'   its best match (Hennig 2007).
#' @noRd
resample_stability <- function(discovery) {
  if (discovery$k == 1) return(list(ari = NA_real_, jaccard = NA_real_))
  halves <- halves_cpp(discovery$pool$groups, max_stability_rows, stability_splits, new_seed())
  scores <- mapply(function(rows, labels) {
    final <- discovery$cluster[discovery$pool$rows[rows]]
    shared <- table(factor(final, seq_len(discovery$k)), labels)
    jaccard <- shared / (outer(rowSums(shared), colSums(shared), "+") - shared)
    c(adjusted_rand_cpp(final, labels), ifelse(rowSums(shared) > 0, apply(jaccard, 1, max), NA))
  }, halves, discovery$refit(halves, discovery$k))
  means <- unname(rowMeans(scores, na.rm = TRUE))
  list(ari = means[1], jaccard = means[-1])
}

#' Subtypes against sites
#' @inheritParams resample_stability
#' @param site A factor, one for each row of the cohort.
#' @inheritParams discover_subtypes
#' @returns A list: `v`, `p_value`, the cross-table `counts`, and a tibble `left_out`. That gives
#'   the agreement with the final clusters of a rule fitted without each site, over the whole cohort
#'   (`ari`) and over that site alone (`heldout_ari`).
#' @noRd
assess_site_confounding <- function(discovery, site, table, design, threads) {
  pool <- discovery$pool
  table$schema <- discovery$rule$schema %||% table$schema
  table <- slice_rows(table, pool$rows)
  row_sites <- site[pool$rows]
  final <- discovery$cluster[pool$rows]
  sizes <- base::table(row_sites)
  is_testable <- sizes > 0 & length(row_sites) - sizes >= 2 * max(discovery$settings$grid$k)
  tested <- utils::head(names(sort(sizes[is_testable], decreasing = TRUE)), max_sites_left_out)
  row_sets <- lapply(tested, function(name) {
    rows <- which(!row_sites %in% name)
    rows[sample_rows(length(rows), max_consensus_rows)]
  })
  refits <- discovery$refit(row_sets, discovery$k)
  agreement <- vapply(seq_along(tested), function(i) {
    rule <- discovery$fit_rule(row_sets[[i]], as.integer(factor(refits[[i]])))
    cluster <- apply_rule(rule, table, threads, design[pool$rows, , drop = FALSE])$cluster
    site_rows <- which(row_sites == tested[i])
    c(adjusted_rand_cpp(cluster, final), adjusted_rand_cpp(cluster[site_rows], final[site_rows]))
  }, double(2))
  counts <- cross_tabulate(discovery$cluster, site, discovery$k)
  left_out <- tibble::tibble(
    site = as.character(tested), n = as.integer(colSums(counts)[tested]),
    ari = agreement[1, ], heldout_ari = agreement[2, ]
  )
  c(test_association(counts), list(counts = counts, left_out = left_out))
}

#' Subtypes against how much of each row is missing
#' @inheritParams resample_stability
#' @param table An encoded table.
#' @returns A list: `v`, `p_value`, and the proportion of missing values `overall` and `by_cluster`.
#' @noRd
assess_missingness <- function(discovery, table) {
  inapplicable_counts <- tabulate(as.integer(unlist(table$inapplicable)), table$rows)
  applicable_counts <- length(table$cells) - inapplicable_counts
  missing <- (applicable_counts - discovery$n_observed) / pmax(applicable_counts, 1)
  band <- cut(missing, c(-Inf, 0, 0.1, 0.25, 0.5, 1))
  by_cluster <- tapply(missing, factor(discovery$cluster, seq_len(discovery$k)), mean)
  c(
    test_association(cross_tabulate(discovery$cluster, band, discovery$k)),
    list(overall = mean(missing), by_cluster = as.vector(by_cluster))
  )
}

#' Subtypes against a known diagnosis
#' @inheritParams resample_stability
#' @param truth A factor, one for each row of the cohort.
#' @noRd
assess_truth_agreement <- function(discovery, truth) {
  counts <- cross_tabulate(discovery$cluster, truth, discovery$k)
  if (sum(counts) == 0) return(list(ari = NA_real_, purity = NA_real_, counts = counts))
  list(
    ari = adjusted_rand(discovery$cluster, truth),
    purity = cluster_purity(discovery$cluster, truth), counts = counts
  )
}
