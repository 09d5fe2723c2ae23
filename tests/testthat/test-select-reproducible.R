run_selections <- function(data, subsets, threads) {
  set.seed(1)
  list(
    phenostrata::subset_purity(data, "dx", subsets, threads = threads),
    phenostrata::qsa_sweep(data, "dx", c(2, 6, 15), runs = 2, refine = 0, threads = threads),
    phenostrata::qsa_pam(data, "dx", folds = 3, permutations = 2, moves = 100, threads = threads)
  )
}
incomplete <- simulate_markers(c(33, 20, 14), shift = 1)
incomplete[3:6] <- insert_missing_values(incomplete[3:6], 0.2)
test_subsets <- sample_subsets(incomplete, 50, 1:10)

test_that("a seed gives identical selections on any threads and vector level", {
  withr::local_preserve_seed()
  expected <- run_selections(incomplete, test_subsets, 1)
  expect_identical(run_selections(incomplete, test_subsets, 2), expected)
  for (level in c("baseline", "avx2", "avx512")) {
    env <- c(PHENOSTRATA_SIMD = level)
    result <- run_in_new_process(run_selections, list(incomplete, test_subsets, 2), env)
    expect_identical(result, expected)
  }
})

test_that("a search's result does not depend on which others come with it", {
  runs <- function(...) tidy(fit_quick_sweep(incomplete, refine = 0, ...), "runs")
  expect_equal(runs(sizes = 4:6, runs = 3)[c(2, 5), ], runs(sizes = 5))
  final <- function(folds) {
    input <- prepare_input(incomplete, rlang::quo(NULL), list(truth = rlang::quo(dx)))
    truth <- list(as.integer(get_known_classes(input)))
    tasks <- make_panel_tasks(0, folds, truth)
    run_core(panels_cpp, tasks, input$table, new_panel_settings(4, moves = 30), 1, threads = 2)
  }
  expect_identical(final(1:3)[3], final(3))
})

test_that("an interrupt stops either search, and R carries on", {
  skip_on_os("windows")
  skip_on_cran()
  outcome <- run_in_new_process(function(data) {
    loadNamespace("phenostrata")
    expect_interrupt <- function(code) {
      system(sprintf("(sleep 0.5; kill -INT %d)", Sys.getpid()), wait = FALSE)
      tryCatch(is.null(code), interrupt = function(condition) TRUE)
    }
    # Each would run for minutes.
    c(
      expect_interrupt(phenostrata::qsa_pam(data, "dx", moves = 1e8)),
      expect_interrupt(phenostrata::qsa_sweep(data, "dx", runs = 1e4)),
      phenostrata::subset_purity(data, "dx", names(data)[1:3]) > 0.9
    )
  }, list(simulate_markers()))
  expect_equal(outcome, c(TRUE, TRUE, TRUE))
})
