test_that("passes over a column agree with R at every length", {
  withr::local_seed(1)
  makers <- list(rnorm, function(n) sample(-3:60, n, TRUE), function(n) 2^60 * sample(3, n, TRUE))
  columns <- unlist(recursive = FALSE, lapply(c(2:18, 127, 128, 1001), function(n) {
    lapply(makers, function(make) sample(c(make(n), rep(NA_real_, n %% 5))))
  }))
  each <- function(f) vapply(columns, function(x) as.double(f(x[!is.na(x)])), 1)
  result <- c(summarise_columns_cpp(columns), column_moments_cpp(columns))
  expect_identical(result$lower, each(min))
  expect_identical(result$upper, each(max))
  expect_equal(result$whole, each(function(x) all(x == floor(x))) == 1)
  expect_equal(result$count, each(function(x) min(128, length(unique(x)))))
  expect_identical(result$resolution, each(function(x) {
    if (length(unique(x)) %in% 2:127) min(diff(sort(unique(x)))) else 0
  }))
  expect_equal(result$mean / each(mean), rep(1, length(columns)))
  expect_equal(result$deviation, each(sd))
  medians <- each(function(x) quantile(x, 0.5, type = 1))
  expect_identical(typical_values_cpp(columns, logical(length(columns))), medians)
  expect_identical(blank_rows_cpp(columns), lapply(columns, function(x) which(is.na(x))))
  expect_identical(count_blanks_cpp(columns), lengths(blank_rows_cpp(columns)))
})

test_that("a matrix is split as as.data.frame() splits it", {
  named <- matrix(c(1.5, NA, 3:6), 2, dimnames = list(NULL, c("a", "", "c")))
  for (x in list(named, matrix(c(1:5, NA), 3), named[0, ], named > 3, I(named), ts(named))) {
    expect_identical(as.list(as_matrix_frame(x)), as.list(as.data.frame(x)))
  }
})

test_that("a filled column keeps its attributes, and is integer only if that loses nothing", {
  x <- structure(c(1L, NA, NA), label = "Age")
  expect_identical(replace_cells(x, 2:3, c(2, 3)), structure(1:3, label = "Age"))
  for (value in c(2.5, 2^31, -2^31)) {
    expect_identical(replace_cells(x, 2L, value), structure(c(1, value, NA), label = "Age"))
  }
  expect_identical(x, structure(c(1L, NA, NA), label = "Age"))
})
