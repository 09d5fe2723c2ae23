# Cohorts and shortcuts for the tests of the default protocol.

simulate_trait <- function(n, p, loading = 0.7, trait = rnorm(n)) {
  loading * trait + sqrt(1 - loading^2) * matrix(rnorm(n * p), n)
}

cut_likert <- function(x) matrix(findInterval(x, c(-1.2, -0.4, 0.4, 1.2)), nrow(x))

encode_data <- function(data, covariates = NULL, transform = "auto") {
  data <- as_input(data)
  table <- suppressMessages(infer_schema(data[setdiff(names(data), covariates)]))$table
  design <- build_design(fit_covariate_basis(data, covariates), data)
  fit_encoding(table, design, list(transforms = resolve_transforms(transform, table)), 10, 1)
}

expect_subtypes <- function(fit, truth, min_ari = 0.9) {
  testthat::expect_equal(fit$verdict, "distinct")
  testthat::expect_equal(fit$k, length(unique(truth)))
  testthat::expect_gt(adjusted_rand(fit$cluster, truth), min_ari)
}
