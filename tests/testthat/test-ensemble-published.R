test_that("six solutions vote: each method's fittest and most stable", {
  cohort <- simulate_blobs(c(50, 40, 30, 25), spread = 0.3)
  fit <- fit_quick_ensemble(cohort$data, protocol = "published")
  criteria <- tidy(fit, "criteria")
  expect_equal(unique(criteria$k), 3:7)
  members <- tidy(fit, "members")
  expect_equal(members$method, rep(c("kmeans", "hclust", "gmm"), each = 2))
  expect_equal(members$k, rep(4, 6))
  expect_equal(members$weight, rep(1 / 6, 6))
  expect_equal(tidy(fit, "best_k")$k, members$k)
  prototypes <- tidy(fit, "prototypes")
  expect_equal(prototypes$.n, c(50, 40, 30, 25))
  expect_equal(prototypes$.consensus, factor(1:4))
  expect_equal(adjusted_rand(augment(fit)$.cluster, cohort$truth), 1)
})

test_that("a method's fittest and most stable solutions can have different k", {
  fit <- fit_quick_ensemble(USArrests, protocol = "published")
  criteria <- tidy(fit, "criteria")
  by_method <- vctrs::vec_split(criteria, criteria$method)$val
  expected <- lapply(by_method, function(x) {
    fitness <- if (x$method[1] == "gmm") -x$bic else x$silhouette
    x$k[c(which.max(fitness), which.max(x$stability))]
  })
  expect_true(any(lengths(lapply(expected, unique)) == 2))
  expect_equal(tidy(fit, "members")$k, unlist(expected, use.names = FALSE))
})

test_that("fitness is the Euclidean silhouette", {
  skip_if_not_installed("cluster")
  distances <- dist(scale_to_unit(USArrests))
  tree <- hclust(distances, "ward.D2")
  expected <- sapply(3:7, function(k) mean(cluster::silhouette(cutree(tree, k), distances)[, 3]))
  criteria <- tidy(fit_quick_ensemble(USArrests, protocol = "published"), "criteria")
  expect_equal(criteria$silhouette[criteria$method == "hclust"], expected)
})

test_that("the test between values of k is a paired t-test, corrected outside that protocol", {
  ari <- withr::with_seed(1, rbind(rnorm(30, 0.6, 0.1), rnorm(30, 0.5, 0.1)))
  grid <- list(methods = "kmeans", k = 3:4)
  plain <- t.test(ari[1, ], ari[2, ], paired = TRUE)
  expect_equal(build_stability_table(grid, ari, 0)$p_value, c(NA, plain$p.value))
  corrected <- 2 * pt(-unname(plain$statistic) / sqrt(1 + 30), 29)
  expect_equal(build_stability_table(grid, ari, 1)$p_value, c(NA, corrected))
})

test_that("the pairwise tests equal wilcox.test() and chisq.test()", {
  fit <- get_study_fit()
  data <- augment(fit)
  tests <- tidy(fit, "wilcoxon")
  expect_equal(nrow(tests), 4 * 3)
  pair <- droplevels(data[data$.cluster != "2", ])
  row <- tests$feature == "V4" & tests$cluster_1 == "1" & tests$cluster_2 == "3"
  expect_equal(tests$p_value[row], wilcox.test(V4 ~ .cluster, pair, exact = FALSE)$p.value)
  expected <- suppressWarnings(chisq.test(pair$.cluster, pair$diagnosis, correct = FALSE))
  expect_equal(tidy(fit, "truth_tests")$p_value[2], expected$p.value)
})

test_that("the published protocol gives the clusters of release 0.1.0, missing values included", {
  fit <- fit_quick_ensemble(simulate_mixed_table(60, missing_rate = 0.15), protocol = "published")
  expect_equal(
    paste(fit$cluster, collapse = ""),
    "353163114516221461111142133224175425336157112241614342117215"
  )
})
