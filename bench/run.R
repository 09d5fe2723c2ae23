# Rscript bench/run.R [suite...]      (or: make bench ONLY="blocks imputation")
# Runs each suite, prints its Markdown tables and saves them in bench/results/. A suite is a script
# in bench/ whose value is a named list of data frames.
source("bench/setup.R")

suites <- commandArgs(trailingOnly = TRUE)
if (length(suites) == 0) {
  suites <- c(
    "main-job", "replication", "blocks", "exports", "scale", "imputation", "imputation-mixed",
    "coverage", "low-rank", "selection", "reading", "interrupt", "accuracy", "robustness",
    "verdicts", "calibration"
  )
}
cat(R.version.string, "with", asNamespace("phenostrata")$simd_level_cpp(), "kernels\n")
for (suite in suites) {
  tables <- Filter(length, run_suites(suite))
  lines <- unlist(Map(format_markdown_table, names(tables), tables))
  writeLines(lines)
  writeLines(lines, file.path("bench/results", paste0(suite, ".md")))
}
