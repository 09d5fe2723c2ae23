run_every_fit <- function(data, threads) {
  options(phenostrata.threads = threads)
  set.seed(1)
  list(
    phenostrata::find_subtypes(data, splits = 6, trees = 10, nulls = 19),
    phenostrata::fit_imputer(data),
    phenostrata::impute_multiple(data, 2),
    phenostrata::impute_missing(data, "knn"),
    phenostrata::fit_archetypes(data, features = -(1:2), starts = 1),
    phenostrata::glrm(data, 2, c(age = "poisson", weight = "absolute"), tolerance = 1e-4),
    phenostrata::cluster_kmeans(data, 4),
    phenostrata::cluster_gmm(data, 2:3),
    phenostrata::cluster_hclust(data, 3),
    phenostrata::cluster_pam(data, 3),
    phenostrata::cluster_pam(data, 3, algorithm = "faster"),
    phenostrata::cluster_kmodes(data, 3, features = 3:7),
    phenostrata::gower_distance(data)
  )
}
simulate_wide_table <- function() {
  cbind(simulate_mixed_table(550, 0.1), insert_missing_values(simulate_questionnaire(550, 25), 0.1))
}

test_that("a seed gives identical results with one thread and two", {
  withr::local_options(phenostrata.threads = 2)
  withr::local_preserve_seed()
  expect_identical(run_every_fit(simulate_wide_table(), 1), run_every_fit(simulate_wide_table(), 2))
})

for (level in c("avx2", "avx512")) {
  test_that(paste("a seed gives identical results at the baseline and at", level), {
    skip_if_level_unavailable(level)
    run_at <- function(level) {
      run_in_new_process(run_every_fit, list(simulate_wide_table(), 2), c(PHENOSTRATA_SIMD = level))
    }
    expect_identical(run_at(level), run_at("baseline"))
  })
}

test_that("PHENOSTRATA_SIMD caps the vector level", {
  expect_equal(get_effective_level("baseline"), "baseline")
})

test_that("R's generator moves on, and is never reset", {
  withr::local_seed(1)
  run <- function() replicate_clusters(faithful, 4, "kmeans", splits = 3)$ari
  expect_false(identical(run(), run()))
})

test_that("a forked child runs after the parent has used threads", {
  skip_on_os("windows")
  skip_on_cran()
  data <- simulate_blobs(c(300, 200))$data
  expected <- gower_distance(data)
  results <- parallel::mclapply(1:2, function(i) gower_distance(data), mc.cores = 2)
  expect_identical(results, list(expected, expected))
})

test_that("an interrupt stops the work, and R carries on", {
  skip_on_os("windows")
  skip_on_cran()
  outcome <- run_in_new_process(function(data) {
    loadNamespace("phenostrata")
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    # This would run for days.
    stopped <- tryCatch(
      phenostrata::replicate_clusters(data, splits = 1e5, trees = 1e5),
      interrupt = function(condition) "interrupted"
    )
    list(stopped, phenostrata::cluster_pam(data, 2)$sizes)
  }, list(simulate_blobs(c(30, 20))$data))
  expect_equal(outcome, list("interrupted", c(30, 20)))
})

test_that("a failed allocation and a bad memory limit get classed errors", {
  message <- run_in_new_process(function() {
    data <- data.frame(a = stats::rnorm(20000))
    mem.maxVSize(1000)
    tryCatch(phenostrata::gower_distance(data), phenostrata_error_too_large = conditionMessage)
  })
  expect_match(message, "not enough memory")
  withr::local_options(phenostrata.max_gb = "8")
  expect_failure_kind(gower_distance(faithful), "argument", "phenostrata.max_gb")
})
