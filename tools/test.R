# Rscript tools/test.R [filter]: tests the installed package, and ends with the count of tests.
Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat", filter = if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE),
  package = "phenostrata", load_package = "installed", stop_on_failure = FALSE,
  reporter = testthat::SummaryReporter$new(max_reports = 50)
))
failed <- results$failed > 0 | results$error | results$warning > 0
cat(sprintf(
  "tests: %d passed, %d failed, %d skipped\n",
  sum(!failed & !results$skipped), sum(failed), sum(results$skipped)
))
quit(status = as.integer(any(failed)))
