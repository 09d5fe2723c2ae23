# Simulated cohorts with known answers.

simulate_blobs <- function(sizes = c(60, 40, 20), p = 4, spread = 0.4, seed = 1) {
  withr::local_seed(seed)
  truth <- rep(seq_along(sizes), sizes)
  centres <- 3 * diag(max(p, length(sizes)))[, seq_len(p), drop = FALSE]
  x <- centres[truth, , drop = FALSE] + rnorm(length(truth) * p, sd = spread)
  list(data = as.data.frame(x), truth = truth)
}

# Every column type, all driven by one trait.
simulate_mixed_table <- function(n = 80, missing_rate = 0, seed = 1) {
  withr::local_seed(seed)
  trait <- rnorm(n)
  noisy <- function() trait + rnorm(n, sd = 0.5)
  data <- data.frame(
    weight = round(70 + 10 * noisy(), 1),
    age = as.integer(round(50 + 12 * noisy())),
    score = findInterval(noisy(), c(-1, 0, 1)),
    stage = cut(
      noisy(), c(-Inf, -0.5, 0.5, Inf), c("mild", "moderate", "bad"), ordered_result = TRUE
    ),
    region = factor(c("west", "east", "north")[findInterval(noisy(), c(-0.4, 0.4)) + 1]),
    smoker = ifelse(noisy() > 0, "yes", "no"),
    fever = noisy() > 0.3
  )
  insert_missing_values(data, missing_rate)
}

# Items scored 0-3 from one trait: a continuum.
simulate_questionnaire <- function(n = 300, p = 12, seed = 1) {
  withr::local_seed(seed)
  trait <- rnorm(n)
  items <- replicate(p, findInterval(2 * trait + rlogis(n), c(-1, 1, 3)), simplify = FALSE)
  as.data.frame(items, col.names = sprintf("q%02d", seq_len(p)))
}

insert_missing_values <- function(data, proportion, seed = 2) {
  withr::local_seed(seed)
  data[] <- lapply(data, function(x) replace(x, runif(length(x)) < proportion, NA))
  data
}

scale_to_unit <- function(data) {
  as.data.frame(lapply(data, function(x) (x - min(x)) / diff(range(x))))
}

fit_quick_ensemble <- function(data, ..., seed = 1) {
  withr::local_seed(seed)
  suppressMessages(find_subtypes(data, ..., splits = 10, trees = 20, nulls = 39))
}

# One fit with every role, which many tests read.
simulate_study <- function() {
  cohort <- simulate_blobs()
  data <- insert_missing_values(cohort$data, 0.05)
  data$patient_id <- sprintf("PT-%04d", seq_len(nrow(data)))
  data$diagnosis <- c("flu", "cold", "covid")[cohort$truth]
  data$centre <- rep_len(c("Oslo", "Lyon", "Graz"), nrow(data))
  data
}
get_study_fit <- local({
  fit <- NULL
  function() fit <<- fit %||% fit_quick_ensemble(simulate_study(), truth = diagnosis, site = centre)
})

expect_failure_kind <- function(code, kind, pattern = NULL) {
  testthat::expect_error(
    suppressMessages(code), pattern, class = paste0("phenostrata_error_", kind)
  )
}

write_csv_file <- function(lines, envir = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = envir)
  writeBin(if (is.raw(lines)) lines else charToRaw(paste(lines, collapse = "\n")), path)
  path
}

# Runs `code` in a fresh R process that has the installed package.
run_in_new_process <- function(code, args = list(), env = character()) {
  testthat::skip_if_not_installed("callr")
  testthat::skip_if_not(
    file.exists(system.file("Meta", "package.rds", package = "phenostrata")), "not installed"
  )
  callr::r(code, args, env = c(callr::rcmd_safe_env(), env))
}

# PHENOSTRATA_RANDOM_TABLES is the last seed, or the first and last as in 5001:10000.
get_random_table_seeds <- function() {
  ends <- as.integer(strsplit(Sys.getenv("PHENOSTRATA_RANDOM_TABLES", "25"), ":")[[1]])
  seq(if (length(ends) > 1) ends[1] else 1, ends[length(ends)])
}

read_report_text <- function(fit, ...) {
  path <- withr::local_tempfile(fileext = ".html")
  write_report(fit, path, ...)
  paste(readLines(path, encoding = "UTF-8"), collapse = "\n")
}

get_effective_level <- function(level) {
  get_level <- function() asNamespace("phenostrata")$simd_level_cpp()
  run_in_new_process(get_level, env = c(PHENOSTRATA_SIMD = level))
}

# A processor without the level would run a lower one, and compare that with itself.
skip_if_level_unavailable <- function(level) {
  testthat::skip_if(get_effective_level(level) != level, paste("the processor lacks", level))
}
