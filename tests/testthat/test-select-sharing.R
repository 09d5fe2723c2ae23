named_data <- simulate_markers(noise = 5)
names(named_data)[1:2] <- c("<b>x</b>", "{stop()}")
named_data$patient_id <- sprintf("PT-%04d", seq_len(nrow(named_data)))
selections <- list(
  fit_quick_panel(named_data, folds = 2, permutations = 3, moves = 50), fit_quick_sweep(named_data)
)

read_report_text <- function(fit) {
  paste(readLines(write_report(fit, withr::local_tempfile(fileext = ".html"))), collapse = "\n")
}

has_patient_ids <- function(fit) length(grepRaw("PT-0", serialize(fit, NULL), fixed = TRUE)) > 0

test_that("every plot builds from its table, and has alt text", {
  types <- list(
    c("features", "classes", "confusion", "null"),
    c("purity", "sizes", "frequency", "ranking", "regions", "temperature", "energy")
  )
  for (i in 1:2) {
    for (type in types[[i]]) {
      plot <- autoplot(selections[[i]], type)
      expect_gt(nrow(expect_silent(ggplot2::layer_data(plot))), 0)
      expect_gt(nchar(ggplot2::get_alt_text(plot)), 20)
      expect_gt(nrow(tidy(selections[[i]], type)), 0)
    }
  }
  expect_equal(autoplot(qsa_schedule())$data, tidy(qsa_schedule()))
})

test_that("a stripped fit predicts, prints and reports as before, without its patients", {
  for (fit in selections) {
    expect_message(stripped <- strip_data(fit), "medoids, who are patients")
    expect_true(has_patient_ids(fit))
    expect_false(has_patient_ids(stripped))
    per_patient <- rapply(unclass(stripped), function(x) length(x) == nrow(named_data))
    expect_false(any(per_patient))
    expect_equal(predict(stripped, named_data), predict(fit))
    expect_equal(capture_print(summary(stripped)), capture_print(summary(fit)))
    expect_match(capture_print(stripped), "{stop()}", fixed = TRUE)
    expect_failure_kind(augment(stripped), "stripped")
    report <- read_report_text(stripped)
    expect_match(report, "&lt;b&gt;x&lt;/b&gt;", fixed = TRUE)
    expect_no_match(report, "<b>x", fixed = TRUE)
  }
  expect_no_match(read_report_text(selections[[1]]), "PT-0")
})

test_that("find_subtypes() selects a panel for the subtypes that it found", {
  fit <- fit_quick_ensemble(simulate_study(), truth = diagnosis, site = centre, panel = 3)
  expect_equal(fit$cluster, get_study_fit()$cluster)
  expect_null(get_study_fit()$panel)
  expect_lte(sum(tidy(fit, "panel")$selected), 3)
  expect_setequal(tidy(fit, "panel")$feature, fit$schema$name)
  expect_match(capture_print(fit), "Panel: V.*Held-out agreement")
  expect_match(as.character(build_panel_section(fit$panel)), "Held-out agreement")
  expect_no_match(capture_print(fit$panel), "accuracy")

  fit <- name_subtypes(fit, c("mild", "mixed", "severe"))
  agree <- predict(fit$panel, simulate_study())$.pred_class == predict(fit)$.cluster
  expect_gt(mean(agree, na.rm = TRUE), 0.9)
  expect_message(stripped <- strip_data(fit), "medoids, who are patients")
  expect_false(has_patient_ids(stripped))
  expect_equal(predict(stripped$panel, simulate_study()), predict(fit$panel))
  expect_failure_kind(find_subtypes(simulate_study(), panel = -1), "argument", "panel")
  expect_failure_kind(tidy(get_study_fit(), "panel"), "argument", "panel")
})
