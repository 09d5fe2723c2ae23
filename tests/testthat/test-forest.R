predict_forest <- function(train, labels, test, trees = 100) {
  run_core(forest_cpp, t(as.matrix(train)), labels, as.matrix(test), trees, 1, threads = 1)
}

test_that("it is as accurate as ranger, on continuous and coarse features", {
  skip_if_not_installed("ranger")
  for (coarsen in list(identity, round)) {
    train <- simulate_blobs(c(90, 60, 40), p = 9, spread = 1.5, seed = 1)
    test <- simulate_blobs(c(900, 600, 400), p = 9, spread = 1.5, seed = 2)
    x <- coarsen(train$data)
    peer <- ranger::ranger(
      x = x, y = factor(train$truth), num.trees = 300, seed = 1, num.threads = 1
    )
    expected <- as.integer(predict(peer, coarsen(test$data), num.threads = 1)$predictions)
    predicted <- predict_forest(x, train$truth, coarsen(test$data), 300)
    expect_gt(mean(predicted == expected), 0.93)
    expect_gt(mean(predicted == test$truth), mean(expected == test$truth) - 0.015)
  }
})

test_that("it learns an interaction, and finds the margin between classes", {
  grid <- expand.grid(a = 0:3, b = 0:3)
  parity <- 1L + xor(grid$a > 1, grid$b > 1)
  expect_equal(predict_forest(grid[rep(1:16, 8), ], rep(parity, 8), grid), parity)
  x <- c(seq(0, 1, length.out = 301), seq(5, 6, length.out = 200))
  expect_equal(predict_forest(x, rep(1:2, c(301, 200)), c(1, 2.9, 3.1, 5)), c(1, 1, 2, 2))
})

test_that("rows that cannot be parted get their majority", {
  expect_equal(predict_forest(rep(1, 30), rep(c(1L, 2L, 2L, 2L, 3L), 6), 1), 2)
})
