# Loads the package, and the helpers that the suites share.
library(phenostrata)
options(cli.progress_show_after = Inf, phenostrata.threads = 2)
dir.create("bench/results", showWarnings = FALSE)

helpers <- c(
  "measure", "format", "compare", "peers", "scoring", "cran-data", "cohorts-labelled",
  "cohorts-questionnaires", "cohorts-scenarios", "cohorts-simulated"
)
for (helper in helpers) source(sprintf("bench/%s.R", helper))

# The tables of the named suites, each of which runs in an environment of its own.
run_suites <- function(suites) {
  paths <- sprintf("bench/%s.R", suites)
  do.call(c, lapply(paths, \(path) source(path, local = new.env(parent = globalenv()))$value))
}
