#' Use a generalised low-rank model
#'
#' A row's scores are solved with the loadings fixed, so it gets the same answer alone as in any
#' batch. A row with no answers gets the scores of a typical subject.
#' @param object,x A fit from [glrm()] or [fit_archetypes()].
#' @param new_data A data frame or matrix with the fit's features. `NULL` means the training data.
#' @param type A string. For `predict()`:
#'   * `"scores"`: a tibble of `.score_1` and so on, or the memberships `.archetype_1` and so on.
#'   * `"data"`: `new_data` with its missing values imputed, by values that the columns can hold.
#'   * `"fitted"`: a tibble of every feature's reconstruction, as `fitted()` gives for the training
#'     data. Under a loss on numbers it is not rounded.
#'   * `"link"`: a tibble of the scores times the loadings, plus the offsets.
#'
#'   For `tidy()` and `autoplot()`, `"loadings"` or `"convergence"`. Archetypes have more: see
#'   [fit_archetypes()].
#' @param ... Must be empty.
#' @inheritParams gower_distance
#' @returns `augment()` gives the data with the scores and `.n_observed`. `glance()` gives one row,
#'   with the best start's `objective`, `iterations` and whether it `converged`.
#' @examples
#' set.seed(1)
#' fit <- glrm(airquality[1:4], k = 1)
#' predict(fit, airquality[5:6, ], type = "data")
#' glance(fit)
#' autoplot(fit, "convergence")
#' @export
predict.phenostrata_glrm <- function(object, new_data = NULL,
                                     type = c("scores", "data", "fitted", "link"), ...,
                                     threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  type <- check_choice(type, c("scores", "data", "fitted", "link"))
  input <- prepare_prediction(object, new_data)
  model <- object$model
  scores <- compute_glrm_scores(input$table, model, threads)
  switch(type,
    scores = as_score_columns(object, scores),
    data = insert_imputed_values(new_data, input, constrain_predictions(
      input, object, predict_glrm_values(model, scores, input$table, find_missing_rows(input$table))
    )),
    fitted = reconstruct_table(object, scores),
    link = split_matrix(
      cbind(scores, 1) %*% model$y, "", label_measures(build_column_table(object))
    )
  )
}

#' @rdname predict.phenostrata_glrm
#' @importFrom stats fitted
#' @export
fitted.phenostrata_glrm <- function(object, ...) predict(object, type = "fitted", ...)

compute_glrm_scores <- function(table, model, threads) {
  for (j in which(vapply(model$terms, `[[`, "", "name") == "poisson")) {
    check_counts(table$cells[[j]], table$schema$name[j])
  }
  scores <- run_core(glrm_scores_cpp, table, model, threads = threads, label = "Scoring")
  # Single precision leaves a sum a little off 1.
  if (model$x_penalty$name == "simplex") scores / rowSums(scores) else scores
}

as_score_columns <- function(fit, scores) {
  split_matrix(scores, if (inherits(fit, "phenostrata_archetypes")) ".archetype_" else ".score_")
}

#' Which columns of `y` each term has
#' @param model A list from `fit_glrm_model()`.
#' @noRd
get_term_columns <- function(model) {
  widths <- lengths(lapply(model$terms, `[[`, "offsets"))
  Map(function(offset, width) offset + seq_len(width), cumsum(widths) - widths, widths)
}

#' The encoded values that minimise a term's loss
#' @param term A list: one of `new_terms()`.
#' @param u A matrix: one row a subject, and one column for each of the term's.
#' @noRd
decode_term <- function(term, u) {
  switch(term$kernel,
    poisson = exp(pmin(u[, 1], 30)),
    multinomial = term$values[max.col(u, "first")],
    ordinal_hinge = term$values[pmin(pmax(round(u[, 1]), 1), length(term$values))],
    hinge = ,
    # A level's loss is a constant minus the sum of u over the steps below it.
    ordinal = term$values[max.col(u %*% outer(seq_len(ncol(u)), 0:ncol(u), "<="), "first")],
    term$centre + term$scale * u[, 1]
  )
}

#' For each feature, the values that minimise its loss in some rows
#' @param model A list from `fit_glrm_model()`.
#' @param scores A matrix from `compute_glrm_scores()`.
#' @param rows A list with an integer vector for each feature.
#' @noRd
decode_rows <- function(model, scores, rows) {
  scores <- cbind(scores, rep(1, nrow(scores)))
  Map(function(term, columns, indices) {
    decode_term(term, scores[indices, , drop = FALSE] %*% model$y[, columns, drop = FALSE])
  }, model$terms, get_term_columns(model), rows)
}

#' As `decode_rows()`, but only values that the columns can hold
#' @inheritParams decode_rows
#' @param table An encoded table.
#' @noRd
predict_glrm_values <- function(model, scores, table, rows) {
  schema <- table$schema
  Map(function(values, term, levels, lower, upper) {
    if (length(levels) > 0) return(round_to_levels(values, levels))
    pmin(pmax(if (term$whole) round(values) else values, lower), upper)
  }, decode_rows(model, scores, rows), model$terms, schema$levels, schema$lower, schema$upper)
}

reconstruct_table <- function(fit, scores) {
  values <- decode_rows(fit$model, scores, list(seq_len(nrow(scores))))
  columns <- Map(function(cells, labels, levels, type) {
    if (is.null(labels)) return(cells)
    values <- labels[round_to_levels(cells, levels)]
    if (all(labels %in% c("FALSE", "TRUE"))) return(as.logical(values))
    factor(values, labels, ordered = type == "ordinal")
  }, values, fit$schema$labels, fit$schema$levels, fit$schema$type)
  tibble::new_tibble(rlang::set_names(columns, fit$schema$name), nrow = nrow(scores))
}
