test_that("slipped decimals are listed exactly, even beside a total that repeats them", {
  withr::local_seed(1)
  x <- 10 + simulate_trait(400, 6)
  is_corrupted <- matrix(runif(2400) < 0.02, 400)
  data <- as.data.frame(x * ifelse(is_corrupted, 10, 1))
  encoding <- encode_data(cbind(data, total = rowSums(data)))
  expect_equal(encoding$artefacts$.row, row(x)[is_corrupted])
  expect_equal(encoding$artefacts$value, 10 * x[is_corrupted])
  expect_equal(unique(encoding$artefacts$problem), "entry error")
  expect_equal(encoding$features$redundancy, c(rep(NA, 6), "total"))
})

test_that("a site's other unit is an artefact, and a marker of the same size is not", {
  withr::local_seed(1)
  data <- as.data.frame(70 * exp(0.1 * simulate_trait(300, 5)))
  for (factor in c(2.2046, 1 / 2.54, 18, 1000)) {
    converted <- transform(data, V1 = V1 * rep(c(factor, 1), c(60, 240)))
    artefacts <- encode_data(converted)$artefacts
    expect_equal(artefacts$.row, 1:60)
    expect_equal(unique(artefacts$problem), "wrong unit")
  }
  shifted <- transform(data, V1 = V1 + rep(c(84, 0), c(60, 240)))
  expect_equal(nrow(encode_data(shifted)$artefacts), 0)
})

test_that("an entry error reads as missing in predict() too, and is atypical", {
  cohort <- simulate_blobs(c(100, 100))
  cohort$data$V1[150] <- 300
  expect_message(
    fit <- run_seeded(cluster_ensemble(cohort$data, splits = 4, nulls = 19)), "1 value in V1",
    class = "phenostrata_message_artefacts"
  )
  expect_subtypes(fit, cohort$truth, 0.999)
  as_missing <- predict(fit, transform(cohort$data[150, ], V1 = NA))
  expect_equal(predict(fit)$.confidence[150], as_missing$.confidence)
  expect_true(predict(fit)$.atypical[150])
  expect_lt(max(profile_subtypes(fit)$sd), 0.5)
  stripped <- suppressMessages(strip_data(fit))
  expect_failure_kind(tidy(stripped, "artefacts"), "stripped")
  expect_false(300 %in% rapply(stripped[c("evidence", "rule", "features")], c, "numeric"))
})

test_that("straight-lined forms are listed, and a real floor is not", {
  withr::local_seed(1)
  items <- cut_likert(simulate_trait(300, 20))
  items[, 1:10] <- 4 - items[, 1:10]
  items[1:9, ] <- 4
  artefacts <- encode_data(items)$artefacts
  expect_equal(artefacts$.row, 1:9)
  expect_equal(unique(artefacts$problem), "straight-lined form")
  expect_equal(fit_quick_ensemble(items)$verdict, "continuum")
  floor <- cut_likert(simulate_trait(800, 14, 0.9) - 1.2)
  expect_gt(mean(rowSums(floor) == 0), 0.1)
  expect_equal(nrow(encode_data(floor)$artefacts), 0)
})

test_that("copied rows are listed, and patterns that repeat by chance are not", {
  withr::local_seed(1)
  measurements <- simulate_trait(200, 6)[c(1:200, rep(1:2, 15)), ]
  expect_equal(encode_data(measurements)$artefacts$.row, 201:230)
  expect_equal(fit_quick_ensemble(measurements)$verdict, "continuum")
  items <- cut_likert(simulate_trait(150, 6))
  expect_equal(encode_data(rbind(items, items))$artefacts$.row, 151:300)
  for (p in c(3, 8, 15)) {
    expect_equal(nrow(encode_data(simulate_trait(600, p, 0.85) > 0)$artefacts), 0)
  }
})

test_that("totals, copies and one-hot blocks are named, wherever they stand", {
  withr::local_seed(1)
  x <- as.data.frame(10 + simulate_trait(300, 5))
  data <- data.frame(
    mean = round(rowMeans(x[1:3]), 3), x, log_4 = log(x$V4), pounds = round(2.2046 * x$V5, 2),
    ward = diag(3)[sample(3, 300, TRUE), ]
  )
  features <- encode_data(data)$features
  expect_equal(
    features$redundancy, c("total", rep(NA, 5), "copy", "copy", rep("one-hot block", 3))
  )
  expect_equal(features$sources[c(1, 7, 8)], c("V1, V2 and V3", "V4", "V5"))
  expect_equal(features$weight > 0, rep(c(FALSE, TRUE, FALSE), c(1, 5, 5)))
  parts <- proportions(matrix(rlnorm(1200), 300), 1)
  expect_true(all(is.na(encode_data(parts)$features$redundancy)))
})

test_that("a repeating patient id is the group, and a doctor's id is not", {
  withr::local_seed(1)
  patient_id <- rep(1:60, each = 5)
  visits <- data.frame(simulate_trait(60, 8)[patient_id, ] + rnorm(2400, sd = 0.1))
  fit <- fit_quick_ensemble(cbind(visits, patient_id))
  expect_equal(fit$roles$group, "patient_id")
  expect_equal(glance(fit)$n_tested, 60)
  expect_equal(fit$verdict, "continuum")
  expect_null(fit_quick_ensemble(cbind(visits, doctor_id = rep(1:20, 15)))$roles$group)
})
