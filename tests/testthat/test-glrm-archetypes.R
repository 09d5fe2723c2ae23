cohort <- simulate_archetypes()
cohort$data$diagnosis[1:10] <- NA
cohort$data[11, 1:36] <- NA
fit <- run_seeded(fit_archetypes(cohort$data, truth = diagnosis))
memberships <- as.matrix(predict(fit))

test_that("planted archetypes are recovered, from the mildest", {
  expect_equal(rowSums(memberships), rep(1, 400))
  expect_gte(min(memberships), 0)
  expect_gt(min(diag(cor(memberships, cohort$memberships))), 0.88)
  expect_equal(memberships[11, ], colMeans(memberships), tolerance = 0.01)
  expect_equal(names(augment(fit))[38:41], c(paste0(".archetype_", 1:3), ".n_observed"))
  expected <- matrix(tidy(fit)$expected, 3)
  expect_lt(max(expected[1, ], expected[2, c(FALSE, TRUE)]), 0.5)
  expect_gt(min(expected[2, c(TRUE, FALSE)]), 1.5)
})

test_that("the objective is the paper's, and the preset is glrm()", {
  u <- as.matrix(predict(fit, type = "link"))
  signs <- ifelse(sweep(cohort$data[rep(1:36, each = 2)], 2, rep(0:1, 36), ">"), 1, -1)
  objective <- sum(
    log1p(exp(-signs * u)), na.rm = TRUE
  ) + 0.01 * sum(tidy(fit, "loadings")$loading^2)
  expect_equal(glance(fit)$objective, objective, tolerance = 1e-5)
  ridge <- glrm_penalty("ridge", 0.01)
  general <- run_seeded(glrm(cohort$data[1:36], 3, "ordinal", "simplex", ridge, tolerance = 1e-6))
  expect_equal(glance(general), glance(fit))
})

test_that("a row has the same memberships alone, in a batch and from a stripped fit", {
  shared <- suppressMessages(strip_data(fit))
  expect_null(shared$scores)
  for (i in c(1, 11, 400)) expect_identical(predict(shared, cohort$data[i, ]), predict(fit)[i, ])
  expect_output(print(shared), "control")
  expect_failure_kind(autoplot(shared), "stripped")
})

test_that("ROC curves and their areas agree with pROC", {
  skip_if_not_installed("pROC")
  is_mild <- cohort$data$diagnosis[-(1:11)] == "mild"
  areas <- tidy(fit, "auc")
  curves <- tidy(fit, "roc")
  for (a in 1:3) {
    oracle <- pROC::roc(is_mild, memberships[-(1:11), a], direction = "<", quiet = TRUE)
    expect_equal(areas$auc[areas$truth == "mild" & areas$archetype == a], as.double(oracle$auc))
    curve <- curves[curves$truth == "mild" & curves$archetype == a, ]
    expect_equal(curve$true_positive_rate, rev(oracle$sensitivities))
    expect_equal(curve$false_positive_rate, rev(1 - oracle$specificities))
  }
})

test_that("memberships are compared with categories and with numbers", {
  outside <- data.frame(diagnosis = cohort$data$diagnosis, age = run_seeded(rnorm(400, 50)))
  result <- compare_subtypes(fit, data = outside)
  expect_equal(result$auc[result$variable == "diagnosis"], tidy(fit, "auc")$auc)
  expect_equal(
    result$effect_size[result$variable == "age"],
    as.vector(cor(memberships[-11, ], outside$age[-11], method = "spearman"))
  )
  expect_lt(max(result$p_adjusted[which(result$auc > 0.9)]), 1e-10)
})

test_that("every patient with answers is in one tile, near their memberships", {
  tiles <- tidy(fit, "ternary")
  expect_equal(sum(tiles$n), 399)
  expect_equal(sum(tiles$n[tiles$truth == "Not known"]), 10)
  centres <- as.matrix(tiles[paste0(".archetype_", 1:3)])
  expect_equal(rowSums(centres), rep(1, nrow(tiles)))
  expect_equal(colSums(centres * tiles$n) / 399, colMeans(memberships), tolerance = 0.02)
  expect_equal(sum(tidy(fit, "memberships")$n), 3 * 399)
})

test_that("any k works on mixed data, with plots and a report", {
  data <- transform(simulate_mixed_table(missing_rate = 0.1), constant = 1)
  for (k in c(1, 2, 5)) {
    other <- run_seeded(fit_archetypes(data, k, truth = smoker, starts = 1))
    expect_equal(rowSums(predict(other)), rep(1, 80))
    expect_false(anyNA(tidy(other)$expected))
    expect_output(print(other), "archetype")
    expect_s3_class(ggplot2::ggplot_build(autoplot(other))$plot, "ggplot")
  }
  expect_failure_kind(tidy(other, "ternary"), "argument", "three")
  expect_failure_kind(tidy(run_seeded(fit_archetypes(data, 2)), "roc"), "argument", "truth")
  path <- write_report(fit, withr::local_tempfile(fileext = ".html"))
  expect_equal(sum(grepl("<img", readLines(path))), 4)
})
