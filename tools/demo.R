# `make demo`: finds subtypes in the file DATA, or in a real cohort that ships with R.
library(phenostrata)
options(rlang_backtrace_on_error = "none", warn = 1)

setting <- function(name, default) if (nzchar(Sys.getenv(name))) Sys.getenv(name) else default
data <- setting("DATA", MASS::biopsy)
truth_column <- setting("TRUTH", if (is.data.frame(data)) "class")

set.seed(1)
fit <- find_subtypes(data, truth = !!truth_column, encoding = setting("ENCODING", "UTF-8"))
print(fit)
cat("\nReport:", write_report(fit, setting("REPORT", "subtypes.html")), "\n")
