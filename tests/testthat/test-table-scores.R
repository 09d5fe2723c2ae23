test_that("a discrete level scores the mean of its slice of the normal distribution", {
  x <- rep(c(0, 1, 3), c(50, 30, 20))
  scores <- encode_data(data.frame(x))$scores
  edges <- qnorm(c(0, 0.5, 0.8, 1))
  expected <- mapply(function(lower, upper) {
    integrate(function(z) z * dnorm(z), lower, upper)$value / (pnorm(upper) - pnorm(lower))
  }, edges[-4], edges[-1])
  expect_equal(scores$cells[[1]], rep(expected, c(50, 30, 20)), tolerance = 1e-6)
  expect_equal(mean(scores$cells[[1]]^2) + scores$schema$noise, 1)
})

test_that("no binary or nominal column has more variance than a measurement", {
  withr::local_seed(1)
  for (level_count in c(2, 3, 8, 40)) {
    data <- data.frame(x = rnorm(2000), category = factor(sample(level_count, 2000, TRUE)))
    encoding <- encode_data(data)
    variances <- sapply(encoding$scores$cells, var) * encoding$rules$weight
    expect_lt(sum(variances[-1]) / variances[1], 1.15)
    expect_gt(sum(variances[-1]) / variances[1], 0.55)
  }
})

test_that("raw and logged measurements get the same scores, unless the user says otherwise", {
  logged <- run_seeded(as.data.frame(simulate_trait(300, 4)))
  raw <- exp(logged)
  expect_equal(encode_data(raw)$scores$cells, encode_data(logged)$scores$cells)
  expect_equal(encode_data(raw)$features$transform, rep("log", 4))
  expect_equal(encode_data(raw, transform = "none")$features$transform, rep("none", 4))
  named <- encode_data(raw, transform = c(V2 = "sqrt", V4 = "none"))
  expect_equal(named$features$transform, c("log", "sqrt", "log", "none"))
  expect_equal(cor(named$scores$cells[[2]], sqrt(raw$V2)), 1, tolerance = 0.01)
})

test_that("a transform that cannot be applied is refused", {
  data <- simulate_blobs()$data
  expect_failure_kind(fit_quick_ensemble(data, transform = c(V1 = "log")), "value", "V1")
  expect_failure_kind(fit_quick_ensemble(data, transform = c(V9 = "log")), "missing_column", "V9")
  expect_failure_kind(fit_quick_ensemble(data, transform = c(V1 = "cube")), "argument")
  expect_failure_kind(fit_quick_ensemble(data, transform = "log"), "argument")
})

test_that("a feature needs dependence or a trough of its own to have weight", {
  withr::local_seed(1)
  trait <- rnorm(400)
  data <- data.frame(
    simulate_trait(400, 4, 0.85, trait), u_shape = trait^2 + rnorm(400, sd = 0.5),
    marker = 8 * rbinom(400, 1, 0.3) + rnorm(400), noise = rnorm(400),
    sex = sample(c("F", "M"), 400, TRUE), ward = sample(letters[1:3], 400, TRUE)
  )
  expect_equal(encode_data(data)$features$weight > 0.5, rep(c(TRUE, FALSE), c(6, 3)))
  expect_equal(encode_data(data)$features$weight[7:9], c(0, 0, 0))
})
