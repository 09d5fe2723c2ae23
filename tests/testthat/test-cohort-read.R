clean <- c(
  "id,city,dose,score", "a1,Zürich,1.5,0", "a2,Orléans,,3", "a3,Zürich,1200.25,2", "a4,Orléans,-2,1"
)
expected <- list(
  id = paste0("a", 1:4), city = rep(c("Zürich", "Orléans"), 2), dose = c(1.5, NA, 1200.25, -2),
  score = c(0, 3, 2, 1)
)
european <- chartr(",.", ";,", clean)
encoded <- function(to) iconv(paste(clean, collapse = "\r\n"), "UTF-8", to, toRaw = TRUE)[[1]]

test_that("a file saved in another ordinary way reads the same", {
  variants <- list(
    clean, european, gsub(",", "\t", clean), gsub(",", "|", clean), gsub(",", " , ", clean),
    paste0(clean, "\r"), paste(clean, collapse = "\r"), paste0(clean, ",,"),
    paste0('"', gsub(",", '","', clean), '"'),
    c("sep=;", european), c("sep=:", chartr(",", ":", clean)),
    c("Cohort export, spring 2024", "", clean),
    c("Cohort export,,,", ",,,", clean[1:3], ",,,", "", clean[4:5], ",,,"),
    c(clean[1:3], clean[1], clean[4:5]),
    sub("1200.25", '"1,200.25"', clean), sub("1200,25", "1.200,25", european),
    sub(",,", ",N/A,", clean), sub(",,", ",.,", clean), sub(",,", ",?,", clean),
    sub("a3,Zürich", "a3,ZÜRICH", clean), sub("a3,Zürich", "a3,Zürich.", clean),
    c(as.raw(c(0xef, 0xbb, 0xbf)), encoded("UTF-8")),
    c(as.raw(c(0xff, 0xfe)), encoded("UTF-16LE"))
  )
  for (i in seq_along(variants)) {
    cohort <- read_quietly(write_csv_file(variants[[i]]))
    expect_equal(get_visible_columns(cohort), expected, label = paste("variant", i))
  }
})

test_that("rows of units and totals are skipped with a message", {
  path <- write_csv_file(c(clean[1], ",,(mg),[0-3]", clean[-1], "Total,,1199.75,6"))
  expect_message(expect_message(cohort <- resolve_cohort_input(path), "units"), "totals")
  expect_equal(get_visible_columns(cohort), expected)
})

test_that("quoted separators and line breaks stay inside their value", {
  cohort <- read_quietly(write_csv_file(c("a,note", '1,"x, y', 'and ""z"""', "2,w")))
  expect_equal(cohort$note, c('x, y\nand "z"', "w"))
})

test_that("a quotation mark inside a value is only a character", {
  expect_equal(
    read_quietly(write_csv_file(c("a,b", '1,5" cut', '2,7" cut')))$b, c('5" cut', '7" cut')
  )
})

test_that("ids keep their leading zeros", {
  cohort <- read_quietly(write_csv_file(c("code,x", sprintf("%04d,%d", 7 * 1:20, 1:20))))
  expect_equal(cohort$code[1], "0007")
})

test_that("a damaged or ambiguous file gets an error that names the cause", {
  expect_refusal <- function(lines, kind, pattern) {
    expect_failure_kind(read_quietly(write_csv_file(lines)), kind, pattern)
  }
  expect_refusal(c(clean, "a5,Bern"), "file", "Row 6.*2 fields")
  expect_refusal(c(clean[1:2], "a5,Bern,1,5,2", clean[3:5]), "file", "Row 3.*5 fields")
  expect_refusal(c("city,dose,score", clean[-1]), "file", "has 4 fields")
  expect_refusal(c(clean, 'a5,"Bern,1,2'), "file", "Row 6.*not closed")
  expect_refusal(c("0,1,1,2", "1,2,3,0"), "file", "no header")
  expect_refusal(c("a,b,a", "1,2,3"), "duplicate_names", '"a"')
  expect_refusal(c("a;b", "1,200;1", "3,400;2"), "ambiguous_number", "1,200")
  expect_refusal("", "too_few_rows", "empty")
  expect_refusal(as.raw(c(0, 1, 0, 255, 254, 0, 0, 7, 200)), "file", "delimited text")
  expect_failure_kind(find_subtypes(write_csv_file(clean[1])), "too_few_rows", "no rows")
  expect_failure_kind(find_subtypes(tempdir()), "file", "no file")
})

test_that("files are stacked by column name, and must have the same columns", {
  first <- write_csv_file(c("a,b", "1,x"))
  cohort <- read_quietly(c(first, write_csv_file(c("B;A", "y;2,5"))))
  expect_equal(get_visible_columns(cohort), list(a = c(1, 2.5), b = c("x", "y")))
  expect_equal(cohort$.source[1], basename(first))
  expect_failure_kind(read_quietly(c(first, write_csv_file(c("c,d", "1,2")))), "file", '"a".*"d"')
})

test_that("a file gives the same subtypes as its data frame", {
  path <- withr::local_tempfile(fileext = ".csv.gz")
  data <- simulate_study()
  write.csv(data, path)
  fit <- fit_quick_ensemble(path, truth = "diagnosis", site = "centre")
  expect_equal(glance(fit), glance(get_study_fit()))
  expect_equal(predict(fit, path), predict(get_study_fit()))
})

test_that("a note under the table is skipped, and a subject without answers is not", {
  path <- write_csv_file(c(clean, "a5,,,", ",,,", "Exported from the clinic's system,,,"))
  expect_message(cohort <- resolve_cohort_input(path), "row of notes")
  expect_equal(cohort$id, paste0("a", 1:5))
})

test_that("compressed files are read, and refused if they are cut short", {
  lines <- c("id,x", sprintf("p%d,%d", 1:3000, (1:3000)^2 %% 1009))
  for (pack in c(gzfile, bzfile, xzfile)) {
    path <- withr::local_tempfile()
    connection <- pack(path, "wb")
    writeLines(lines, connection)
    close(connection)
    expect_equal(read_quietly(path)$x, (1:3000)^2 %% 1009)
    bytes <- readBin(path, "raw", 1e6)
    for (proportion in c(0.3, 0.5, 0.9)) {
      expect_failure_kind(
        read_cohort(write_csv_file(head(bytes, proportion * length(bytes)))), "file"
      )
    }
  }
})

test_that("a long file gives the same errors as a short one", {
  long <- c("id,sad,tense", sprintf("p%d,1,2", 1:300))
  broken <- function(line, index = 250) write_csv_file(append(long, line, index), parent.frame())
  expect_failure_kind(read_cohort(broken("q,1")), "file", "Row 251.*2 fields")
  expect_failure_kind(read_cohort(broken("q,1,2,3")), "file", "Row 251.*4 fields")
  expect_failure_kind(read_cohort(broken("q,1", 301)), "file", "Row 302.*2 fields")
  expect_failure_kind(read_cohort(broken('q,1,"2')), "file", "Row 251.*not closed")
  expect_failure_kind(read_cohort(broken('q,1,"2', 301)), "file", "Row 302.*not closed")
  expect_equal(cohort_problems(read_quietly(broken(c("", "q,7,1")), make_mood_codebook()))$row, 252)
})

test_that("bad arguments are refused", {
  expect_failure_kind(read_cohort(), "argument", "paths")
  expect_failure_kind(read_cohort(iris), "argument", "as_cohort")
  expect_failure_kind(as_cohort("a.csv"), "argument", "data frame")
  expect_failure_kind(read_cohort(write_csv_file(clean), id = 1), "argument", "id")
  expect_failure_kind(read_cohort(write_csv_file(clean), codebook = iris), "argument", "item")
  expect_failure_kind(
    read_cohort(write_csv_file(clean), id = child), "missing_column", "child.*city"
  )
  expect_failure_kind(read_cohort(write_csv_file(clean), visit = wave), "missing_column", "wave")
  expect_failure_kind(
    read_cohort(write_csv_file(c("sad,x", "1,1")), make_mood_codebook()), "missing_column"
  )
  expect_failure_kind(
    read_cohort(write_csv_file(c("id,sad,SAD", "a,1,1")), make_mood_codebook()), "duplicate_names",
    "SAD"
  )
  expect_failure_kind(cohort_problems(iris), "argument", "read_cohort")
})
