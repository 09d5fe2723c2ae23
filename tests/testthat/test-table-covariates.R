test_that("a measurement's scores are its standardised least-squares residuals", {
  withr::local_seed(1)
  data <- data.frame(age = runif(90, 20, 80), site = sample(c("a", "b", "c"), 90, TRUE))
  data$x <- data$age / 20 + (data$site == "b") + rnorm(90)
  residuals <- unname(resid(lm(x ~ age + site, data)))
  expect_equal(
    encode_data(data, c("age", "site"))$scores$cells[[1]], residuals / sqrt(mean(residuals^2)),
    tolerance = 1e-5
  )
})

test_that("an item's adjustment is the ordinal probit regression of polr()", {
  skip_if_not_installed("MASS")
  withr::local_seed(1)
  data <- data.frame(sex = rbinom(3000, 1, 0.4), smoker = rbinom(3000, 1, 0.3))
  data$item <- findInterval(1.2 * data$sex - 0.5 * data$smoker + rnorm(3000), c(-0.3, 0.6, 1.5))
  encoding <- encode_data(data, c("sex", "smoker"))
  expected <- MASS::polr(factor(item) ~ scale(sex) + scale(smoker), data, method = "probit")
  expect_equal(encoding$rules$coefficients[[1]], unname(coef(expected)), tolerance = 1e-3)
  expect_equal(encoding$rules$thresholds[[1]], unname(expected$zeta), tolerance = 1e-3)
  expect_lt(max(abs(cor(encoding$scores$cells[[1]], data[1:2]))), 1e-3)
})

test_that("covariates are removed from items and measurements, and predict() takes raw values", {
  withr::local_seed(1)
  truth <- rep(1:2, 200)
  site <- rep(c("north", "south"), each = 200)
  age <- runif(400, 20, 80)
  shift <- outer(truth - 1.5, rep(c(1.5, -1.5), 7))
  latent <- simulate_trait(400, 14, 0.5) + shift + 2 * (site == "north") + (age - 50) / 40 - 1
  data <- data.frame(cut_likert(latent[, 1:10]), lab = latent[, 11:14], site, age)
  fit <- fit_quick_ensemble(data, covariates = c(site, age), site = site)
  expect_subtypes(fit, truth)
  expect_lt(glance(fit)$site_v, 0.1)
  expect_equal(tidy(fit, "features")$feature, names(data)[1:14])
  expect_identical(predict(fit, rev(data))$.cluster, as_cluster(fit, fit$cluster))
  expect_equal(predict(fit, data[7, ]), predict(fit)[7, ], tolerance = 0)
  expect_equal(predict(suppressMessages(strip_data(fit)), data), predict(fit))
  expect_false(anyNA(predict(fit, transform(data, age = NA))$.cluster))
  expect_failure_kind(predict(fit, data[1:15]), "missing_column", "age")
  expect_output(print(fit), "Adjusted for: site and age")
  expect_gt(glance(run_seeded(validate_subtypes(fit, data, splits = 4)))$ari, 0.9)

  continuum <- data.frame(simulate_trait(400, 6) + 5 * (site == "north"), site)
  expect_equal(fit_quick_ensemble(continuum, features = -site)$verdict, "distinct")
  expect_equal(fit_quick_ensemble(continuum, covariates = site)$verdict, "continuum")
})

test_that("covariates that cannot be used are refused", {
  data <- cbind(
    simulate_blobs()$data, constant = 1, ward = factor(rep(1:40, 3)), age = rep(1:60, 2) / 2
  )
  expect_failure_kind(fit_quick_ensemble(data, covariates = constant), "argument", "constant")
  expect_failure_kind(fit_quick_ensemble(data, covariates = ward), "too_large", "39")
  expect_failure_kind(fit_quick_ensemble(data, covariates = height), "missing_column")
  expect_failure_kind(
    fit_quick_ensemble(data, covariates = age, protocol = "published"), "argument"
  )
})
