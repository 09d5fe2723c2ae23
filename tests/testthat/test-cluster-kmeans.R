test_that("its cost is the true sum of squares, and as low as stats::kmeans()'s", {
  withr::local_seed(1)
  overlapping <- simulate_blobs(c(400, 200, 90), p = 20, spread = 2)$data
  for (data in list(iris[1:4], USArrests, overlapping)) {
    x <- scale_to_unit(data)
    fit <- cluster_kmeans(data, 3, starts = 30)
    expected_sum <- sum(
      sapply(split(x, augment(fit)$.cluster), function(x) sum(scale(x, scale = FALSE)^2))
    )
    expect_equal(glance(fit)$cost, expected_sum, tolerance = 1e-6)
    expect_lte(expected_sum, kmeans(x, 3, nstart = 30, iter.max = 50)$tot.withinss * (1 + 1e-4))
  }
})

test_that("scale = FALSE keeps the data's units", {
  withr::local_seed(1)
  expected <- kmeans(USArrests, 4, nstart = 50)
  fit <- cluster_kmeans(USArrests, 4, starts = 50, scale = FALSE)
  expect_equal(glance(fit)$cost, expected$tot.withinss, tolerance = 1e-6)
  expect_equal(adjusted_rand(augment(fit)$.cluster, expected$cluster), 1)
})

test_that("a nominal mismatch costs as much as a number's whole range", {
  expect_equal(glance(cluster_kmeans(data.frame(x = c("a", "b", "c")), 1))$cost, 3 / 3)
  expect_equal(glance(cluster_kmeans(data.frame(x = c(0.5, 9.5)), 1))$cost, 1 / 2)
})

test_that("moving centres finds 49 separate groups, which starts alone rarely do", {
  withr::local_seed(1)
  group <- rep(1:49, each = 10)
  x <- as.matrix(expand.grid(1:7, 1:7))[group, ] + rnorm(980, sd = 0.1)
  optimum <- sum((x - (rowsum(x, group) / 10)[group, ])^2)
  costs <- replicate(20, glance(cluster_kmeans(x, 49, starts = 60, scale = FALSE))$cost)
  expect_gte(sum(costs <= optimum * (1 + 1e-6)), 15)
})
