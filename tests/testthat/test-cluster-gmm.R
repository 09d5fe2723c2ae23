test_that("it reaches mclust's likelihood and BIC", {
  skip_if_not_installed("mclust")
  withr::local_seed(1)
  cohort <- simulate_blobs(c(300, 200, 100), spread = 0.9)
  expected <- mclust::meVVI(cohort$data, mclust::unmap(cohort$truth))
  fit <- cluster_gmm(cohort$data, 3)
  expect_equal(glance(fit)$cost, -expected$loglik, tolerance = 1e-4)
  expect_equal(glance(fit)$bic, -mclust::bic("VVI", expected$loglik, 600, 4, 3), tolerance = 1e-4)
  expect_lt(max(abs(as.matrix(predict(fit, type = "prob")) - expected$z)), 0.03)
})

test_that("BIC picks the true number of components", {
  withr::local_seed(1)
  expect_equal(glance(cluster_gmm(simulate_blobs()$data, 1:6))$k, 3)
  expect_equal(glance(cluster_gmm(simulate_blobs(200)$data, 1:4))$k, 1)
})

test_that("coarse scores never collapse a variance", {
  withr::local_seed(1)
  fit <- cluster_gmm(simulate_questionnaire(40, 6), 8)
  expect_true(is.finite(glance(fit)$cost))
  expect_gte(min(fit$rule$model$variances), (1 / 3)^2 / 12 - 1e-12)
})

test_that("a missing value is integrated out", {
  withr::local_seed(1)
  fit <- cluster_gmm(faithful, 2)
  model <- fit$rule$model
  scaled <- (3.1 - min(faithful$eruptions)) / diff(range(faithful$eruptions))
  joint <- model$shares * dnorm(scaled, model$means[1, ], sqrt(model$variances[1, ]))
  predicted <- predict(fit, data.frame(eruptions = 3.1, waiting = NA), type = "prob")
  expect_equal(unname(unlist(predicted))[fit$rule$clusters], joint / sum(joint), tolerance = 1e-4)
})

test_that("one latent class has the likelihood of independent answers", {
  data <- simulate_mixed_table()[c("score", "region", "smoker")]
  expected <- -sum(sapply(data, function(x) sum(table(x) * log(table(x) / length(x)))))
  fit <- cluster_gmm(data, 1, latent_class = TRUE)
  expect_equal(glance(fit)$cost, expected, tolerance = 1e-6)
  expect_equal(glance(fit)$bic, 2 * expected + 6 * log(80), tolerance = 1e-6)
})

test_that("latent classes are recovered from nominal answers", {
  withr::local_seed(1)
  truth <- rep(1:3, 100)
  responses <- replicate(8, letters[ifelse(runif(300) < 0.75, truth, sample(3, 300, TRUE))])
  fit <- cluster_gmm(responses, 2:5, latent_class = TRUE)
  expect_equal(glance(fit)$k, 3)
  expect_gt(adjusted_rand(augment(fit)$.cluster, truth), 0.95)
})
