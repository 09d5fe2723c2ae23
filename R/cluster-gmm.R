#' Gaussian mixture clustering
#'
#' Fits Gaussian components with diagonal covariances by EM, each start beginning from k-means.
#' Given several `k`, it keeps the one with the lowest BIC, `-2 L + v log(n)`.
#'
#' A component cannot collapse on coarse scores. Each variance borrows one subject's worth of the
#' pooled variance, and stays above that of rounding to the feature's smallest step. Missing values
#' are imputed by [fit_imputer()]'s model for the fit, and integrated out when a row is assigned.
#' @inheritParams cluster_kmeans
#' @param k A whole number of components, or a vector of them to choose from.
#' @param latent_class A flag: whether to give ordinal, binary and nominal features a multinomial
#'   in each component, instead of a Gaussian.
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is minus the log-likelihood in the data's own units, and `glance()` also gives `bic`.
#' @family clustering methods
#' @examples
#' set.seed(1)
#' fit <- cluster_gmm(faithful, k = 1:3)
#' tidy(fit, type = "criteria")
#' predict(fit, data.frame(eruptions = 3, waiting = NA), type = "prob")
#' @export
cluster_gmm <- function(data, k, starts = 5, latent_class = FALSE, features = NULL,
                        threads = getOption("phenostrata.threads", 2)) {
  ks <- check_count(k, max = 100, several = TRUE)
  starts <- check_count(starts)
  family <- if (check_flag(latent_class)) "latent_class" else "gaussian"
  input <- prepare_input(data, rlang::enquo(features))
  observed <- slice_rows(input$table, select_rows_to_cluster(input$table, max(ks)))
  completed <- impute_table(observed, threads)
  rules <- lapply(ks, function(k) {
    model <- run_core(mixture_cpp, completed, family, k, starts, new_seed(), threads = threads)
    new_mixture_rule(check_cluster_result(model, k), family)
  })
  cost <- compute_log_jacobian(observed, family) -
    vapply(rules, function(rule) apply_rule(rule, observed, threads)$log_likelihood, 1)
  criteria <- tibble::new_tibble(
    list(k = ks, cost = cost, bic = compute_mixture_bic(cost, ks, completed, family))
  )
  best <- which.min(criteria$bic)
  new_clusters(
    input, "gmm", rules[[best]], apply_rule(rules[[best]], input$table, threads),
    cost = cost[best], bic = criteria$bic[best], criteria = criteria
  )
}

#' What scaling the Gaussian features to 0-1 added to the log-likelihood
#' @param table An encoded table.
#' @param family A string.
#' @noRd
compute_log_jacobian <- function(table, family) {
  schema <- table$schema
  scaled <- if (family == "gaussian") schema$type != "nominal" else schema$type == "continuous"
  observed <- as.double(table$rows - count_blanks_cpp(table$cells))
  sum((observed * log(schema$upper - schema$lower))[scaled])
}

#' @param cost A numeric vector: minus the log-likelihood.
#' @param k An integer vector of the same length.
#' @inheritParams compute_log_jacobian
#' @noRd
compute_mixture_bic <- function(cost, k, table, family) {
  type <- table$schema$type
  levels <- table$schema$distinct
  per_feature <- if (family == "gaussian") {
    ifelse(type == "nominal", 2 * levels, 2)
  } else {
    ifelse(type == "continuous", 2, levels - 1)
  }
  2 * cost + (k * sum(per_feature) + k - 1) * log(table$rows)
}
