test_that("each phase cools by its own rule", {
  moves <- tidy(qsa_schedule())
  steps <- unique(moves[c("phase", "temperature")])
  rates <- split(steps$temperature[-1] / steps$temperature[-nrow(steps)], steps$phase[-1])
  expect_equal(rates$quenching, 0.85 * (1 - 0.99^(2^(1:10))))
  expect_equal(range(rates$annealing), c(0.95, 0.95))
  expect_equal(range(rates$`very low`), c(0.98, 0.98))
  expect_equal(range(moves$temperature), c(1e-5, 1e6), tolerance = 0.02)
  expect_equal(nrow(moves), 1000, tolerance = 0.02)
  expect_equal(moves$replaced[c(1, nrow(moves))], c(0.8, 0.2), tolerance = 0.01)
})

test_that("equations 5 and 6 give the study's temperatures", {
  schedule <- qsa_schedule(calibrate = c(0.1372, 0.0088))
  expect_equal(schedule$initial / 1.376999e6, 1, tolerance = 0.005)
  expect_equal(schedule$final / 7e-4, 1, tolerance = 0.005)
  expect_match(capture_print(schedule), "Calibrated on falls in purity of 0.1372 and 0.0088")
})

test_that("a sweep calibrates on the falls in purity that it meets", {
  data <- simulate_markers()
  schedule <- qsa_schedule(evaluations = 1, calibrate = TRUE, acceptance = c(0.9, 0.01))
  used <- fit_quick_sweep(data, sizes = 6, refine = 0, schedule = schedule)$schedule
  expect_gt(used$deterioration[1], 0.2)
  expect_equal(used$deterioration[2], 1 / nrow(data), tolerance = 0.5)
  expect_equal(exp(-used$deterioration / c(used$initial, used$final)), c(0.9, 0.01))
})

test_that("an impossible schedule is refused", {
  expect_failure_kind(qsa_schedule(initial = 1, final = 2), "argument", "below")
  expect_failure_kind(qsa_schedule(alpha = 1), "argument", "alpha")
  expect_failure_kind(qsa_schedule(replaced = c(2, 0)), "argument", "replaced")
  expect_failure_kind(qsa_schedule(calibrate = NA), "argument", "calibrate")
  expect_failure_kind(qsa_schedule(alpha = 1 - 1e-12), "too_large")
})
