sweep_data <- local({
  data <- simulate_markers(shift = 2)
  incomplete <- c("marker1", "noise1", "noise2")
  data[incomplete] <- insert_missing_values(data[incomplete], 0.1)
  data
})
sweep_fit <- fit_quick_sweep(sweep_data, refine = 8)

test_that("both stages run every cap, and report the purity that pam() gives", {
  runs <- tidy(sweep_fit, "runs")
  expect_equal(runs$size, c(rep(2:15, 2), rep(2:8, 2)))
  expect_equal(runs$stage, rep(1:2, c(28, 14)))
  expect_true(all(runs$n_features >= 2 & runs$n_features <= runs$size))
  expect_true(all(unlist(runs$features[runs$stage == 2]) %in% tidy(sweep_fit)$feature[1:8]))
  expect_equal(glance(sweep_fit)$purity, max(runs$purity))
  expect_equal(glance(sweep_fit)$evaluations, 42 * (1 + nrow(tidy(sweep_fit$schedule))))
  expect_equal(runs$purity, subset_purity(sweep_data, dx, runs$features))
  skip_if_not_installed("cluster")
  expect_equal(runs$purity, vapply(runs$features, compute_oracle_purity, 1, data = sweep_data))
})

test_that("it finds the best subset where all can be tried", {
  data <- sweep_data[c(1:7, 16)]
  all <- unlist(lapply(2:4, utils::combn, x = names(data)[1:7], simplify = FALSE), FALSE)
  fit <- fit_quick_sweep(data, sizes = 4, refine = 0, runs = 4)
  expect_equal(glance(fit)$purity, max(subset_purity(data, dx, all)))
})

test_that("the ranking counts the first stage, and the markers lead it", {
  runs <- tidy(sweep_fit, "runs")
  ranking <- tidy(sweep_fit, "frequency")
  counts <- table(factor(unlist(runs$features[runs$stage == 1]), ranking$feature))
  expect_equal(ranking$count, as.vector(counts))
  expect_false(is.unsorted(-ranking$count))
  expect_true(all(ranking$feature[1:2] %in% c("marker1", "marker2", "marker3")))
  leading <- lapply(2:15, function(count) ranking$feature[seq_len(count)])
  expect_equal(tidy(sweep_fit, "ranking")$purity, subset_purity(sweep_data, dx, leading))
  third <- runs[runs$stage == 1 & runs$size == 4, ]
  expect_equal(tidy(sweep_fit, "purity")$purity[3], mean(third$purity))
  expect_equal(tidy(sweep_fit, "sizes")$n_features[3], median(third$n_features))
})

test_that("regions are compared by Friedman's test, with Holm's correction", {
  fit <- fit_quick_sweep(simulate_markers(shift = 1), refine = 0)
  purity <- matrix(round(tidy(fit, "purity")$purity[-(1:2)], 12), ncol = 3)
  expected <- vapply(list(1:2, 2:3, c(1, 3)), function(j) friedman.test(purity[, j])$p.value, 1)
  regions <- tidy(fit, "regions")
  expect_equal(regions$sizes_1, c("4-7", "8-11", "4-7"))
  expect_equal(regions$p_value, expected)
  expect_equal(regions$p_adjusted, p.adjust(expected, "holm"))
})

test_that("a search keeps anything while hot, and nothing worse once cold", {
  trace <- tidy(sweep_fit, "energy")
  expect_equal(trace$kept[trace$temperature > 1000], trace$tried[trace$temperature > 1000])
  expect_false(is.unsorted(trace$kept[trace$temperature < 1e-4]))
  expect_true(all(trace$n_features >= 2 & trace$n_features <= 15))
  expect_equal(max(trace$tried), tidy(sweep_fit, "runs")$purity[14])
})

test_that("it predicts from the best subset, and says that purity is in-sample", {
  best <- tidy(sweep_fit)$feature[tidy(sweep_fit)$selected]
  labels <- predict(sweep_fit, sweep_data[best])
  expect_equal(labels, augment(sweep_fit)[names(labels)])
  expect_equal(
    mean(labels$.pred_class == sweep_data$dx), glance(sweep_fit)$purity, tolerance = 0.03
  )
  expect_match(capture_print(sweep_fit), "Purities are in-sample")
})

test_that("awkward input gives a result", {
  data <- simulate_markers(c(30, 20, 1), noise = 3)
  data$dx[1:5] <- NA
  data$constant <- 3
  fit <- fit_quick_sweep(data, sizes = c(3, 100))
  expect_equal(tidy(fit, "purity")$size, c(3, 100, 3, 6))
  expect_gt(glance(fit)$purity, 0.9)
  expect_equal(nrow(tidy(fit, "regions")), 0)
  sampled <- fit_quick_sweep(simulate_markers(c(300, 200, 5)), sizes = 3, refine = 0, max_rows = 50)
  expect_equal(unlist(glance(sampled)[c("n", "n_used")]), c(n = 505, n_used = 29 + 19 + 5))
  twins <- data.frame(x = rep(0:1, 6), y = rep(0:1, 6), dx = rep(c("a", "b", "c"), 4))
  expect_equal(tidy(fit_quick_sweep(twins), "clusters")$size, c(6, 6))
})

test_that("bad input names its cause", {
  expect_failure_kind(fit_quick_sweep(sweep_data[1:40, ]), "one_class", '"a"')
  expect_failure_kind(fit_quick_sweep(sweep_data, sizes = 1), "argument", "sizes")
  expect_failure_kind(fit_quick_sweep(sweep_data, refine = 1), "argument", "refine")
  expect_failure_kind(fit_quick_sweep(sweep_data, schedule = list()), "argument", "qsa_schedule")
  expect_failure_kind(fit_quick_sweep(sweep_data, features = 1), "no_features")
  expect_failure_kind(fit_quick_sweep(sweep_data, runs = 1e6), "too_large")
})
