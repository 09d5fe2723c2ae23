# Writing a file without losing the one that it replaces.

#' @param path The argument.
#' @param extensions A character vector: the extensions that it may have.
#' @noRd
check_output_path <- function(path, extensions) {
  extensions <- paste0(".", extensions)
  if (!rlang::is_string(path) || !any(endsWith(tolower(path), extensions))) {
    signal_error(
      "argument", "{.arg path} must be one file name that ends in {.or {.file {extensions}}}."
    )
  }
  if (!dir.exists(dirname(path))) {
    signal_error("file", "The directory {.file {dirname(path)}} does not exist.")
  }
  if (dir.exists(path)) signal_error("file", "Can't write {.file {path}}: it is a directory.")
  # For root, file.access() ignores the mode.
  write_bits <- file.mode(path) & "222"
  if (file.exists(path) && (file.access(path, 2) != 0 || write_bits == 0)) {
    signal_error("file", c("{.file {path}} is read-only.", i = "Give another {.arg path}."))
  }
}

#' Write a private temporary file in full, and only then copy it into `path`
#'
#' A rename would give the file a new mode and owner, and would replace a link.
#' @param text,path Strings.
#' @noRd
write_file_safely <- function(text, path) {
  bytes <- charToRaw(enc2utf8(text))
  temporary_path <- tempfile("phenostrata", dirname(path))
  write_bytes <- function(target) {
    problem <- rlang::catch_cnd(writeBin(bytes, target), c("error", "warning"))
    # A full disk can go unnoticed until the connection is closed.
    if (is.null(problem) && isTRUE(file.size(target) == length(bytes))) return()
    is_replacing <- target == path && file.exists(path)
    if (!is_replacing) unlink(temporary_path)
    signal_error("file", parent = problem, c(
      "Can't write {.file {path}}.",
      i = if (is_replacing) "Its new content is in {.file {temporary_path}}."
    ))
  }
  suspendInterrupts({
    mask <- Sys.umask("077")
    tryCatch(write_bytes(temporary_path), finally = Sys.umask(mask))
    write_bytes(path)
    unlink(temporary_path)
  })
  invisible(path)
}
