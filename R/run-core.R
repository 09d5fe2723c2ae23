#' Call the C++ core, with threads, a progress bar and Ctrl-C
#' @param native A function: a binding whose last argument is `job`.
#' @param ... Its other arguments.
#' @param threads A whole number, as the user gave it.
#' @param label A string that names the progress bar.
#' @noRd
run_core <- function(native, ..., threads, label = "Working") {
  frame <- environment()
  bar <- NULL
  show_progress <- function(completed, total) {
    # Some jobs cannot count their steps in advance, and show only the time.
    bar <<- bar %||% cli::cli_progress_bar(
      label,
      total = if (total > 0) total else NA, auto_terminate = FALSE, .envir = frame,
      format = if (total == 0) "{cli::pb_spin} {cli::pb_name}{cli::pb_elapsed}"
    )
    cli::cli_progress_update(id = bar, set = completed, .envir = frame)
  }
  job <- list(threads = check_count(threads, max = 1024), show_progress = show_progress)
  withCallingHandlers(
    native(..., job = job),
    error = function(error) {
      # R gives a failed allocation no class.
      is_allocation <- matches_pattern(
        conditionMessage(error), "^cannot allocate|vector memory|memory exhaus"
      )
      if (is_allocation || inherits(error, "std::bad_alloc")) {
        signal_error("too_large", "There is not enough memory. Use fewer rows or features.")
      }
    }
  )
}
