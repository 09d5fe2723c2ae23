#' Use a fitted imputer
#'
#' A row gets the same answer alone as in any batch, except for a random draw. Totals and gates
#' stay consistent, as in [impute_missing()], but a patient's other visits are not consulted.
#' @param object,x A fit from [fit_imputer()].
#' @param new_data A data frame or matrix with the fit's features. `NULL` means the training data.
#' @param type A string. For `predict()`:
#'   * `"data"`: `new_data` with each missing value's point prediction.
#'   * `"draw"`: `new_data` with one random draw from the posterior of its missing values.
#'   * `"prob"`: a tibble with the probability `.prob` of each `level`, for each missing value
#'     (`.row`, `feature`) in a column of categories or of at most 16 ordered values.
#'   * `"scores"`: a tibble of each row's posterior mean, `.score_1` and so on.
#'
#'   For `tidy()`: `"features"`, `"loadings"`, `"links"` between items, or the pairs of instruments
#'   that are `"unlinked"`. For `autoplot()`, `"loadings"`.
#' @param ... Must be empty.
#' @inheritParams gower_distance
#' @returns `augment()` gives the completed data with the scores and `.n_observed`. `glance()` gives
#'   one row, and `tidy()` one row for each feature or loading.
#' @examples
#' fit <- fit_imputer(MASS::survey)
#' predict(fit, type = "prob")
#' tidy(fit)
#' autoplot(fit)
#' @export
predict.phenostrata_imputer <- function(object, new_data = NULL,
                                        type = c("data", "draw", "prob", "scores"), ...,
                                        threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  type <- check_choice(type, c("data", "draw", "prob", "scores"))
  input <- prepare_prediction(object, new_data)
  complete <- function(imputed_values) {
    insert_imputed_values(new_data, input, constrain_predictions(input, object, imputed_values))
  }
  switch(type,
    data = complete(predict_missing_values(input$table, object$model, threads)),
    draw = complete(draw_missing_values(input$table, object$model, threads)),
    prob = predict_level_probabilities(input$table, object$model, threads),
    scores = compute_subject_scores(input$table, object$model, threads)
  )
}

#' @param table An encoded table.
#' @param model A list from `fit_factor_model()`.
#' @param threads A whole number.
#' @noRd
predict_missing_values <- function(table, model, threads) {
  imputed_values <- run_core(
    describe_gaps_cpp, table, model, FALSE,
    threads = threads, label = "Imputing"
  )
  drop_inapplicable(imputed_values, table)
}

draw_missing_values <- function(table, model, threads, seed = new_seed()) {
  Map(`[`, draw_table(table, model, threads, seed)$cells, find_missing_rows(table))
}

predict_level_probabilities <- function(table, model, threads) {
  probabilities <- drop_inapplicable(
    run_core(describe_gaps_cpp, table, model, TRUE, threads = threads), table
  )
  missing_rows <- find_missing_rows(table)
  vctrs::vec_rbind(!!!lapply(seq_along(probabilities), function(j) {
    item <- model$items[[j]]
    rows <- if (item$likelihood == "gaussian") integer() else missing_rows[[j]]
    levels <- as.character(decode_cells(item$values, table$schema$labels[[j]]))
    tibble::new_tibble(list(
      .row = rep(rows, each = length(levels)),
      feature = rep(table$schema$name[j], length(probabilities[[j]])),
      level = rep(levels, length(rows)),
      .prob = probabilities[[j]]
    ))
  }))
}

compute_subject_scores <- function(table, model, threads) {
  split_matrix(run_core(scores_cpp, table, model, threads = threads), ".score_")
}
