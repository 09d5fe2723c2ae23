test_that("a profile has each cluster's moments and effect sizes", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  fit <- cluster_pam(data, 3)
  cluster <- augment(fit)$.cluster
  profile <- profile_subtypes(fit)
  weight <- profile[profile$feature == "weight", ]
  by_cluster <- function(x, f) as.vector(tapply(x, cluster, f, na.rm = TRUE))
  expect_equal(weight$mean, by_cluster(data$weight, mean))
  expect_equal(weight$sd, by_cluster(data$weight, sd))
  others <- mean(data$weight[cluster != "2"], na.rm = TRUE)
  expect_equal(weight$effect_size[2], (weight$mean[2] - others) / sd(data$weight, na.rm = TRUE))
  expect_equal(weight$eta_squared[1], summary(lm(data$weight ~ cluster))$r.squared)
  expect_equal(profile$mean[profile$level %in% "east"], by_cluster(data$region == "east", mean))
})

test_that("outside variables get the test that suits them, and a correction", {
  fit <- get_study_fit()
  cluster <- augment(fit)$.cluster
  outside <- withr::with_seed(1, data.frame(iq = rnorm(120) + (cluster == "1"), sex = c("f", "m")))
  result <- compare_subtypes(fit, c(iq, sex), outside)
  expected <- c(kruskal.test(outside$iq, cluster)$p.value, chisq.test(outside$sex, cluster)$p.value)
  expect_equal(result$p_value, expected)
  expect_equal(result$p_adjusted, p.adjust(expected, "holm"))
  expect_equal(result$test, c("Kruskal-Wallis", "chi-square"))
  expect_match(result$.summary_1[1], paste0("^", signif(median(outside$iq[cluster == "1"]), 4)))
  expect_failure_kind(compare_subtypes(fit, iq, outside[-1, ]), "size")
})

test_that("clustering features are described but not tested", {
  expect_message(result <- compare_subtypes(get_study_fit(), c(V1, centre)), "Not tested")
  expect_equal(is.na(result$p_value), c(TRUE, FALSE))
  expect_equal(
    suppressMessages(compare_subtypes(get_study_fit()))$variable, c("diagnosis", "centre")
  )
})

test_that("repeat visits count once in a test", {
  data <- cbind(simulate_blobs(c(20, 20))$data, who = 1:40, iq = 1:40 / 3)[rep(1:40, 3), ]
  fit <- fit_quick_ensemble(data, group = who, features = 1:4)
  expect_equal(compare_subtypes(fit, iq)$n, 40)
  expect_equal(glance(fit)$n_tested, 40)
})

test_that("Table 4 of Shen et al. gives chisq.test()'s statistics", {
  withr::local_seed(1)
  table <- shen_diagnoses()
  tests <- compare_subtypes(table$cluster, diagnosis, table, pairwise = TRUE, adjust = "none")
  expect_equal(tests$n[1], 88 + 66)
  expected <- combn(4, 2, function(pair) {
    two <- droplevels(table[table$cluster %in% pair, ])
    suppressWarnings(chisq.test(two$cluster, two$diagnosis))$statistic
  })
  expect_equal(tests$statistic, c(expected))
  # Cluster 1 differs from every other, and 3 does not differ from 4.
  expect_equal(tests$p_value[c(1:3, 6)] <= 0.05, c(TRUE, TRUE, TRUE, FALSE))
})

test_that("pairwise tests need two clusters, and a subtype panel uses the subtypes' numbers", {
  expect_failure_kind(compare_subtypes(rep(1, 150), NULL, iris, TRUE), "argument", "two clusters")
  fit <- fit_quick_ensemble(simulate_blobs(c(30, 30, 30), spread = 0.6)$data, panel = 3)
  predicted <- predict(fit$panel)
  expect_identical(predicted$.cluster, predicted$.pred_class)
  expect_gt(mean(predicted$.cluster == predict(fit)$.cluster), 0.9)
})
