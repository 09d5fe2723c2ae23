#' Write a codebook
#'
#' Both formats read back equal with [read_codebook()]. In the CSV, text that a spreadsheet would
#' take for a formula is written after an apostrophe. The JSON Schema states the allowed values in
#' standard keywords, and the rest under `x-phenostrata`.
#' @param codebook A data frame, as from [read_codebook()] or [draft_codebook()].
#' @param path A string: the file to write, ending in `.csv` or `.json`. An existing file is
#'   replaced only once the new one is whole, and keeps its permissions and links.
#' @param overwrite A flag: replace `path` even if it is not a codebook in this package's format.
#' @returns `path`, invisibly.
#' @examples
#' codebook <- draft_codebook(MASS::survey)
#' path <- write_codebook(codebook, tempfile(fileext = ".csv"))
#' identical(read_codebook(path), codebook)
#' @export
write_codebook <- function(codebook, path, overwrite = FALSE) {
  codebook <- as_codebook(if (!missing(codebook)) codebook)
  check_output_path(if (!missing(path)) path, c("csv", "json"))
  is_json <- grepl("json$", path, ignore.case = TRUE)
  if (!check_flag(overwrite) && isTRUE(file.size(path) > 0) && !is_native_codebook_file(path)) {
    signal_error("file", c(
      "{.file {path}} exists, and is not a codebook in this package's format.",
      i = "Give another {.arg path}, or use {.code overwrite = TRUE} to replace it."
    ))
  }
  write_file_safely(
    if (is_json) format_codebook_json(codebook) else format_codebook_csv(codebook), path
  )
}

# Data, or another program's dictionary, hold what a written codebook would not.
is_native_codebook_file <- function(path) {
  tryCatch(phenostrata_error = function(error) FALSE, {
    content <- read_file(path, "latin1")
    if (!is.null(content$json)) return("x-phenostrata-format" %in% names(content$json))
    keys <- normalise_header(extract_raw_tables(content, path, codebook_layout)$tables[[1]]$names)
    is_field <- keys %in% c(unlist(native_fields), normalise_header(names(codebook_defaults)))
    "codebookformat" %in% keys || (any(keys %in% native_fields$item) && all(is_field))
  })
}

# The reader takes NA for a blank, and strips one guard, so both need guarding too.
formula_start_pattern <- "'*([-=+@\\t\\r\uff1d\uff0b\uff0d\uff20]|NA$)"

add_formula_guard <- function(text) {
  stringi::stri_replace_first_regex(text, sprintf("^(?=%s)", formula_start_pattern), "'")
}

strip_formula_guard <- function(text) {
  stringi::stri_replace_first_regex(text, sprintf("^'(?=%s)", formula_start_pattern), "")
}

format_codebook_csv <- function(codebook) {
  columns <- lapply(codebook, function(x) if (is.character(x)) add_formula_guard(x) else x)
  columns[c("lower", "upper")] <- lapply(columns[c("lower", "upper")], function(x) {
    replace(format_number(x), x %in% -Inf, add_formula_guard("-Inf"))
  })
  names(columns) <- add_formula_guard(names(columns))
  columns$codebook_format <- rep(codebook_format, nrow(codebook))
  cells <- Map(function(name, x) {
    text <- c(name, as.character(x))
    is_quoted <- c(TRUE, rep(is.character(x), length(x))) & !is.na(text)
    text[is_quoted] <- paste0("\"", gsub("\"", "\"\"", text[is_quoted], fixed = TRUE), "\"")
    replace(text, is.na(text), "")
  }, names(columns), columns)
  # The byte order mark tells spreadsheets the encoding.
  paste0("\ufeff", paste0(do.call(paste, c(unname(cells), sep = ",")), "\n", collapse = ""))
}

format_codebook_json <- function(codebook) {
  specs <- parse_item_specs(codebook)
  aliases <- list_codes(codebook$aliases)
  items <- lapply(seq_len(nrow(codebook)), function(i) {
    row <- lapply(unclass(codebook), `[[`, i)
    extension <- row[setdiff(names(row), c("item", "label"))]
    extension[c("lower", "upper")] <- lapply(extension[c("lower", "upper")], format_number)
    extension <- extension[!is.na(extension) | !names(extension) %in% names(codebook_defaults)]
    c(
      if (!is.na(row$label)) list(description = row$label),
      build_value_schema(specs[[i]]),
      if (length(aliases[[i]]) > 0) list(aliases = I(aliases[[i]])),
      list(`x-phenostrata` = c(extension, .position = i))
    )
  })
  names(items) <- codebook$item
  nested <- !codebook$instrument %in% c(NA, codebook$item) & codebook$role != "id"
  instruments <- factor(codebook$instrument[nested], unique(codebook$instrument[nested]))
  as_object <- function(properties) list(type = c("object", "null"), properties = properties)
  schema <- list(
    `$schema` = "http://json-schema.org/draft-07/schema#", `x-phenostrata-format` = codebook_format,
    type = "object",
    properties = c(items[!nested], lapply(split(items[nested], instruments), as_object))
  )
  # jsonlite would round numbers to 15 digits.
  exact <- function(x) structure(format_number(x), class = "json")
  text <- jsonlite::toJSON(
    rapply(schema, exact, "numeric", how = "replace"),
    auto_unbox = TRUE, pretty = TRUE, json_verbatim = TRUE, na = "null"
  )
  paste0(text, "\n")
}

#' The standard keywords for the values that an item allows
#' @param spec Its spec.
#' @noRd
build_value_schema <- function(spec) {
  constants <- lapply(order(spec$absent), function(i) {
    title <- if (is.na(spec$label[i]) && spec$absent[i]) "Missing" else spec$label[i]
    value <- if (spec$numeric && !is.na(spec$number[i])) spec$number[i] else spec$code[i]
    c(list(const = value), if (!is.na(title)) list(title = title))
  })
  others <- if (spec$numeric) {
    build_range_schema(spec)
  } else {
    c(list(type = "string"), if (spec$type == "date") list(format = "date"))
  }
  list(anyOf = c(constants, if (!spec$closed) list(others), list(list(type = "null"))))
}

build_range_schema <- function(spec) {
  endpoints <- list(minimum = spec$lower, maximum = spec$upper)
  excluded <- c(
    lapply(spec$excluded$values, function(value) list(const = value)),
    Map(list, exclusiveMinimum = spec$excluded$from, exclusiveMaximum = spec$excluded$to)
  )
  c(
    list(type = if (spec$whole) "integer" else "number"),
    endpoints[abs(unlist(endpoints)) < max_magnitude],
    if (length(excluded) > 0) list(not = list(anyOf = excluded))
  )
}
