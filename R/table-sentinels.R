# Values that would spoil a fit unnoticed: missing codes, outliers, and text among numbers.

#' @param values A double vector.
#' @param name A string: the column's name.
#' @param extremes A double vector that holds the lowest and highest of `values`.
#' @noRd
check_magnitudes <- function(values, name, extremes = values) {
  if (!any(abs(extremes) > max_magnitude, na.rm = TRUE)) return(invisible())
  row <- which(abs(values) > max_magnitude)[1]
  signal_error("value", column = name, row = row, c(
    "Column {.val {name}} has the value {values[row]} in row {row}.",
    i = "Values must be finite, and within {max_magnitude} of 0. Use {.code NA} if missing."
  ))
}

#' Stop at an undeclared missing code, and warn of any other isolated outlier
#' @inheritParams check_magnitudes
#' @inheritParams drop_end_sentinels
#' @noRd
check_sentinels <- function(values, distinct_values, name) {
  codes <- find_sentinel_codes(values, distinct_values)
  if (length(codes) > 0) {
    stop_sentinel_code(values, codes, name, range(drop_end_sentinels(distinct_values)))
  }
  outliers <- find_isolated_outliers(values, distinct_values)
  if (!is.null(outliers)) warn_isolated_outlier(values, outliers$values, name, outliers$scores)
}

stop_sentinel_code <- function(values, codes, name, valid_values, is_new_data = FALSE) {
  row <- which(values %in% codes)[1]
  column <- paste0("data[[", encodeString(name, quote = '"'), "]]")
  recode_command <- sprintf("%s[%s %%in%% %s] <- NA", column, column, deparse1(codes))
  as_value <- sprintf("%s <- I(%s)", column, column)
  signal_error("stray_code", column = name, row = row, remedies = c(recode_command, as_value), c(
    "Column {.val {name}} has {format_enumeration(as.character(codes))}, apart from
     {if (is_new_data) 'the fitted' else 'its other'} values ({valid_values[1]} to
     {valid_values[2]}), first in row {row}.",
    i = "If that is a code for a missing answer, blank it: {.code {recode_command}}",
    i = "If it is a real value, say so: {.code {as_value}}"
  ))
}

warn_isolated_outlier <- function(values, outliers, name, scores) {
  signal_warning("lone_value", c(
    "Column {.val {name}} has {format_enumeration(as.character(outliers))}, apart from its scores of
     {scores[1]} to {scores[2]}, first in row {which(values %in% outliers)[1]}.",
    i = "It is used as it stands. If it is an entry error, set it to {.code NA}."
  ))
}

#' Stop at a column of numbers that a few words have turned into text
#' @param values A character vector.
#' @param name A string.
#' @noRd
check_not_numbers <- function(values, name) {
  counts <- count_values(values)
  distinct_values <- counts$key
  if (!any(matches_pattern(distinct_values, "\\d"))) return(invisible())
  is_code <- has_id_digits(distinct_values) || is_code_name(name)
  if (!anyNA(as_number(distinct_values)) && length(distinct_values) > max_ordinal_span &&
        !is_code) {
    signal_error("text_in_numbers", c(
      "Column {.val {name}} holds numbers stored as text.",
      i = "Convert it with {.fn as.numeric}, or with {.fn factor} if they are category codes."
    ))
  }
  words <- distinct_values[is_word_among_numbers(distinct_values, counts$count)]
  if (length(words) > 0 && !is_code) stop_text_in_numbers(values, match(words[1], values), name)
}

stop_text_in_numbers <- function(values, row, name) {
  signal_error("text_in_numbers", c(
    "Column {.val {name}} should hold numbers, but row {row} has {.val {values[row]}}.",
    i = "Correct it, or leave it blank if the answer is missing.",
    i = "If the column holds categories, make it a factor before fitting."
  ))
}
