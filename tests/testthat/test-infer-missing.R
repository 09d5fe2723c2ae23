infer_missing <- function(levels) as_codebook(data.frame(item = "x", levels = levels))$missing

test_that("a code that continues its scale is an answer", {
  scales <- c(
    "0|2|4|6|8|10", "0|2|4|6|8", "-4|-2|0|2|4", "1|3|5|7|9", "-3|-1|1|3", "-1|1", "0|1|2|4|8",
    "0|1|2|4|8|16", "0|3|7|10", "0|3|6|9", "-2|-1|1|2", "0|33|66|99", "-10|-5|0|5|10",
    "1 = Improved | 2 = Stable | 3 = Declined", "-1 = Declined | 0 = Same | 1 = Improved",
    "0 = Ate all | 1 = Ate some | 2 = Refused food", "1 = Accepted | 2 = Declined",
    "0 = Present | 1 = Missing", "0 = Sound | 1 = Decayed | 2 = Missing | 3 = Filled",
    "1 = No response | 2 = Partial response | 3 = Complete response",
    "1 = Does not apply | 2 = Applies somewhat | 3 = Applies fully",
    "1 = Not at all | 9 = Extremely", "1 = Lung | 2 = Unknown primary | 3 = Breast",
    "1 = Bus | 2 = Car | 99 = Other", "1 = Left | 7 = Right", "-3 = Cold | 3 = Hot",
    "1 = Yes | 2 = No | 3 = Not sure"
  )
  for (levels in scales) expect_identical(expect_silent(infer_missing(levels)), NA_character_)
})

test_that("a code for non-response is missing, wherever it lies", {
  scale <- "0 = Never | 1 = Sometimes | 2 = Often"
  codes <- c(
    "-2 = No answer", "-1 = Don't know", "3 = Refused", "3 = Declined to answer", "9 = Not sure",
    "999 = Not available", "3 = Prefer not to say", "8 = Does not apply", "-1 = Refused by parent",
    "7 = No response", "9 = Skipped", "3 = Unknown / not recorded", "4 = Refused food", "-9", "98"
  )
  for (code in codes) expect_identical(expect_silent(infer_missing(paste(scale, "|", code))), code)
  expect_identical(infer_missing("0|2|8|999"), "8 | 999")
  expect_identical(infer_missing("0|10|20|30|99"), "99")
  expect_identical(infer_missing("1 = Improved | 2 = Stable | 9 = Declined"), "9 = Declined")
  expect_identical(
    read_nda_codebook("x,Integer,,,0::100;999,999=Not available,")$levels, NA_character_
  )
})

test_that("a code that could be either is named, with the remedy, unless the codebook decides", {
  doubtful <- list(
    c("1 = Bus | 2 = Car | 3 = Refused", "3 \\(Refused\\) as missing"),
    c("0 = Never | 1 = Often | 2 = Refused school", "as an answer"),
    c("0 = Never | 1 = Often | 9 = Keine Angabe", "as an answer"),
    c("1 = Nie | 2 = Oft | -2 = Keine Angabe", "as missing")
  )
  for (case in doubtful) {
    expect_warning(infer_missing(case[1]), paste0(case[2], ".*`missing`"))
    declared <- expect_silent(as_codebook(data.frame(item = "x", levels = case[1], missing = NA)))
    expect_identical(declared$levels, case[1])
  }
  expect_warning(
    codebook <- read_nda_codebook("x,Float,,,0::60;999,999=Device failure,"), "as missing"
  )
  expect_identical(codebook$missing, "999 = Device failure")
})

test_that("every code that was read as missing is listed when reading and in the report", {
  data <- cbind(id = 1:40, simulate_questionnaire(40, 3))
  data$q01[1:2] <- c(8, 999)
  data$q02[3] <- "UNK"
  levels <- c(NA, rep("0::3 | 8 = Not asked | 999", 3))
  codebook <- data.frame(item = names(data), levels = levels)
  listing <- "Read as missing: 8 \\(Not asked\\) in q01; 999 in q01; UNK in q02"
  withr::local_options(cli.condition_width = Inf)
  expect_message(cohort <- as_cohort(data, codebook), listing)
  expect_message(resolve_cohort_input(data, codebook), listing)
  expect_match(read_report_text(run_seeded(cluster_kmeans(cohort, 2))), listing)
})

test_that("markers and spreadsheet errors leave a column numeric, and other words get a warning", {
  for (marker in c("#DIV/0!", "#VALUE!", "not done", "Refused", "NI", "?")) {
    path <- write_csv_file(c("id,x", paste0("a,", marker), "b,1.5", "c,2", "d,3"))
    expect_message(cohort <- read_cohort(path), marker, fixed = TRUE)
    expect_identical(cohort$x, c(NA, 1.5, 2, 3))
  }
  path <- write_csv_file(c("id,x", "a,<0.5", "b,1.5", "c,2", "d,3"))
  expect_warning(cohort <- read_quietly(path), "<0.5", class = "phenostrata_warning_untyped_column")
  expect_identical(cohort$x[1], "<0.5")
})

test_that("letter case is merged with a message, but not in genotypes", {
  data <- data.frame(sex = c("M", "m", "F", "M", "N/A"), gene = c("AA", "Aa", "aa", "Aa", "AA"))
  expect_message(cohort <- as_cohort(data), "merged in sex")
  expect_equal(get_visible_columns(cohort), list(sex = c("M", "M", "F", "M", NA), gene = data$gene))
  expect_equal(suppressMessages(gower_distance(data)), gower_distance(cohort), ignore_attr = TRUE)
})
