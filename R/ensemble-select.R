# Which of the candidate partitions the evidence supports. docs/subtypes.md gives the reasons.

# Log-odds for each unit of evidence. They were fitted on development cohorts and simulations.
evidence_weights <- c(
  agreement = 10.6, tied = 0.9, full = 1.2, diagonal = 1.2, separation = 3, trough = 0.7,
  balance = 2.2
)
# In more rows than this, BIC adds components to fit any departure from a Gaussian shape.
max_bic_rows <- 500

# The floor lets members vote equally when none of them replicates.
compute_vote_weights <- function(stability) proportions(pmax(stability, 1e-3)^6)

#' BIC of the three mixtures that describe each partition, as one column each
#' @param assessment A list from `assess_candidates_cpp()`.
#' @param k An integer vector.
#' @param scores An encoded table.
#' @noRd
compute_candidate_bics <- function(assessment, k, scores) {
  ranks <- assessment$ranks
  # The last two models shrink their variances, so their parameters count for less than 1 each.
  per_cluster <- c(
    ranks[1] + 1, 0.65 * choose(ranks[2] + 2, 2), sum(scores$schema$weight) + 0.5
  )
  row_count <- min(scores$rows, max_bic_rows)
  bics <- outer(k, per_cluster) * log(row_count) -
    2 * assessment$log_likelihoods * row_count / scores$rows
  colnames(bics) <- c("tied", "full", "diagonal")
  bics
}

subtract_column_minima <- function(x) t(t(x) - apply(x, 2, min))

#' The candidates, with all their evidence but the members' votes
#' @param views A list from `draw_views()`.
#' @param labels A list: the labels of each cell of the grid, or `NULL` where it failed.
#' @param separated A list from `find_separated_partitions()`.
#' @param settings A list, as `cluster_ensemble()` makes it.
#' @param threads A whole number.
#' @noRd
assess_candidates <- function(views, labels, separated, settings, threads) {
  cells <- which(lengths(labels) > 0)
  target <- settings$consensus_k
  others <- Filter(function(x) max(x) <= (settings$max_k %||% Inf), separated$partitions)
  if (!is.null(target)) {
    others <- Filter(function(x) max(x) == target, separated$partitions)
    if (!target %in% settings$grid$k) {
      extra <- cluster_score_table(
        views$members, replace(settings$grid, "k", target), threads
      )$labels
      others <- c(others, Filter(length, extra))
    }
  }
  row_count <- views$members$rows
  min_size <- if (is.null(target)) max(3, ceiling(settings$min_share * row_count)) else 1
  partitions <- c(labels[cells], others, list(rep(1L, row_count)))
  assessment <- run_core(
    assess_candidates_cpp, views, partitions, separated$max_k, min_size, threads = threads
  )
  k <- vapply(assessment$partitions, max, 1L)
  bics <- compute_candidate_bics(assessment, k, views$members)
  separation <- assessment$separation
  entropy <- vapply(assessment$partitions, function(x) {
    sizes <- tabulate(x) / row_count
    -sum(sizes * log(sizes))
  }, 1)
  is_eligible <- if (is.null(target)) k >= min(2, max(k)) else k == max(k[k <= target])
  excess_bics <- subtract_column_minima(bics[is_eligible, , drop = FALSE])
  # Where even one cluster beats them all, the full model is too large to tell candidates apart.
  excess_bics[, "full"] <- subtract_column_minima(bics)[is_eligible, "full"]
  evidence <- cbind(
    -log1p(excess_bics / 2),
    separation = (entropy * stats::plogis(2 * (separation[, 1] - 4)))[is_eligible],
    trough = stats::plogis(2 * (separation[is_eligible, 2] - 1)),
    balance = (entropy / log(k))[is_eligible]
  )
  log_odds <- replace(evidence, is.na(evidence), 0) %*% evidence_weights[colnames(evidence)]
  list(
    partitions = assessment$partitions, agreement = assessment$agreement, cells = cells, k = k,
    bics = bics, distance = separation[, 1], trough_z = separation[, 2],
    log_odds = replace(rep(-Inf, length(k)), is_eligible, log_odds)
  )
}

#' The candidate with the highest expected ARI, when each is true in proportion to its odds
#' @param candidates A list from `assess_candidates()`.
#' @param stability A double vector, one for each cell of the grid.
#' @returns A list: its `index`, and every candidate's `agreement` with the members and `support`.
#' @noRd
select_candidate <- function(candidates, stability) {
  voters <- candidates$agreement[, seq_along(candidates$cells), drop = FALSE]
  agreement <- c(voters %*% compute_vote_weights(stability[candidates$cells]))
  log_odds <- candidates$log_odds + evidence_weights[["agreement"]] * agreement
  support <- c(candidates$agreement %*% proportions(exp(log_odds - max(log_odds))))
  index <- which.max(replace(support, log_odds == -Inf, -Inf))
  list(index = index, agreement = agreement, support = support)
}

#' The best supported candidate at each k
#' @inheritParams select_candidate
#' @param selection A list from `select_candidate()`.
#' @noRd
summarise_selection <- function(candidates, selection) {
  by_support <- order(candidates$k, -selection$support)
  best <- by_support[!duplicated(candidates$k[by_support])]
  bics <- subtract_column_minima(candidates$bics[best, , drop = FALSE])
  defined <- function(x) replace(x[best], candidates$k[best] == 1, NA)
  tibble::tibble(
    k = candidates$k[best], support = defined(selection$support),
    agreement = defined(selection$agreement), bic_tied = bics[, "tied"], bic_full = bics[, "full"],
    bic_diagonal = bics[, "diagonal"], separation = defined(candidates$distance),
    trough_z = defined(candidates$trough_z)
  )
}
