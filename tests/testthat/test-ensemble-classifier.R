simulate_correlated_subtypes <- function(n) {
  truth <- sample(3, n, TRUE)
  data <- 1.5 * rnorm(n) + 1.3 * diag(3)[truth, rep(1:3, 4)] + rnorm(12 * n)
  list(data = as.data.frame(data), truth = truth)
}
cohort <- run_seeded(simulate_correlated_subtypes(600))
fit <- fit_quick_ensemble(cohort$data)

test_that("probabilities are the factor mixture's posterior, with missing values integrated out", {
  patients <- insert_missing_values(cohort$data[1:20, ], 0.3)
  model <- fit$rule$model
  table <- encode_table(as_input(patients), fit$schema)
  scores <- do.call(cbind, compute_scores(table, fit$rule$scores, matrix(0, 20, 0), 1))
  expected <- t(apply(scores, 1, function(x) {
    observed <- !is.na(x)
    log_densities <- sapply(order(fit$rule$clusters), function(component) {
      covariance <- tcrossprod(model$loadings) + diag(model$variances[, component])
      covariance <- covariance[observed, observed]
      distance <- mahalanobis(x[observed], model$means[observed, component], covariance)
      log(model$proportions[component]) - (distance + determinant(covariance)$modulus) / 2
    })
    proportions(exp(log_densities / model$temperature))
  }))
  expect_gt(ncol(model$loadings), 0)
  expect_equal(unname(as.matrix(predict(fit, patients, type = "prob"))), expected)
})

test_that("confidence matches the accuracy on new patients with correlated features", {
  new <- run_seeded(simulate_correlated_subtypes(5000), 2)
  predicted <- predict(fit, new$data)
  accuracy <- cluster_purity(predicted$.cluster, new$truth)
  expect_gt(accuracy, 0.88)
  expect_lt(accuracy, 0.97)
  expect_lt(abs(mean(predicted$.confidence) - accuracy), 0.03)
})

test_that("the rule expresses subtypes that differ in a ratio of features", {
  skip_if_not_installed("MASS")
  crabs <- fit_quick_ensemble(MASS::crabs[4:8])
  expect_gt(glance(crabs)$fidelity, 0.9)
  expect_gt(adjusted_rand(crabs$cluster, interaction(MASS::crabs[1:2])), 0.7)
})
