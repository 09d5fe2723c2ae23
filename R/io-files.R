# From a path to the raw tables that it holds, whatever its format.

max_file_bytes <- 2e9

check_paths <- function(paths) {
  if (!is.character(paths) || is.matrix(paths)) {
    signal_error("argument", c(
      "{.arg paths} must be a character vector of files, not {.obj_type_friendly {paths}}.",
      i = if (is.data.frame(paths)) "{.fn as_cohort} takes a data frame."
    ))
  }
  if (length(paths) == 0) signal_error("file", "No file was given.")
  for (path in paths[!utils::file_test("-f", paths)]) {
    signal_error("file", c(
      "There is no file at {.file {path}}.",
      i = "A relative path starts from the working directory, {.file {getwd()}}.",
      i = if (dir.exists(path)) "For a folder's files, use {.code list.files(full.names = TRUE)}."
    ))
  }
  unname(paths)
}

get_file_stem <- function(path) sub("([.][[:alnum:]]+)([.](gz|bz2|xz|zip))?$", "", basename(path))

#' The shortest names that tell files apart
#' @param paths A character vector.
#' @noRd
make_source_names <- function(paths) {
  names <- basename(paths)
  is_duplicate <- vctrs::vec_duplicate_detect(names)
  names[is_duplicate] <- file.path(basename(dirname(paths[is_duplicate])), names[is_duplicate])
  make.unique(names)
}

#' Turn a library's error or warning about a file into ours
#' @param code An expression that reads it.
#' @param path,format Strings.
#' @noRd
wrap_read_errors <- function(code, path, format) {
  stop_path <- function(problem) {
    if (inherits(problem, "phenostrata_error")) stop(problem)
    signal_error("file", parent = problem, c(
      "{.file {path}} can't be read as {format}.",
      i = "It may be cut short, damaged or in another format. Export it again."
    ))
  }
  result <- tryCatch(list(code), error = identity, warning = identity)
  if (inherits(result, "condition")) stop_path(result) else result[[1]]
}

#' @param path A string.
#' @param encoding A character vector from `check_encoding()`.
#' @returns A list that holds one of: delimited `text`, parsed `json`, a data `frame`, or the
#'   `grids` of a workbook.
#' @noRd
read_file <- function(path, encoding) {
  if (file.size(path) > max_file_bytes) stop_large_file(path)
  file <- normalizePath(path)
  if (has_extension(path, "xls[xm]?")) {
    check_installed("readxl", "to read Excel files")
    # Some systems give delimited text this extension, so that Excel opens it.
    if (!is.na(readxl::format_from_signature(file))) {
      return(list(grids = wrap_read_errors(read_workbook_grids(file), path, "an Excel workbook")))
    }
  }
  if (has_extension(path, "z?sav|por|dta|sas7bdat|xpt")) {
    check_installed("haven", "to read SPSS, Stata and SAS files")
    return(list(frame = wrap_read_errors(
      read_haven_file(path, get_named_encoding(path, encoding)), path, "an SPSS, Stata or SAS file"
    )))
  }
  if (has_extension(path, "ods|numbers|rds|rda|rdata|parquet|feather|pdf|docx?")) {
    signal_error("file", c(
      "{.file {path}} is in a format that is not read.",
      i = "Save it as CSV, or read it into a data frame and give that to {.fn as_cohort}."
    ))
  }
  text <- read_utf8(path, encoding)
  is_json <- has_extension(path, "(json|jsonl|ndjson)([.]\\w+)?") ||
    matches_pattern(substr(text, 1, 200), "^\\s*(\\[\\s*)?\\{\\s*\"")
  if (is_json) list(json = parse_json(text, path)) else list(text = text)
}

has_extension <- function(path, pattern) grepl(sprintf("[.](%s)$", pattern), tolower(path))

#' @param path A string.
#' @param encoding A string that overrides the file's own, or `NULL`.
#' @noRd
read_haven_file <- function(path, encoding) {
  file <- normalizePath(path)
  # SAS keeps value labels in a catalogue beside the data.
  catalogues <- file.path(dirname(file), paste0(c(get_file_stem(path), "formats"), ".sas7bcat"))
  switch(tolower(sub(".*[.]", "", path)),
    dta = haven::read_dta(file, encoding),
    xpt = haven::read_xpt(file),
    sas7bdat = haven::read_sas(file, Find(file.exists, catalogues), encoding),
    por = haven::read_por(file, user_na = TRUE),
    haven::read_sav(file, encoding, user_na = TRUE)
  )
}

stop_large_file <- function(path) {
  signal_error("too_large", "{.file {path}} is over the 2 GB limit.")
}

#' @param content A list from `read_file()`.
#' @param source A string: what to call the file.
#' @param layout A list, as for `extract_grid_table()`.
#' @returns A list: the `tables`, and a tibble of what was `skipped`.
#' @noRd
extract_raw_tables <- function(content, source, layout) {
  if (!is.null(content$grids)) return(select_workbook_sheets(content$grids, source, layout))
  raw_table <- if (!is.null(content$text)) {
    extract_grid_table(read_delimited_grid(content$text, source), source, layout)
  } else if (!is.null(content$frame)) {
    as_raw_table(content$frame, source)
  } else {
    parse_json_records(content$json, source)
  }
  raw_table$prefix <- get_file_stem(source)
  list(tables = list(raw_table), skipped = raw_table$skipped)
}
