test_that("a cell may hold a code or a label, however it is typed", {
  typed <- c("2", " 2.0", "2,0", "often", "OFTEN ", "2 - Often", "Often (2)", "2=often")
  cohort <- as_cohort_quietly(data.frame(id = seq_along(typed), Sad = typed), make_mood_codebook())
  expect_equal(cohort$sad, rep(2, length(typed)))
  codebook <- data.frame(item = "x", levels = "1 = Léger | 2 = Très – fort", type = "ordinal")
  expect_equal(as_cohort_quietly(data.frame(x = c("leger", "TRES - FORT")), codebook)$x, c(1, 2))
  flags <- data.frame(x = c("Yes", "FALSE", "1", "2"))
  expect_equal(as_cohort_quietly(flags, data.frame(item = "x", levels = "0|1"))$x, c(1, 0, 1, NA))
})

test_that("every refused value is listed as it was typed, and missing values are not", {
  path <- write_csv_file(c(
    "id;sad;tense;weight", "a;9;8;1,5", "b;Not applicable;1 - Often;-1", "c;1,5;;heavy", "d;NA;?;70"
  ))
  expect_message(cohort <- read_cohort(path, make_mood_codebook()), "6 values were not accepted")
  expect_equal(cohort$weight, c(NA, NA, NA, 70))
  expect_true(all(is.na(c(cohort$sad, cohort$tense))))
  expect_equal(cohort_problems(cohort), tibble::tibble(
    source = basename(path), row = c(2L, 2L, 3L, 4L, 4L, 5L), id = c("a", "a", "b", "c", "c", "d"),
    item = c("tense", "weight", "tense", "sad", "weight", "tense"),
    value = c("8", "1,5", "1 - Often", "1,5", "heavy", "?"),
    problem = c("out of range", "unreadable")[c(1, 1, 2, 1, 2, 2)]
  ))
})

test_that("nominal items are factors with every level, or codes", {
  codebook <- data.frame(item = c("hand", "sex"), levels = c("1=Left|2=Right|3=Both", "M;F"))
  data <- data.frame(hand = c("2", "left"), sex = c("f", "X"))
  cohort <- as_cohort_quietly(data, codebook)
  expect_equal(cohort$hand, factor(c("Right", "Left"), c("Left", "Right", "Both")))
  expect_equal(cohort$sex, factor(c("F", NA), c("M", "F")))
  codes <- as_cohort_quietly(data, codebook, labels = FALSE)
  expect_equal(get_visible_columns(codes), list(hand = c(2, 1), sex = c("F", NA)))
})

test_that("recodes come before reverse keys, and never happen twice", {
  codebook <- make_mood_codebook(recode = c(NA, "3 -> 2; 8 -> 0", "N/A = 0 | 1 = NA", NA))
  codebook$reverse[2] <- TRUE
  data <- data.frame(id = letters[1:5], sad = c(0, 3, 8, 9, 1), tense = c(9, 1, 3, NA, 2))
  cohort <- as_cohort_quietly(data, codebook)
  expect_equal(cohort$sad, c(2, 0, 2, NA, 1))
  expect_equal(cohort$tense, c(0, NA, 3, NA, 2))
  expect_equal(
    get_visible_columns(as_cohort_quietly(cohort, codebook)), get_visible_columns(cohort)
  )
  saved <- write_csv_file(readr::format_csv(cohort))
  expect_failure_kind(read_cohort(saved, codebook), "ambiguous_recode", "sad")
  expect_equal(
    get_visible_columns(read_quietly(saved, codebook, recode = FALSE)), get_visible_columns(cohort)
  )
  edited <- as_cohort_quietly(as_cohort_quietly(data, make_mood_codebook()), codebook)
  expect_equal(edited$sad, c(2, 0, NA, NA, 1))
})

test_that("a reversed range leaves out the missing code at its end", {
  codebook <- data.frame(
    item = "x", lower = 0, upper = 9, whole = TRUE, missing = "9", reverse = TRUE
  )
  expect_equal(as_cohort_quietly(data.frame(x = c(0, 8, 9)), codebook)$x, c(8, 0, NA))
})

test_that("modules merge through aliases, each under its own recode if it has one", {
  codebook <- data.frame(
    item = c("a1", "b1", "c1"), levels = c("0::2", "0::3", "1::3"), reverse = c(TRUE, FALSE, FALSE),
    aliases = c("b1 | c1 | old", NA, NA), recode = c(NA, NA, "1 = 2 | 2 = 1 | 3 = 0")
  )
  data <- data.frame(id = 1:5, a1 = NA, b1 = c(0, NA, NA, 3, NA), c1 = c(NA, 3, NA, NA, NA))
  data$old <- c(NA, NA, 2, NA, NA)
  cohort <- as_cohort_quietly(data, codebook)
  expect_equal(get_visible_columns(cohort)[-1], list(a1 = c(2, 0, 0, NA, NA)))
  expect_equal(unlist(cohort_problems(cohort)[4:5]), c(item = "a1", value = "3"))
})

test_that("dates are read in any spelling, and never guessed", {
  dates <- function(text, ...) {
    as_cohort_quietly(data.frame(x = text), data.frame(item = "x", type = "date", ...))
  }
  spellings <- c(
    "2021-03-04", "2021/3/4", "4 March 2021", "Mar 4, 2021", "04-Mar-21", "04MAR2021", "20210304",
    "44259", "2021-03-04T00:00:00Z", "Thursday, 4th March 2021", "4.3.2021"
  )
  expect_equal(dates(spellings)$x, rep(as.Date("2021-03-04"), length(spellings)))
  expect_equal(dates(c("04/03/2021", "25/03/2021"), date_order = "mdy")$x[1], as.Date("2021-03-04"))
  expect_equal(dates("04/03/2021", date_order = "mdy")$x, as.Date("2021-04-03"))
  refused <- cohort_problems(dates(c("04/03/2021", "2021-02-30", "5/5/2021")))
  expect_equal(refused$problem, c("ambiguous date", "unreadable"))
  typed <- data.frame(a = c("13/1/2020", "2/3/2020"), b = "1/2/2020")
  expect_warning(plain <- as_cohort_quietly(typed), "b \\(as in.*date_order")
  expect_equal(
    get_visible_columns(plain),
    list(a = as.Date(c("2020-01-13", "2020-03-02")), b = rep("1/2/2020", 2))
  )
})

test_that("a data frame without a codebook keeps its types", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  expect_equal(get_visible_columns(as_cohort_quietly(data)), as.list(data))
})

test_that("without a codebook, stray values are named and kept", {
  data <- simulate_questionnaire(100, 3)
  data$q01[5] <- 10
  data$q03[1:9] <- 999
  expect_warning(cohort <- as_cohort_quietly(data), "10 in q01 and 999 in q03")
  expect_equal(cohort$q01[5], 10)
})
