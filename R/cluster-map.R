# Patients in two dimensions.

#' Some patients' principal components, with their missing values imputed
#' @param fit A fit with clusters.
#' @param count A whole number of components.
#' @param max_rows A whole number: how many patients to show, spread evenly through the rows.
#' @returns A list of the `rows` and their `components`.
#' @noRd
compute_map_components <- function(fit, count, max_rows = 3000) {
  rows <- sample_evenly(which(!is.na(fit$cluster)), max_rows)
  table <- slice_rows(encode_training_data(fit), rows)
  table$schema <- fit$rule$schema %||% table$schema
  rules <- fit$rule[["scores"]]
  if (!is.null(rules)) {
    rules <- rules[rules$weight > 0, ]
    design <- build_design(fit[["covariates"]], fit$data[rows, ], trusted = TRUE)
    table <- new_score_table(compute_scores(table, rules, design, get_default_threads()), rules)
    table$schema$weight <- rules$search_weight
  }
  coordinates <- coordinates_cpp(impute_table(table, get_default_threads()), "squared_euclidean")
  list(rows = rows, components = run_core(principal_axes_cpp, coordinates, count, threads = 1))
}

new_map <- function(fit, rows, axes) {
  tibble::tibble(
    .row = rows, .cluster = as_cluster(fit, fit$cluster[rows]), x = axes[, 1], y = axes[, 2]
  )
}

build_map_table <- function(fit) {
  map <- compute_map_components(fit, 2)
  new_map(fit, map$rows, map$components)
}

#' Patients on the clusters' first two linear discriminants, in deviations within a cluster
#'
#' Two clusters have only one, so then the second axis is the main direction inside them. Few
#' components are used for few patients, whom any discriminant would otherwise part.
#' @param fit An ensemble.
#' @noRd
build_discriminant_map <- function(fit) {
  map <- compute_map_components(fit, max(2, min(16, floor(0.8 * sqrt(sum(fit$sizes))))))
  x <- map$components
  between <- apply(x, 2, stats::ave, fit$cluster[map$rows])
  within <- stats::cov(x - between)
  variance <- mean(x^2) + 1e-30
  whitener <- backsolve(chol(within + diag(1e-6 * variance, ncol(x))), diag(ncol(x)))
  # The slight second term orders the directions that separate nothing by their variance.
  criterion <- stats::cov(between %*% whitener) + 1e-6 * crossprod(within %*% whitener) / variance
  new_map(fit, map$rows, x %*% whitener %*% eigen(criterion, symmetric = TRUE)$vectors[, 1:2])
}
