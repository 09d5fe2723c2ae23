#' Choose the number of archetypes by cross-validation
#'
#' Fits [fit_archetypes()]'s model at each `k`, with each fold of the responses masked in turn, for
#' each of [evaluate_imputation()]'s tasks (Paskov and Wall 2018, Figure 2). The default imputer has
#' no rank to tune.
#'
#' For `"entries"` the folds divide each feature's answers. For `"instruments"` they divide the
#' subjects who answered every instrument, and each of those loses one.
#' @inheritParams evaluate_imputation
#' @inheritParams fit_archetypes
#' @param k A vector of whole numbers up to 64. The paper's k is one more, as it counts the offset.
#' @param folds A whole number.
#' @param x,object A result of `tune_rank()`.
#' @returns A tibble with one row for each `task` and `k`. `train_error` and `heldout_error` are
#'   mean absolute errors, as [evaluate_imputation()] defines them, and `std_error` is the standard
#'   error over folds. `heldout_kappa` is the folds' mean. `best` marks each task's lowest held-out
#'   error. `tidy()` gives the plot's data, with a row for each `set` of cells.
#' @examples
#' set.seed(1)
#' answers <- data.frame(mood = MASS::biopsy[1:200, 2:6], sleep = MASS::biopsy[1:200, 7:10])
#' ranks <- tune_rank(answers, k = 1:3, folds = 3)
#' ranks
#' autoplot(ranks)
#' @export
tune_rank <- function(data, k = c(2, 3, 4, 6, 8, 11), task = NULL, folds = 5, instrument = NULL,
                      features = NULL, ridge = 0.01, starts = 1,
                      threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = 64, several = TRUE)
  folds <- check_count(folds, min = 2, max = 100)
  search <- new_glrm_search(starts, iterations = 200, tolerance = 1e-5)
  table <- prepare_input(data, rlang::enquo(features), keep_constant = TRUE)$table
  tests <- lapply(make_task_maskers(task, table, instrument), function(mask) mask(folds))
  grid <- vctrs::vec_expand_grid(fold = seq_len(folds), task = names(tests), k = k)
  errors <- distribute_tasks(
    grid, cross_validate, table, tests, check_size(ridge), search,
    threads = threads
  )
  # The folds vary slowest, so each row of this is one task and k.
  by_fold <- function(measure) matrix(errors[measure, ], ncol = folds)
  result <- tibble::tibble(
    grid[grid$fold == 1, c("task", "k")],
    train_error = rowMeans(by_fold(1)), heldout_error = rowMeans(by_fold(2)),
    std_error = apply(by_fold(2), 1, stats::sd) / sqrt(folds), heldout_kappa = rowMeans(by_fold(3))
  )
  result$best <- stats::ave(result$heldout_error, result$task, FUN = function(errors) {
    seq_along(errors) == which.min(errors)
  }) == 1
  tibble::new_tibble(result, class = "phenostrata_tuning")
}

#' @rdname tune_rank
#' @export
tidy.phenostrata_tuning <- function(x, ...) {
  tibble::tibble(
    task = rep(x$task, 2), k = rep(x$k, 2), set = rep(c("held out", "training"), each = nrow(x)),
    error = c(x$heldout_error, x$train_error), std_error = c(x$std_error, 0 * x$k),
    best = c(x$best, logical(nrow(x)))
  )
}

#' @param grid A tibble of `fold`, `task` and `k`.
#' @param table An encoded table.
#' @param tests A list by task, of each fold's masked cells.
#' @param ridge,search,threads As for `fit_archetype_model()`.
#' @returns A matrix with a column from `compute_fold_errors()` for each row of `grid`.
#' @noRd
cross_validate <- function(grid, table, tests, ridge, search, threads) {
  vapply(cli::cli_progress_along(grid$k, "Cross-validating"), function(i) {
    masked <- tests[[grid$task[i]]][[grid$fold[i]]]
    incomplete <- mask_cells(table, masked)
    model <- fit_archetype_model(incomplete, grid$k[i], ridge, search, threads)
    compute_fold_errors(model, table, incomplete, masked, threads)
  }, double(3))
}

#' The training error, the held-out error and the held-out kappa
#' @param model A list from `fit_glrm_model()`.
#' @param table,incomplete Encoded tables: with and without the `masked` cells.
#' @param masked A list of rows.
#' @param threads A whole number.
#' @noRd
compute_fold_errors <- function(model, table, incomplete, masked, threads) {
  scores <- compute_glrm_scores(incomplete, model, threads)
  scored <- function(rows) {
    score_imputations(table, rows, predict_glrm_values(model, scores, table, rows))
  }
  # A few thousand rows give the training error to three places.
  sample <- sample_evenly(seq_len(table$rows), 3000)
  heldout <- scored(masked)
  training <- scored(lapply(incomplete$cells, function(cells) sample[!is.na(cells[sample])]))
  c(training$mae, heldout$mae, heldout$kappa)
}
