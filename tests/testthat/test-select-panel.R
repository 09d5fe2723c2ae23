panel_data <- simulate_markers()
panel_fit <- fit_quick_panel(panel_data, max_features = 4)
get_selected <- function(fit) tidy(fit)$feature[tidy(fit)$selected]

test_that("it finds the markers, and they label new patients from those columns alone", {
  expect_true(all(c("marker1", "marker2", "marker3") %in% get_selected(panel_fit)))
  expect_lte(glance(panel_fit)$n_features, 4)
  test_cohort <- simulate_markers(c(200, 150, 100), seed = 2)
  labels <- predict(panel_fit, test_cohort[rev(get_selected(panel_fit))])
  accuracy <- mean(labels$.pred_class == test_cohort$dx)
  expect_gt(accuracy, 0.9)
  expect_equal(glance(panel_fit)$heldout_accuracy, accuracy, tolerance = 0.07)
  expect_equal(predict(panel_fit, test_cohort[7, ]), labels[7, ])
})

test_that("a patient joins the medoid that daisy() puts nearest on the panel's scales", {
  skip_if_not_installed("cluster")
  data <- cbind(insert_missing_values(panel_data[1:15], 0.05), panel_data["dx"])
  fit <- fit_quick_panel(data, include = noise2, folds = 0)
  scaled <- data[get_selected(fit)]
  for (points in split(tidy(fit, "scales"), ~feature)) {
    name <- points$feature[1]
    values <- if (is.factor(data[[name]])) as.integer(data[[name]]) else data[[name]]
    scaled[[name]] <- approx(points$value, points$scaled, values, rule = 2)$y
  }
  weights <- tidy(fit)$weight[tidy(fit)$selected]
  distances <- as.matrix(suppressWarnings(cluster::daisy(scaled, "gower", weights = weights)))
  distances[is.na(distances)] <- 0.5
  distances <- unname(distances[, tidy(fit, "clusters")$medoid])
  joined <- distances[cbind(seq_len(nrow(data)), as.integer(predict(fit)$.cluster))]
  expect_equal(joined, apply(distances, 1, min))
})

test_that("its tables agree with its patients", {
  overall <- glance(panel_fit)
  labelled <- augment(panel_fit)
  expect_equal(overall$purity, cluster_purity(labelled$.cluster, labelled$dx))
  expect_equal(overall$purity, mean(labelled$.pred_class == labelled$dx))
  expect_equal(overall$baseline, 40 / 90)
  expect_equal(tidy(panel_fit, "clusters")$size, sort(tabulate(labelled$.cluster), TRUE))
  heldout <- tidy(panel_fit, "predictions")
  right <- heldout$.pred_class == panel_data$dx
  expect_equal(overall$heldout_accuracy, mean(right))
  expect_equal(
    tidy(panel_fit, "classes")$sensitivity, as.vector(tapply(right, heldout$truth, mean))
  )
  expect_equal(tidy(panel_fit, "folds")$accuracy, as.vector(tapply(right, heldout$fold, mean)))
  expect_equal(tidy(panel_fit, "confusion")$n, as.vector(table(heldout$.pred_class, heldout$truth)))
  sizes <- c(overall$n_features, tidy(panel_fit, "folds")$n_features)
  expect_equal(sum(tidy(panel_fit)$frequency), mean(sizes))
  expect_match(
    capture_print(panel_fit), "^Held-out accuracy \\d+% \\(95% interval.*class gives 44%"
  )
})

test_that("of equally good panels it takes the smaller", {
  data <- simulate_markers(c(40, 40), signal = 6, shift = 10)
  expect_equal(glance(fit_quick_panel(data, folds = 0))$n_features, 1)
  copies <- simulate_markers(c(40, 40), signal = 1, noise = 0, shift = 2)[c(1, 1, 1, 2)]
  expect_equal(glance(fit_quick_panel(copies, folds = 0))$n_features, 1)
})

test_that("noise has a flattering purity, but no held-out accuracy", {
  results <- vctrs::vec_rbind(!!!lapply(1:5, function(seed) {
    glance(fit_quick_panel(simulate_markers(c(30, 30), signal = 0, noise = 150, seed = seed)))
  }))
  expect_gt(mean(results$purity), 0.8)
  expect_lt(mean(results$heldout_accuracy), 0.6)
})

test_that("a held-out row has no say in its fold's panel", {
  fold <- tidy(panel_fit, "predictions")$fold
  changed <- panel_data
  first <- which(fold == 1)[1:9]
  changed[first, 1:3] <- -50 * changed[first, 1:3]
  others <- setdiff(which(fold == 1), first)
  again <- fit_quick_panel(changed, max_features = 4)
  expect_equal(tidy(again, "predictions")[others, ], tidy(panel_fit, "predictions")[others, ])
  expect_equal(tidy(again, "folds")$n_features[1], tidy(panel_fit, "folds")$n_features[1])
})

test_that("`group` stops repeat visits from vouching for each other", {
  data <- simulate_markers(c(12, 12), signal = 0, noise = 80)
  visits <- cbind(data[rep(1:24, 5), ], family = rep(1:24, 5))
  grouped <- fit_quick_panel(visits, group = family)
  expect_gt(glance(fit_quick_panel(visits, exclude = family))$heldout_accuracy, 0.9)
  expect_lt(glance(grouped)$heldout_accuracy, 0.75)
  expect_true(all(rowSums(table(visits$family, tidy(grouped, "predictions")$fold) > 0) == 1))
})

test_that("the permutation test tells signal from noise", {
  fit <- fit_quick_panel(panel_data, folds = 2, permutations = 24, moves = 20)
  expect_equal(glance(fit)$p_value, 1 / 25)
  expect_equal(mean(tidy(fit, "null")$accuracy), 0.35, tolerance = 0.2)
  noise <- fit_quick_panel(panel_data[-(1:3)], folds = 2, permutations = 19, moves = 20)
  expect_gt(glance(noise)$p_value, 0.05)
  expect_match(capture_print(noise), "not clearly better")
})

test_that("features can be forced in and out", {
  data <- panel_data
  data$marker1[1] <- Inf
  fit <- fit_quick_panel(data, max_features = 3, include = c(noise1, noise2), exclude = marker1)
  expect_equal(tidy(fit)$frequency[tidy(fit)$feature %in% c("noise1", "noise2")], c(1, 1))
  expect_false("marker1" %in% tidy(fit)$feature)
  expect_equal(glance(fit)$n_features, 3)
  expect_equal(
    get_selected(fit_quick_panel(panel_data, max_features = 1, include = noise1)), "noise1"
  )
  expect_setequal(
    tidy(fit_quick_panel(panel_data, features = 1:3, include = noise1, exclude = 2))$feature,
    c("marker1", "marker3", "noise1")
  )
})

test_that("a rare class keeps its medoid", {
  fit <- fit_quick_panel(simulate_markers(c(8, 190), signal = 2, shift = 4), max_features = 3)
  expect_gt(tidy(fit, "classes")$sensitivity[1], 0.7)
})

test_that("awkward input gives a result", {
  data <- simulate_markers(c(30, 20, 1), noise = 3)
  data$dx[1:5] <- NA
  data$constant <- 3
  data[6, 1:6] <- NA
  fit <- fit_quick_panel(data, max_features = 1000)
  expect_equal(tidy(fit, "classes")$n, c(25, 20, 1))
  expect_equal(tidy(fit, "classes")$sensitivity[3], 0)
  expect_equal(as.character(predict(fit)$.pred_class[1:6]), c(rep("a", 5), NA))
  expect_match(capture_print(fit), "1 held-out row had too few answers.*5 rows had no known class")
  expect_equal(glance(fit_quick_panel(data[c(7:8, 31), ]))$folds, 3)
  expect_true(is.na(glance(fit_quick_panel(data, folds = 0))$heldout_accuracy))
  sampled <- fit_quick_panel(simulate_markers(c(300, 200, 100)), max_rows = 60)
  expect_gt(glance(sampled)$heldout_accuracy, 0.85)
})

test_that("bad input names its cause", {
  data <- cbind(panel_data, constant = 1, ward = "east")
  expect_failure_kind(fit_quick_panel(data[1:40, ]), "one_class", "only one class")
  expect_failure_kind(qsa_pam(data), "argument", "truth")
  expect_failure_kind(fit_quick_panel(data, folds = 1), "argument", "folds")
  expect_failure_kind(fit_quick_panel(data, folds = 0, permutations = 9), "argument", "folds")
  expect_failure_kind(fit_quick_panel(data, max_features = 0), "argument", "max_features")
  expect_failure_kind(fit_quick_panel(data, max_features = 2, include = 1:3), "argument", "limit")
  expect_failure_kind(fit_quick_panel(data, include = 1, exclude = 1), "argument", "marker1")
  expect_failure_kind(fit_quick_panel(data, include = constant), "value", "constant")
  expect_failure_kind(fit_quick_panel(data, group = ward), "too_few_rows", "group")
  many <- data.frame(x = sqrt(1:100002), dx = c("a", "b"))
  expect_failure_kind(fit_quick_panel(many, folds = 1000), "too_large", "folds")
  expect_failure_kind(predict(panel_fit, data[-1]), "missing_column", "marker1")
  expect_failure_kind(tidy(panel_fit, "null"), "argument", "permutations")
  expect_failure_kind(autoplot(fit_quick_panel(data, folds = 0), "classes"), "argument", "folds")
})
