impute_every_way <- function(data, ...) {
  suppressMessages(run_seeded(list(
    impute_missing(data, ...), impute_missing(data, "knn", ...),
    utils::tail(impute_multiple(data, m = 1, ...), nrow(data))[-(1:2)]
  )))
}

add_totals <- function(items) {
  cbind(
    items, total = rowSums(items), mood = rowMeans(items[c(2, 4, 6)]),
    anxiety = rowSums(items[c(1, 3, 5)]) + (3 - items$q07)
  )
}

test_that("sums, means and reverse-keyed subscales match their items after imputation", {
  complete <- simulate_questionnaire(300, 10)
  tables <- list(
    missing_with_items = add_totals(insert_missing_values(complete, 0.1)),
    missing_apart = insert_missing_values(add_totals(complete), 0.1)
  )
  for (data in tables) {
    fit <- fit_imputer(data)
    predicted <- list(predict(fit), run_seeded(predict(fit, data, "draw")))
    for (imputed in c(impute_every_way(data), predicted)) {
      imputed <- as.data.frame(imputed, row.names = seq_len(300))
      # Overlapping totals that are all observed can leave no item free to move.
      is_consistent <- abs(imputed - add_totals(imputed[1:10]))[11:13] < 1e-9
      expect_gte(mean(is_consistent), if (identical(data, tables[[1]])) 1 else 0.99)
      expect_equal(imputed[!is.na(data)], data[!is.na(data)])
      expect_true(all(unlist(imputed[1:10]) %in% 0:3))
    }
    expect_equal(predict(fit, data[7, ]), predict(fit, data)[7, ])
  }
})

test_that("an observed total gives its one missing item exactly, even if it is no feature", {
  data <- transform(simulate_questionnaire(200, 5), total = q01 + q02 + q03 + q04 + q05)
  incomplete <- replace(data, "q02", list(replace(data$q02, 1:30, NA)))
  expect_equal(suppressMessages(impute_missing(incomplete)), data)
  expect_equal(suppressMessages(impute_missing(incomplete, features = -total)), data)
  parts <- transform(
    run_seeded(data.frame(a = rexp(80), b = rexp(80), c = rexp(80))), d = a + b + c
  )
  expect_equal(suppressMessages(impute_missing(replace(parts, cbind(1:9, 1:3), NA))), parts)
})

test_that("items that share a total's remainder stay on their own scale", {
  for (step in c(2, 10)) {
    items <- step * simulate_questionnaire(300, 5)
    data <- cbind(insert_missing_values(items, 0.2), total = rowSums(items))
    imputed <- suppressMessages(impute_missing(data))
    expect_equal(rowSums(imputed[1:5]), rowSums(items))
    expect_setequal(unlist(imputed[1:5]), step * 0:3)
  }
})

test_that("a total that left out its missing items does not make them 0", {
  items <- insert_missing_values(simulate_questionnaire(300, 6), 0.1)
  data <- cbind(items, total = rowSums(items, na.rm = TRUE))
  expect_message(imputed <- impute_missing(data), "despite missing values")
  expect_gt(mean(imputed[1:6][is.na(items)]), 0.4)
})

test_that("tables without a total have no relation", {
  for (data in list(simulate_mixed_table(200, 0.1), airquality, MASS::biopsy[-1], mtcars)) {
    expect_length(fit_imputer(data, iterations = 1)$totals, 0)
  }
})

test_that("what is constant within a patient stays so, and nothing else is copied", {
  withr::local_seed(1)
  patients <- data.frame(
    patient_id = 1:60, blood = sample(c("A", "B", "O"), 60, TRUE), height = rnorm(60, 170, 8),
    sex = sample(c("f", "m"), 60, TRUE)
  )
  visits <- cbind(patients[rep(1:60, each = 3), ], simulate_questionnaire(180, 4))
  data <- cbind(visits[1], insert_missing_values(visits[-1], 0.3))
  data$sex[-seq(1, 180, by = 3)] <- NA
  for (imputed in c(impute_every_way(data), impute_every_way(data, group = patient_id))) {
    expect_equal(nrow(unique(imputed[names(patients)])), 60)
    expect_gt(nrow(unique(imputed[c("patient_id", "q01")])), 100)
    is_known <- ave(!is.na(data$height), data$patient_id, FUN = any)
    expect_equal(imputed$height[is_known], visits$height[is_known])
  }
})

test_that("a gate takes a value under which its answered follow-up was asked", {
  withr::local_seed(1)
  data <- data.frame(
    id = 1:200, simulate_questionnaire(200, 4), smokes = c(1, 0, 0, 0),
    drinks = sample(0:4, 200, TRUE), home = sample(c("farm", "town", "town", "city"), 200, TRUE)
  )
  is_asked <- with(data, cbind(smokes == 1, drinks >= 3 & home == "farm"))
  data[c("packs", "cider")] <- ifelse(is_asked, sample(1:3, 400, TRUE), NA)
  codebook <- draft_codebook(data)
  codebook$applies[9:10] <- c("smokes = 1", "drinks >= 3 and home = 'farm'")
  data[1:60, c("smokes", "drinks", "home")] <- NA
  cohort <- as_cohort_quietly(data, codebook)
  fit <- suppressMessages(fit_imputer(cohort))
  for (imputed in c(impute_every_way(cohort), list(predict(fit, data)))) {
    expect_true(all(with(imputed, cbind(smokes == 1, drinks >= 3 & home == "farm"))[is_asked]))
    expect_gt(mean(imputed$smokes[1:60][!is_asked[1:60, 1]] == 0), 0.4)
  }
})

test_that("a name that mice can't use gets a warning", {
  data <- setNames(
    insert_missing_values(simulate_questionnaire(40, 3), 0.1), c("Sleep quality", "b", "c")
  )
  expect_warning(run_seeded(impute_multiple(data, m = 1)), "Sleep quality")
})
