# Types the columns that no codebook describes, by what they hold.

#' Decode the columns of one name that no codebook describes, all in the same type
#' @param columns A list of columns.
#' @param name A string.
#' @param has_date_name,labels Flags: the name is a date's, and labelled categories become factors.
#' @noRd
decode_undeclared <- function(columns, name, has_date_name, labels) {
  columns <- lapply(columns, function(column) {
    codes <- column$value_labels
    if (is.null(codes)) return(column)
    column$absent <- column$absent | get_distinct_values(column) %in% codes$value[codes$is_missing]
    column
  })
  values <- get_original_values(columns) %||% (if (labels) decode_categories(columns, name)) %||%
    parse_date_values(columns, has_date_name) %||% get_numeric_values(columns) %||%
      parse_logical_values(columns)
  columns <- if (is.null(values)) {
    unify_labels(lapply(columns, get_column_text), columns)
  } else {
    Map(function(column, value) replace(column, "value", list(value)), columns, values)
  }
  lapply(columns, function(column) {
    if (!is.null(column$absent)) column$value[column$absent] <- NA
    column
  })
}

get_original_values <- function(columns) {
  originals <- lapply(columns, `[[`, "original")
  if (any(vapply(originals, is.null, NA))) return(NULL)
  if (length(originals) == 1) return(originals)
  tryCatch(vctrs::vec_cast_common(!!!originals), vctrs_error = function(error) NULL)
}

get_numeric_values <- function(columns) {
  numbers <- lapply(columns, `[[`, "number")
  has_number <- vapply(numbers, function(x) !all(is.na(x)), NA)
  if (!any(vapply(numbers, is.null, NA)) && any(has_number)) numbers
}

parse_logical_values <- function(columns) {
  texts <- lapply(
    columns, function(column) normalise_case(utils::head(get_column_text(column), 20))
  )
  observed <- setdiff(unlist(texts), c(NA, missing_words))
  if (length(observed) > 0 && all(observed %in% c("true", "false"))) {
    lapply(columns, function(column) as.logical(toupper(get_column_text(column))))
  }
}

parse_date_values <- function(columns, has_date_name) {
  is_numeric <- vapply(columns, function(column) !is.null(column[["number"]]), NA)
  if (any(is_numeric) && !has_date_name) return(NULL)
  texts <- lapply(columns, get_column_text)
  observed <- stats::na.omit(unlist(texts))
  if (!any(is_numeric) && !any(is_date_text(utils::head(observed, 20)))) return(NULL)
  texts <- lapply(texts, function(text) replace(text, is_missing_marker(text), NA))
  observed <- stats::na.omit(unlist(texts))
  # A time of day would be lost in a date, and the origin of a lower day count is unknown.
  has_time <- matches_pattern(
    observed, "(?!00:00(:00)?Z?$)(?<![\\d:])\\d\\d?:\\d\\d", "^\\d+[.]\\d+$"
  )
  if (any(has_time, as_number(observed) < recent_serial_range[1], na.rm = TRUE)) return(NULL)
  dates <- lapply(texts, function(text) read_dates(text, serials = has_date_name)$dates)
  if (length(observed) > 0 && sum(!is.na(unlist(dates))) == length(observed)) dates
}

# The labels of SPSS's or Stata's codes, where they name categories that have no order.
decode_categories <- function(columns, name) {
  first <- Find(function(column) !is.null(column$value_labels), columns)
  known <- get_category_labels(first$value_labels, name, isTRUE(first$shared))
  if (is.null(known)) return(NULL)
  labels <- lapply(columns, function(column) {
    text <- get_column_text(column)
    label <- unname(known[match_codes(text, names(known))])
    if (!is.null(column$labels) && !identical(column$value_labels, first$value_labels)) {
      label <- column$labels
    }
    label[is.na(label)] <- known[match_text(text[is.na(label)], known)]
    if (!any(is.na(label) & !is.na(text) & !column$absent %||% FALSE)) label
  })
  if (any(vapply(labels, is.null, NA))) return(NULL)
  used <- unlist(Map(function(label, column) label[!column$absent %||% FALSE], labels, columns))
  lapply(labels, factor, levels = unique(c(known, used)))
}

#' Give columns their labels in one spelling as their `value`, with the flag `is_unified`
#' @param labels A list of character vectors: the distinct labels of each of `columns`.
#' @param columns A list of columns.
#' @noRd
unify_labels <- function(labels, columns) {
  counts <- unlist(Map(function(x, column) tabulate(column$index, length(x)), labels, columns))
  column_index <- factor(rep(seq_along(labels), lengths(labels)), seq_along(labels))
  values <- split(unify_spellings(as.character(unlist(labels)), counts), column_index)
  Map(function(column, label, value) {
    replace(column, c("value", "is_unified"), list(value, any(label != value, na.rm = TRUE)))
  }, columns, labels, values)
}
