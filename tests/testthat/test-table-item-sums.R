responses <- data.frame(
  id = c("a", "b", "c"), sad = c(3, 1, NA), calm = c(1, NA, NA), tired = c(2, 4, 1)
)
map <- data.frame(
  feature = "mood", item = c("sad", "calm", "tired"), reverse = c(FALSE, TRUE, FALSE),
  lower = c(0, 0, 1), upper = c(3, 3, 5)
)

test_that("items are summed over their stated ranges, reversed and prorated", {
  expected <- tibble::tibble(id = responses$id, mood = c((3 + 2 + 1) / 10, (1 + 3) / 7, NA))
  expect_equal(score_features(responses, map), expected)
  expect_equal(
    score_features(responses, list(mood = c("SAD", "-calm", "tired")), codebook = map), expected
  )
  expect_equal(score_features(responses[2, ], map), expected[2, ])
  expect_equal(score_features(responses, map, min_answered = 0)$mood[3], 0)
  expect_equal(is.na(score_features(responses, map, min_answered = 1)$mood), c(FALSE, TRUE, TRUE))
})

test_that("without stated ranges, the type gives them, and the data only on request", {
  data <- data.frame(
    often = ordered(c("never", "some"), c("never", "some", "always")), yes = TRUE, count = c(2, 6)
  )
  map <- list(a = "often", b = "-yes", c = "count")
  expected <- tibble::tibble(a = c(0, 0.5), b = c(0, 0), c = c(0.2, 0.6))
  expect_equal(score_features(data, map, range = c(0, 10)), expected)
  expect_equal(score_features(data[2, ], map, range = c(0, 10)), expected[2, ])
  expect_equal(score_features(data, map, range = "observed")$c, c(0, 1))
  expect_failure_kind(score_features(data, map), "value", "count.*range is unknown")
})

test_that("answers that cannot be scored are named", {
  expect_failure_kind(score_features(transform(responses, sad = 8), map), "value", "sad.*8.*row 1")
  expect_failure_kind(score_features(responses[-2], map), "missing_column", "sad")
  expect_failure_kind(score_features(responses, list(a = "id")), "column_type", "id")
  expect_failure_kind(score_features(responses, list(a = "calm")), "value", "range is unknown")
  expect_failure_kind(score_features(responses, list(id = "sad")), "duplicate_names", "id")
  expect_failure_kind(score_features(responses, map[c(1, 1), ]), "argument", "twice")
  expect_failure_kind(score_features(data.frame(x = c(0:3, 999)), list(a = "x")), "stray_code")
})

test_that("adir_features has Table 1's 64 questions in 22 features", {
  expect_equal(anyDuplicated(adir_features$question), 0)
  expect_equal(
    rle(adir_features$feature)$lengths,
    c(4, 4, 2, 2, 4, 1, 4, 3, 3, 3, 5, 4, 1, 2, 2, 2, 4, 2, 2, 3, 1, 6)
  )
  items <- as.data.frame(matrix(0:3, 4, 64, dimnames = list(NULL, adir_features$item)))
  expect_equal(unname(as.matrix(score_features(items, adir_features))), matrix(0:3 / 3, 4, 22))
  expect_equal(score_features(items[2, ], adir_features)$epilepsy, 1 / 3)
})
