test_that("each task hides what the study hid, and the scores are those of the imputed values", {
  data <- insert_missing_values(simulate_instruments(400, c(a = 5, b = 4, c = 3)), 0.05)
  data[1:100, 1:5] <- NA
  data[6:9] <- data[6:9] + 1L
  received <- list()
  spy <- function(incomplete) {
    received[[length(received) + 1]] <<- incomplete
    impute_missing(incomplete)
  }
  result <- run_seeded(evaluate_imputation(data, list("lowrank", spy = spy, "median")))
  expect_equal(result$method, rep(c("lowrank", "spy", "median"), 2))
  expect_equal(result$task, rep(c("entries", "instruments"), each = 3))
  masked <- lapply(received, function(incomplete) is.na(incomplete) & !is.na(data))
  expect_equal(sum(masked[[1]]) / sum(!is.na(data)), 0.1, tolerance = 0.01)
  tested <- which(rowSums(masked[[2]]) > 0)
  is_unobserved <- sapply(
    list(1:5, 6:9, 10:12), function(j) rowSums(!is.na(received[[2]][tested, j])) == 0
  )
  expect_equal(colSums(is_unobserved), rep(20, 3))
  expect_true(all(rowSums(is_unobserved) == 1, tested > 100))
  lowest <- rep(rep(c(0, 1, 0), c(5, 4, 3)), each = 400)
  for (task in 1:2) {
    actual <- (as.matrix(data) - lowest)[masked[[task]]]
    imputed <- (as.matrix(impute_missing(received[[task]])) - lowest)[masked[[task]]]
    rows <- 3 * task - 2:1
    expect_equal(result$mae[rows], rep(mean(abs(actual - imputed)), 2))
    expect_equal(result$kappa[rows], rep(weighted_kappa(actual, imputed), 2))
    expect_equal(result$confusion[[rows[1]]], unclass(table(actual, imputed)))
    expect_lt(result$mae[rows[1]], result$mae[3 * task])
  }
  expect_equal(sum(tidy(result, "confusion")$n), sum(result$n))
})

test_that("a perfect method scores perfectly on every type of column", {
  data <- simulate_mixed_table(200)
  expect_message(
    result <- run_seeded(evaluate_imputation(data, function(incomplete) data)), "instruments"
  )
  expect_equal(
    tidy(result), tibble::tibble(method = "custom", task = "entries", kappa = 1, mae = 0, n = 140L)
  )
  numbers <- run_seeded(evaluate_imputation(faithful, "median", "entries"))
  expect_true(is.na(numbers$kappa))
  expect_equal(numbers$mae, 0.8, tolerance = 0.25)
})

test_that("a method or a task that cannot work is named", {
  data <- simulate_instruments(60)
  run <- function(method) evaluate_imputation(data, list(mine = method), "entries")
  expect_failure_kind(run(identity), "method", "mine.*left missing values")
  expect_failure_kind(run(function(incomplete) incomplete[1, ]), "method", "rows and columns")
  expect_failure_kind(run(function(incomplete) stop("no")), "method", "mine")
  expect_failure_kind(run("forest"), "argument", "forest")
  expect_failure_kind(evaluate_imputation(data[1:6], task = "instruments"), "instruments", "two")
})

test_that("cross-validation finds the planted rank, and training error falls with it", {
  data <- simulate_archetypes(300, 24)$data[1:24]
  ranks <- run_seeded(tune_rank(data, c(1, 2, 3, 8), instrument = rep(c("a", "b"), each = 12)))
  expect_equal(ranks$k[ranks$best], c(3, 3))
  expect_true(all(diff(ranks$train_error)[-4] < 0))
  expect_gt(ranks$heldout_error[4], ranks$train_error[4] + 0.05)
})

test_that("the folds hide every answer once", {
  table <- phenostrata:::infer_schema(insert_missing_values(simulate_instruments(50), 0.2))$table
  folds <- run_seeded(phenostrata:::mask_entries(table, 5))
  for (j in seq_along(table$cells)) {
    expect_equal(sort(unlist(lapply(folds, `[[`, j))), which(!is.na(table$cells[[j]])))
  }
})

test_that("an item that is constant within a fold, or answered once, does no harm", {
  data <- transform(simulate_instruments(60), a_7 = c(1, double(59)), a_8 = c(2, rep(NA, 59)))
  expect_true(all(run_seeded(tune_rank(data, 2:3))$heldout_error < 1.2))
  expect_true(all(run_seeded(evaluate_imputation(data))$mae < 1.2))
})
