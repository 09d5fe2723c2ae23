# More than one machine: independent tasks go to the workers of the user's future plan.

# A plan for a job scheduler can offer any number of workers, and each chunk repeats some set-up.
max_chunks <- 50

#' Do tasks here, or in one chunk for each of the plan's workers
#' @param tasks A vector or tibble. Each entry must fix its task's result, whatever its chunk.
#' @param run_tasks A function of this package: `run_tasks(chunk, ..., threads)`. It must not draw
#'   from R's generator, so it is given seeds.
#' @param ... Its other arguments.
#' @param threads A whole number, for work that is done here. A worker uses one.
#' @returns What `run_tasks` gives: a list with an entry, or a matrix with a column, for each task.
#' @noRd
distribute_tasks <- function(tasks, run_tasks, ..., threads) {
  # Evaluated now, so that seeds are drawn in the same order under every plan.
  arguments <- list(...)
  count <- vctrs::vec_size(tasks)
  chunks <- min(count_plan_workers(), count, max_chunks)
  if (chunks == 0 || count < 2) return(run_tasks(tasks, ..., threads = threads))
  parts <- vctrs::vec_split(tasks, ceiling(seq_len(count) * chunks / count))$val
  job <- list(
    run_tasks = run_tasks, arguments = arguments, version = getNamespaceVersion("phenostrata")
  )
  results <- run_on_workers(parts, job)
  do.call(if (is.matrix(results[[1]])) cbind else c, results)
}

#' How many workers the user's plan has: 0 if there is none, or it is sequential
#' @noRd
count_plan_workers <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) return(0)
  future::nbrOfWorkers()
}

run_on_workers <- function(parts, job) {
  # The data are sent on purpose, so future's guard against large globals does not apply.
  rlang::local_options(future.globals.maxSize = Inf)
  futures <- list()
  on.exit(cancel_futures(futures))
  withCallingHandlers(
    {
      for (part in parts) {
        globals <- list(run_chunk = run_chunk, part = part, job = job)
        futures[[length(futures) + 1]] <- future::future(
          run_chunk(part, job),
          globals = globals, packages = "phenostrata", seed = NULL
        )
      }
      lapply(cli::cli_progress_along(futures, "Waiting for workers"), function(i) {
        future::value(futures[[i]])
      })
    },
    error = function(error) {
      if (inherits(error, "phenostrata_error")) return()
      signal_error("worker", parent = error, c(
        "A worker of the future plan stopped before it had finished.",
        i = "It may have run out of memory, or may lack phenostrata. Nothing was lost here.",
        i = "Set the plan again, or use {.code future::plan(\"sequential\")}."
      ))
    }
  )
}

run_chunk <- function(part, job) {
  if (!identical(getNamespaceVersion("phenostrata"), job$version)) {
    signal_error(
      "worker", "A worker has another version of phenostrata. Install {job$version} there too."
    )
  }
  # Workers can share a machine, and can't tell how many others do.
  rlang::exec(job$run_tasks, part, !!!job$arguments, threads = 1)
}

# After Ctrl-C or an error. future has had cancel() since version 1.49.
cancel_futures <- function(futures) {
  cancel <- asNamespace("future")[["cancel"]]
  if (!is.null(cancel)) for (future in futures) try(cancel(future), silent = TRUE)
}

#' Share out the `tasks` of a binding that takes them first
#' @inheritParams distribute_tasks
#' @inheritParams run_core
#' @noRd
distribute_core_tasks <- function(tasks, native, ..., threads, label) {
  distribute_tasks(tasks, run_core_tasks, native, ..., threads = threads, label = label)
}

run_core_tasks <- function(tasks, native, ..., threads, label) {
  run_core(native, tasks, ..., threads = threads, label = label)
}
