# The protocol of Shen et al. (2007): six members, merged by k-modes.

consensus_draws <- 5

new_published_protocol <- function() {
  list(
    name = "published", methods = member_methods[1:3], get_ks = function(consensus_k) 3:7,
    prepare_input = check_no_encoding_arguments, discover = discover_published,
    describe_consensus = function(fit) {
      "Each method's fittest and most stable solutions were merged by k-modes."
    },
    infers_instruments = FALSE, absorbs_small_groups = FALSE, has_pairwise_profile = TRUE
  )
}

#' @param input A list from `prepare_input()`, which is returned.
#' @param transform A character vector, as for `cluster_ensemble()`.
#' @noRd
check_no_encoding_arguments <- function(input, transform) {
  if (length(input$roles$covariates) > 0 || rlang::is_named(transform)) {
    signal_error("argument", c(
      "The published protocol has no {.arg covariates} or {.arg transform}.",
      i = "Use {.code protocol = \"default\"}."
    ))
  }
  input
}

#' @inheritParams discover_subtypes
#' @returns The fields of `discover_subtypes()` that depend on the protocol.
#' @noRd
discover_published <- function(table, design, groups, settings, threads) {
  grid <- settings$grid
  if (!is.null(settings$instruments)) {
    table$schema$weight <- compute_instrument_weights(settings$instruments)
  }
  pool <- new_pool(table, groups, max(grid$k), threads)
  criteria <- build_stability_table(grid, replicate_pool(pool, grid, settings$plan, threads), 0)
  rows <- sample_rows(pool$table$rows, max_consensus_rows)
  sample <- slice_rows(pool$table, rows)
  draws <- run_members(
    pool, grid, rep(list(rows), if (has_missing_values(sample)) consensus_draws else 1), threads
  )
  completed <- draw_table(sample, pool$imputer, threads)
  distances <- sqrt(compute_distances(completed, threads, metric = "squared_euclidean"))
  criteria <- add_fitness(criteria, draws[[1]], sample, distances, threads)
  members <- build_best_k_table(criteria)[c("method", "k", "criterion")]
  members$weight <- rep(1 / nrow(members), nrow(members))
  members$cell <- vctrs::vec_match(members[c("method", "k")], criteria[c("method", "k")])
  votes <- check_cluster_result(collect_published_votes(draws, members), min(grid$k))
  labels <- merge_votes(votes, settings$consensus_k, threads)
  continuum <- test_continuum(pool, rows, grid$k, settings$nulls, threads)
  fit_rule <- function(rows, labels) fit_latent_class_rule(pool, rows, labels, threads)
  assigned <- fit_final_rule(fit_rule, rows, labels, table, design, 0, threads)
  assigned$rule$schema <- table$schema
  c(assigned, list(
    pool = pool, criteria = criteria, members = members, continuum = continuum,
    splits = settings$plan$splits, rows = rows, consensus = labels, votes = votes,
    distances = distances, fit_rule = fit_rule,
    trough = search_troughs(prepare_scores(table, design, groups, settings, threads), threads),
    refit = function(row_sets, k) {
      Map(function(solutions, rows) {
        votes <- if (length(rows) > 1) collect_published_votes(list(solutions), members)
        if (is.null(votes)) rep(1L, length(rows)) else merge_votes(votes, k, threads)
      }, run_members(pool, grid, row_sets, threads), row_sets)
    }
  ))
}

#' Run every member on each set of rows, with a fresh draw of the missing values for each
#' @param pool,grid Lists from `new_pool()` and `new_grid()`.
#' @param row_sets A list of integer vectors: rows of the pool.
#' @param threads A whole number.
#' @noRd
run_members <- function(pool, grid, row_sets, threads) {
  tasks <- tibble::tibble(number = seq_along(row_sets) - 1, rows = row_sets)
  distribute_core_tasks(
    tasks, members_cpp, pool$table, pool$imputer, grid, new_seed(),
    threads = threads, label = "Clustering"
  )
}

#' The members take turns on the draws, a method at a time, so that there are still six votes
#' @param draws A list of results from `run_members()`, all on the same rows.
#' @param members A tibble with each member's `method`, `criterion`, `weight` and grid `cell`.
#' @noRd
collect_published_votes <- function(draws, members) {
  draw <- (match(members$method, unique(members$method)) - 1) %% length(draws) + 1
  labels <- Map(function(d, cell) draws[[d]]$labels[[cell]], draw, members$cell)
  new_vote_table(labels, paste(members$method, members$criterion, sep = "_"), members$weight)
}

#' @param votes An encoded table from `new_vote_table()`.
#' @param k A whole number of clusters, or `NULL` to let the votes decide.
#' @param threads A whole number.
#' @noRd
merge_votes <- function(votes, k, threads) {
  if (!is.null(k)) k <- min(k, count_distinct_rows(votes, k))
  consensus_clusters(as_table_frame(votes), k, threads = threads)$cluster
}

#' The latent class model that describes consensus clusters
#' @param pool A list from `new_pool()`.
#' @param rows An integer vector: the rows of the pool that `labels` is for.
#' @param labels An integer vector that uses every number up to its maximum.
#' @param threads A whole number.
#' @noRd
fit_latent_class_rule <- function(pool, rows, labels, threads) {
  table <- draw_table(slice_rows(pool$table, rows), pool$imputer, threads)
  new_mixture_rule(
    run_core(describe_clusters_cpp, table, labels, threads = threads), "latent_class"
  )
}
