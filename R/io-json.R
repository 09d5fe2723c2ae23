# JSON and JSON Lines, and the records that they hold.

max_nesting_depth <- 64

check_nesting <- function(depth, path) {
  if (depth > max_nesting_depth) {
    signal_error("too_large", c(
      "{.file {path}} is nested more than {max_nesting_depth} levels deep, which is the limit.",
      i = "A subject, its instruments and their items need only a few."
    ))
  }
}

#' @param text A string: one JSON document, or one on each line.
#' @param path A string.
#' @noRd
parse_json <- function(text, path) {
  # The parser recurses, so the depth has to be known first.
  depths <- compute_bracket_depths(text)
  check_nesting(max(0, depths), path)
  if (sum(depths == 0) > 1) {
    lines <- blank_to_na(stringi::stri_split_fixed(text, "\n")[[1]])
    text <- paste0("[", paste(lines[!is.na(lines)], collapse = ",\n"), "]")
  }
  parsed <- wrap_read_errors(jsonlite::parse_json(text, bigint_as_char = TRUE), path, "JSON")
  if (!is.list(parsed)) {
    signal_error("file", "{.file {path}} holds a single value, and no JSON records.")
  }
  parsed
}

# The depth after each bracket that is not inside a string.
compute_bracket_depths <- function(text) {
  bytes <- charToRaw(
    stringi::stri_replace_all_fixed(text, c("\\\\", "\\\""), "", vectorize_all = FALSE)
  )
  paths <- function(mark) grepRaw(mark, bytes, fixed = TRUE, all = TRUE)
  opening <- c(paths("["), paths("{"))
  brackets <- sort(c(opening, paths("]"), paths("}")))
  brackets <- brackets[findInterval(brackets, paths("\"")) %% 2 == 0]
  cumsum(2 * brackets %in% opening - 1)
}

#' Single values of any type as text, with `NA` for `NULL`
#' @param values A list.
#' @noRd
format_scalars <- function(values) {
  text <- rep(NA_character_, length(values))
  non_empty <- which(lengths(values) > 0)
  flattened <- unlist(values[non_empty], use.names = FALSE)
  is_number <- vapply(values[non_empty], is.numeric, NA)
  if (!all(is_number)) {
    text[non_empty[!is_number]] <- vapply(values[non_empty[!is_number]], as.character, "")
    flattened <- unlist(values[non_empty[is_number]], use.names = FALSE)
  }
  numbers <- index_distinct(as.double(flattened))
  text[non_empty[is_number]] <- format_number(numbers$values)[numbers$index]
  text
}

#' @param json A list: records, one record, or an object that holds the records in one array.
#' @param source A string.
#' @noRd
parse_json_records <- function(json, source) {
  are_records <- function(x) is.list(x) && !is_object(x) && all(vapply(x, is_object, NA))
  if (is_object(json)) {
    arrays <- Filter(function(x) length(x) > 0 && are_records(x), json)
    json <- if (length(arrays) == 1 && !any(is_id_name(names(json)))) arrays[[1]] else list(json)
    if (length(json) == 1) check_table_size(length(unlist(json, use.names = FALSE)), 1, source)
  }
  if (length(json) == 0) {
    signal_error("too_few_rows", "{.file {source}} is empty: it has no records.")
  }
  if (!are_records(json)) {
    signal_error("file", c(
      "Record {which(!vapply(json, is_object, NA))[1]} of {.file {source}} is not a JSON object.",
      i = "The file should hold an array of objects, or one object on each line."
    ))
  }
  fields <- collect_record_fields(json, seq_along(json), character(), source)
  check_table_size(length(fields), length(json), source)
  paths <- lapply(fields, `[[`, "path")
  columns <- lapply(fields, function(field) {
    new_text_column(replace(rep(NA_character_, length(json)), field$rows, field$text))
  })
  join_path_suffix <- function(steps) {
    vapply(paths, function(x) paste(utils::tail(x, steps), collapse = "_"), "")
  }
  new_raw_table(
    source, join_path_suffix(max_nesting_depth), columns, seq_along(json), typed = TRUE,
    endings = list(join_path_suffix(2), join_path_suffix(1))
  )
}

#' Every field of some objects, and of the objects inside them
#' @param objects A list.
#' @param rows An integer vector: the record that each is in.
#' @param path A character vector: the names that lead to them.
#' @param source A string.
#' @returns A list of fields, each with its `path`, and its `text` in those `rows` that have it.
#' @noRd
collect_record_fields <- function(objects, rows, path, source) {
  values <- unlist(unname(objects), recursive = FALSE)
  rows <- rep(rows, lengths(objects))
  groups <- vctrs::vec_group_loc(as.character(names(values)))
  check_table_size(nrow(groups), 1, source)
  values <- unname(values)
  fields <- Map(function(name, indices) {
    duplicate_index <- anyDuplicated(rows[indices])
    if (duplicate_index > 0) {
      signal_error(
        "duplicate_names",
        "Record {rows[indices[duplicate_index]]} of {.file {source}} has {.val {name}} twice."
      )
    }
    collect_field_values(values[indices], rows[indices], c(path, name), source)
  }, groups$key, groups$loc)
  unlist(unname(fields), recursive = FALSE)
}

collect_field_values <- function(values, rows, path, source) {
  lists <- which(vapply(values, is.list, NA))
  nested <- seq_along(values) %in% lists[vapply(values[lists], is_object, NA)]
  inner <- if (any(nested)) collect_record_fields(values[nested], rows[nested], path, source)
  arrays <- lists[!nested[lists]]
  values[arrays] <- lapply(values[arrays], format_array)
  text <- format_scalars(values[!nested])
  # An instrument that is null in some records is no field of its own.
  if (any(nested) && all(is.na(text))) return(inner)
  c(list(list(path = path, rows = rows[!nested], text = text)), inner)
}

format_array <- function(array) {
  if (length(array) == 0) return(NULL)
  if (any(vapply(array, is.list, NA))) {
    return(as.character(jsonlite::toJSON(array, auto_unbox = TRUE, null = "null", digits = NA)))
  }
  paste(format_scalars(array), collapse = "; ")
}

is_object <- function(x) is.list(x) && !is.null(names(x))
