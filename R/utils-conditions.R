#' Signal a classed error, warning or message
#'
#' Users' text must enter `message` only through `{}`, which cli never evaluates twice.
#' @param kind A character vector: the ends of the condition's classes.
#' @param message A character vector of cli bullets.
#' @param ... Passed to [cli::cli_abort()]: a `parent`, or fields for the condition to carry.
#' @param .envir An environment in which to interpolate.
#' @noRd
signal_error <- function(kind, message, ..., .envir = parent.frame()) {
  cli::cli_abort(
    message, ...,
    class = c(paste0("phenostrata_error_", kind), "phenostrata_error"),
    call = find_entry_frame(), .envir = .envir
  )
}

signal_warning <- function(kind, message, .envir = parent.frame()) {
  class <- c(paste0("phenostrata_warning_", kind), "phenostrata_warning")
  cli::cli_warn(message, class = class, .envir = .envir)
}

signal_message <- function(kind, message, .envir = parent.frame()) {
  signal_plain_message(kind, cli::format_message(message, .envir))
}

# For text without markup. Formatting by cli takes longer than reading a small file.
signal_plain_message <- function(kind, message) {
  rlang::inform(message, class = c(paste0("phenostrata_message_", kind), "phenostrata_message"))
}

#' The frame of the package function that the user called, for errors to name
#' @noRd
find_entry_frame <- function() {
  parents <- sys.parents()
  frame <- sys.nframe()
  outermost <- frame
  while (frame > 0) {
    if (identical(environment(sys.function(frame)), topenv())) outermost <- frame
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
  sys.frame(outermost)
}
