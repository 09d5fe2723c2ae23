test_that("it gives the purity of daisy() and pam(), with mixed types, missing values and ties", {
  skip_if_not_installed("cluster")
  # The sizes end in a full, a nearly empty and a half-full tile.
  for (n in c(32, 49, 73)) {
    for (missing_rate in c(0, 0.15)) {
      data <- simulate_markers(c(n - 20, 12, 8), shift = 1, seed = n)
      data$stage <- ordered(data$noise3)
      data$constant <- 1
      data <- cbind(insert_missing_values(data[names(data) != "dx"], missing_rate), data["dx"])
      subsets <- sample_subsets(data, 20, c(1, 2, 3, 8, 17))
      expected <- vapply(subsets, compute_oracle_purity, 1, data = data)
      expect_equal(subset_purity(data, dx, subsets), expected)
    }
  }
})

test_that("asymmetric columns follow the presence/absence formula", {
  skip_if_not_installed("cluster")
  data <- simulate_markers(shift = 1)
  signs <- c("marker1", "marker2", "marker3")
  data[signs] <- lapply(data[signs], `>`, 1)
  features <- c(signs, "noise1")
  expect_equal(
    subset_purity(data, dx, features, asymmetric = signs),
    compute_oracle_purity(data, features, type = list(asymm = signs))
  )
  data[signs] <- lapply(data[signs], factor)
  expect_equal(subset_purity(data, dx, features), compute_oracle_purity(data, features))
})

test_that("differences too fine for single precision still decide the clusters", {
  data <- data.frame(x = c(1e12, 1:20 / 10, 101:120 / 10), dx = rep(c("a", "b", "c"), c(1, 20, 20)))
  expect_equal(subset_purity(data, dx, "x"), 1)
})

test_that("rows without a class are clustered but not counted", {
  data <- data.frame(x = c(1, 2, 3, 11, 12, 13) + 0.5, dx = c("a", "a", NA, "b", "b", "a"))
  expect_equal(subset_purity(data, dx, list(only = "x")), c(only = 4 / 5))
})

test_that("a column's units, an empty column and the other subsets change nothing", {
  data <- simulate_markers(shift = 1)
  subsets <- sample_subsets(data, 30, 4:9)
  expected <- subset_purity(data, dx, subsets)
  expect_equal(subset_purity(data, dx, rev(subsets), threads = 1), rev(expected))
  data$marker1 <- 1000 * data$marker1 + 5
  data$blank <- NA
  expect_equal(suppressMessages(subset_purity(data, dx, lapply(subsets, c, "blank"))), expected)
  expect_equal(subset_purity(data, dx, list()), double())
})

test_that("bad input names its cause", {
  data <- simulate_markers()
  data$seen <- Sys.Date() + seq_len(nrow(data))
  data$blank <- NA
  expect_failure_kind(subset_purity(data, dx, c("marker1", "{stop()}")), "missing_column", "stop()")
  expect_failure_kind(subset_purity(data, dx, c("marker1", "dx")), "argument", "truth")
  expect_failure_kind(subset_purity(data, dx, c("marker1", "seen")), "value", "date")
  expect_failure_kind(subset_purity(data, dx, list("marker1", "blank")), "no_features", "Subset 2")
  expect_failure_kind(subset_purity(data, dx, list(1:2)), "argument", "subsets")
  expect_failure_kind(subset_purity(data, dx, list(character())), "argument", "subsets")
  expect_failure_kind(subset_purity(data, dx), "argument", "subsets")
  expect_failure_kind(subset_purity(data, subsets = "marker1"), "argument", "truth")
  expect_failure_kind(subset_purity(data[1:40, ], dx, "marker1"), "one_class")
  withr::local_options(phenostrata.max_gb = 1e-5)
  expect_failure_kind(subset_purity(data, dx, "marker1"), "too_large")
})
