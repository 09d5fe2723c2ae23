# Reads a raw table's text as numbers, by the decimal mark that the codebook or the file shows.

#' Give each column that may hold numbers its `number`s
#' @param raw_table A raw table whose columns have their `rule`, if there is one.
#' @noRd
parse_raw_numbers <- function(raw_table) {
  indices <- which(vapply(raw_table$columns, function(column) {
    !is.null(column[["text"]]) && (column$rule$numeric %||% TRUE) && !isTRUE(column$is_id)
  }, NA))
  columns <- raw_table$columns[indices]
  candidates <- map_columns(
    parse_number_candidates, lapply(columns, `[[`, "text"), length(raw_table$rows)
  )
  is_numeric <- as.logical(Map(is_numeric_column, columns, candidates, raw_table$names[indices]))
  # The marks that a file's measurements need decide the numbers that could be read both ways.
  shows_file_mark <- function(column) {
    !isTRUE(column$rule$whole) && !identical(column$rule$decimal_mark, "comma")
  }
  marks <- unique(unlist(c(
    lapply(candidates[is_numeric & vapply(columns, shows_file_mark, NA)], find_decimal_marks),
    lapply(Filter(shows_file_mark, raw_table$columns), `[[`, "shown_mark")
  )))
  for (i in which(is_numeric)) {
    # What was stored as a number is spelt with a point, whatever was typed around it.
    declared <- columns[[i]]$rule$decimal_mark %||% if (isTRUE(raw_table$typed)) "point" else NA
    raw_table$columns[[indices[i]]]$number <- read_numbers(
      columns[[i]]$text, raw_table$names[indices[i]], raw_table$source, declared, marks,
      candidates[[i]]
    )
  }
  raw_table
}

is_numeric_column <- function(column, candidates, name) {
  if (!is.null(column$rule)) return(TRUE)
  text <- column$text
  words <- text[is.na(candidates$point) & is.na(candidates$comma) & !is.na(text)]
  if (length(words) > 0 && !all(is_missing_marker(words))) return(FALSE)
  if (length(text) > max_ordinal_span && has_id_digits(text)) return(FALSE)
  # The diagnosis 410.10 is not 410.1.
  !(anyDuplicated(candidates$point, NA) && is_code_name(name) && has_textual_codes(text))
}
