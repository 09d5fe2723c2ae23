# Which text is numbers, and which decimal mark it has.

yes_no_words <- c(
  "1" = 1, yes = 1, y = 1, true = 1, t = 1, checked = 1,
  "0" = 0, no = 0, n = 0, false = 0, f = 0, unchecked = 0
)

make_number_pattern <- function(decimal, grouping) {
  integer_part <- sprintf("([0-9]+|[1-9][0-9]{0,2}([%s '\u00a0\u202f][0-9]{3})+)", grouping)
  sprintf(
    "^[-+]?(%s([%s][0-9]*)?|[%s][0-9]+)(e[-+]?[0-9]+)?$|^-?inf$", integer_part, decimal, decimal
  )
}

#' What text is worth with a decimal `point`, and with a decimal `comma`
#' @param text A character vector.
#' @returns A list of two double vectors, with `NA` where it can't be read that way.
#' @noRd
parse_number_candidates <- function(text) {
  # Most cells are plain, and only one like 1.234 has a second reading.
  is_unambiguous <- grepl(
    "^-?[0-9]+(\\.([0-9]{1,2}|[0-9]{4,}))?$", text, perl = TRUE, useBytes = TRUE
  )
  others <- which(!is_unambiguous & !is.na(text))
  point <- as.double(replace(text, others, NA))
  comma <- replace(point, grepl(".", text, fixed = TRUE, useBytes = TRUE), NA)
  if (length(others) == 0) return(list(point = point, comma = comma))
  normalised <- normalise_digits(normalise_case(text[others]))
  read <- function(decimal, grouping) {
    fits <- stringi::stri_detect_regex(normalised, make_number_pattern(decimal, grouping))
    digits <- stringi::stri_replace_all_charclass(
      normalised[fits], sprintf("[%s\\ \\'\u00a0\u202f]", grouping), ""
    )
    replace(rep(NA_real_, length(normalised)), fits, as_number(chartr(decimal, ".", digits)))
  }
  list(
    point = replace(point, others, read(".", ",")), comma = replace(comma, others, read(",", "."))
  )
}

# The decimal marks that some value can't be read without.
find_decimal_marks <- function(candidates) {
  point <- is.na(candidates$point)
  comma <- is.na(candidates$comma)
  c("point", "comma")[c(any(comma & !point), any(point & !comma))]
}

#' A column's numbers. One such as 1,200 takes the mark that is declared, or else that is shown.
#' @param text A character vector.
#' @param name,source Strings: the column and its file.
#' @param declared A character vector: each value's declared decimal mark, or `NA`.
#' @param file_marks A character vector: the decimal marks that the file plainly uses.
#' @param candidates A list from `parse_number_candidates()`.
#' @noRd
read_numbers <- function(text, name, source, declared = NA, file_marks = NULL,
                         candidates = parse_number_candidates(text)) {
  numbers <- candidates$point
  numbers[is.na(numbers)] <- candidates$comma[is.na(numbers)]
  ambiguous <- which(candidates$point != candidates$comma)
  if (length(ambiguous) == 0) return(numbers)
  cell_marks <- c("point", "comma")[1 + grepl(",", text[ambiguous], fixed = TRUE)]
  is_declared <- (cell_marks == rep_len(declared, length(text))[ambiguous]) %in% TRUE
  marks <- find_decimal_marks(candidates)
  if (length(marks) == 0 && !"comma" %in% declared) marks <- file_marks
  if (length(marks) == 0 && all(cell_marks[!is_declared] == "point")) marks <- "point"
  if (length(marks) != 1 && !all(is_declared)) {
    index <- ambiguous[!is_declared][1]
    signal_error("ambiguous_number", column = name, value = text[index], c(
      "In column {.val {name}} of {.file {source}}, {.val {text[index]}} could be
       {candidates$point[index]} or {candidates$comma[index]}.",
      i = "Save the file without thousands separators. If the comma is its decimal mark, set the
           item's {.field decimal_mark} to {.val comma} in a codebook."
    ))
  }
  is_comma <- ifelse(is_declared, cell_marks, marks[1]) == "comma"
  replace(numbers, ambiguous[is_comma], candidates$comma[ambiguous[is_comma]])
}

#' Which columns of a file a parser can read as numbers, with nothing left to infer
#' @param sample A character matrix: the file's first rows.
#' @returns A list: each column's `types` (`"integer"`, `"numeric"` or `NA`), the `decimal_mark`,
#'   the `na_text`, and the `marks` that each column plainly uses, or `NA`.
#' @noRd
infer_number_format <- function(sample) {
  distinct <- index_distinct(as.vector(sample))
  text <- distinct$values
  count_cells <- function(pattern) {
    colSums(matrix(grepl(pattern, text, perl = TRUE)[distinct$index], nrow(sample), ncol(sample)))
  }
  words <- text[which(nchar(text) <= 4)]
  words <- words[is_missing_word(words) & !normalise_case(words) %in% "nan"]
  na_text <- if (length(words) > 0) words[1] else "NA"
  observed_counts <- colSums(!is.na(sample) & sample != na_text)
  decimal_mark <- if (any(grepl("^-?[0-9.]*,[0-9]+$", text, perl = TRUE))) "," else "."
  integer <- "^-?(0|[1-9][0-9]{0,8})"
  fraction <- sprintf("%s[%s]", integer, decimal_mark)
  is_proven <- count_cells(paste0(fraction, "([0-9]{1,2}|[0-9]{4,})$")) > 0
  number_counts <- count_cells(sprintf("%s([%s][0-9]+)?([eE][-+]?[0-9]+)?$", integer, decimal_mark))
  types <- rep(NA_character_, ncol(sample))
  types[number_counts == observed_counts & (is_proven | decimal_mark == ".")] <- "numeric"
  types[count_cells(paste0(integer, "$")) == observed_counts] <- "integer"
  types[observed_counts == 0] <- NA
  list(
    types = types, decimal_mark = decimal_mark, na_text = na_text,
    marks = ifelse(is_proven & types %in% "numeric", decimal_marks[[decimal_mark]], NA)
  )
}

decimal_marks <- c("." = "point", "," = "comma")

#' The words in a column that is mostly numbers
#' @param text A character vector of distinct values.
#' @param counts A numeric vector: how many rows have each.
#' @returns A logical vector, which is all `FALSE` for any other column.
#' @noRd
is_word_among_numbers <- function(text, counts) {
  candidates <- parse_number_candidates(text)
  is_number <- !is.na(candidates$point) | !is.na(candidates$comma)
  is_word <- !is_number & !is.na(text)
  is_word & (sum(is_number) > 1 && sum(counts[is_word]) < sum(counts[is_number]))
}
