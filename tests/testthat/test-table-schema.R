get_schema <- function(data, ...) suppressMessages(fit_imputer(data, iterations = 1, ...))$schema

test_that("column types carry the meaning", {
  expect_equal(
    get_schema(simulate_mixed_table())$type,
    c("continuous", "continuous", "ordinal", "ordinal", "nominal", "binary", "binary")
  )
  runs <- data.frame(a = rep(c(1:8, 10), 2), b = rep(c(0, 10, 20), 6), c = rep(c(0, 0.5, 1), 6))
  expect_equal(get_schema(runs)$type, c("ordinal", "continuous", "continuous"))
})

test_that("columns that cannot be features are set aside, with the reason", {
  data <- simulate_mixed_table(40)[1:2]
  data$SubjectID <- 1000 + 7 * (1:40)
  data$row <- sample(40)
  data$code <- sprintf("X%d", 1:40)
  data$seen <- as.Date("2020-01-01") + 1:40
  data$typed_date <- rep(c("03/02/2021", "14 Feb 2021", "2021-03-01", "Mar 4, 2021"), 10)
  data$day_count <- 44000 + 9 * (1:40)
  data$digits <- as.numeric(format(data$seen, "%Y%m%d"))
  data$note <- paste("felt unwell on day", 1:40)
  data$same <- 1
  data$nothing <- c(NA, "", " ", NA)
  data$.hidden <- rnorm(40)
  expect_message(fit <- cluster_pam(data, 2), "SubjectID", class = "phenostrata_message_set_aside")
  expect_equal(fit$schema$name, c("weight", "age"))
  expect_equal(fit$set_aside$reason, c(
    rep("identifier", 3), rep("date", 4), "free text", "constant", "empty"
  ))
})

test_that("patients' names never become a feature", {
  visits <- data.frame(last_name = rep(LETTERS[1:20], 3), x = rnorm(60))
  expect_equal(get_schema(visits)$name, "x")
  expect_equal(get_schema(data.frame(who = LETTERS[1:10], x = rnorm(10)))$name, "x")
})

test_that("a name that only looks like an identifier's is kept", {
  data <- data.frame(ID = rep(c("yes", "no"), 20), lipid = rnorm(40), width = 100 + 9 * (1:40))
  expect_equal(get_schema(data)$name, names(data))
})

test_that("features take tidyselect, a variable, and never a role", {
  data <- simulate_mixed_table()
  expected <- c("age", "score")
  expect_equal(get_schema(data, features = starts_with("s"))$name, c("score", "stage", "smoker"))
  expect_equal(get_schema(data, features = expected)$name, expected)
  fit <- fit_quick_ensemble(data, truth = smoker, features = c(age, weight, smoker))
  expect_equal(fit$schema$name, c("age", "weight"))
  expect_failure_kind(cluster_pam(data, 2, features = absent), "missing_column", "absent")
})

test_that("a role can be bare, quoted or held in a variable", {
  data <- tibble::tibble(class = 1, site = 2)
  column_name <- "site"
  roles <- rlang::quos(a = class, b = "site", c = column_name, d = NULL, e = "CLASS")
  expect_equal(resolve_roles(data, roles), list(a = "class", b = "site", c = "site", e = "class"))
  expect_failure_kind(resolve_roles(data, rlang::quos(truth = nope)), "missing_column", "nope")
})

test_that("haven's user-missing codes are read as missing", {
  skip_if_not_installed("haven")
  data <- simulate_questionnaire(60, 3)
  coded <- data
  coded$q01 <- haven::labelled_spss(replace(data$q01, 1:3, 9L), c(refused = 9L), na_values = 9L)
  data$q01[1:3] <- NA
  expect_equal(gower_distance(coded), gower_distance(data))
  completed <- impute_missing(coded)$q01
  expect_equal(attributes(completed), attributes(coded$q01))
  expect_true(all(unclass(completed) %in% 0:3))
})

test_that("matrices, tibbles and data.tables give the same fit", {
  data <- simulate_blobs()$data
  expected <- glance(cluster_pam(data, 3))
  expect_equal(glance(cluster_pam(unname(as.matrix(data)), 3)), expected)
  expect_equal(glance(cluster_pam(tibble::as_tibble(data), 3)), expected)
  skip_if_not_installed("data.table")
  expect_equal(glance(cluster_pam(data.table::as.data.table(data), 3)), expected)
})

test_that("new data are matched by column name and level label", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  fit <- cluster_pam(data, 3)
  shuffled <- rev(data)
  shuffled$region <- factor(data$region, rev(levels(data$region)))
  shuffled$stage <- as.character(data$stage)
  shuffled$smoker <- toupper(data$smoker)
  expect_equal(predict(fit, shuffled), predict(fit))
  expect_failure_kind(predict(fit, data[-2]), "missing_column", "age")
  expect_failure_kind(predict(fit, newdata = data), "argument", "new_data")
  data$smoker[1] <- "sometimes"
  expect_warning(predict(fit, data), "sometimes", class = "phenostrata_warning_new_level")
})

test_that("a column's extremes and distinct values equal sort(unique())", {
  withr::local_seed(1)
  columns <- list(c(3, NA, 0, 3), c(-2, 70, 0.5, NaN, 5), sample(127), sample(-50:500), rnorm(999))
  for (x in columns) {
    distinct_values <- sort(unique(as.double(x)))
    result <- distinct_values_cpp(x)
    expect_equal(result$values, unique(c(head(distinct_values, 64), tail(distinct_values, 64))))
    expect_equal(
      c(result$complete, result$whole),
      c(length(distinct_values) < 128, all(distinct_values == round(distinct_values)))
    )
  }
})

test_that("plain columns are described at once as they would be one by one", {
  withr::local_seed(1)
  for (n in c(3, 12, 40, 700)) {
    columns <- list(
      scores = sample(0:3, n, TRUE), codes = sample(7:9, n, TRUE), id = seq_len(n),
      signed = sample(c(-2:2, NA), n, TRUE), normal = rnorm(n), halves = sample(40, n, TRUE) / 2,
      skipping = sample(c(0, 2, 3), n, TRUE), coded = c(runif(n - 1), 999), empty = rep(NA_real_, n)
    )
    plain <- describe_unclassed_numbers(columns, n)
    expect_true("normal" %in% plain$name && !any(c("id", "coded", "empty") %in% plain$name))
    alone <- Map(infer_column, columns[plain$name], plain$name, FALSE)
    expect_mapequal(plain, transpose_columns(alone))
    expect_null(unlist(lapply(alone, `[[`, "reason")))
  }
})

test_that("a column's distinct values are its lowest and highest 64", {
  withr::local_seed(1)
  repeating <- lapply(list(1:300 / 4, c(-1.5, 0:70, NA)), sample, 5000, TRUE)
  for (x in c(list(rnorm(5000), 1:2000 / 7), repeating)) {
    distinct_values <- sort(unique(x))
    result <- distinct_values_cpp(x)
    expect_identical(result$values, union(head(distinct_values, 64), tail(distinct_values, 64)))
    expect_identical(
      result$resolution, if (length(distinct_values) < 128) min(diff(distinct_values)) else 0
    )
  }
})
