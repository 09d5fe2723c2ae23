test_that("confidence is the probability of the assigned subtype", {
  fit <- get_study_fit()
  probabilities <- as.matrix(predict(fit, type = "prob"))
  expect_equal(rowSums(probabilities), rep(1, 120), tolerance = 1e-6)
  expect_equal(predict(fit)$.confidence, apply(probabilities, 1, max))
  expect_equal(as.integer(predict(fit)$.cluster), max.col(probabilities))
})

test_that("one patient with missing values is assigned, flagged or left out", {
  patients <- data.frame(
    V1 = c(3, 0, NA, 3, NA), V2 = c(0, NA, NA, 0, NA), V3 = c(NA, NA, NA, 0, NA),
    V4 = c(NA, 0, 0, 9, NA)
  )
  predicted <- predict(get_study_fit(), patients)
  expect_equal(as.integer(predicted$.cluster)[-2], c(1, 1, 1, NA))
  # These two answers rule out the first subtype, and are typical of both others.
  expect_true(predicted$.cluster[2] %in% 2:3)
  expect_equal(predicted$.n_observed, c(2, 2, 1, 4, 0))
  expect_equal(predicted$.atypical, c(FALSE, FALSE, FALSE, TRUE, NA))
  expect_equal(predicted$.confidence > 0.9, c(TRUE, FALSE, FALSE, TRUE, NA))
})

test_that("few typical patients are flagged", {
  expect_lt(
    mean(predict(get_study_fit(), simulate_blobs(c(600, 400, 200), seed = 9)$data)$.atypical), 0.04
  )
})

test_that("a patient who answered almost nothing gets NA", {
  data <- simulate_questionnaire(100, 30)
  data[1, -(1:2)] <- NA
  data[2, -(1:3)] <- NA
  fit <- fit_quick_ensemble(data)
  expect_equal(is.na(augment(fit)$.cluster[1:2]), c(TRUE, FALSE))
  expect_output(print(fit), "1 row had too few answers")
})

test_that("names reach every table and prediction", {
  fit <- name_subtypes(name_subtypes(get_study_fit(), c("a", "b", "c")), c(b = "mild"))
  names <- c("a", "mild", "c")
  for (table in list(tidy(fit), augment(fit), profile_subtypes(fit), tidy(fit, "truth"))) {
    expect_equal(levels(table$.cluster), names)
  }
  expect_named(predict(fit, type = "prob"), paste0(".prob_", names))
  expect_failure_kind(name_subtypes(fit, c("x", "y")), "argument")
  expect_failure_kind(name_subtypes(fit, c("x", "x", "y")), "argument")
})

test_that("a stripped fit holds nothing about any one patient", {
  fit <- get_study_fit()
  expect_message(shared <- strip_data(fit), "Left: each feature's range")
  expect_length(grepRaw("PT-0", serialize(shared, NULL)), 0)
  leaves <- rapply(shared[names(shared) != "provenance"], NROW, how = "unlist")
  expect_lt(max(leaves), nrow(simulate_study()))
  expect_equal(glance(shared), glance(fit))
  expect_equal(profile_subtypes(shared), profile_subtypes(fit))
  expect_failure_kind(augment(shared), "stripped")
})
