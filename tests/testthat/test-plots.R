test_that("every plot draws without complaint and has alt text", {
  withr::local_pdf(NULL)
  fit <- get_study_fit()
  types <- c("profile", "criteria", "null", "consensus", "silhouette", "map", "truth", "site")
  plots <- c(
    lapply(types, function(type) autoplot(fit, type = type)),
    list(
      autoplot(fit_quick_ensemble(simulate_mixed_table(), protocol = "published")),
      autoplot(fit_imputer(iris))
    )
  )
  mixed <- run_seeded(fit_archetypes(simulate_mixed_table(), truth = stage, starts = 1))
  types <- c("ternary", "memberships", "roc", "profile", "loadings", "convergence")
  scores <- run_seeded(evaluate_imputation(simulate_instruments(80), c("median", "knn")))
  plots <- c(plots, lapply(types, function(type) autoplot(mixed, type)), list(
    autoplot(scores), autoplot(scores, "scores"), autoplot(missingness(simulate_instruments())),
    autoplot(run_seeded(tune_rank(simulate_instruments(80), 2, folds = 2))),
    autoplot(run_seeded(glrm(iris, 2)))
  ))
  for (plot in plots) {
    expect_silent(print(plot))
    expect_gt(nchar(ggplot2::get_alt_text(plot)), 20)
  }
  expect_failure_kind(autoplot(fit, type = "pie"), "argument", "profile")
})

test_that("the map is the first two principal components", {
  map <- tidy(cluster_pam(USArrests, 2), "map")
  expected <- prcomp(scale_to_unit(USArrests))$x
  expect_equal(abs(cbind(map$x, map$y)), abs(expected[, 1:2]), ignore_attr = TRUE, tolerance = 1e-6)
})

test_that("the consensus heatmap is dark within subtypes", {
  pairs <- tidy(get_study_fit(), "consensus")
  same <- pairs$.cluster == pairs$.cluster[pairs$y]
  expect_gt(mean(pairs$together[same]), mean(pairs$together[!same]) + 0.5)
})

test_that("a wide profile keeps the features that differ most", {
  fit <- cluster_hclust(simulate_blobs(p = 60, spread = 0.1)$data, 3, scale = FALSE)
  expect_setequal(autoplot(fit, max_features = 3)$data$feature, c("V1", "V2", "V3"))
})
