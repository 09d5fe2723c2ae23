test_that("a random cohort gives a valid selection or a classed error", {
  seeds <- get_random_table_seeds()
  fitted <- 0
  for (seed in seeds) {
    data <- simulate_labelled_table(seed)
    for (select in list(fit_quick_panel, fit_quick_sweep)) {
      fit <- tryCatch(select(data, seed = seed), phenostrata_error = function(error) NULL)
      if (is.null(fit)) next
      fitted <- fitted + 1
      labels <- predict(fit, rev(data))
      sizes <- tidy(fit, "clusters")$size
      valid <- c(
        identical(tabulate(labels$.cluster, length(sizes)), sizes), !is.unsorted(-sizes),
        all(labels$.pred_class %in% data$dx | is.na(labels$.cluster)),
        abs(c(glance(fit)$purity, tidy(fit)$frequency) - 0.5) <= 0.5,
        !grepl("NA|NaN", capture_print(fit))
      )
      expect_true(all(valid), label = paste("cohort", seed))
    }
  }
  expect_gt(fitted, length(seeds))
})
