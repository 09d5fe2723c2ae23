completions <- function(long) split(long[long$.imp > 0, -(1:2)], long$.imp[long$.imp > 0])

test_that("the long form keeps the data, and mice pools it", {
  data <- transform(simulate_mixed_table(missing_rate = 0.15), patient_id = sprintf("P%03d", 1:80))
  long <- run_seeded(suppressMessages(impute_multiple(data, m = 3)))
  expect_equal(long[1:2], data.frame(.imp = rep(0:3, each = 80), .id = rep(1:80, 4)))
  expect_identical(long[1:80, -(1:2)], data)
  for (completed in completions(long)) {
    expect_false(anyNA(completed))
    completed[is.na(data)] <- NA
    expect_equal(completed, data, ignore_attr = "row.names")
  }
  expect_failure_kind(impute_multiple(long), "duplicate_names", ".imp")
  skip_if_not_installed("mice")
  mids <- suppressWarnings(mice::as.mids(long))
  pooled <- mice::pool(with(mids, lm(weight ~ age + stage + region + smoker + fever)))$pooled
  estimates <- sapply(completions(long), function(completed) {
    coef(lm(weight ~ age + stage + region + smoker + fever, completed))
  })
  expect_equal(pooled$estimate, unname(rowMeans(estimates)))
})

test_that("completions vary as much as the unknown parameters require", {
  withr::local_seed(1)
  data <- data.frame(x = rnorm(1000), y = c(rnorm(100), rep(NA, 900)))
  means <- sapply(completions(impute_multiple(data, m = 60)), function(completed) mean(completed$y))
  # With the parameters held fixed, this would be 0.03.
  expect_equal(sd(means), sd(data$y, na.rm = TRUE) * sqrt(1 / 100 - 1 / 1000), tolerance = 0.25)
  twins <- transform(data[rep(c(1:25, 101:325), each = 4), ], family = rep(1:250, each = 4))
  spread <- function(...) {
    long <- suppressMessages(impute_multiple(twins, 40, x:y, ...))
    sd(sapply(completions(long), function(d) mean(d$y)))
  }
  expect_gt(spread(group = family), 1.4 * spread())
})

test_that("a weak effect and the mean survive answers that are missing at random", {
  withr::local_seed(1)
  data <- simulate_instruments(3000, c(a = 8))
  data$treated <- rbinom(3000, 1, 0.5)
  data$outcome <- 0.1 * rowSums(data[1:8]) + 0.15 * data$treated + rnorm(3000)
  incomplete <- transform(data, outcome = replace(outcome, runif(3000) < plogis(a_1 - 1), NA))
  long <- impute_multiple(incomplete, m = 10)
  effect <- function(d) coef(lm(outcome ~ ., d))[["treated"]]
  # Only the outcome has missing values, so the complete cases are unbiased for this.
  expect_equal(mean(sapply(completions(long), effect)), effect(incomplete), tolerance = 0.15)
  expect_lt(abs(mean(long$outcome[long$.imp > 0]) - mean(data$outcome)), 0.06)
})
