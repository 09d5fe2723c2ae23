#' Fit archetypes
#'
#' The low-rank model of Paskov and Wall (2018). Each subject is a mixture of `k` archetypes, with
#' memberships that are not negative and sum to 1. It is [glrm()] with the `"simplex"` penalty on
#' the scores, a ridge on the loadings, and each column's own loss: for an ordinal item, a logistic
#' one at each step between its levels.
#'
#' Archetypes are extremes, and most subjects lie between them. They are numbered from the one with
#' the lowest answers. They exist in any cohort, so they are no evidence of subtypes:
#' [find_subtypes()] tests for those.
#' @inheritParams glrm
#' @param starts A whole number: how many starts to take the best of.
#' @param k A whole number up to 64. The paper's k = 4 counts the offset, so it is `k = 3` here.
#' @param truth A column name, bare or quoted, or `NULL`: a known diagnosis. It may have missing
#'   values, and is only compared with the memberships.
#' @param ridge A positive number: the strength of the ridge.
#' @param x,object A fit from `fit_archetypes()`.
#' @param type A string. For `tidy()`:
#'   * `"profile"`: each archetype's `expected` answer to each feature, also `scaled` to 0-1. A
#'     category has a row for each `level`, with its probability.
#'   * `"archetypes"`: each one's mean membership, and the subjects who are `nearest` to it.
#'   * `"auc"` and `"roc"`: how well each membership tells each diagnosis from the rest.
#'   * `"ternary"` (for `k = 3`) and `"memberships"`: the counts behind those plots.
#'   * `"loadings"` and `"convergence"`, as for [glrm()].
#'
#'   `autoplot()` has the same, but for `"archetypes"` and `"auc"`. `"ternary"` shows
#'   `"memberships"` unless `k = 3`.
#' @param max_features A whole number: the most rows in a profile or a plot of loadings.
#' @param ... Must be empty.
#' @returns A fit of class `phenostrata_archetypes`, with the methods of
#'   [predict.phenostrata_glrm()]. `augment()` and `predict()` give the memberships `.archetype_1`
#'   and so on. [compare_subtypes()] tests them against other variables.
#' @inherit evaluate_imputation references
#' @seealso [tune_rank()] chooses `k`.
#' @examples
#' set.seed(1)
#' fit <- fit_archetypes(MASS::biopsy[-1], truth = class, starts = 1)
#' fit
#' head(augment(fit))
#' autoplot(fit)
#' autoplot(fit, "roc")
#' @export
fit_archetypes <- function(data, k = 3, truth = NULL, features = NULL, ridge = 0.01, starts = 3,
                           iterations = 1000, tolerance = 1e-6,
                           threads = getOption("phenostrata.threads", 2)) {
  input <- prepare_input(
    data, rlang::enquo(features), list(truth = rlang::enquo(truth)),
    keep_constant = TRUE
  )
  search <- new_glrm_search(starts, iterations, tolerance)
  truth <- get_role_factor(input, "truth", 100)
  model <- order_by_severity(
    fit_archetype_model(input$table, k, ridge, search, threads), input$table$schema
  )
  fit <- new_glrm_fit(input, model, "archetypes")
  fit$scores <- compute_glrm_scores(input$table, model, threads)
  fit$scores[count_observed(input$table) == 0, ] <- NA
  fit$archetypes <- build_archetype_table(fit$scores)
  if (!is.null(truth)) fit$auc <- build_auc_table(fit$scores, truth)
  fit
}

#' @param table An encoded table.
#' @param k,threads Whole numbers.
#' @param ridge A number.
#' @param search A list from `new_glrm_search()`.
#' @noRd
fit_archetype_model <- function(table, k, ridge, search, threads) {
  form <- list(
    losses = resolve_losses(NULL, table$schema), x_penalty = glrm_penalty("simplex"),
    y_penalty = glrm_penalty("ridge", check_size(ridge)), offset = TRUE, scale = TRUE
  )
  fit_glrm_model(table, check_count(k, max = 64), form, search, threads)
}

order_by_severity <- function(model, schema) {
  profile <- compute_archetype_profile(model, schema)
  ordered <- profile[is.na(profile$level), ]
  order <- order(tapply(ordered$scaled, ordered$archetype, mean), -model$typical)
  model$y <- model$y[c(order, length(order) + 1), , drop = FALSE]
  model$typical <- model$typical[order]
  model
}

#' Each row's memberships, with `NA` for a row that has no answers
#' @param fit A fit from `fit_archetypes()`.
#' @noRd
get_memberships <- function(fit) {
  check_not_stripped(fit)
  fit$scores
}
