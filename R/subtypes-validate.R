#' Check whether subtypes recur in a second cohort
#'
#' Labels the new cohort twice: by the fit's frozen prediction rule, and by a fresh ensemble with
#' the same settings and number of clusters. If the subtypes are real, the two agree.
#'
#' Bands of a continuum recur too, so the new cohort gets its own verdict. A feature that it lacks
#' altogether can be a column of `NA`. The fit may have been through [strip_data()].
#' @param fit A fit from [find_subtypes()] or [cluster_ensemble()].
#' @param new_data A data frame or matrix with the fit's features, or the path of a delimited file.
#'   If it has the fit's `group` column, that is honoured.
#' @param splits A whole number: how many splits the fresh ensemble takes. `NULL` takes the fit's.
#' @param object,x A result of `validate_subtypes()`.
#' @param type A string. For `tidy()`, `"clusters"` or `"counts"`. For `autoplot()`, `"counts"`.
#' @param ... Not used.
#' @inheritParams gower_distance
#' @returns A fit of class `phenostrata_validation`.
#'   * `glance()`: the `ari` between the two labellings, with a 95% bootstrap interval over patients
#'     (`conf_low`, `conf_high`) that takes both as fixed. Also the share in `agreement`, and the
#'     new cohort's `verdict` and `p_value`.
#'   * `tidy()`: for each subtype, its `size` in the new cohort, that of the fresh cluster matched
#'     to it (`fresh_size`), and their `jaccard` index. `profile_correlation` compares its original
#'     standardised means with that fresh cluster's. `in_group_proportion` is the share of its new
#'     patients whose nearest neighbour is in it too (Kapp and Tibshirani 2007).
#'   * `augment()`: the new cohort with the frozen `.cluster` and the matched `.fresh_cluster`.
#' @examples
#' set.seed(1)
#' first <- sample(nrow(MASS::biopsy), 350)
#' fit <- find_subtypes(MASS::biopsy[first, ], truth = class, splits = 10, nulls = 39)
#' validate_subtypes(fit, MASS::biopsy[-first, ])
#' @export
validate_subtypes <- function(fit, new_data, splits = NULL,
                              threads = getOption("phenostrata.threads", 2)) {
  check_fit(fit, "ensemble", "find_subtypes() or cluster_ensemble()")
  if (missing(new_data) || is.null(new_data)) as_input(arg = "new_data")
  if (fit$k == 1) {
    signal_error("argument", "The fit has only one group, so there is nothing to validate.")
  }
  input <- prepare_prediction(fit, new_data)
  input$roles <- Filter(function(name) name %in% names(input$data), fit$roles["group"])
  input <- add_identifier_group(input)
  predicted <- predict_clusters(fit, input, "cluster", threads)$.cluster
  discovery <- refit_ensemble(fit, input, splits, threads)

  overlap <- cross_tabulate(as.integer(predicted), factor(discovery$cluster, seq_len(fit$k)), fit$k)
  refitted <- solve_assignment(overlap)[discovery$cluster]
  counts <- cross_tabulate(as.integer(predicted), as_cluster(fit, refitted), fit$k)
  clusters <- tibble::tibble(
    size = as.integer(rowSums(counts)), fresh_size = as.integer(colSums(counts)),
    jaccard = diag(counts) / pmax(rowSums(counts) + unname(colSums(counts)) - diag(counts), 1),
    profile_correlation = correlate_profiles(
      fit$profile,
      compute_cluster_profile(
        mask_invalid_cells(input$table, discovery[["encoding"]]$artefacts), refitted, fit$k
      )
    ),
    in_group_proportion = compute_in_group_proportions(
      discovery, as.integer(predicted), fit$k, threads
    )
  )
  fields <- list(
    k = fit$k, names = fit$names, verdict = fit$verdict, cluster = as.integer(predicted),
    fresh = refitted,
    counts = counts, clusters = clusters, ari = bootstrap_ari(counts),
    new_verdict = discovery$verdict, p_value = discovery$trough$p_value
  )
  new_fit(input, fields, "validation")
}

#' Run the fit's ensemble on the features that vary in a new cohort
#' @inheritParams validate_subtypes
#' @param input A list with the new cohort's `data`, `table` and `roles`.
#' @noRd
refit_ensemble <- function(fit, input, splits, threads) {
  table <- input$table
  distinct_values <- lapply(table$cells, function(cells) distinct_values_cpp(cells)$values)
  non_constant <- which(lengths(distinct_values) > 1)
  if (length(non_constant) == 0) {
    signal_error("no_features", "No feature varies between the rows of {.arg new_data}.")
  }
  names(non_constant) <- table$schema$name[non_constant]
  table <- new_table(lapply(non_constant, function(j) {
    # New values between or beyond an item's levels could make too many for it to stay ordinal.
    type <- table$schema$type[j]
    if (length(distinct_values[[j]]) > table$schema$distinct[j] + max_ordinal_span) {
      type <- "continuous"
    }
    describe_column(table$cells[[j]], type, table$schema$labels[[j]])
  }))
  settings <- fit$settings
  settings$plan$splits <- check_count(
    splits %||% settings$plan$splits, max = 100000, arg = "splits"
  )
  settings$consensus_k <- fit$k
  settings$grid$k <- get_default_ks(table, settings$grid$k)
  settings$instruments <- settings$instruments[non_constant]
  settings$transforms <- settings$transforms[non_constant]
  design <- build_design(fit[["covariates"]], input$data)
  discover_subtypes(table, design, get_group_indices(input), settings, threads)
}

#' The row for each column that gives the largest total: the Hungarian method
#' @param overlap A square matrix.
#' @noRd
solve_assignment <- function(overlap) {
  k <- nrow(overlap)
  row_potential <- double(k)
  column_potential <- double(k + 1)
  matched_row <- integer(k + 1)
  for (new_row in seq_len(k)) {
    # Grow a shortest path from a spare column that holds `new_row` to a free column.
    column <- k + 1
    matched_row[column] <- new_row
    slack <- rep(Inf, k + 1)
    predecessor <- integer(k + 1)
    visited <- logical(k + 1)
    while (matched_row[column] != 0) {
      visited[column] <- TRUE
      row <- matched_row[column]
      cost <- c(-overlap[row, ], Inf) - row_potential[row] - column_potential
      is_improved <- !visited & cost < slack
      slack[is_improved] <- cost[is_improved]
      predecessor[is_improved] <- column
      column <- which.min(replace(slack, visited, Inf))
      step <- slack[column]
      row_potential[matched_row[visited]] <- row_potential[matched_row[visited]] + step
      column_potential[visited] <- column_potential[visited] - step
      slack[!visited] <- slack[!visited] - step
    }
    while (column <= k) {
      matched_row[column] <- matched_row[predecessor[column]]
      column <- predecessor[column]
    }
  }
  matched_row[seq_len(k)]
}

#' The ARI of a cross-table, and its 95% percentile interval
#' @param counts A matrix.
#' @noRd
bootstrap_ari <- function(counts) {
  resampled <- cbind(as.vector(counts), stats::rmultinom(1000, sum(counts), counts))
  ari <- counts_ari_cpp(resampled, nrow(counts))
  c(ari[1], stats::quantile(ari[-1], c(0.025, 0.975), names = FALSE))
}

#' Correlate each cluster's means in two profiles
#'
#' Both are standardised by the original cohort, so that a different mix of subtypes changes
#' nothing.
#' @param original,refitted Tibbles from `compute_cluster_profile()`.
#' @noRd
correlate_profiles <- function(original, refitted) {
  by_cluster <- function(x) matrix(x, ncol = max(original$.cluster), byrow = TRUE)
  n <- by_cluster(original$n)
  means <- by_cluster(original$mean)
  centre <- rowSums(n * means, na.rm = TRUE) / rowSums(n)
  spread <- sqrt(
    rowSums(n * (by_cluster(original$sd)^2 + (means - centre)^2), na.rm = TRUE) / rowSums(n)
  )
  vapply(seq_len(ncol(n)), function(cluster) {
    paired <- stats::na.omit(
      (cbind(means[, cluster], by_cluster(refitted$mean)[, cluster]) - centre) / spread
    )
    if (nrow(paired) < 3) NA_real_ else suppressWarnings(stats::cor(paired)[1, 2])
  }, 1)
}

compute_in_group_proportions <- function(discovery, predicted, k, threads) {
  rows <- discovery$sample$rows
  table <- slice_rows(discovery$pool$table, match(rows, discovery$pool$rows))
  distances <- as.matrix(
    compute_distances(draw_table(table, discovery$pool$imputer, threads), threads)
  )
  groups <- discovery$pool$groups[match(rows, discovery$pool$rows)]
  distances[outer(groups, groups, "==")] <- Inf
  is_same_cluster <- predicted[rows] == predicted[rows][max.col(-distances, "first")]
  as.vector(tapply(is_same_cluster, factor(predicted[rows], seq_len(k)), mean, na.rm = TRUE))
}
