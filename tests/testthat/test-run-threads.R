# CI runs this file under ThreadSanitizer, which is slow, so each call is small. The table has more
# rows than a block of subjects, so that both threads get work.

test_that("each parallel method runs on two threads", {
  withr::local_options(phenostrata.threads = 2)
  withr::local_seed(1)
  data <- simulate_mixed_table(300, 0.1)
  expect_no_error(find_subtypes(data, k = 2:3, splits = 2, trees = 4, nulls = 19))
  expect_no_error(impute_multiple(data, 2))
  expect_no_error(impute_missing(data, "knn"))
  expect_no_error(glrm(data, 2, starts = 1, tolerance = 1e-3))
  expect_no_error(glrm(matrix(stats::rnorm(300 * 80), 300), 2))
  expect_no_error(fit_archetypes(data, starts = 2))
  expect_no_error(cluster_kmeans(data, 3))
  expect_no_error(cluster_gmm(data, 3))
  expect_no_error(cluster_hclust(data, 3))
  expect_no_error(cluster_pam(data, 3))
  expect_no_error(cluster_pam(data, 3, algorithm = "faster"))
  expect_no_error(cluster_kmodes(data[3:7], 3))
  expect_no_error(gower_distance(data))
  labelled <- data[!is.na(data$smoker), ]
  expect_no_error(qsa_pam(labelled, "smoker", 3, folds = 2, moves = 20))
  expect_no_error(qsa_sweep(labelled, "smoker", 2:3, runs = 1, refine = 0))
})
