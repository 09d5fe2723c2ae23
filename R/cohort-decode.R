# Reads each distinct value of a column by the codebook's spec.
# A decoded column has the `value` of each, and may have its `problem`, and whether it is `absent`.

#' @param column A column with its `rule`, and the `target` rule of the item that it fills.
#' @param by_label A flag: its raw table is an export of labels.
#' @noRd
decode_item <- function(column, by_label) {
  spec <- column$rule
  read <- read_unlisted_values(column, spec)
  value <- read$value
  indices <- match_listed_codes(column, spec, by_label)
  listed <- which(!is.na(indices))
  value[listed] <- if (spec$type == "date") NA else spec$result[indices[listed]]
  is_missing_code <- replace(logical(length(value)), listed, spec$absent[indices[listed]])
  # What the file itself declares missing is missing, though a recode may still score it.
  declared <- which(column$absent & !is_missing_code)
  value[declared] <- spec$if_absent %||% NA
  is_missing_code[declared] <- TRUE
  refused <- setdiff(which(is.na(value)), c(listed, declared))
  problems <- classify_refusals(column, refused, read$ambiguous, by_label)
  if (!is.null(column$target)) {
    invalid <- which(!is.na(value))[!is_allowed_value(value[!is.na(value)], column$target)]
    value[invalid] <- NA
    refused <- c(refused, invalid)
    problems <- c(problems, rep("out of range", length(invalid)))
  }
  column[c("value", "absent")] <- list(value, is_missing_code)
  if (!all(is.na(problems))) {
    column$problem <- replace(rep(NA_character_, length(value)), refused, problems)
  }
  column
}

#' Where each value is among a spec's codes, whether it is a code or a label
#' @inheritParams decode_item
#' @param spec Its spec.
#' @noRd
match_listed_codes <- function(column, spec, by_label) {
  if (length(spec$code) == 0) return(integer())
  numbers <- column$number %||% as_number(column$text)
  is_shared <- vctrs::vec_duplicate_detect(spec$number)
  indices <- match(numbers, replace(spec$number, is_shared, NA), incomparables = NA)
  if (has_only_codes(column, spec)) return(indices)
  text <- get_column_text(column)
  # A spreadsheet shows the code 9999 as 17 May 1927 in a column of dates.
  if (spec$type == "date") {
    indices[is.na(indices)] <- match(
      text[is.na(indices)], format(.Date(spec$number + spreadsheet_epoch)), NA, NA
    )
  }
  indices[is.na(indices)] <- match_text(text[is.na(indices)], spec$code)
  labelled <- match_labels(text, spec)
  # Labels can be numbers too, so a column is read the way that accounts for more of it.
  label_margin <- sum(!is.na(labelled)) - sum(!is.na(indices))
  if (label_margin + (by_label || is.factor(column$original)) > 0) {
    indices[!is.na(labelled)] <- labelled[!is.na(labelled)]
  }
  indices[is.na(indices)] <- labelled[is.na(indices)]
  # A file's own label for a code says more than the code.
  label_matches <- if (!is.null(column$labels)) match_labels(column$labels, spec)
  replace(indices, which(!is.na(label_matches)), label_matches[!is.na(label_matches)])
}

# The usual case, in which no text has to be matched.
has_only_codes <- function(column, spec) {
  if (!spec$numeric || !is.null(column$labels) || spec$misleading_labels) return(FALSE)
  words <- column$text[is.na(column$number) & !is.na(column$text)]
  length(words) == 0 || all(is_missing_word(words))
}

is_yes_no <- function(spec) {
  responses <- !spec$absent
  is_consistent <- yes_no_words[normalise_case(spec$label[responses])] == spec$number[responses]
  all(
    any(responses), spec$number[responses] %in% 0:1,
    is.na(spec$label[responses]) | is_consistent %in% TRUE
  )
}

match_labels <- function(text, spec) {
  known <- which(!is.na(spec$label))
  # Missing codes that share a label need not be told apart.
  first_match <- ifelse(spec$absent[known], match(spec$label[known], spec$label), known)
  indices <- match_text(text, spec$label[known], first_match)
  unmatched <- which(is.na(indices) & !is.na(text))
  if (length(unmatched) == 0) return(indices)
  # As in "2 = Often", "2 - Often" or "Often (2)".
  pairs <- stringi::stri_replace_first_regex(
    text[unmatched], c("^(.*?) \\((-?\\w+)\\)$|^(-?\\w+) ?[-=:,.)\u2013 ] ?(.+)$"), "$1$4|$2$3"
  )
  labels <- spec$label[known]
  code_label_pairs <- paste(c(labels, spec$code[known]), c(spec$code[known], labels), sep = "|")
  indices[unmatched] <- match_text(pairs, code_label_pairs, c(known, known))
  if (is_yes_no(spec)) {
    unmatched <- unmatched[is.na(
      indices[unmatched]
    ) & !normalise_case(text[unmatched]) %in% c("t", "f")]
    indices[unmatched] <- match(
      yes_no_words[normalise_case(text[unmatched])], spec$number, incomparables = NA
    )
  }
  indices
}

#' Each distinct `value` as it reads if it is none of a spec's codes, and any `ambiguous` dates
#' @inheritParams match_listed_codes
#' @noRd
read_unlisted_values <- function(column, spec) {
  if (spec$type == "date") {
    dates <- read_dates(get_column_text(column), spec$date_order)
    return(list(value = dates$dates, ambiguous = dates$ambiguous))
  }
  if (!spec$numeric) {
    text <- get_column_text(column)
    return(list(value = replace(text, spec$closed | is_missing_word(text), NA)))
  }
  number <- column$number
  if (spec$type == "binary" && !spec$closed) {
    words <- which(is.na(number))
    number[words] <- yes_no_words[normalise_case(get_column_text(column, words))]
  }
  list(value = replace(reverse_score(number, spec), !is_in_range(number, spec), NA))
}

#' The problem with each value that was not accepted, or `NA` if it only stands for a missing value
#' @inheritParams decode_item
#' @param refused An integer vector: positions among the column's distinct values.
#' @param is_ambiguous A logical vector for a column of dates, or `NULL`.
#' @noRd
classify_refusals <- function(column, refused, is_ambiguous, by_label) {
  text <- get_column_text(column, refused)
  is_number <- is.null(is_ambiguous) & !is.na(column$number[refused] %||% as_number(text))
  problems <- c("unreadable", "out of range")[1 + is_number]
  problems[is_ambiguous[refused]] <- "ambiguous date"
  words <- which(!is_number & !is.na(text))
  if (length(words) > 0) {
    # A spreadsheet's error value is a failed calculation, and so a problem to list.
    is_missing <- (is_missing_word(text[words]) & !matches_pattern(text[words], "^#.*[!?]$")) |
      text[words] %in% redcap_missing_codes | (by_label & is_nonresponse_label(text[words]))
    problems[words[is_missing]] <- NA
  }
  replace(problems, is.na(text), NA)
}

#' An item's merged codes in the type that a cohort holds
#' @param x A vector.
#' @param spec The item's spec.
#' @param labels A flag.
#' @noRd
as_cohort_column <- function(x, spec, labels) {
  ordered <- spec$type == "ordinal" && !spec$numeric
  has_words <- spec$type == "nominal" || (spec$type == "binary" && !spec$numeric)
  if (!ordered && !(has_words && labels)) return(x)
  recoded <- get_recoded_levels(spec)
  others <- setdiff(sort_distinct(x), recoded$values)
  names <- c(
    if (labels) recoded$labels else recoded$codes,
    if (spec$numeric) format_number(others) else others
  )
  structure(
    match(x, c(recoded$values, others)), levels = make.unique(names),
    class = c(if (ordered) "ordered", "factor")
  )
}

#' Whether any of an item's decoded columns had a value refused
#' @param columns A list of decoded columns.
#' @noRd
has_rejected_values <- function(columns) !all(is.na(unlist(lapply(columns, `[[`, "problem"))))
