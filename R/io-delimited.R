# Delimited text, parsed by data.table::fread().
#
# On an irregular file fread() skips rows, changes its quoting rule or crashes, and does not say
# where. So the quoting and the number of fields in each row are validated before it is called.

delimiters <- c(",", ";", "\t", "|")

#' @param text A string.
#' @param source A string: what to call the file.
#' @returns A grid, as from `new_cell_grid()`.
#' @noRd
read_delimited_grid <- function(text, source) {
  # Excel reads and writes a first line that names the separator.
  declared <- stringi::stri_match_first_regex(
    substr(text, 1, 1000), "(?i)\\A\"?sep=([\\t,;|:^~])\"?[,;\\t]*\\n"
  )
  if (!is.na(declared[1])) text <- substring(text, nchar(declared[1]), max_file_bytes)
  if (!endsWith(text, "\n")) text <- paste0(text, "\n")
  dialect <- validate_rows(
    text, if (is.na(declared[2])) infer_delimiter(text) else declared[2], source
  )
  widths <- utils::head(dialect$widths, max_header_rows)
  top_text <- get_first_rows(text, length(widths), dialect)
  cells <- parse_fields(paste0(make_header_line(dialect), top_text), dialect, source, max(widths))
  cells <- unlist(lapply(cells, `[`, seq_along(widths)))
  cells <- matrix(normalise_quotes(dialect)(cells), length(widths))
  top <- lapply(seq_along(widths), function(row) cells[row, seq_len(widths[row])])
  list(top = top, body = function(first, allows_numbers) {
    width <- check_row_widths(dialect, top[[first]], first, source)
    sample <- cells[-seq_len(first), seq_len(min(width, ncol(cells))), drop = FALSE]
    # A short file keeps every value as it was typed.
    is_long <- length(dialect$widths) > nrow(cells)
    is_numeric <- if (is_long) allows_numbers(top[[first]][seq_len(width)]) else logical(width)
    parse_body(text, dialect, source, first, sample, is_numeric)
  })
}

#' A regular expression for a whole field in quotation marks, as RFC 4180 has it
#' @param delimiter A string.
#' @noRd
make_quoted_pattern <- function(delimiter) {
  # Tab-separated text is often unquoted, and two inch marks must not join its rows.
  excluded <- if (delimiter == "\t") c("\\t", "\\n") else ""
  field <- paste(sprintf('"(?:[^"%s]++|"")*+"', excluded), collapse = "|")
  sprintf("(?<![^\\n%1$s]) *+(?:%2$s) *+(?=[\\n%1$s])", delimiter, field)
}

#' The text with one line for each row, in which each quoted field is the character `\001`
#' @param text,delimiter Strings.
#' @noRd
mask_quoted_fields <- function(text, delimiter) {
  if (!stringi::stri_detect_fixed(text, "\"")) return(text)
  text <- gsub(make_quoted_pattern(delimiter), "\001", text, perl = TRUE, useBytes = TRUE)
  Encoding(text) <- "UTF-8"
  text
}

# Decimal commas can outnumber the separators, but they do not give every row the same width.
infer_delimiter <- function(text) {
  start <- get_first_rows(text, 2 * max_header_rows, list(quote = ""))
  scores <- vapply(delimiters, function(delimiter) {
    lines <- describe_lines_cpp(mask_quoted_fields(start, delimiter), delimiter)
    counts <- tabulate(lines$widths[!lines$is_blank])
    if (length(counts) < 2) return(0)
    modal_width <- max(which(counts[-1] == max(counts[-1]))) + 1
    counts[modal_width] / sum(counts) + modal_width / 1e6
  }, 1)
  delimiters[which.max(scores)]
}

#' @inheritParams mask_quoted_fields
#' @inheritParams read_delimited_grid
#' @returns A dialect: the `delimiter` and `quote`, and each row's `widths` and whether it
#'   `is_blank`.
#' @noRd
validate_rows <- function(text, delimiter, source) {
  masked <- mask_quoted_fields(text, delimiter)
  is_unquoted <- has_literal_quotes(masked, delimiter, source)
  lines <- describe_lines_cpp(if (is_unquoted) text else masked, delimiter)
  check_table_size(max(lines$widths), length(lines$widths), source)
  c(list(delimiter = delimiter, quote = if (is_unquoted) "" else "\""), lines)
}

#' Whether the file has no quoting, though a value starts with a quotation: "tired" per parent
#' @param masked A string from `mask_quoted_fields()`.
#' @inheritParams validate_rows
#' @noRd
has_literal_quotes <- function(masked, delimiter, source) {
  if (!stringi::stri_detect_fixed(masked, "\"")) return(FALSE)
  lines <- stringi::stri_split_fixed(masked, "\n")[[1]]
  opening <- sprintf("(?<![^%s]) *+\"", delimiter)
  rows <- which(stringi::stri_detect_fixed(lines, "\""))
  rows <- rows[grepl(opening, lines[rows], perl = TRUE)]
  if (length(rows) == 0) return(FALSE)
  is_closed <- grepl(sprintf("%s[^\"%s]*\"", opening, delimiter), lines[rows], perl = TRUE)
  quoted_count <- stringi::stri_count_fixed(masked, "\001")
  is_unquoted <- if (delimiter == "\t") {
    quoted_count <= length(rows)
  } else {
    quoted_count == 0 && all(is_closed)
  }
  if (!is_unquoted) stop_unclosed_quote(rows[1], source)
  TRUE
}

stop_unclosed_quote <- function(row, source) {
  signal_error("file", c(
    "Row {row} of {.file {source}} has a quoted value that is not closed properly.",
    i = "The file may be cut short. Inside quotes a quotation mark is written twice, and the
         separator comes straight after the closing one."
  ))
}

#' The width of the rows below the header, which may differ from it only by a last separator
#' @param dialect A list from `validate_rows()`.
#' @param header A character vector.
#' @param first A whole number: the header's row.
#' @inheritParams read_delimited_grid
#' @noRd
check_row_widths <- function(dialect, header, first, source) {
  rows <- which(!dialect$is_blank & seq_along(dialect$widths) > first)
  widths <- dialect$widths[rows]
  named_count <- max(which(!is.na(header)))
  if (length(rows) > 0 && all(widths == widths[1]) && widths[1] >= named_count) return(widths[1])
  row <- rows[widths != length(header)][1]
  if (is.na(row)) length(header) else stop_ragged_row(row, dialect$widths, first, source)
}

stop_ragged_row <- function(row, widths, first, source) {
  signal_error("file", c(
    "Row {row} of {.file {source}} has {format_count(widths[row], 'field')}, but the header in
     row {first} has {widths[first]}.",
    i = "Look for a cut-off row, a note below the table, or a separator inside an unquoted value."
  ))
}

make_rows_pattern <- function(row_count, dialect) {
  quoted <- if (nzchar(dialect$quote)) paste0(make_quoted_pattern(dialect$delimiter), "|") else ""
  sprintf("\\A(?:(?:[^\\n\" ]++|%s[\" ])*+\\n){1,%d}+", quoted, row_count)
}

get_first_rows <- function(text, row_count, dialect) {
  pattern <- make_rows_pattern(row_count, dialect)
  byte_count <- attr(regexpr(pattern, text, perl = TRUE, useBytes = TRUE), "match.length")
  start <- rawToChar(charToRaw(substr(text, 1, byte_count))[seq_len(byte_count)])
  Encoding(start) <- "UTF-8"
  start
}

# fread() takes its number of columns and its quoting rule from the first line.
make_header_line <- function(dialect) {
  paste0(paste0("V", seq_len(max(2, dialect$widths)), collapse = dialect$delimiter), "\n")
}

#' The text with one regular line in place of its first `row_count` rows
#' @inheritParams check_row_widths
#' @param text A string.
#' @param row_count A whole number.
#' @noRd
replace_header <- function(text, dialect, row_count) {
  # Copying a large file's text takes longer than parsing it.
  is_regular <- row_count == 1 && dialect$widths[1] == max(2, dialect$widths) &&
    !grepl("\"", get_first_rows(text, 1, list(quote = "")), fixed = TRUE)
  if (is_regular) return(text)
  pattern <- make_rows_pattern(row_count, dialect)
  sub(pattern, make_header_line(dialect), text, perl = TRUE, useBytes = TRUE)
}

#' @param text A string whose first line is as regular as `make_header_line()`.
#' @inheritParams check_row_widths
#' @param width A whole number: how many columns to return.
#' @param is_numeric A logical vector: the columns that may be numbers. The others are text.
#' @param decimal_mark,na_text Strings: how those spell a decimal mark and a missing value.
#' @noRd
parse_fields <- function(text, dialect, source, width, is_numeric = logical(width),
                         decimal_mark = ".", na_text = "NA") {
  columns <- wrap_read_errors(path = source, format = "delimited text", data.table::fread(
    text = text, sep = dialect$delimiter, quote = dialect$quote, dec = decimal_mark, header = TRUE,
    fill = TRUE, skip = 0, colClasses = if (!all(is_numeric)) list(character = which(!is_numeric)),
    na.strings = na_text, keepLeadingZeros = TRUE, logical01 = FALSE, integer64 = "double",
    encoding = "UTF-8", data.table = FALSE, showProgress = FALSE, verbose = FALSE,
    nThread = check_count(get_default_threads(), max = 1024, arg = "phenostrata.threads")
  ))
  lapply(unname(columns)[seq_len(width)], function(x) {
    if (anyNA(x)) replace(x, is.na(x), if (is.character(x)) na_text else NA) else x
  })
}

#' The rows below the header
#' @inheritParams check_row_widths
#' @inheritParams parse_fields
#' @param sample A character matrix: the first of those rows.
#' @returns A list: the numbers of the `rows`, and the `columns`.
#' @noRd
parse_body <- function(text, dialect, source, first, sample, is_numeric) {
  rows <- which(!dialect$is_blank & seq_along(dialect$widths) > first)
  text <- replace_header(text, dialect, first)
  format <- infer_number_format(sample)
  if (format$decimal_mark == dialect$delimiter) {
    format$decimal_mark <- "."
    format$types[format$types %in% "numeric"] <- NA
  }
  # fread() would read a spreadsheet's error values as NA, and they could not be listed.
  has_errors <- grepl("#(DIV/0|VALUE|REF|NUM|NAME|NULL)[!?]", text, perl = TRUE, useBytes = TRUE)
  types <- format$types[seq_along(is_numeric)]
  is_numeric <- is_numeric & !is.na(types) & !has_errors
  parse <- function(is_numeric) {
    parse_fields(
      text, dialect, source, length(is_numeric), is_numeric, format$decimal_mark, format$na_text
    )
  }
  cells <- parse(is_numeric)
  # A late fraction among integers, such as 1.200, may have a thousands separator.
  is_expected <- !is_numeric | vapply(seq_along(cells), function(j) {
    class(cells[[j]])[1] %in% c("character", "integer", types[j])
  }, NA)
  if (!all(is_expected)) cells <- parse(is_numeric & is_expected)
  columns <- lapply(cells, function(x) {
    if (length(x) != length(rows)) x <- x[rows - first]
    if (is.character(x)) new_text_column(x, normalise_quotes(dialect)) else new_number_column(x)
  })
  is_extra <- seq_along(columns) > dialect$widths[first]
  if (!all(is.na(unlist(lapply(columns[is_extra], get_column_text))))) {
    stop_ragged_row(rows[1], dialect$widths, first, source)
  }
  for (j in which(is_numeric & !is.na(format$marks[seq_along(columns)]))) {
    columns[[j]]$shown_mark <- format$marks[j]
  }
  list(rows = rows, columns = columns[!is_extra])
}

# fread() leaves the quotation marks in a quoted field doubled.
normalise_quotes <- function(dialect) {
  if (!nzchar(dialect$quote)) return(blank_to_na)
  function(text) blank_to_na(stringi::stri_replace_all_fixed(text, "\"\"", "\""))
}
