test_that("subtypes recur in a cohort like the first, even with other sizes", {
  withr::local_seed(1)
  second <- simulate_blobs(c(25, 45, 70), seed = 5)
  result <- validate_subtypes(suppressMessages(strip_data(get_study_fit())), second$data)
  expect_equal(glance(result)$ari, 1)
  expect_equal(glance(result)$verdict, "distinct")
  clusters <- tidy(result)
  expect_equal(clusters$fresh_size, c(25, 45, 70))
  expect_equal(clusters$in_group_proportion, rep(1, 3))
  expect_gt(min(clusters$profile_correlation), 0.9)
  expect_equal(as.integer(augment(result)$.fresh_cluster), second$truth)
  expect_output(print(result), "second cohort of 140")
})

test_that("they do not recur in a cohort without them", {
  withr::local_seed(1)
  second <- as.data.frame(matrix(rnorm(800, 1), 200))
  second$V4 <- NA
  result <- validate_subtypes(get_study_fit(), second)
  overall <- glance(result)
  expect_equal(overall$verdict, "continuum")
  expect_equal(overall$ari, adjusted_rand(augment(result)$.cluster, augment(result)$.fresh_cluster))
  expect_true(overall$conf_low < overall$ari && overall$ari < overall$conf_high)
  expect_lt(overall$conf_high, 0.7)
})

test_that("labels are matched as well as by trying every permutation", {
  withr::local_seed(1)
  orders <- as.matrix(expand.grid(rep(list(1:5), 5)))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, ]
  for (trial in 1:30) {
    overlap <- matrix(rpois(25, 3), 5)
    total <- function(rows) sum(overlap[cbind(rows, 1:5)])
    expect_setequal(solve_assignment(overlap), 1:5)
    expect_equal(total(solve_assignment(overlap)), max(apply(orders, 1, total)))
  }
})
