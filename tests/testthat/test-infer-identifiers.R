make_identified_table <- function() {
  withr::local_seed(1)
  cbind(simulate_questionnaire(120, 4), data.frame(
    age = round(rnorm(120, 50, 9)), patient_id = rep(sprintf("P%02d", 1:60), 2),
    mrn = 7e6 + sample(99999, 120), SEQN = sort(sample(1e4:3e4, 120)), FAMID = sample(rep(1:40, 3)),
    USUBJID = sample(1e4:3e4, 120), ptid = sample(1e4:3e4, 120), dyad = rep(1:60, each = 2),
    chart = 31e6 + sample(1e6, 120), family = rep(sprintf("F%03d", 1:40), each = 3),
    comment = c("lives with her sister", rep_len(c("none", "see chart"), 119)),
    extra = c("asked to call back", "moved to another town", rep(NA, 118)),
    visit_date = 44000 + sample(900, 120), enrolled = 44000 + sample(900, 120)
  ))
}

list_features <- function(...) suppressMessages(cluster_kmeans(k = 2, ...))$schema$name

test_that("identifiers, notes and dates are no features under any wide selection", {
  data <- make_identified_table()
  items <- names(data)[1:4]
  expect_equal(list_features(data), c(items, "age"))
  expect_equal(list_features(data, features = -age), items)
  expect_equal(list_features(data, features = !age), items)
  expect_equal(list_features(data, features = where(is.numeric) & !age), items)
  expect_equal(list_features(data, features = q01:enrolled), c(items, "age"))
  expect_equal(list_features(data[1:11], features = all_of(names(data)[-5][1:10])), items)
  expect_equal(list_features(data, features = c(q01, dyad)), c("q01", "dyad"))
  codebook <- draft_codebook(data)
  expect_equal(codebook$item[codebook$role == "feature"], items)
})

test_that("measurements that resemble dates or identifiers stay features", {
  withr::local_seed(1)
  data <- data.frame(
    income_usd = sort(sample(37000:49000, 90)), x = sample(37000:49000, 90),
    uric_acid = sample(200:500, 90), family = sample(4:28, 90, TRUE), age = sort(rep(20:64, 2)),
    brain = sample(1.1e6:1.6e6, 90), sedate = sample(2000:9000, 90), ward = rep(letters[1:15], 6)
  )
  expect_equal(list_features(data), names(data))
})

test_that("a spreadsheet's day counts become dates where the name and the range leave no doubt", {
  path <- write_csv_file(
    c("id,visit_date,dob,cost", "a,44259,25000,44259", "b,2021-03-05,26000,44260")
  )
  expect_warning(cohort <- read_quietly(path), "dob")
  expect_equal(get_visible_columns(cohort)[-1], list(
    visit_date = as.Date(c("2021-03-04", "2021-03-05")), dob = c(25000, 26000),
    cost = c(44259, 44260)
  ))
})

test_that("a column outside any instrument leaves the instruments weighted equally", {
  data <- cbind(simulate_instruments(60, c(bdi = 9, bai = 3)), age = run_seeded(rnorm(60)))
  instruments <- resolve_instruments(NULL, infer_schema(tibble::as_tibble(data))$table$schema)
  expect_equal(compute_instrument_weights(instruments), rep(c(2 / 3, 2, 1), c(9, 3, 1)))
})

test_that("a cohort's diagnosis is no feature after a join", {
  data <- cbind(id = 1:40, simulate_questionnaire(40, 4), diagnosis = c("a", "b"))
  first <- as_cohort_quietly(data[-(4:5)], draft_codebook(data[-(4:5)]))
  second <- as_cohort_quietly(data[c(1, 4:5)], draft_codebook(data[c(1, 4:5)]))
  outcomes <- data.frame(id = first$id, died = 0:1)
  items <- names(data)[2:5]
  expect_equal(list_features(merge(first, second, by = "id")), items)
  expect_equal(list_features(merge(first, outcomes)), items[1:2])
  expect_equal(list_features(cbind(first, outcomes[2])), items[1:2])
  expect_equal(list_features(transform(first, extra = 1:2)), items[1:2])
  expect_warning(features <- list_features(merge(outcomes[1], first)), "diagnosis")
  expect_equal(features, items[1:2])
  skip_if_not_installed("dplyr")
  expect_equal(list_features(dplyr::left_join(first, second, by = "id")), items)
  expect_equal(list_features(dplyr::full_join(first, outcomes, by = "id")), items[1:2])
})

test_that("a negative selection starts from the default features", {
  data <- cbind(id = 1:40, simulate_questionnaire(40, 3), diagnosis = c("a", "b"))
  cohort <- as_cohort_quietly(list(a = data[1:20, ], b = data[21:40, ]), draft_codebook(data))
  expect_equal(list_features(cohort, features = -q01), c("q02", "q03"))
  expect_equal(list_features(cohort, features = everything()), names(data)[-1])
})

test_that("the ids of a few patients with many visits are no features", {
  visits <- cbind(patient = 1:8, subject_id = letters[1:8], simulate_questionnaire(80, 2))
  expect_equal(list_features(visits), c("q01", "q02"))
})
