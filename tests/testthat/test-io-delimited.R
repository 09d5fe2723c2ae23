read_cells <- function(text) {
  body <- read_delimited_grid(text, "a.csv")$body(2, function(header) logical(length(header)))
  list(rows = body$rows, cells = sapply(body$columns, function(column) column$text[column$index]))
}

test_that("any table that follows RFC 4180 reads back cell for cell, with its row numbers", {
  withr::local_seed(1)
  fields <- c(
    "1", "", " x ", '"a,;|b"', '"say ""hi"""', '"two\nlines"', '5" cut', "é", '""', "NA", '"\\"',
    '"a\tb"', ' "padded" ', '"""quoted"" start"', '"\n\n1,2,3"', "#", "'"
  )
  values <- c(
    "1", NA, "x", "a,;|b", 'say "hi"', "two\nlines", '5" cut', "é", NA, "NA", "\\", "a\tb",
    "padded", '"quoted" start', "1,2,3", "#", "'"
  )
  for (trial in 1:60) {
    delimiter <- sample(delimiters, 1)
    row_count <- sample(c(2, 5, 99, 130, 3000), 1)
    weights <- c(sample(c(1, 3000), 1), rexp(length(fields) - 1)^2)
    index <- matrix(sample(length(fields), 3 * row_count, TRUE, weights), row_count)
    lines <- paste("k", fields[index[, 1]], fields[index[, 2]], fields[index[, 3]], sep = delimiter)
    is_spaced <- runif(row_count) < sample(c(0, 0.1), 1)
    lines[is_spaced] <- paste0(sample(c("", " ", strrep(delimiter, 6)), 1), "\n", lines[is_spaced])
    header <- paste(c('"a, b"', "c", "d", "e"), collapse = delimiter)
    result <- read_cells(paste0(c("A title", header, lines), "\n", collapse = ""))
    expect_identical(result$cells, cbind("k", matrix(values[index], row_count)))
    expect_identical(result$rows, 2L + cumsum(1L + is_spaced))
  }
})

test_that("damaged quoting is an error or is kept as text, wherever it is", {
  lines <- c("id,note,x", sprintf("p%d,a,1", 1:3000))
  for (row in c(2, 150, 3001)) {
    damaged <- append(lines, c('q,"a" b,2', '"x,y",1,2'), row - 1)
    expect_failure_kind(read_cohort(write_csv_file(damaged)), "file", paste("Row", row))
    expect_equal(read_quietly(write_csv_file(damaged[-(row + 1)]))$note[row - 1], '"a" b')
  }
  inches <- read_quietly(write_csv_file(c("id\tnote\tx", 'a\t"tall\t1', 'b\tsix feet 2"\t2')))
  expect_equal(get_visible_columns(inches)[-1], list(note = c('"tall', 'six feet 2"'), x = c(1, 2)))
})

test_that("a separator at the end of only the header or only the rows is ignored", {
  expected <- list(a = c(1, 3), b = c(2, 4))
  expect_equal(get_visible_columns(read_quietly(write_csv_file(c("a,b,", "1,2", "3,4")))), expected)
  expect_equal(
    get_visible_columns(read_quietly(write_csv_file(c("a,b", "1,2,", "3,4,")))), expected
  )
})

test_that("a late cell in a column of numbers reads as it would among the first rows", {
  late_cells <- c(
    "1.200", "1,200", "2.5", "2,5", "007", "12345678901", "12345678901234567", "1e3", "NA", "N/A",
    ".", "-", "#DIV/0!", "#N/A", "NaN", "Inf", "dk", "TRUE", "2021-03-04", "0x1A", "1D2", "+3", ""
  )
  for (common in list(c("1", "12"), c("1.5", "2"), c("1,5", "2"), c("1.125", "2.250"))) {
    for (cell in late_cells) {
      read_with <- function(row_count) {
        lines <- c("id;x", paste0("p", seq_len(row_count), ";", common), paste0("q;", cell))
        tryCatch(
          suppressWarnings(tail(read_quietly(write_csv_file(lines))$x, 3)),
          phenostrata_error = function(error) class(error)[1]
        )
      }
      expect_identical(read_with(400), read_with(4), label = paste(common[1], "then", cell))
    }
  }
})

test_that("measurements read to the same doubles as as.double() gives", {
  withr::local_seed(1)
  text <- sprintf("%.*f", sample(1:6, 5000, TRUE), rnorm(5000, 7, 30))
  cohort <- read_quietly(write_csv_file(c("id,x", paste0("p", seq_along(text), ",", text))))
  expect_identical(cohort$x, as.double(text))
})
