skip_on_cran()
skip_if_not_installed("future")
skip_if_not(
  file.exists(system.file("Meta", "package.rds", package = "phenostrata")), "not installed"
)

local_plan <- function(..., envir = parent.frame()) {
  withr::defer(future::plan("sequential"), envir)
  future::plan(...)
}

# Has each worker run `code` whenever it calls the core.
spy_on_workers <- function(code) {
  spies <- lapply(1:2, function(i) {
    future::future(globals = list(code = code), {
      suppressMessages(trace("run_core", code, print = FALSE, where = asNamespace("phenostrata")))
      Sys.sleep(0.3)
    })
  })
  future::value(spies)
}

shared_jobs <- list(
  replicate_cpp = function(data) replicate_clusters(data, 2:3, splits = 5, trees = 10),
  compactness_cpp = function(data) find_subtypes(data, splits = 3, trees = 10, nulls = 19),
  panels_cpp = function(data) qsa_pam(data, smoker, 3, permutations = 2, moves = 20),
  sweep_cpp = function(data) qsa_sweep(data, smoker, 2:3, runs = 2, refine = 0),
  draw_table_cpp = function(data) impute_multiple(data, 3),
  fit_glrm_cpp = function(data) tune_rank(data, 2, "entries", folds = 2)
)

for (kind in c("multisession", "socket cluster")) {
  test_that(paste("under a", kind, "plan, workers on one thread each give the local result"), {
    data <- simulate_mixed_table(missing_rate = 0.1)
    run <- function(job) withr::with_seed(1, list(job(data), next_draw = runif(1)))
    expected <- lapply(shared_jobs, run)
    if (kind == "multisession") {
      local_plan(future::multisession, workers = 2)
    } else {
      cluster <- parallel::makePSOCKcluster(2)
      withr::defer(parallel::stopCluster(cluster))
      local_plan(future::cluster, workers = cluster)
    }
    logs <- withr::local_tempdir()
    spy_on_workers(bquote(
      cat(
        threads, deparse(body(native)), "\n", file = file.path(.(logs), Sys.getpid()), append = TRUE
      )
    ))
    for (native in names(shared_jobs)) {
      unlink(dir(logs, full.names = TRUE))
      expect_identical(run(shared_jobs[[native]]), expected[[native]])
      calls <- lapply(dir(logs, full.names = TRUE), readLines)
      expect_length(setdiff(dir(logs), Sys.getpid()), 2)
      expect_true(all(sapply(calls, function(lines) any(grepl(native, lines)))), label = native)
      expect_true(all(startsWith(unlist(calls), "1 ")))
    }
  })
}

test_that("a worker that dies gives a clear error, and R carries on", {
  local_plan(future::multisession, workers = 2)
  spy_on_workers(quote(quit("no")))
  expect_failure_kind(replicate_clusters(faithful, 2, splits = 4), "worker", "stopped before")
  future::plan("sequential")
  expect_equal(nrow(replicate_clusters(faithful, 2, splits = 4)), 12)
})
