# The default protocol: members and a trough search propose partitions of the scores, and the one
# that the evidence supports best becomes the consensus.

first_split_count <- 32
split_bootstrap_count <- 40
search_repeats <- 3
# The candidates' starts are fixed, so that near ties between them do not turn on the user's seed.
candidate_seed <- 1
# The search starts with the first limit on k, and takes the second if it comes close to it.
search_max_ks <- c(16, 30)

new_default_protocol <- function() {
  list(
    name = "default", methods = member_methods,
    get_ks = function(consensus_k) 2:max(8, consensus_k),
    prepare_input = function(input, transform) add_identifier_group(input),
    discover = discover_default, describe_consensus = describe_default_consensus,
    infers_instruments = TRUE, absorbs_small_groups = TRUE, has_pairwise_profile = FALSE
  )
}

#' @param fit An ensemble. One of format 1 has no `selection`, and was made by another method.
#' @noRd
describe_default_consensus <- function(fit) {
  if (is.null(fit[["selection"]])) {
    return(paste(
      "Solutions were weighted by the fourth power of their stability, and merged by average",
      "linkage on their co-association. A subtype was divided where it too rejected a continuum."
    ))
  }
  paste(
    "Further partitions came from merging mixture components that no density trough separated",
    "(Hennig 2010). Partitions were weighted by their agreement with the stable solutions, their",
    "BIC and their separation. That with the highest expected adjusted Rand index was selected."
  )
}

#' The encoding, and the pool of its scores
#' @inheritParams discover_subtypes
#' @returns A list: the `encoding`, and a `pool` whose `rows` are the cohort's.
#' @noRd
prepare_scores <- function(table, design, groups, settings, threads) {
  min_rows <- max(min_ensemble_rows, 2 * settings$grid$k)
  encoding <- fit_encoding(table, design, settings, min_rows, threads)
  scores <- encoding$scores
  imputer <- if (has_missing_values(scores)) fit_factor_model(scores, threads)
  groups <- check_pool_size(groups[encoding$rows], max(settings$grid$k))
  list(
    encoding = encoding[setdiff(names(encoding), c("rows", "scores"))],
    pool = list(rows = encoding$rows, table = scores, groups = groups, imputer = imputer)
  )
}

#' Some rows' scores with their missing values drawn, under the members' and the search's weights
#' @param scored A list from `prepare_scores()`.
#' @param rows An integer vector: rows of the pool.
#' @param threads A whole number.
#' @noRd
draw_views <- function(scored, rows, threads) {
  pool <- scored$pool
  members <- search <- draw_table(slice_rows(pool$table, rows), pool$imputer, threads)
  search$schema$weight <- scored$encoding$rules$search_weight
  list(members = members, search = search)
}

#' @param views A list from `draw_views()`.
#' @param repeats,threads Whole numbers.
#' @param max_ks An integer vector: the limits on k to try in turn.
#' @returns A list: the distinct `partitions`, and the `max_k` that was used.
#' @noRd
find_separated_partitions <- function(views, repeats, threads, max_ks = search_max_ks) {
  for (max_k in max_ks) {
    partitions <- run_core(
      find_separated_partitions_cpp, views, max_k, repeats, candidate_seed,
      threads = threads, label = "Searching for troughs"
    )
    if (max(0, vapply(partitions, max, 1L)) < 0.75 * max_k) break
  }
  list(partitions = unique(lapply(partitions, function(x) match(x, unique(x)))), max_k = max_k)
}

#' Every member's solution on a table without missing values
#' @param table An encoded table.
#' @param grid A list from `new_grid()`.
#' @param threads A whole number.
#' @noRd
cluster_score_table <- function(table, grid, threads) {
  task <- list(number = 0, rows = list(seq_len(table$rows)))
  run_core(
    members_cpp, task, table, NULL, grid, candidate_seed, threads = threads, label = "Clustering"
  )[[1]]
}

#' Replicate in batches that double, until bootstrap samples of the splits select the same k
#' @param pool,grid,plan Lists, as for `replicate_pool()`.
#' @param candidates A list from `assess_candidates()`.
#' @param threads A whole number.
#' @returns A matrix, as from `replicate_pool()`.
#' @noRd
replicate_until_decided <- function(pool, grid, plan, candidates, threads) {
  ari <- NULL
  repeat {
    completed_count <- ncol(ari) %||% 0
    splits <- seq(
      completed_count + 1, min(plan$splits, max(first_split_count, 2 * completed_count))
    )
    ari <- cbind(ari, replicate_pool(pool, grid, plan, threads, splits))
    if (ncol(ari) == plan$splits) return(ari)
    selected <- replicate(split_bootstrap_count, {
      resampled <- ari[, sample.int(ncol(ari), replace = TRUE), drop = FALSE]
      select_candidate(candidates, rowSums(resampled, na.rm = TRUE) / ncol(ari))$index
    })
    if (length(unique(candidates$k[selected])) == 1) return(ari)
  }
}

#' @inheritParams discover_subtypes
#' @returns The fields of `discover_subtypes()` that depend on the protocol.
#' @noRd
discover_default <- function(table, design, groups, settings, threads) {
  scored <- prepare_scores(table, design, groups, settings, threads)
  pool <- scored$pool
  # Without discrete scores, a latent class model is the diagonal Gaussian mixture.
  if ("gmm" %in% settings$grid$methods && all(pool$table$schema$type == "continuous")) {
    settings$grid$methods <- setdiff(settings$grid$methods, "lca")
  }
  grid <- settings$grid
  rows <- sample_rows(pool$table$rows, max_consensus_rows)
  views <- draw_views(scored, rows, threads)
  solutions <- cluster_score_table(views$members, grid, threads)
  separated <- find_separated_partitions(views, search_repeats, threads)
  trough <- search_troughs(scored, threads, separated$max_k)
  candidates <- assess_candidates(views, solutions$labels, separated, settings, threads)

  plan <- settings$plan
  # Without a trough, near ties between partitions are real, and more splits would not break them.
  if (trough$search_p_value > significance) plan$splits <- min(plan$splits, 2 * first_split_count)
  ari <- replicate_until_decided(pool, grid, plan, candidates, threads)
  half <- count_half_rows(pool, plan)
  criteria <- build_stability_table(grid, ari, half / (pool$table$rows - half))
  distances <- compute_distances(views$members, threads)
  criteria <- add_fitness(criteria, solutions, views$members, distances, threads)
  selection <- select_candidate(candidates, criteria$stability)
  labels <- candidates$partitions[[selection$index]]
  members <- criteria[c("method", "k")]
  members$criterion <- "stability"
  members$weight <- compute_vote_weights(criteria$stability)

  fit_rule <- function(rows, labels, is_calibrated = FALSE) {
    completed <- draw_views(scored, rows, threads)$members
    rules <- vctrs::vec_rbind(scored$encoding$rules, scored$encoding$unweighted_rules)
    fit_score_classifier(completed, labels, rules, is_calibrated, threads)
  }
  min_share <- if (is.null(settings$consensus_k)) settings$min_share else 0
  fit_calibrated_rule <- function(rows, labels) fit_rule(rows, labels, is_calibrated = TRUE)
  # A refit repeats the search only if that found what no member did.
  closest_member <- max(0, candidates$agreement[selection$index, seq_along(candidates$cells)])
  search <- list(max_k = separated$max_k, repeats = as.integer(closest_member <= 0.9))
  refit <- function(row_sets, k) {
    settings$grid$k <- settings$consensus_k <- k
    # Each member votes with its stability at the nearest k that was replicated.
    stability <- criteria$stability[criteria$k == grid$k[which.min(abs(grid$k - k))]]
    lapply(row_sets, refit_default, scored, settings, stability, search, threads)
  }
  vote_names <- paste(members$method, members$k, sep = "_")
  assigned <- fit_final_rule(fit_calibrated_rule, rows, labels, table, design, min_share, threads)
  c(assigned, scored, list(
    criteria = criteria, members = members, trough = trough, splits = ncol(ari), rows = rows,
    continuum = test_score_continuum(scored, rows, grid$k, settings$nulls, threads),
    selection = summarise_selection(candidates, selection), consensus = labels,
    votes = new_vote_table(solutions$labels, vote_names, members$weight), distances = distances,
    fit_rule = fit_rule, refit = refit
  ))
}

#' The consensus at `settings$consensus_k` on other rows of the pool
#' @inheritParams draw_views
#' @inheritParams assess_candidates
#' @param stability A double vector, one for each method.
#' @param search A list: the trough search's `max_k` and `repeats`.
#' @noRd
refit_default <- function(rows, scored, settings, stability, search, threads) {
  if (length(rows) < 2 * settings$consensus_k) return(rep(1L, length(rows)))
  views <- draw_views(scored, rows, threads)
  labels <- cluster_score_table(views$members, settings$grid, threads)$labels
  if (all(lengths(labels) == 0)) return(rep(1L, length(rows)))
  separated <- find_separated_partitions(views, search$repeats, threads, search$max_k)
  candidates <- assess_candidates(views, labels, separated, settings, threads)
  candidates$partitions[[select_candidate(candidates, stability)$index]]
}

#' The factor mixture that expresses consensus clusters
#' @param scores An encoded table without missing values.
#' @param labels An integer vector that uses every number up to its maximum.
#' @param rules A tibble: the rules that made `scores`, then those without weight.
#' @param is_calibrated A flag.
#' @param threads A whole number.
#' @noRd
fit_score_classifier <- function(scores, labels, rules, is_calibrated, threads) {
  model <- run_core(
    fit_classifier_cpp, scores, labels, is_calibrated, new_seed(),
    threads = threads, label = "Learning the rule"
  )
  list(type = "factor_mixture", scores = rules, model = model, clusters = seq_len(max(labels)))
}
