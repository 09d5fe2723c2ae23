available_methods <- c(
  "lowrank", "archetypes", "median", "knn", if (rlang::is_installed("mice")) "mice"
)
impute_with <- function(data, method) {
  quick_options <- if (method == "mice") list(draws = 3, maxit = 1)
  withr::with_seed(1, rlang::inject(impute_missing(data, method, !!!quick_options)))
}

test_that("every method changes only the missing values, whatever is awkward about the table", {
  data <- simulate_mixed_table(90, missing_rate = 0.15)
  data$region <- factor(data$region, c("west", "unused", "north", "east"))
  data$stage <- ordered(data$stage, c("none", levels(data$stage), "worst"))
  data$`item 1` <- rep(c(5, NA, 5), 30)
  data$once <- c(1L, rep(NA, 89))
  data[3, ] <- NA
  for (method in available_methods) {
    for (input in list(data, tibble::as_tibble(data), as.matrix(data[1:3]))) {
      completed <- impute_with(input, method)
      expect_false(anyNA(completed), label = method)
      if (!is.matrix(input)) {
        expect_equal(unique(completed$`item 1`), 5)
        expect_false(any(completed$region == "unused", completed$stage %in% c("none", "worst")))
      }
      completed[is.na(input)] <- NA
      expect_identical(completed, input, label = method)
    }
  }
})

test_that("a data.table is returned as one, and the user's copy is left alone", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(simulate_mixed_table(missing_rate = 0.1))
  completed <- impute_missing(data)
  expect_s3_class(completed, "data.table")
  expect_equal(as.data.frame(completed), impute_missing(simulate_mixed_table(missing_rate = 0.1)))
  expect_equal(as.data.frame(data), simulate_mixed_table(missing_rate = 0.1))
})

test_that("haven's labels survive, and a user-missing code is a missing value", {
  skip_if_not_installed("haven")
  plain <- insert_missing_values(simulate_instruments(), 0.1)
  data <- plain
  data$a_1 <- haven::labelled(as.double(plain$a_1), c(never = 0, always = 3), label = "Sleep")
  data$a_2 <- haven::labelled_spss(replace(plain$a_2, is.na(plain$a_2), 9L), c(refused = 9L), 9L)
  completed <- impute_missing(data)
  expect_identical(lapply(completed, attributes), lapply(data, attributes))
  expect_equal(lapply(completed, function(x) as.vector(unclass(x))), as.list(impute_missing(plain)))
  long <- run_seeded(impute_multiple(data, 2))
  expect_mapequal(attributes(long$a_1), attributes(data$a_1))
  expect_equal(as.vector(tapply(is.na(long$a_2), long$.imp, sum)), c(sum(is.na(plain$a_2)), 0, 0))
})

test_that("an empty column is named and left empty", {
  data <- transform(simulate_mixed_table(missing_rate = 0.1), lost = NA_real_)
  expect_message(completed <- impute_missing(data), "lost \\(empty\\)")
  expect_equal(colSums(is.na(completed)), c(double(7), 80), ignore_attr = TRUE)
})

test_that("1,400 items, far more than the subjects, are imputed well", {
  complete <- simulate_instruments(60, c(a = 700, b = 700))
  incomplete <- insert_missing_values(complete, 0.1)
  errors <- sapply(c("lowrank", "knn", "median"), function(method) {
    sum(abs(as.matrix(impute_with(incomplete, method)) - as.matrix(complete)))
  })
  expect_lt(errors[["lowrank"]], errors[["knn"]])
  expect_lt(errors[["lowrank"]], 0.8 * errors[["median"]])
})

test_that("the median and the nearest neighbours are what they say", {
  data <- data.frame(x = c(1, 2, 4, 3, NA), colour = c("red", NA, "blue", "red", "green"))
  expect_equal(
    impute_missing(data, "median"),
    transform(data, x = c(1, 2, 4, 3, 2), colour = replace(colour, 2, "red"))
  )
  skip_if_not_installed("cluster")
  x <- as.matrix(insert_missing_values(as.data.frame(simulate_low_rank(70)), 0.15))
  distances <- as.matrix(cluster::daisy(x, "gower"))
  missing_cells <- which(is.na(x), arr.ind = TRUE)
  expected <- apply(
    missing_cells, 1,
    function(index) median(na.omit(x[order(distances[index[1], ]), index[2]])[1:3])
  )
  expect_equal(impute_missing(x, "knn")[missing_cells], unname(expected))
  expect_failure_kind(impute_missing(x, "knn", rank = 2), "argument", "takes k")
})

test_that("instruments that nobody answered together are named", {
  data <- simulate_instruments(400, c(a = 4, b = 4, c = 4))
  data[1:200, 1:4] <- NA
  expect_no_message(impute_missing(data))
  data[196:400, 5:8] <- NA
  data[1:5, 1:4] <- 1L
  expect_message(fit <- fit_imputer(data), "a with b \\(5 subjects\\)")
  expect_equal(
    tidy(fit, "unlinked"), tibble::tibble(instrument_1 = "a", instrument_2 = "b", subjects = 5L)
  )
  expect_output(print(fit), "Too rarely")
  expect_message(impute_missing(unname(as.matrix(data))), "V1 with V5")
  expect_message(impute_missing(data, instrument = rep(c("x", "y", "z"), each = 4)), "x with y")
})

test_that("missingness() divides the cells as the paper does", {
  data <- simulate_instruments(100, c(Mood = 4, Sleep = 3))
  data$Sleep_4 <- NA
  data$age <- run_seeded(rnorm(100, 40))
  data[1:10, 1:4] <- NA
  data[11:13, 1] <- NA
  data[1:5, 5:7] <- NA
  expected <- tibble::tibble(
    instrument = c("Mood", "Sleep", "other"), items = c(4L, 4L, 1L), subjects = c(90L, 95L, 100L),
    observed = c(357, 285, 100), missing_entries = c(3, 95, 0), missing_instrument = c(40, 20, 0),
    not_applicable = 0
  )
  expect_equal(expect_no_message(missingness(data)), expected, ignore_attr = "class")
  expect_equal(missingness(data, c(Mood_1 = "x", Sleep_1 = "x"))$missing_instrument, c(10, 0))
  expect_failure_kind(missingness(data, c("x", "y")), "argument", "9 strings")
  expect_match(autoplot(missingness(data))$labels$subtitle, "38% of the 158 missing values")
})

test_that("a cell that does not apply is never imputed, and is not a missing value", {
  data <- data.frame(
    id = sprintf("c%03d", 1:200), speaks = rep(0:1, 100), simulate_instruments(200, c(a = 5))
  )
  data$a_1[data$speaks == 0 | seq_len(200) <= 20] <- NA
  data$age <- replace(run_seeded(runif(200, 3, 12)), 1:5, NA)
  codebook <- data.frame(
    item = names(data)[-1], levels = c("0::1", rep("0::3", 5), NA),
    type = rep(c("ordinal", "continuous"), c(6, 1)),
    applies = c(NA, "speaks = 1", rep(NA, 5)), role = rep(c("feature", "covariate"), c(6, 1))
  )
  cohort <- suppressMessages(as_cohort(data, codebook, id = id))
  for (method in available_methods) {
    completed <- impute_with(cohort, method)
    expect_equal(is.na(completed$a_1), data$speaks == 0, label = method)
    expect_equal(sum(is.na(completed$age)), 5)
  }
  fit <- fit_imputer(cohort)
  expect_equal(unique(predict(fit, type = "prob")$.row), seq(2, 20, by = 2))
  expect_equal(sum(tidy(fit)$gaps), 10)
  expect_equal(
    colSums(missingness(cohort)[c("missing_entries", "not_applicable")]), c(10, 100),
    ignore_attr = TRUE
  )
  cohort$outcome <- replace(rowSums(data[4:7]) + 0.5, 7, NA)
  drawn <- subset(suppressMessages(run_seeded(impute_multiple(cohort, 1))), .imp == 1)
  expect_equal(colSums(is.na(drawn[c("a_1", "age", "outcome")])), c(100, 0, 0), ignore_attr = TRUE)
})

test_that("imputing leaves the caller's labelled columns unchanged", {
  data <- insert_missing_values(simulate_mixed_table(200)[1:3], 0.1)
  # Setting an attribute on a long, shared vector makes an ALTREP wrapper around it.
  labelled <- data
  labelled[] <- lapply(data, structure, label = "A label")
  serialised <- serialize(list(data, lapply(labelled, is.na)), NULL)
  completed <- impute_missing(labelled)
  impute_multiple(labelled, m = 2)
  expect_identical(serialize(list(data, lapply(labelled, is.na)), NULL), serialised)
  expect_false(anyNA(completed))
  expect_equal(attr(completed$weight, "label"), "A label")
})
