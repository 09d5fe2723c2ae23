skip_if_not_installed("recipes")
data <- transform(
  insert_missing_values(simulate_instruments(200), 0.1),
  outcome = rowSums(simulate_instruments(200))
)
steps <- step_impute_lowrank(recipes::recipe(outcome ~ ., data), recipes::all_predictors())

test_that("the step learns from the training rows alone, and keeps none of them", {
  trained <- recipes::prep(steps, data[1:120, ], retain = FALSE)
  expected <- predict(fit_imputer(data[1:120, 1:11]), data[121:200, 1:11])
  expect_equal(recipes::bake(trained, data[121:200, 1:11]), expected, ignore_attr = TRUE)
  expect_null(trained$steps[[1]]$fit$data)
  expect_equal(tidy(trained, 1)$terms, names(data)[1:11])
  expect_equal(tidy(steps, 1)$terms, "recipes::all_predictors()")
  # Older versions of recipes print, and newer ones give messages.
  printed <- capture.output(messages <- capture_messages(print(trained)))
  expect_match(c(printed, messages), "Low-rank", all = FALSE)
  expect_true("phenostrata" %in% generics::required_pkgs(trained))
})

test_that("a step that selects nothing changes nothing", {
  empty <- recipes::prep(step_impute_lowrank(recipes::recipe(outcome ~ ., data)))
  expect_equal(recipes::bake(empty, NULL), data, ignore_attr = TRUE)
  expect_failure_kind(step_impute_lowrank(data), "argument", "recipe")
})

test_that("it is refitted for each resample", {
  skip_if_not_installed("rsample")
  for (split in run_seeded(rsample::vfold_cv(data, 3))$splits) {
    alone <- fit_imputer(rsample::analysis(split)[1:11])
    held_out <- rsample::assessment(split)[1:11]
    baked <- recipes::bake(recipes::prepper(split, steps), held_out)
    expect_equal(baked, predict(alone, held_out), ignore_attr = TRUE)
  }
})

test_that("whether a value is a stray code is settled on all the data, not on a fold", {
  counts <- data.frame(visits = c(rep(0:3, 20), 4:9), score = c(NA, run_seeded(rnorm(85))))
  step <- function(data) step_impute_lowrank(recipes::recipe(~., data), visits, score)
  expect_failure_kind(impute_missing(counts[-(81:85), ]), "stray_code")
  expect_equal(
    recipes::bake(recipes::prep(step(counts), counts[-(81:85), ]), counts)$visits, counts$visits
  )
  trained <- recipes::prep(step(counts), counts[1:80, ])
  expect_false(anyNA(recipes::bake(trained, counts)))
  expect_error(recipes::bake(trained, transform(counts, visits = 999)), "999")
  expect_error(recipes::prep(step(counts[-(81:85), ])), "visits")
})

test_that("the rank can be a placeholder for tuning", {
  skip_if_not_installed("recipes")
  recipe <- recipes::recipe(Temp ~ ., airquality) |>
    step_impute_lowrank(recipes::all_predictors(), rank = call("tune"))
  expect_equal(generics::tunable(recipe)$name, c("rank", "iterations"))
  expect_equal(generics::tune_args(recipe)$name, "rank")
  recipe$steps[[1]] <- update(recipe$steps[[1]], rank = 2)
  expect_false(anyNA(recipes::bake(recipes::prep(recipe), NULL)))
})
