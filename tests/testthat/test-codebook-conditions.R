evaluate_text <- function(text, ...) evaluate_condition(parse_condition(text), tibble::tibble(...))

test_that("REDCap's and NDA's conditions are read", {
  a <- c(1, 2, 3, NA)
  expect_equal(evaluate_text("[a] = '1' OR [a] = \"3\"", a), c(TRUE, FALSE, TRUE, NA))
  expect_equal(evaluate_text(" a==1 ||a > 1 && a != 2", a), c(TRUE, FALSE, TRUE, NA))
  expect_equal(evaluate_text("not ([a] <> 2)", a), c(FALSE, TRUE, FALSE, NA))
  expect_equal(evaluate_text("[a] - 1 - 1 >= -0.5 * 2 + 1", a), c(FALSE, TRUE, TRUE, NA))
  expect_equal(evaluate_text("[a] <> ''", a), c(TRUE, TRUE, TRUE, FALSE))
  expect_equal(
    evaluate_text("[x(-2)] = '1' and sex = 'm'", x____2 = c(1, 1), sex = c("M", "F")),
    c(TRUE, FALSE)
  )
  expect_equal(
    evaluate_text("[event-name] = 'end'", redcap_event_name = c("start", "end")), c(FALSE, TRUE)
  )
  expect_equal(evaluate_text("[gone] = 1 or [a] = 1", a), c(TRUE, NA, NA, NA))
  expect_true(evaluate_text(paste0(strrep("(", 3000), "a = 1", strrep(")", 3000)), a = 1))
})

test_that("anything else is named, and never run", {
  path <- withr::local_tempfile()
  unreadable <- c(
    sprintf("file.create('%s')", path), "[a] =", "([a] = 1", "[a] 1", "[b][a] = 1", "a <- 1; b"
  )
  for (text in unreadable) expect_null(parse_condition(text))
  dictionary <- data.frame(item = "x", levels = "0::3", applies = unreadable[1])
  expect_warning(codebook <- read_codebook(dictionary), "Can't read when x")
  cohort <- as_cohort_quietly(data.frame(x = c(0, 1, NA)), codebook)
  expect_equal(prepare_input(cohort, rlang::quo(NULL))$table$inapplicable, list(3L))
  expect_false(file.exists(path))
})

speech <- data.frame(
  item = c("speaks", "words", "story"),
  levels = c("1 = Not yet | 2 = Some | 3 = Fluent", "0::3", "0::3"),
  applies = c(NA, "speaks >= 2", "words > 0")
)
children <- data.frame(
  speaks = c(1, 2, NA, 1, 3, 1), words = c(NA, NA, NA, 2, 0, 7), story = c(NA, 1, NA, 2, NA, NA)
)

test_that("a blank is a missing value only where its condition is known to hold", {
  for (edit in list(
    list(), list(reverse = c(TRUE, TRUE, FALSE)), list(type = c("nominal", NA, NA))
  )) {
    speech[names(edit)] <- edit
    cohort <- as_cohort_quietly(children, speech)
    table <- prepare_input(cohort, rlang::quo(NULL))$table
    expect_equal(table$inapplicable, list(integer(), c(1L, 3L, 6L), c(1L, 3L, 5L, 6L)))
    expect_false(is.na(table$cells[[2]][4]))
    expect_equal(encode_table(cohort, table$schema), table)
  }
  expect_equal(slice_rows(table, c(5, 3, 3))$inapplicable, list(integer(), 2:3, 1:3))
  expect_equal(slice_columns(table, 2)$inapplicable, list(c(1L, 3L, 6L)))
  expect_equal(prepare_input(cohort, rlang::quo(words))$table$inapplicable, list(c(1L, 3L, 6L)))
  expect_null(prepare_input(cohort, rlang::quo(speaks))$table$inapplicable)
})

test_that("skipped items are scored only where they are known not to apply", {
  speech$recode <- c(NA, "skipped = 0", "skipped = 0")
  cohort <- as_cohort_quietly(children, speech)
  expect_equal(cohort$words, c(0, NA, NA, 2, 0, NA))
  expect_equal(cohort$story, c(0, 1, NA, 2, 0, 0))
  # Once 1 and 2 are merged, they no longer say whether the question was asked.
  speech$recode[1] <- "1 = 2"
  expect_equal(as_cohort_quietly(children, speech)$words[1:2], c(NA_real_, NA))
})
