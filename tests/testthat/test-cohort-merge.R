test_that("an answer beats a missing value, equal answers agree, and different ones conflict", {
  cohort <- as_cohort_quietly(codebook = make_mood_codebook(recode = c(NA, "8 = 0", NA, NA)), list(
    north = data.frame(id = c("a", "b", "c", "d"), sad = c(1, 8, 7, 2), tense = c(9, 1, 1, NA)),
    south = data.frame(id = c("e", "c", "b", "a"), sad = c(8, 3, 2, 1), tense = c(NA, 2, NA, 0)),
    scales = data.frame(id = c("a", "a", "f"), weight = c(61.7, 61.700001, NA))
  ))
  expect_equal(get_visible_columns(cohort), list(
    id = letters[1:6], sad = c(1, 2, 3, 2, 0, NA), tense = c(0, 1, NA, NA, NA, NA),
    weight = c(61.7, rep(NA, 5))
  ))
  expect_equal(cohort$.source[c(1, 4)], c("north; south; scales", "north"))
  problems <- cohort_problems(cohort)
  expect_equal(
    paste(problems$source, problems$row, problems$value, problems$problem),
    c("north 3 7 out of range", "north 3 1 conflict", "south 2 2 conflict")
  )
})

test_that("however a table is cut into files, it reads back whole", {
  withr::local_seed(1)
  for (round in 1:5) {
    data <- cbind(
      id = sprintf("%03d", 1:30), insert_missing_values(simulate_questionnaire(30, 6, round), 0.2)
    )
    codebook <- data.frame(item = names(data)[-1], levels = "0::3", missing = "9")
    cuts <- expand.grid(rows = list(1:12, 10:30), columns = list(2:4, 4:7))
    paths <- vapply(sample(4), function(i) {
      part <- data[sample(cuts$rows[[i]]), c(1, sample(cuts$columns[[i]]))]
      text <- readr::format_delim(part, sample(delimiters, 1), na = sample(c("", "9", "NA"), 1))
      write_csv_file(text, testthat::teardown_env())
    }, "")
    cohort <- read_quietly(paths, codebook, id = id)
    expect_equal(get_visible_columns(cohort[order(cohort$id), ]), as.list(data))
    expect_equal(nrow(cohort_problems(cohort)), 0)
  }
})

test_that("rows without an id stay apart, and unchecked columns lose nothing", {
  data <- data.frame(id = c("a", NA, "a", ""), sad = c(1, 2, 1, 3), ward = c("x", "y", "z", NA))
  cohort <- as_cohort_quietly(data, make_mood_codebook())
  expect_equal(
    get_visible_columns(cohort), list(id = c("a", NA, NA), sad = 1:3, ward = c("x; z", "y", NA))
  )
  expect_equal(cohort_problems(cohort)$problem, rep("no id", 2))
})

visits <- data.frame(
  id = c("a", "a", "b", "b"), visit = c(1, 2, 1, 2), sad = c(0, 1, 2, 3), tense = c(1, 1, 3, 2)
)

test_that("visits stay separate rows, and share what was recorded once", {
  intake <- data.frame(id = c("b", "c"), weight = c(50, 60))
  cohort <- as_cohort_quietly(list(intake, visits), make_mood_codebook(), visit = visit)
  sorted <- cohort[order(cohort$id), c("id", "visit", "sad", "weight")]
  expect_equal(get_visible_columns(sorted), list(
    id = c("a", "a", "b", "b", "c"), visit = c(1, 2, 1, 2, NA), sad = c(0:3, NA),
    weight = c(NA, NA, 50, 50, 60)
  ))
  waves <- split(visits[-2], c("spring", "autumn"))
  expect_equal(as_cohort_quietly(waves, make_mood_codebook(), visit = ".source")$sad, c(1, 3, 0, 2))
  names(visits)[2] <- "redcap_repeat_instance"
  repeating <- vctrs::vec_rbind(data.frame(id = "a", weight = 9), visits)
  cohort <- as_cohort_quietly(repeating, make_mood_codebook(), visit = redcap_repeat_instance)
  expect_equal(cohort$weight, c(9, 9, NA, NA))
})

test_that("repeat visits without `visit` get a warning, and stop an analysis", {
  warns <- function(data, pattern, ...) {
    expect_warning(
      as_cohort_quietly(data, ...), pattern, class = "phenostrata_warning_repeat_visits"
    )
  }
  warns(visits, 'add "visit" to', make_mood_codebook())
  warns(visits[-2], "repeat visits", make_mood_codebook())
  warns(data.frame(visits[c(1, 1), -2], seen = c("2020-01-01", "2021-01-01")), "seen", id = id)
  warns(visits, "separate rows")
  expect_message(resolve_cohort_input(write_csv_file(readr::format_csv(visits))), "repeat visits")
  expect_failure_kind(resolve_cohort_input(visits, make_mood_codebook()), "repeat_visits")
  days <- list(
    data.frame(id = "a", sad = 1, date = "2020-01-01"),
    data.frame(id = "a", tense = 1, date = "2020-01-05")
  )
  expect_no_warning(as_cohort_quietly(days, make_mood_codebook()))
})

test_that("ids that differ only in leading zeros or letter case are named, and not merged", {
  files <- list(
    data.frame(id = c("007", "P-01", "10"), sad = 1), data.frame(id = c(7, 100), tense = 2)
  )
  expect_warning(cohort <- as_cohort_quietly(files, make_mood_codebook()), '1 id .*"007" and "7"')
  expect_equal(nrow(cohort), 5)
  expect_warning(
    as_cohort_quietly(data.frame(id = c("P-01", "p-1"), sad = 1), make_mood_codebook()), "P-01"
  )
})

test_that("a site whose scale is off by one is named, with or without a codebook", {
  data <- cbind(id = 1:120, simulate_questionnaire(120, 4))
  codebook <- data.frame(item = names(data)[-1], levels = "0::3")
  sites <- split(data, rep(c("a", "b", "c"), 40))
  expect_no_warning(as_cohort_quietly(sites))
  sites$a$q02[1:2] <- 4
  expect_no_warning(as_cohort_quietly(sites, codebook))
  sites$a$q02[1:2] <- 3
  sites$b$q02 <- sites$b$q02 + 1
  expect_warning(as_cohort_quietly(sites), "b seems to code q02 as 1-4, where the others use 0-3")
  expect_warning(as_cohort_quietly(sites, codebook), "b seems to code q02 as 1-4")
  stacked <- vctrs::vec_rbind(!!!sites, .names_to = "Site")
  expect_warning(as_cohort_quietly(stacked, codebook), "site b seems")
  expect_failure_kind(resolve_cohort_input(stacked, codebook), "shifted_scale")
})
