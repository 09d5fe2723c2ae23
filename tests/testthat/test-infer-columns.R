make_labelled_table <- function() {
  testthat::skip_if_not_installed("haven")
  data <- tibble::as_tibble(simulate_questionnaire(90, 3))
  labels <- c("Don't know" = -1, Never = 0, Sometimes = 1, Often = 2, Always = 3)
  data$q01 <- haven::labelled(replace(as.double(data$q01), 1:6, -1), labels)
  data$home <- haven::labelled(
    c(9, NA, rep_len(c(1, 3, 2, 3), 88)), c(Town = 1, Farm = 2, City = 3, Refused = 9)
  )
  data$pain <- haven::labelled(rep_len(c(1, 2, 3, 2, 9), 90), c(None = 1, Worst = 9))
  data
}

encode_quietly <- function(data) suppressMessages(infer_schema(as_input(data)))$table

test_that("a labelled column is encoded as it is after read_cohort()", {
  data <- make_labelled_table()
  direct <- encode_quietly(data)
  cohort <- encode_quietly(as_cohort_quietly(data)[names(data)])
  expect_identical(direct$cells, cohort$cells)
  expect_identical(direct$schema[c("type", "labels")], cohort$schema[c("type", "labels")])
  expect_equal(direct$schema$labels[[4]], c("City", "Farm", "Town"))
  expect_equal(which(is.na(direct$cells[[1]])), 1:6)
  expect_message(gower_distance(data), "-1 \\(Don't know\\) in q01")
})

test_that("a labelled column is imputed in its own codes, and predicted from codes or labels", {
  data <- make_labelled_table()
  imputed <- suppressMessages(impute_missing(data))
  expect_identical(lapply(imputed, attributes), lapply(data, attributes))
  expect_true(all(unclass(imputed$q01) %in% 0:3, unclass(imputed$home) %in% 1:3))
  long <- suppressMessages(run_seeded(impute_multiple(data, m = 1)))
  expect_equal(which(is.na(long$q01)), 1:6)
  fit <- suppressMessages(run_seeded(cluster_gmm(data, 2)))
  expected <- predict(fit)[-(1:2), ]
  for (convert in list(haven::zap_labels, haven::as_factor)) {
    expect_equal(predict(fit, replace(data, "home", list(convert(data$home)))[-(1:2), ]), expected)
  }
  comparison <- suppressMessages(compare_subtypes(rep(1:2, 45), home, data))
  expect_match(comparison$test, "chi-square")
})

test_that("value labels give an item its range, in a data frame and in a cohort", {
  skip_if_not_installed("haven")
  labels <- c(Never = 1, Rarely = 2, Sometimes = 3, Often = 4, Always = 5, "No answer" = -2)
  data <- tibble::tibble(calm = haven::labelled(c(1, 2, 3, -2), labels))
  for (input in list(data, as_cohort_quietly(data))) {
    expect_equal(score_features(input, list(a = "-calm"))$a, c(1, 0.75, 0.5, NA))
  }
})

test_that("an NA level is a missing value everywhere", {
  data <- simulate_mixed_table(missing_rate = 0.1)[c("age", "stage", "region")]
  explicit <- transform(data, stage = addNA(stage), region = addNA(region))
  expect_identical(encode_quietly(explicit), encode_quietly(data))
  calls <- list(
    \(x) as.character(impute_missing(x)$stage), \(x) score_features(x[2], list(a = "stage")),
    \(x) compare_subtypes(x$region, age, x), \(x) adjusted_rand(x$region, data$stage),
    \(x) weighted_kappa(x$stage, rev(data$stage))
  )
  for (call in calls) expect_equal(call(explicit), call(data))
})

test_that("durations are converted to the training unit, and imputed in their own", {
  skip_if_not_installed("lubridate")
  days <- run_seeded(c(NA, rnorm(29, 2, 0.3), rnorm(30, 12)))
  data <- data.frame(stay = as.difftime(days, units = "days"), x = days + run_seeded(rnorm(60), 2))
  data$x[1] <- 2
  fit <- fit_imputer(data)
  expected <- as.double(predict(fit)$stay) * 86400
  durations <- list(
    as.difftime(24 * days, units = "hours"), lubridate::seconds_to_period(86400 * days),
    lubridate::ddays(days)
  )
  for (stay in durations) {
    imputed <- predict(fit, tibble::tibble(stay = stay, x = data$x))$stay
    expect_identical(class(imputed), class(stay))
    expect_equal(as.double(lubridate::as.duration(imputed)), expected)
  }
  sites <- list(data.frame(stay = data$stay[2]), data.frame(stay = durations[[1]][2]))
  cohort <- as_cohort_quietly(sites, data.frame(item = "stay", type = "continuous"))
  expect_equal(cohort$stay, rep(days[2], 2))
})

test_that("predictions restore the training levels of a sparse or empty column", {
  data <- simulate_mixed_table()
  fit <- fit_imputer(data)
  batch <- data[1:2, ]
  batch[c("stage", "region", "weight")] <- list(ordered(c("bad", NA)), NA, NA)
  imputed <- predict(fit, batch)
  expect_identical(vctrs::vec_ptype(imputed), vctrs::vec_ptype(data))
  expect_equal(as.character(imputed$stage[1]), "bad")
})

test_that("a data.table's keys stay true, and neither it nor the result follows the other", {
  data <- data.table::as.data.table(insert_missing_values(simulate_questionnaire(100, 4), 0.1))
  data$q04 <- 1:2
  data.table::setkeyv(data, "q01")
  data.table::setindexv(data, "q02")
  fit <- fit_imputer(data)
  expected <- predict(fit)
  imputed <- impute_missing(data)
  expect_null(c(data.table::key(imputed), data.table::indices(imputed)))
  data.table::set(imputed, 1L, "q04", 9L)
  expect_false(9 %in% data$q04)
  data.table::setorderv(data, "q03")
  expect_identical(predict(fit), expected)
})

test_that("ratings on one numeric scale are compared whichever points each rater used", {
  x <- c(1, 2, 4, 4, 1, 2)
  y <- c(2, 3, 3, 4, 3, 2)
  expect_equal(weighted_kappa(ordered(x), ordered(y)), weighted_kappa(x, y))
})

test_that("UTF-8 text keeps its letters in the C locale", {
  path <- write_csv_file(c("id,severity", "a,sévère", "b,mild", "c,mild", "d,sévère", ""))
  withr::local_locale(c(LC_CTYPE = "C"))
  expect_identical(draft_codebook(read.csv(path))$levels[2], "mild | s\u00e9v\u00e8re")
  expect_identical(read_quietly(path)$severity[1], "s\u00e9v\u00e8re")
  fit <- run_seeded(cluster_kmeans(faithful, 2, features = waiting))
  expect_no_warning(read_report_text(name_subtypes(fit, c("a", "l\u00e9g\u00e8re"))))
})
