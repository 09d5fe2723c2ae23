skip_without_writers <- function() {
  for (package in c("haven", "readxl", "openxlsx")) testthat::skip_if_not_installed(package)
}

simulate_site_table <- function(row_count) {
  draw <- function(values) sample(c(values, NA), row_count, TRUE, c(rep(3, length(values)), 1))
  data.frame(
    id = sprintf("%05d", sample(9999, row_count)), item = draw(0:3), change = draw(2 * -2:2),
    binary = draw(0:1), weight = draw(round(rnorm(200, 70, 9), sample(1:3, 1))),
    ratio = draw(signif(rexp(200) / 1000, 8)), income = draw(sample(37000:49000, 200)),
    town = draw(c("Malmö", "Paris, France", 'The "Hague"')), smoker = draw(c("yes", "no")),
    seen = draw(0:400) + as.Date("2021-01-01"), note = draw(paste("came on day", 1:500))
  )
}

format_writers <- list(
  csv = \(x, path) write.csv(x, path, row.names = FALSE, fileEncoding = "UTF-8"),
  txt = \(x, path) write.csv2(x, path, row.names = FALSE, na = "", fileEncoding = "UTF-8"),
  xlsx = \(x, path) openxlsx::write.xlsx(x, path), sav = \(x, path) haven::write_sav(x, path),
  dta = \(x, path) haven::write_dta(x, path), xpt = \(x, path) haven::write_xpt(x, path, name = "a")
)

test_that("one table gives the same types, missing values and encoded table in every format", {
  skip_without_writers()
  encode <- function(data) suppressMessages(prepare_input(data, rlang::quo(NULL)))
  for (seed in 1:6) {
    withr::local_seed(seed)
    data <- simulate_site_table(c(40, 300)[1 + seed %% 2])
    expected <- encode(data)
    expect_equal(expected$set_aside$column, c("id", "seen", "note"))
    expect_equal(encode(as_cohort_quietly(data))$table, expected$table)
    for (format in names(format_writers)) {
      path <- withr::local_tempfile(fileext = paste0(".", format))
      format_writers[[format]](data, path)
      cohort <- read_quietly(path)
      expect_equal(get_visible_columns(cohort), as.list(data), label = format)
      expect_equal(encode(cohort)$table, expected$table, label = format)
    }
  }
})

test_that("labelled columns read the same from SPSS, Stata and a data frame", {
  skip_without_writers()
  data <- tibble::tibble(
    course = haven::labelled(c(1, 2, 3), c(Improved = 1, Stable = 2, Declined = 3)),
    mood = haven::labelled(c(-2, 0, 2), c("No answer" = -2, Low = 0, Fair = 1, Good = 2)),
    grip = haven::labelled(c(999, 41.5, 20), c("Not available" = 999))
  )
  expected <- list(
    course = factor(1:3, labels = c("Improved", "Stable", "Declined")), mood = c(NA, 0, 2),
    grip = c(NA, 41.5, 20)
  )
  expect_equal(get_visible_columns(as_cohort_quietly(data)), expected)
  for (format in c("sav", "dta")) {
    path <- withr::local_tempfile(fileext = paste0(".", format))
    format_writers[[format]](data, path)
    expect_equal(get_visible_columns(read_quietly(path)), expected)
  }
})

test_that("Stata's floats and extended missing values mean what they do in Stata", {
  skip_without_writers()
  single <- readBin(writeBin(c(7.8, 6.85, 1234.567), raw(), size = 4), "double", 3, size = 4)
  tagged <- haven::tagged_na("a", "b")
  data <- tibble::tibble(
    ph = single, exact = c(7.8, 0.1 + 1e-9, 1),
    q = haven::labelled(c(tagged, NA), c("Not applicable" = tagged[1], Never = 0))
  )
  path <- withr::local_tempfile(fileext = ".dta")
  haven::write_dta(data, path)
  read_with <- function(recode) {
    get_visible_columns(read_quietly(path, data.frame(
      item = "q", levels = "0::3", missing = "8 = Not applicable", recode = recode
    )))
  }
  expect_identical(read_with("8 = 0")[c("ph", "exact", "q")], list(
    ph = c(7.8, 6.85, 1234.567), exact = data$exact, q = c(0, NA, NA)
  ))
  expect_identical(read_with("N/A = 0")$q, c(0, 0, NA))
})

test_that("SAS data sets are read through haven", {
  skip_without_writers()
  path <- system.file("examples", "iris.sas7bdat", package = "haven")
  expect_equal(read_quietly(path)$Petal_Width, iris$Petal.Width)
})

test_that("Excel's times, durations and codes under a date format are no dates", {
  skip_without_writers()
  columns <- list(
    id = 1:3, bedtime = c(22.5, 6, 0) / 24, stay = c(0.5, 1.5, 1), onset = c(44259, 999, -9),
    ended = c(44259, 9999, 44260)
  )
  formats <- c(bedtime = "hh:mm", stay = "[h]:mm", onset = "yyyy-mm-dd", ended = "yyyy-mm-dd")
  workbook <- openxlsx::buildWorkbook(as.data.frame(columns))
  for (j in seq_along(formats)) {
    openxlsx::addStyle(workbook, 1, openxlsx::createStyle(numFmt = formats[[j]]), 2:4, j + 1)
  }
  path <- withr::local_tempfile(fileext = ".xlsx")
  openxlsx::saveWorkbook(workbook, path)
  codebook <- data.frame(item = c("onset", "ended"), type = "date", missing = "-9 | 999 | 9999")
  cohort <- read_quietly(path, codebook)
  expect_equal(get_visible_columns(cohort)[names(formats)], list(
    bedtime = c("22:30:00", "06:00:00", "00:00:00"), stay = c("12:00:00", "36:00:00", "24:00:00"),
    onset = as.Date(c("2021-03-04", NA, NA)), ended = as.Date(c("2021-03-04", NA, "2021-03-05"))
  ))
  expect_equal(nrow(cohort_problems(cohort)), 0)
})

test_that("a chart sheet is passed over", {
  skip_without_writers()
  skip_if_not_installed("zip")
  path <- withr::local_tempfile(fileext = ".xlsx")
  openxlsx::write.xlsx(list(data = data.frame(id = 1:3, x = 4:6), chart = data.frame(a = 1)), path)
  directory <- withr::local_tempdir()
  unzip(path, exdir = directory)
  withr::local_dir(directory)
  dir.create("xl/chartsheets")
  file.rename("xl/worksheets/sheet2.xml", "xl/chartsheets/sheet2.xml")
  relations <- readLines("xl/_rels/workbook.xml.rels", warn = FALSE)
  writeLines(sub(
    'worksheet" Target="worksheets/sheet2', 'chartsheet" Target="chartsheets/sheet2', relations
  ), "xl/_rels/workbook.xml.rels")
  zip::zip(path, dir(all.files = TRUE, recursive = TRUE))
  expect_error(readxl::read_excel(path, 2))
  expect_equal(read_quietly(path)$x, 4:6)
})
