# Properties that every method should have, and faults that users have met in other packages.

shuffled <- function(x) x[sample(length(x))]

test_that("column order, units and the order of levels change no distance", {
  for (seed in 1:5) {
    data <- simulate_mixed_table(40, missing_rate = 0.15, seed = seed)
    other <- transform(
      data,
      weight = 32 + 2.2046 * weight, age = age * 12L, region = as.character(region),
      smoker = factor(smoker, c("yes", "no")), fever = factor(fever, labels = c("b", "a"))
    )
    expect_equal(c(gower_distance(run_seeded(shuffled(other), seed))), c(gower_distance(data)))
  }
})

test_that("relabelling changes no measure", {
  withr::local_seed(1)
  distances <- dist(matrix(rnorm(120), 60))
  for (i in 1:5) {
    x <- sample(4, 60, TRUE)
    y <- sample(c(1:3, NA), 60, TRUE)
    a <- shuffled(letters)[x]
    b <- factor(shuffled(letters)[y])
    expect_equal(adjusted_rand(a, b), adjusted_rand(y, x))
    expect_equal(cluster_purity(a, b), cluster_purity(x, y))
    expect_equal(silhouette_width(a, distances), silhouette_width(x, distances))
  }
})

test_that("the adjusted Rand index neither overflows nor is undefined", {
  halves <- rep(1:2, each = 1e5)
  quarters <- rep(1:4, each = 5e4)
  pairs <- function(size, groups) groups * choose(size, 2)
  chance <- pairs(1e5, 2) * pairs(5e4, 4) / choose(2e5, 2)
  expected <- (pairs(5e4, 4) - chance) / ((pairs(1e5, 2) + pairs(5e4, 4)) / 2 - chance)
  expect_equal(adjusted_rand(halves, quarters), expected)
  expect_equal(adjusted_rand(rep(1, 10), rep("a", 10)), 1)
  expect_equal(adjusted_rand(rep(1, 10), rep(1:2, 5)), 0)
})

test_that("past 65,536 rows, pairs are sampled or refused and never miscounted", {
  skip_on_cran()
  cohort <- simulate_blobs(c(40000, 30000), p = 2, spread = 0.2)
  for (fitter in list(cluster_pam, cluster_hclust)) {
    fit <- run_seeded(fitter(cohort$data, 2))
    expect_equal(as.integer(augment(fit)$.cluster), cohort$truth)
  }
  expect_failure_kind(gower_distance(cohort$data), "too_large", "19.6 GB")
})

patients <- simulate_mixed_table(missing_rate = 0.1)
fits <- lapply(all_fitters, function(fitter) run_seeded(fitter(patients)))

for (name in names(fits)) {
  test_that(paste(name, "predicts the same whatever the batch and the order of its columns"), {
    together <- predict(fits[[name]], patients)
    reversed <- predict(fits[[name]], rev(patients)[80:1, ])[80:1, names(together)]
    expect_equal(reversed, together, ignore_attr = "row.names", tolerance = 0)
    expect_equal(predict(fits[[name]], patients[7, ]), together[7, ], tolerance = 0)
    if (".cluster" %in% names(together)) {
      expect_equal(together$.cluster, augment(fits[[name]])$.cluster)
    }
  })

  test_that(paste(name, "stores the random state that made it, if it drew from it"), {
    is_random <- !identical(run_seeded(runif(1), 7), run_seeded({
      fit <- all_fitters[[name]](patients)
      runif(1)
    }, 7))
    expect_identical(fit$provenance$is_random, is_random)
    expect_identical(fit$provenance$random_state, if (is_random) run_seeded(get_random_state(), 7))
  })

  test_that(paste(name, "does not reset the user's seed"), {
    after <- function(seed) run_seeded(c(all_fitters[[name]](patients)$n, runif(1)), seed)
    expect_false(identical(after(1), after(2)))
  })
}

test_that("a saved fit predicts the same in a new R process, and a newer format is refused", {
  predictions <- function(fits, data) {
    loadNamespace("phenostrata")
    lapply(fits, stats::predict, data)
  }
  expect_identical(
    run_in_new_process(predictions, list(fits, patients)), predictions(fits, patients)
  )
  for (fit in fits) {
    fit$format <- fit$format + 1L
    expect_failure_kind(predict(fit, patients), "format", "Update")
    expect_failure_kind(tidy(fit), "format")
    expect_failure_kind(print(fit), "format")
  }
})
