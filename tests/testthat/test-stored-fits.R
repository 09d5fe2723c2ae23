releases <- "0.1.0"

for (path in test_path("fixtures", sprintf("fits-%s.rds", releases))) {
  test_that(paste("every fit in", basename(path), "opens, prints and predicts as it did"), {
    stored <- readRDS(path)
    for (name in names(stored$fits)) {
      predicted <- suppressMessages(predict(stored$fits[[name]], stored$patients))
      expected <- stored$predictions[[name]]
      expect_equal(predicted[names(expected)], expected, tolerance = 1e-3, label = name)
    }
    for (fit in c(stored$fits, list(stored$validation))) {
      expect_output(print(fit))
      expect_equal(nrow(glance(fit)), 1)
      expect_gt(nrow(tidy(fit)), 0)
    }
  })
}

test_that("an ensemble of format 1 keeps its verdict, and says that it has no trough test", {
  stored <- readRDS(test_path("fixtures", "fits-0.1.0.rds"))
  fit <- stored$fits$subtypes
  expect_equal(glance(fit)[c("verdict", "p_value")], tibble::tibble(
    verdict = fit$verdict, p_value = fit$evidence$continuum$p_value
  ))
  expect_output(print(fit), "fit\\s+format\\s+1")
  expect_equal(which(tidy(fit, "k")$selected), fit$k)
  expect_equal(tidy(fit, "features")$feature, fit$schema$name)
  expect_failure_kind(tidy(fit, "separation"), "argument")
  expect_equal(glance(run_seeded(validate_subtypes(fit, stored$patients)))$n, 50)
  path <- withr::local_tempfile(fileext = ".html")
  write_report(fit, path)
  expect_match(paste(readLines(path), collapse = ""), "average linkage")
})

test_that("a stripped fit of format 1 gives a report, and can be stripped again", {
  stored <- readRDS(test_path("fixtures", "fits-0.1.0.rds"))
  expect_match(read_report_text(stored$fits$stripped), "Flow of participants")
  again <- suppressMessages(strip_data(stored$fits$stripped, keep_records = TRUE))
  expect_equal(predict(again, stored$patients), predict(stored$fits$stripped, stored$patients))
})
