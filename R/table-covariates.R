# Removing covariates, such as age, sex and site, from the features' scores.

max_covariate_terms <- 200
min_rows_per_knot <- 100

#' How each covariate becomes terms: an indicator for each level, or a linear spline
#' @param data A tibble.
#' @param names A character vector of its columns, or `NULL`.
#' @returns `NULL`, or a list: the covariates' `schema`, their `knots`, and the terms' `centres` and
#'   `scales`.
#' @noRd
fit_covariate_basis <- function(data, names) {
  if (length(names) == 0) return(NULL)
  columns <- Map(infer_column, data[names], names, TRUE, have_shared_labels(data)[names])
  for (name in names) {
    reason <- columns[[name]]$reason
    if (!is.null(reason)) {
      signal_error("argument", c(
        "Column {.val {name}} cannot be in {.arg covariates}: it is read as {.val {reason}}.",
        i = "A covariate is a number or a category that varies between rows."
      ))
    }
  }
  table <- new_table(columns)
  knot_count <- min(2, nrow(data) %/% min_rows_per_knot)
  basis <- list(schema = table$schema, knots = lapply(table$cells, function(x) {
    probabilities <- seq(0, knot_count) / (knot_count + 1)
    unique(stats::quantile(x, probabilities, na.rm = TRUE, names = FALSE))
  }))
  terms <- expand_covariates(basis, table)
  if (ncol(terms) > min(max_covariate_terms, nrow(data) / 4)) {
    signal_error("too_large", c(
      "{.arg covariates} need {ncol(terms)} regression terms, for {nrow(data)} rows.",
      i = "The limit is {max_covariate_terms}, and one for every 4 rows. Merge rare levels."
    ))
  }
  deviations <- apply(terms, 2, stats::sd, na.rm = TRUE)
  c(basis, list(centres = colMeans(terms, na.rm = TRUE), scales = pmax(deviations, 1e-100)))
}

#' @param basis A list from `fit_covariate_basis()`.
#' @param table An encoded table of the covariates.
#' @noRd
expand_covariates <- function(basis, table) {
  schema <- basis$schema
  do.call(cbind, lapply(seq_along(table$cells), function(j) {
    x <- table$cells[[j]]
    if (schema$type[j] == "continuous") {
      x <- winsorise(x, c(schema$lower[j], schema$upper[j]))
      return(pmax(outer(x, basis$knots[[j]], "-"), 0))
    }
    levels <- schema$levels[[j]]
    outer(match(x, levels), seq_along(levels)[-1], "==") + 0
  }))
}

#' The standardised terms for each row. A missing covariate takes the cohort's mean.
#' @param basis A list from `fit_covariate_basis()`, or `NULL`.
#' @param data A tibble.
#' @param trusted A flag, as for `encode_table()`.
#' @noRd
build_design <- function(basis, data, trusted = FALSE) {
  if (is.null(basis)) return(matrix(0, nrow(data), 0))
  terms <- expand_covariates(basis, encode_table(data, basis$schema, trusted))
  terms <- t((t(terms) - basis$centres) / basis$scales)
  replace(terms, is.na(terms), 0)
}

#' Regress each score on the covariates: by least squares, or by ordinal probit if it is discrete
#' @inheritParams compute_scores
#' @returns `rules`, whose scores are now the residuals.
#' @noRd
adjust_score_rules <- function(table, rules, design, threads) {
  if (ncol(design) == 0) return(rules)
  is_discrete <- lengths(rules$cuts) > 0
  probits <- run_core(fit_probits_cpp, table, rules[is_discrete, ], design, threads = threads)
  continuous <- rules[!is_discrete, ]
  scores <- compute_scores(table, continuous, design, threads)
  # A slight ridge gives collinear covariates, and a site that lacks the feature, a solution.
  ridge <- cbind(0, diag(1e-3, ncol(design)))
  for (index in seq_along(scores)) {
    rows <- which(!is.na(scores[[index]]))
    fit <- stats::.lm.fit(
      rbind(cbind(1, design[rows, , drop = FALSE]), ridge),
      c(scores[[index]][rows], double(ncol(design)))
    )
    coefficients <- fit$coefficients[order(fit$pivot)] * continuous$scale[index]
    continuous$centre[index] <- continuous$centre[index] + coefficients[1]
    continuous$coefficients[[index]] <- coefficients[-1]
    # A feature that the covariates explain wholly leaves rounding error, which is not enlarged.
    deviation <- sqrt(mean(fit$residuals[seq_along(rows)]^2))
    continuous$scale[index] <- continuous$scale[index] * if (deviation > 1e-3) deviation else Inf
  }
  rules[!is_discrete, ] <- continuous
  rules$thresholds[is_discrete] <- probits$thresholds
  rules$coefficients[is_discrete] <- probits$coefficients
  rules
}
