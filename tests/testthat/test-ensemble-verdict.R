test_that("an independent category neither makes nor divides subtypes", {
  withr::local_seed(1)
  cohort <- simulate_blobs(c(50, 50, 50), spread = 0.5)
  cohort$data$sex <- sample(c("F", "M"), 150, TRUE)
  cohort$data$region <- sample(letters[1:3], 150, TRUE)
  expect_subtypes(fit_quick_ensemble(cohort$data), cohort$truth)
  ward <- sample(3, 600, TRUE)
  shift <- 0.6 * diag(3)[ward, c(1:3, 1:3)]
  linked <- data.frame(simulate_trait(600, 6) + shift, ward = letters[ward])
  expect_gt(glance(fit_quick_ensemble(linked))$p_value, 0.05)
})

test_that("subtypes are found across severity, in one marker and among many features", {
  withr::local_seed(1)
  truth <- rep(1:3, 100)
  across <- 2.5 * rnorm(300) + 2 * diag(3)[truth, rep(1:3, 4)] + rnorm(3600)
  fit <- fit_quick_ensemble(across)
  expect_subtypes(fit, truth)
  map <- tidy(fit, "map")
  expect_gt(adjusted_rand(kmeans(map[c("x", "y")], 3, nstart = 5)$cluster, truth), 0.9)
  one_marker <- cbind(8 * (truth > 1) + rnorm(300), simulate_trait(300, 6))
  expect_subtypes(fit_quick_ensemble(one_marker), truth > 1)
  few <- cbind(3.2 * diag(3)[truth, rep(1:3, 2)] + rnorm(1800), simulate_trait(300, 60, 0.4))
  expect_subtypes(fit_quick_ensemble(few), truth)
})

test_that("a subtype of 3% is found, and so are twelve subtypes", {
  withr::local_seed(1)
  rare <- rep(1:2, c(436, 14))
  expect_subtypes(fit_quick_ensemble(simulate_trait(450, 8) + outer(rare, rep(c(8, 0), 4))), rare)
  cohort <- simulate_blobs(rep(25, 12), p = 12, spread = 0.3)
  expect_subtypes(fit_quick_ensemble(cohort$data), cohort$truth)
})

test_that("curved, flat and floored continua are not distinct", {
  withr::local_seed(1)
  trait <- rnorm(300)
  continua <- list(
    u_shape = cbind(simulate_trait(300, 7, 0.7, trait), trait^2 + matrix(rnorm(600), 300)),
    stages = plogis(2 * outer(trait, c(-1, -1, 0, 0, 1, 1), "-")) + rnorm(1800, sd = 0.1),
    uniform = simulate_trait(300, 3, 0.99, runif(300, -1.7, 1.7)),
    checklist = simulate_trait(300, 12, 0.9) > 0
  )
  overall <- vctrs::vec_rbind(!!!lapply(continua, function(data) glance(fit_quick_ensemble(data))))
  expect_gt(min(overall$p_value), 0.05)
  expect_equal(overall$verdict[c(1, 4)], c("continuum", "continuum"))
})

test_that("overlapping subtypes are inconclusive, and are not called subtypes", {
  fit <- fit_quick_ensemble(simulate_blobs(rep(100, 4), spread = 1.2)$data[c(1:4)])
  expect_equal(fit$verdict, "inconclusive")
  expect_output(print(fit), "^Inconclusive.*Group Patients")
})

test_that("clusters that do not follow the cohort's trough are not distinct", {
  withr::local_seed(1)
  data <- 4 * rnorm(300) + outer(rep(1:2, 150), rep(c(1.2, -1.2), 5)) + rnorm(3000, sd = 0.8)
  fit <- fit_quick_ensemble(data, protocol = "published", k = 2)
  expect_equal(fit$verdict, "inconclusive")
  expect_output(print(fit), "have a density trough")
})

test_that("the separation is the Mahalanobis distance, and names the pair that overlaps", {
  withr::local_seed(1)
  truth <- rep(1:3, c(400, 300, 200))
  centres <- rbind(c(0, 0), c(3, 0), c(0, 8))
  fit <- fit_quick_ensemble((centres[truth, ] + rnorm(1800)) %*% rbind(c(2, 1), c(1, 1)), k = 3)
  pairs <- tidy(fit, "separation")
  expect_equal(paste(pairs$cluster_1, pairs$cluster_2), c("1 2", "1 3", "2 3"))
  expect_equal(pairs$separation[2:3], c(dist(centres))[2:3], tolerance = 0.07)
  expect_equal(pairs$p_value < 0.05, c(FALSE, TRUE, TRUE))
  expect_output(print(fit), "may overlap: 1/2")
})

test_that("the table of k starts at 1, and the best supported row is selected", {
  evidence <- tidy(get_study_fit(), "k")
  expect_equal(evidence$k, seq_len(nrow(evidence)))
  expect_equal(c(which(evidence$selected), which.max(evidence$support)), c(3, 3))
  expect_equal(which.min(evidence$bic_tied), 3)
  expect_gt(evidence$separation[3], 2 * evidence$separation[4])
})

test_that("the detectable separation falls with the cohort's size", {
  separations <- sapply(c(10, 50, 200, 2000), compute_detectable_separation)
  expect_equal(separations[1], Inf)
  expect_true(all(diff(separations) < 0))
  expect_gt(separations[4], 3)
})

test_that("on continuous data no model votes twice", {
  expect_equal(unique(tidy(get_study_fit(), "members")$method), setdiff(member_methods, "lca"))
  expect_equal(
    unique(tidy(fit_quick_ensemble(simulate_questionnaire(100)), "members")$method), member_methods
  )
})

test_that("overlapping subtypes in a large cohort are not merged to spare parameters", {
  cohort <- simulate_blobs(c(600, 450, 300), p = 16, spread = 1.15)
  cohort$data[4:16] <- cohort$data[4:16] + run_seeded(rnorm(1350, sd = 0.6))
  expect_equal(fit_quick_ensemble(cohort$data)$k, 3)
})
