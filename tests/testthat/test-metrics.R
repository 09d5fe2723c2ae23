test_that("adjusted_rand() equals mclust's, with few labels or many", {
  skip_if_not_installed("mclust")
  withr::local_seed(1)
  for (levels in c(2, 7, 150)) {
    x <- sample(levels, 200, TRUE)
    y <- ifelse(runif(200) < 0.6, x, sample(levels, 200, TRUE))
    expect_equal(adjusted_rand(x, y), mclust::adjustedRandIndex(x, y))
    expect_equal(adjusted_rand(paste0("c", y), factor(-x)), adjusted_rand(x, y))
  }
})

test_that("adjusted_rand() is defined for trivial and large partitions", {
  expect_equal(adjusted_rand(rep(1, 5), rep("a", 5)), 1)
  expect_equal(adjusted_rand(1:5, 5:1), 1)
  expect_equal(adjusted_rand(rep(1, 6), c(1, 1, 1, 2, 2, 2)), 0)
  expect_equal(adjusted_rand(rep(1:2, each = 1e5), rep(1:2, 1e5)), -1 / (2e5 - 2))
})

test_that("only subjects labelled in both count", {
  expect_equal(adjusted_rand(c(1, 1, 2, 2, NA, 1), c(3, 3, 4, 4, 4, NA)), 1)
  expect_equal(cluster_purity(c(1, 1, 1, 2, 2), c("a", "a", "b", "b", NA)), 3 / 4)
  expect_failure_kind(adjusted_rand(1:3, 1:4), "size")
  expect_failure_kind(cluster_purity(c(1, NA), c(NA, 1)), "too_few_rows")
})

test_that("weighted_kappa() gives the low-rank study's figure", {
  counts <- c(
    65474, 17290, 4423, 321, 0, 11729, 26844, 11373, 799, 0, 4931, 14950, 25226, 2786, 1,
    850, 3143, 9962, 7976, 6, 2, 4, 19, 45, 32
  )
  truth <- rep(rep(0:4, each = 5), counts)
  imputed <- rep(rep(0:4, 5), counts)
  expect_equal(round(weighted_kappa(truth, imputed), 4), 0.5590)
})

test_that("quadratic kappa equals psych's", {
  skip_if_not_installed("psych")
  items <- simulate_questionnaire(p = 2)
  expect_equal(
    weighted_kappa(items[[1]], items[[2]], "quadratic"), psych::cohen.kappa(items)$weighted.kappa
  )
})

test_that("a level that nobody chose still separates its neighbours", {
  x <- c(0, 0, 3, 1, 3)
  y <- c(0, 1, 3, 3, 1)
  expected <- 1 - mean(abs(x - y)) / mean(abs(outer(x, y, "-")))
  expect_equal(weighted_kappa(x, y), expected)
  expect_equal(weighted_kappa(factor(x, 0:3), factor(y, 0:3)), expected)
  expect_failure_kind(weighted_kappa(factor(x, 0:3), factor(y, 3:0)), "argument", "same levels")
})

test_that("silhouette_width() equals cluster's, singletons included", {
  skip_if_not_installed("cluster")
  cohort <- simulate_blobs(c(200, 150, 30), spread = 1.5)
  labels <- replace(cohort$truth, 5, 4L)
  distances <- dist(cohort$data)
  expect_equal(silhouette_width(labels, distances), cluster::silhouette(labels, distances)[, 3])
  widths <- silhouette_width(replace(labels, 1:3, NA), distances)
  without <- cluster::silhouette(labels[-(1:3)], dist(cohort$data[-(1:3), ]))[, 3]
  expect_equal(widths, c(NA, NA, NA, without))
  expect_failure_kind(silhouette_width(rep(1, 380), distances), "argument", "two clusters")
  expect_failure_kind(silhouette_width(1:2, distances), "size")
  expect_failure_kind(silhouette_width(labels, replace(distances, 1, NA)), "value")
})
