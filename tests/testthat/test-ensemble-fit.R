test_that("clear subtypes are found, and called distinct", {
  fit <- get_study_fit()
  overall <- glance(fit)
  expect_equal(overall$k, 3)
  expect_equal(overall$verdict, "distinct")
  expect_lt(overall$p_value, 0.001)
  expect_equal(overall$continuum_p_value, 1 / 40)
  expect_gt(min(overall$ari, overall$stability, overall$site_ari, tidy(fit)$jaccard), 0.9)
  expect_lt(overall$site_v, 0.1)
  expect_equal(overall$ari, adjusted_rand(augment(fit)$.cluster, simulate_study()$diagnosis))
  expect_output(print(fit), "3 distinct subtypes among 120 patients")
})

test_that("the silhouette is that of the weighted city-block distance between scores", {
  data <- simulate_blobs()$data
  fit <- fit_quick_ensemble(data, transform = "none")
  scores <- scale(data) %*% diag(tidy(fit, "features")$weight)
  widths <- silhouette_width(augment(fit)$.cluster, dist(scores, "manhattan"))
  expect_equal(glance(fit)$silhouette, mean(widths), tolerance = 1e-3)
})

test_that("a continuum is called one, however skewed or coarse", {
  skewed <- withr::with_seed(1, as.data.frame(exp(rnorm(300) + matrix(rnorm(1800, sd = 0.5), 300))))
  mixed <- simulate_mixed_table(300, missing_rate = 0.1)
  for (data in list(simulate_questionnaire(), skewed, mixed)) {
    fit <- fit_quick_ensemble(data)
    expect_equal(glance(fit)$verdict, "continuum")
    printed <- gsub("\\s+", " ", paste(capture.output(print(fit)), collapse = " "))
    expect_match(printed, "^No evidence of subtypes.*bands of a continuum")
    expect_match(printed, sprintf("%.1f standard deviations", glance(fit)$detectable_separation))
    expect_no_match(printed, "Subtype|distinct")
  }
})

test_that("a trait that is flat or skewed is still a continuum", {
  withr::local_seed(1)
  shapes <- list(cbind(rexp(400)), matrix(runif(800, 0, 3.5), 400), matrix(rexp(800), 400))
  is_false_positive <- vapply(shapes, function(traits) {
    fit <- fit_quick_ensemble(traits[, rep_len(seq_len(ncol(traits)), 16)] + rnorm(6400, sd = 0.7))
    expect_equal(glance(fit)$verdict, "continuum")
    gaussian <- subset(tidy(fit, "null"), traits == "gaussian")
    gaussian$cohort[which.min(gaussian$statistic)] == "observed"
  }, NA)
  # The Gaussian copula alone would have found subtypes.
  expect_true(any(is_false_positive))
})

test_that("a few outliers neither make subtypes nor hide them", {
  rare_group <- simulate_blobs(c(290, 6), p = 5)$data
  expect_equal(glance(fit_quick_ensemble(rare_group))$verdict, "continuum")
  cohort <- simulate_blobs()
  cohort$data[1, 1:2] <- 1e6
  augmented <- augment(fit_quick_ensemble(cohort$data))
  expect_gt(adjusted_rand(augmented$.cluster, cohort$truth), 0.95)
  expect_true(augmented$.atypical[1])
})

test_that("a missing instrument does not become a cluster", {
  data <- simulate_questionnaire(500)
  masked <- seq_len(500) %% 5 < 2
  data[masked, 1:5] <- NA
  fit <- fit_quick_ensemble(data)
  expect_equal(glance(fit)$verdict, "continuum")
  expect_lt(abs(adjusted_rand(augment(fit)$.cluster, masked)), 0.02)
  expect_lt(glance(fit)$missing_v, 0.15)
})

test_that("a site that scores higher is named as a rival explanation", {
  data <- simulate_blobs(200, p = 6)$data
  site <- rep(c("a", "b", "c", "d"), 50)
  fit <- fit_quick_ensemble(cbind(data + 2 * (site == "a"), site), site = site)
  expect_gt(glance(fit)$site_v, 0.95)
  agreement <- tidy(fit, "site_agreement")
  expect_equal(agreement$ari > 0.9, agreement$site != "a")
  expect_output(print(fit), "reflect the\\s+sites")
})

test_that("truth steers nothing, and may have missing values", {
  data <- simulate_study()
  data$diagnosis <- rev(replace(data$diagnosis, 1:50, NA))
  fit <- fit_quick_ensemble(data, truth = diagnosis, site = centre)
  expect_identical(predict(fit), predict(get_study_fit()))
  expect_equal(sum(tidy(fit, "truth")$n), 70)
})

test_that("a subtype with subtypes of its own is divided", {
  cohort <- simulate_blobs(c(80, 60, 60))
  cohort$data[c("far_1", "far_2")] <- 20 * (cohort$truth == 1) + cohort$data$V4
  expect_equal(augment(fit_quick_ensemble(cohort$data))$.cluster, factor(cohort$truth))
})

test_that("no subtype is under min_share, unless a number of them is asked for", {
  data <- simulate_blobs(c(100, 80, 12))$data
  expect_equal(tidy(fit_quick_ensemble(data))$size, c(100, 80, 12))
  expect_gte(min(tidy(fit_quick_ensemble(data, min_share = 0.1))$share), 0.1)
  expect_equal(glance(fit_quick_ensemble(data, consensus_k = 5))$k, 5)
  expect_equal(glance(fit_quick_ensemble(data, k = 2))$k, 2)
})

test_that("a long instrument does not swamp a short one", {
  withr::local_seed(1)
  truth <- rep(1:2, 150)
  short <- replicate(5, rbinom(300, 3, c(0.1, 0.9)[truth]))
  data <- setNames(
    data.frame(simulate_questionnaire(300, 80), short),
    c(paste0("long_", 1:80), paste0("short_", 1:5))
  )
  agreement <- function(...) {
    adjusted_rand(augment(fit_quick_ensemble(data, ..., k = 2))$.cluster, truth)
  }
  expect_gt(agreement(), 0.9)
  compute_weight_ratio <- function(...) {
    weights <- tidy(fit_quick_ensemble(data, ..., k = 2), "features")$weight
    sum(weights[81:85]) / sum(weights[1:80])
  }
  expect_equal(compute_weight_ratio() / compute_weight_ratio(instrument = FALSE), 80 / 5)
  expect_gt(agreement(instrument = setNames(rep(c("a", "b"), c(80, 5)), names(data))), 0.9)
})

test_that("the printout says when the best k is at the edge of the range", {
  data <- simulate_blobs(rep(30, 5), p = 5)$data
  capture_print <- function(k) {
    paste(capture.output(print(fit_quick_ensemble(data, k = k))), collapse = "")
  }
  expect_match(capture_print(3:5), "upper\\s+edge")
  expect_match(capture_print(5:7), "lower\\s+edge")
  expect_no_match(capture_print(3:7), "edge")
})

test_that("awkward tables give a result", {
  cohort <- simulate_blobs(c(30, 20))
  edge_cases <- list(
    duplicates = cohort$data[rep(c(1:3, 31:33), 8), ],
    collinear = transform(cohort$data, twice = 2 * V1, sum = V1 + V2, constant = 1),
    wide = simulate_blobs(c(12, 10), p = 520, spread = 0.05)$data,
    disjoint = transform(cohort$data, V1 = replace(V1, 1, NA), V2 = replace(V2, 2, NA))[1:2],
    single = cohort$data[1],
    two_rows = data.frame(a = rep(0:1, 10), b = rep(1:0, 10)),
    failing = data.frame(a = c(rep(0:1, 20), 2), b = c(rep(0:1, 20), 1)),
    tiny = cohort$data[c(1:5, 41:45), ]
  )
  for (data in edge_cases) {
    for (protocol in c("default", "published")) {
      fit <- fit_quick_ensemble(data, protocol = protocol)
      expect_equal(sum(tidy(fit)$size), nrow(data))
      expect_true(glance(fit)$p_value > 0 && glance(fit)$p_value <= 1)
      expect_output(print(fit), "patients")
    }
  }
  expect_gt(sum(tidy(fit_quick_ensemble(edge_cases$failing), "criteria")$failed), 0)
})

test_that("a cohort with nothing to divide gets one group", {
  fit <- fit_quick_ensemble(data.frame(a = c(rep(0, 99), 1), b = c(rep(0, 98), 1, 1)))
  expect_equal(glance(fit)[c("k", "verdict")], tibble::tibble(k = 1L, verdict = "continuum"))
  expect_output(print(fit), "do not divide")
})

test_that("a large cohort is sampled, and the fit records it", {
  cohort <- simulate_blobs(c(2500, 1500), p = 3)
  fit <- fit_quick_ensemble(cohort$data, k = 2:3, methods = "kmeans")
  expect_equal(
    unlist(glance(fit)[c("n_half", "n_consensus", "n_tested")]), c(500, 3000, 2000),
    ignore_attr = TRUE
  )
  expect_equal(tidy(fit)$size, c(2500, 1500))
})
