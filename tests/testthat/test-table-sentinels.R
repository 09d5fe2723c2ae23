make_item_table <- function(values, n = 100) {
  data.frame(other = seq(0.5, by = 0.37, length.out = n), item = rep_len(values, n))
}

test_that("a usual missing code apart from the scores is an error", {
  scores <- list(0:3, 0:3, 0:3, 0:3, 0:3, 1:7, 1:5, 0:1, 0:10, seq(20, 80, 3), seq(20, 80, 3))
  codes <- c(999, 9, 8, -9, 77, 9, -1, 99, 99, 999, -9)
  for (i in seq_along(codes)) {
    data <- make_item_table(scores[[i]])
    data$item[c(17, 40)] <- codes[i]
    expect_failure_kind(gower_distance(data), "stray_code", paste0("item.* ", codes[i], ",.*17"))
  }
})

test_that("real values that resemble codes are accepted", {
  real <- list(0:10, 1:9, -1:1, c(-1, 1), c(1:8, 10), 60:99, c(0, 8, 16), c(rep(0:5, 16), 6, 8))
  real <- c(real, list(c(0, 2, 4, 5, 6, 8), c(7, 10:16)))
  for (values in real) expect_silent(gower_distance(make_item_table(values, 98)))
})

test_that("both ways of declaring a code work as the error shows them", {
  original <- make_item_table(0:3)
  original$item[5] <- 999
  hints <- rlang::catch_cnd(gower_distance(original), "error")$remedies
  for (i in 1:2) {
    data <- original
    eval(str2lang(hints[i]))
    expect_equal(fit_imputer(data)$schema$upper[2], c(3, 999)[i])
  }
})

test_that("any other lone value gets a warning", {
  data <- make_item_table(0:3)
  data$item[3] <- 10
  expect_warning(gower_distance(data), "item.*10", class = "phenostrata_warning_lone_value")
})

test_that("new data are checked against the fitted range", {
  fit <- cluster_pam(make_item_table(0:3), 2)
  patient <- function(item) data.frame(other = 1, item = item)
  expect_failure_kind(predict(fit, patient(999)), "stray_code", "999")
  expect_failure_kind(predict(fit, patient(Inf)), "value", "Inf")
  expect_failure_kind(predict(fit, patient("two")), "text_in_numbers", "two")
  expect_warning(predict(fit, patient(33)), class = "phenostrata_warning_lone_value")
  expect_silent(predict(fit, patient(4)))
})

test_that("a word among numbers is named, not made a category", {
  expect_failure_kind(
    gower_distance(make_item_table(c(0:3, 1:2, "dk"))), "text_in_numbers", "row 7.*dk"
  )
  expect_failure_kind(
    gower_distance(make_item_table(paste(1:50 / 4))), "text_in_numbers", "stored as text"
  )
})

test_that("an 8 that continues a run of even numbers is a real value", {
  expect_identical(expect_silent(impute_missing(mtcars)), mtcars)
  expect_failure_kind(impute_missing(data.frame(x = c(4, 6, 9, 4, 6))), "stray_code")
})
