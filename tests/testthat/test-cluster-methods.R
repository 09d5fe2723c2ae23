methods <- list(
  cluster_kmeans, cluster_hclust, cluster_gmm, cluster_pam,
  function(data, k) cluster_kmodes(data, k, features = 3:7),
  function(data, k) fit_quick_ensemble(data, k = k)
)

test_that("every fit keeps the conventions, on mixed data with missing values", {
  withr::local_seed(1)
  data <- simulate_mixed_table(90, missing_rate = 0.15)
  data[4, ] <- NA
  for (method in methods) {
    fit <- method(data, 3)
    cluster <- augment(fit)$.cluster
    expect_equal(augment(fit)[names(data)], tibble::as_tibble(data))
    expect_equal(as.vector(table(cluster)), tidy(fit)$size)
    expect_false(is.unsorted(-tidy(fit)$size))
    expect_true(is.na(cluster[4]))
    together <- predict(fit, data)
    expect_identical(together$.cluster, cluster)
    alone <- vctrs::vec_rbind(!!!lapply(1:20, function(i) predict(fit, data[i, ])))
    expect_identical(alone, together[1:20, ])
    expect_identical(predict(unserialize(serialize(fit, NULL)), data), together)
    stripped <- suppressMessages(strip_data(fit, keep_records = TRUE))
    expect_identical(predict(stripped, data), together)
    expect_identical(predict(fit, data[0, ]), together[0, ])
    expect_output(print(fit), "score")
    expect_output(print(summary(fit)), "size")
  }
})

test_that("every method recovers clear clusters through missing values", {
  withr::local_seed(1)
  cohort <- simulate_blobs()
  for (method in methods[-5]) {
    fit <- method(insert_missing_values(cohort$data, 0.05), 3)
    expect_gt(adjusted_rand(augment(fit)$.cluster, cohort$truth), 0.9)
  }
})

test_that("a fit to distances says why it cannot predict", {
  fit <- cluster_pam(dist(faithful), 2)
  expect_named(augment(fit), ".cluster")
  expect_failure_kind(predict(fit, faithful), "no_data", "distances")
})

test_that("past the limit for all pairs, a sample is fitted and everyone is assigned", {
  skip_on_cran()
  withr::local_seed(1)
  cohort <- simulate_blobs(c(7000, 3500), p = 2, spread = 0.2)
  for (fit in list(cluster_pam(cohort$data, 2, starts = 1), cluster_hclust(cohort$data, 2))) {
    expect_equal(tidy(fit)$size, c(7000, 3500))
  }
})
