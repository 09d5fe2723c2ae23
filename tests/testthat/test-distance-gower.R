test_that("it equals daisy on mixed types with missing values and a constant column", {
  skip_if_not_installed("cluster")
  for (n in c(9, 33, 600)) {
    data <- simulate_mixed_table(n, missing_rate = 0.08)
    data$constant <- 2
    as_factors <- transform(data, smoker = factor(smoker), fever = factor(fever))
    expect_equal(c(gower_distance(data)), c(cluster::daisy(as_factors, "gower")))
  }
})

test_that("asymmetric columns follow daisy's presence/absence formula", {
  skip_if_not_installed("cluster")
  data <- simulate_mixed_table(missing_rate = 0.05)[c("weight", "age", "fever")]
  data$rash <- as.integer(seq_len(nrow(data)) %% 4 == 0)
  expected <- suppressWarnings(cluster::daisy(data, "gower", type = list(asymm = 3:4)))
  known <- !is.na(expected)
  expect_equal(gower_distance(data, asymmetric = c(fever, rash))[known], expected[known])
  expect_failure_kind(gower_distance(data, asymmetric = age), "argument", "age")
})

test_that("every pair has a distance", {
  apart <- data.frame(a = c(1, NA, 2), b = c(NA, 5, 6))
  expect_equal(c(gower_distance(apart)), c(0.5, 1, 1))
  absent <- data.frame(a = c(FALSE, FALSE, TRUE))
  expect_equal(c(gower_distance(absent, asymmetric = a)), c(0, 1, 1))
})

test_that("column order, units and level order change nothing", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  changed <- rev(transform(data, weight = weight * 2.2 - 7, region = as.character(region)))
  expect_equal(c(gower_distance(changed)), c(gower_distance(data)))
})

test_that("row names become labels", {
  expect_equal(labels(gower_distance(USArrests)), rownames(USArrests))
})
