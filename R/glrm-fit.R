#' Fit a generalised low-rank model
#'
#' Gives each subject `k` scores and each column `k` loadings, whose products (plus an offset)
#' minimise a loss over the observed cells, plus a penalty on the scores and one on the loadings
#' (Udell et al. 2016). PCA, k-means, and sparse, logistic and non-negative PCA are special cases.
#'
#' The fit alternates proximal Newton steps for the subjects and for the columns. It finds a local
#' minimum, so it keeps the best of several starts. With no penalty at all, the scores are rotated
#' to be principal components. Ordinary PCA is usually solved directly, and shows as one iteration.
#' @inheritParams gower_distance
#' @param k A whole number up to 64: the rank, not counting the offset.
#' @param loss A string or a [glrm_loss()] for every feature, or a list or vector of them, either
#'   one for each feature or named by column. A feature without one gets the loss of its type:
#'   `"ordinal"`, `"logistic"`, `"multinomial"`, or for a continuous one half the `"quadratic"`.
#' @param x_penalty,y_penalty A string or a [glrm_penalty()], for the scores and for the loadings.
#'   `NULL` means `"none"` for the quadratic loss on a table without missing values, and otherwise
#'   `"ridge"`.
#' @param offset A flag: whether each column has an offset, which is not penalised.
#' @param starts A whole number. The first start comes from the principal components. `NULL` takes
#'   three, or one where the loss is quadratic and the model is PCA or has a ridge on both sides.
#' @param scale A flag: whether the quadratic, absolute and Huber losses count in each column's
#'   standard deviations.
#' @param iterations A whole number: the most for one start.
#' @param tolerance A number. A start has converged when three iterations in a row each change the
#'   objective by less than this share.
#' @returns A fit of class `phenostrata_glrm`. See [predict.phenostrata_glrm()].
#' @references Udell M, Horn C, Zadeh R, Boyd S (2016). Generalized low rank models.
#'   *Foundations and Trends in Machine Learning* 9(1), 1-118.
#' @seealso [fit_archetypes()] is a preset. For imputing missing values, [impute_missing()] is more
#'   accurate.
#' @examples
#' set.seed(1)
#' pca <- glrm(USArrests, k = 2, loss = "quadratic", scale = TRUE)
#' pca
#' head(fitted(pca))
#'
#' # Sparse PCA: the lasso sets some loadings to 0.
#' sparse <- glrm(mtcars[c(1, 3:7)], k = 2, loss = "quadratic", scale = TRUE,
#'                x_penalty = "ridge", y_penalty = glrm_penalty("lasso", 6))
#' tidy(sparse)
#'
#' # Logistic PCA of yes-or-no answers.
#' high <- as.data.frame(lapply(MASS::biopsy[2:10], function(score) score > 3))
#' logistic <- glrm(high, k = 2, loss = "logistic")
#' predict(logistic, high[1:3, ], type = "scores")
#'
#' # k-means: each subject takes one row of loadings whole.
#' glrm(faithful, k = 2, loss = "quadratic", x_penalty = "unit_one_sparse", offset = FALSE)
#' @export
glrm <- function(data, k, loss = NULL, x_penalty = NULL, y_penalty = NULL, offset = TRUE,
                 starts = NULL, features = NULL, scale = is.null(loss), iterations = 1000,
                 tolerance = 1e-8, threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = 64)
  input <- prepare_input(data, rlang::enquo(features), keep_constant = TRUE)
  losses <- resolve_losses(loss, input$table$schema)
  quadratic <- all(losses$name == "quadratic")
  is_complete_pca <- quadratic && !has_missing_values(input$table)
  fallback <- if (is_complete_pca) "none" else "ridge"
  form <- list(
    losses = losses, x_penalty = as_penalty(x_penalty %||% fallback),
    y_penalty = as_penalty(y_penalty %||% fallback), offset = check_flag(offset),
    scale = check_flag(scale)
  )
  # Other starts only find the same minimum again.
  smooth <- all(
    c(form$x_penalty$name, form$y_penalty$name) %in% c("ridge", if (is_complete_pca) "none")
  )
  search <- new_glrm_search(starts %||% if (quadratic && smooth) 1 else 3, iterations, tolerance)
  new_glrm_fit(input, fit_glrm_model(input$table, k, form, search, threads))
}

new_glrm_search <- function(starts, iterations, tolerance) {
  list(
    starts = check_count(starts, max = 1000), iterations = check_count(iterations, max = 1e5),
    tolerance = check_number_range(tolerance), seed = new_seed()
  )
}

#' @param input A list from `prepare_input()`.
#' @param model A list from `fit_glrm_model()`.
#' @param class A character vector of subclasses.
#' @noRd
new_glrm_fit <- function(input, model, class = NULL) {
  fields <- list(k = length(model$typical), model = model, gaps = count_missing(input$table))
  fit <- new_fit(input, fields, c(class, "glrm"))
  best <- get_best_run(model)
  if (!best$converged) {
    signal_warning("not_converged", c(
      "The best start had not converged after
       {format_count(length(best$objectives), 'iteration')}.",
      i = "Raise {.arg iterations}, or add a penalty: without one, a loss can have no minimum."
    ))
  }
  fit
}

#' @param table An encoded table.
#' @param k,threads Whole numbers.
#' @param form A list: `losses`, `x_penalty`, `y_penalty`, `offset` and `scale`.
#' @param search A list from `new_glrm_search()`.
#' @returns A list. Its `y` has `k` rows of loadings and then the offsets.
#' @noRd
fit_glrm_model <- function(table, k, form, search, threads) {
  if (k > table$rows) {
    signal_error(
      "too_few_rows", "{.arg k} is {k}, but the data have only {format_count(table$rows, 'row')}."
    )
  }
  terms <- new_terms(form$losses, table, form$offset, form$scale)
  offsets <- unlist(lapply(terms, `[[`, "offsets"))
  check_glrm_size(k, length(offsets), table$rows)
  model <- c(form[c("x_penalty", "y_penalty", "offset")], list(
    terms = terms, y = unname(rbind(matrix(0, k, length(offsets)), offsets)), typical = double(k)
  ))
  result <- run_core(
    fit_glrm_cpp, table, model, search,
    threads = threads, label = "Fitting the low-rank model"
  )
  model[c("y", "typical", "runs")] <- result[c("y", "typical", "runs")]
  if (!any(is.finite(get_final_objectives(model)))) {
    signal_error(
      "value", "The objective overflowed. Rescale the columns, or use {.code scale = TRUE}."
    )
  }
  is_unpenalised <- model$x_penalty$name == "none" && model$y_penalty$name == "none"
  if (!is_unpenalised || ncol(model$y) < k) return(model)
  model$direct <- length(result$score_lengths) > 0
  if (model$direct) return(rotate_to_principal_axes(model, diag(result$score_lengths, k)))
  scores <- compute_glrm_scores(table, model, threads)
  centre <- colMeans(scores) * model$offset
  spread <- svd(sweep(scores, 2, centre), nu = 0)
  rotate_to_principal_axes(model, spread$d * t(spread$v), centre)
}

# Each share of the subjects sums a Hessian for every column.
check_glrm_size <- function(k, columns, rows) {
  check_gigabytes(
    8 * columns * (k + 3)^2 / 2 * (6 + 2 * min(16, ceiling(rows / 256))),
    sprintf("A rank of %s for %s", k, format_count(columns, "column")),
    "a lower rank or fewer features"
  )
}

get_final_objectives <- function(model) {
  vapply(model$runs, function(run) run$objectives[length(run$objectives)], 1)
}

get_best_run <- function(model) model$runs[[which.min(get_final_objectives(model))]]

#' The same fit with orthonormal loadings, and centred scores in order of their variance
#' @param model A list from `fit_glrm_model()`.
#' @param spread A square matrix with the same cross-products as the centred scores.
#' @param centre A double vector: their mean.
#' @noRd
rotate_to_principal_axes <- function(model, spread, centre = double(nrow(spread))) {
  k <- nrow(spread)
  loadings <- model$y[seq_len(k), , drop = FALSE]
  axes <- t(svd(spread %*% loadings, nu = 0, nv = k)$v)
  signs <- sign(axes[cbind(seq_len(k), max.col(abs(axes), "first"))])
  model$y <- rbind(axes * signs, model$y[k + 1, ] + centre %*% loadings)
  model$typical <- double(k)
  model
}
