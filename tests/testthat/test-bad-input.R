fitters <- list(
  function(data, k = 2) find_subtypes(data, k = k),
  function(data, k = 2) cluster_ensemble(data, k),
  function(data, k = 2) replicate_clusters(data, k),
  function(data, k = 2) cluster_kmeans(data, k),
  function(data, k = 2) cluster_hclust(data, k),
  function(data, k = 2) cluster_gmm(data, k),
  function(data, k = 2) cluster_pam(data, k),
  function(data, k = 2) cluster_kmodes(data, k)
)

test_that("every function names what is wrong with its data", {
  data <- simulate_questionnaire(40, 4)
  others <- c(
    gower_distance, fit_imputer, impute_missing, impute_multiple, fit_archetypes, tune_rank,
    evaluate_imputation, function(data) glrm(data, 2)
  )
  for (fit in c(fitters, others)) {
    expect_failure_kind(fit(data[0, ]), "too_few_rows", "no rows")
    expect_failure_kind(fit(data[1, ]), "too_few_rows", "only 1 row")
    expect_failure_kind(fit(data.frame(id = paste0("p", 1:30), x = NA)), "no_features", "no usable")
    expect_failure_kind(fit(within(data, q02[7] <- Inf)), "value", "q02.*Inf.*row 7")
    expect_failure_kind(fit(within(data, q03[9] <- 999)), "stray_code", "q03.*999")
    expect_failure_kind(fit(setNames(data, c("a", "a", "b", "c"))), "duplicate_names", '"a"')
    expect_failure_kind(fit(list(1, 2)), "argument", "data frame")
  }
})

test_that("k is checked against the distinct rows", {
  data <- data.frame(a = rep(0:2, 20), b = rep(c(1, 0, 1), 20))
  for (fit in fitters) {
    expect_failure_kind(fit(data, 4), "k_too_large", "only 3 distinct rows")
    for (k in list(0, 2.5, NA, "3")) expect_failure_kind(fit(data, k), "argument", "`k`")
  }
  expect_failure_kind(cluster_pam(dist(data), 4), "k_too_large")
  expect_failure_kind(cluster_hclust(dist(data), 4), "k_too_large")
  expect_failure_kind(cluster_kmeans(data), "argument", "`k` is needed")
})

test_that("errors name the function that the user called", {
  error <- rlang::catch_cnd(find_subtypes(data.frame(a = 1)), "error")
  expect_equal(rlang::call_name(error$call), "find_subtypes")
  expect_failure_kind(find_subtypes("no-such-file.csv"), "file", "no-such-file.csv")
  expect_failure_kind(find_subtypes(iris, spilts = 3), "argument", "spilts")
  expect_failure_kind(cluster_pam(iris, 2, threads = 0), "argument", "threads")
})

test_that("a column's name is never evaluated in a message", {
  data <- setNames(data.frame(c(1, Inf), 1:2), c("{stop()}", "<b>x</b>"))
  expect_failure_kind(gower_distance(data), "value", "\\{stop\\(\\)\\}")
  data[[1]] <- NA
  expect_message(gower_distance(data), "{stop()}", fixed = TRUE)
})

test_that("distances too large for memory are refused at once", {
  expect_failure_kind(gower_distance(data.frame(x = runif(2e5))), "too_large", "160 GB")
})

test_that("a fit from a newer format is refused", {
  fit <- cluster_pam(faithful, 2)
  fit$format <- fit_format + 1L
  expect_failure_kind(predict(fit, faithful), "format", "Update")
})
