test_that("folds share out each class, and keep groups whole", {
  withr::local_seed(1)
  truth <- rep(1:3, c(50, 23, 2))
  counts <- table(assign_stratified_folds(truth, seq_along(truth), 5), truth)
  expect_equal(unname(apply(counts, 2, function(x) diff(range(x)))), c(0, 1, 1))
  groups <- as.vector(vctrs::vec_group_id(sample(20, 75, TRUE)))
  folds <- assign_stratified_folds(truth, groups, 5)
  expect_setequal(folds, 1:5)
  expect_true(all(rowSums(table(groups, folds) > 0) == 1))
})

test_that("a shuffle keeps a group's rows as alike as they were", {
  withr::local_seed(1)
  groups <- sample(rep(1:30, rep(1:3, 10)))
  patterns <- function(truth) sort(vapply(split(truth, groups), function(x) toString(sort(x)), ""))
  shared <- rep(1:2, 15)[groups]
  shuffled <- permute_classes(shared, groups)
  expect_false(identical(shuffled, shared))
  expect_true(all(rowSums(table(groups, shuffled) > 0) == 1))
  mixed <- sample(3, 60, TRUE)
  shuffled <- permute_classes(mixed, groups)
  expect_false(identical(shuffled, mixed))
  expect_equal(unname(patterns(shuffled)), unname(patterns(mixed)))
})

test_that("the interval is Wilson's, and repeating a patient does not narrow it", {
  for (hits in c(0, 31, 40)) {
    right <- seq_len(40) <= hits
    expected <- c(hits / 40, prop.test(hits, 40, correct = FALSE)$conf.int)
    expect_equal(unname(compute_wilson_interval(right, 1:40)), expected)
    expect_equal(unname(compute_wilson_interval(rep(right, 3), rep(1:40, 3))), expected)
  }
})
