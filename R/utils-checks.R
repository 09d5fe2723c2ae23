#' Check an argument that counts something
#' @param x The argument: it should be one whole number, or with `several` at least one.
#' @param min,max Numbers: the allowed range.
#' @param several A flag.
#' @param arg A string: the argument's name.
#' @returns `x` as distinct integers in ascending order.
#' @noRd
check_count <- function(x, min = 1, max = 1e6, several = FALSE, arg = rlang::caller_arg(x)) {
  force(arg)
  expected <- if (several) "whole numbers" else "one whole number"
  if (missing(x)) signal_error("argument", paste0("{.arg {arg}} is needed: give ", expected, "."))
  has_length <- length(x) == 1 || (several && length(x) > 1)
  if (!is.numeric(x) || !has_length || !isTRUE(all(x == round(x) & x >= min & x <= max))) {
    actual <- if (is.numeric(x) && length(x) > 0) "{.val {x}}" else "{.obj_type_friendly {x}}"
    signal_error("argument", c(
      "{.arg {arg}} must be {expected} from {min} to {format_thousands(max)}.",
      x = paste0("It is ", actual, ".")
    ))
  }
  if (several) sort(unique(as.integer(x))) else as.integer(x)
}

#' Check an argument that picks from `choices`. All of them, as a default has, picks the first.
#' @inheritParams check_count
#' @param choices A character vector.
#' @noRd
check_choice <- function(x, choices, several = FALSE, arg = rlang::caller_arg(x)) {
  if (!several && identical(x, choices)) return(choices[1])
  has_length <- length(x) == 1 || (several && length(x) > 1)
  if (!is.character(x) || !has_length || !all(x %in% choices)) {
    actual <- if (is.character(x)) "{.val {x}}" else "{.obj_type_friendly {x}}"
    signal_error("argument", c(
      "{.arg {arg}} must be {if (several) 'among' else 'one of'} {.val {choices}}.",
      x = paste0("It is ", actual, ".")
    ))
  }
  unique(x)
}

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x)) {
    signal_error("argument", "{.arg {arg}} must be {.code TRUE} or {.code FALSE}.")
  }
  x
}

check_number_range <- function(x, max = 1, arg = rlang::caller_arg(x)) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(x >= 0 && x <= max)) {
    signal_error("argument", "{.arg {arg}} must be one number from 0 to {max}.")
  }
  x
}

#' Refuse unknown arguments, so that `newdata =` cannot silently score the training data
#' @param ... A method's dots.
#' @noRd
check_no_dots <- function(...) {
  if (...length() == 0) return(invisible())
  dot_names <- ...names() %||% ""
  has_names <- any(nzchar(dot_names))
  signal_error("argument", c(
    if (has_names) "Unknown argument{?s}: {.arg {dot_names}}." else "Too many arguments.",
    i = if ("newdata" %in% dot_names) "Use {.arg new_data}."
  ))
}

#' Stop unless a suggested package is installed
#' @param package,purpose Strings: its name, and what it is needed for.
#' @noRd
check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    signal_error("package", c(
      "The package {.pkg {package}} is needed {purpose}.",
      i = "Install it with {.code install.packages(\"{package}\")}."
    ))
  }
}

get_default_threads <- function() getOption("phenostrata.threads", 2)
