# What R's column classes mean. Files, cohorts and fits all read a column through these.

is_atomic_column <- function(x) is.atomic(x) && NCOL(x) == 1 && !is.complex(x) && !is.raw(x)

#' A column as bare doubles or strings, with `NA` for every kind of missing value
#' @param x The column.
#' @param name A string.
#' @param keep_codes A flag: leave haven's missing codes in.
#' @noRd
get_column_values <- function(x, name, keep_codes = FALSE) {
  if (inherits(x, "integer64")) return(as.double(x))
  if (inherits(x, "Period")) return(lubridate::period_to_seconds(x))
  values <- if (is.factor(x)) levels(x)[as.integer(x)] else as.vector(unclass(x))
  if (!keep_codes && has_value_metadata(x)) {
    labels <- get_value_labels(x)
    values[is_user_missing(values, x) | values %in% labels$value[labels$is_missing]] <- NA
  }
  if (is.numeric(values)) {
    return(if (is.null(attr(x, "format.stata"))) as.double(values) else restore_decimals(values))
  }
  values <- as.character(values)
  distinct <- vctrs::vec_unique(values)
  if (!all(validEnc(distinct))) {
    signal_error("encoding", c(
      "Column {.val {name}} has text that is not valid in its encoding.",
      i = "Name the file's encoding when you read it, or convert the column with {.fn iconv}."
    ))
  }
  blank <- distinct[which(stringi::stri_trim_both(distinct) == "")]
  if (length(blank) > 0) values[values %in% blank] <- NA
  as_utf8(values)
}

has_value_metadata <- function(x) {
  !is.factor(x) && any(c("labels", "na_values", "na_range") %in% names(attributes(x)))
}

#' Which values SPSS's user-missing codes or range cover
#' @param values A vector of the column's codes.
#' @inheritParams get_column_values
#' @noRd
is_user_missing <- function(values, x) {
  range <- attr(x, "na_range", exact = TRUE)
  is_in_range <- if (is.null(range)) FALSE else is_between(values, range)
  !is.na(values) & (values %in% attr(x, "na_values") | is_in_range)
}

is_between <- function(x, range) x >= range[1] & x <= range[2]

#' A column's value labels, as haven stores them
#' @inheritParams get_column_values
#' @returns A list with each label's `value`, its `code` as text, the `label`, whether it
#'   `is_missing` and whether that `is_inferred`, a string of the `ambiguous` decisions, and
#'   whether the column `is_nominal` if no other has its labels, and if one has.
#' @noRd
get_value_labels <- function(x) {
  if (is.factor(x) || is.null(attr(x, "labels", exact = TRUE))) return(NULL)
  metadata <- attributes(x)[c("labels", "na_values", "na_range")]
  if (!identical(metadata, label_cache$metadata)) {
    list2env(list(labels = describe_value_labels(x), metadata = metadata), label_cache)
  }
  label_cache$labels
}

# A questionnaire's items share their labels, so the last description is kept.
label_cache <- new.env(parent = emptyenv())

describe_value_labels <- function(x) {
  value <- attr(x, "labels", exact = TRUE)
  value <- value[!is.na(value)]
  if (length(names(value)) == 0) return(NULL)
  label <- as_utf8(names(value))
  value <- unname(value)
  code <- if (is.character(value)) value else format_number(value)
  is_declared <- is_user_missing(value, x)
  is_inferred <- !is_declared
  decisions <- infer_missing_codes(code[is_inferred], label[is_inferred])
  ambiguous <- format_ambiguous_codes(code[is_inferred], label[is_inferred], decisions)
  is_inferred[is_inferred] <- decisions$is_missing
  levels <- lapply(list(code = code, label = label), `[`, !is_declared & !is_inferred)
  types <- c(infer_level_type(levels, FALSE), infer_level_type(levels, TRUE))
  list(
    value = value, code = code, label = label, is_missing = is_declared | is_inferred,
    is_inferred = is_inferred, ambiguous = ambiguous, is_nominal = types == "nominal"
  )
}

ambiguous_label_remedy <- paste(
  "To decide, declare the item's `levels` and `missing` codes in a codebook,",
  "or make the column a factor."
)

#' The labels of a column's answers, named by code, if they are categories without an order
#' @param labels A list from `get_value_labels()`, or `NULL`.
#' @param name A string.
#' @param is_shared A flag: another column has the same labels.
#' @noRd
get_category_labels <- function(labels, name, is_shared) {
  if (is.null(labels)) return(NULL)
  levels <- lapply(labels[c("code", "label")], `[`, !labels$is_missing)
  if (length(levels$code) < 2) return(NULL)
  if (!labels$is_nominal[1 + is_shared] && !is_grouping(name, NA)) return(NULL)
  repeated <- vctrs::vec_duplicate_detect(levels$label)
  levels$label[repeated] <- sprintf("%s (%s)", levels$label, levels$code)[repeated]
  rlang::set_names(levels$label, levels$code)
}

#' Which columns have the same value labels as another
#' @param columns A list.
#' @noRd
have_shared_labels <- function(columns) {
  labels <- lapply(columns, attr, "labels", exact = TRUE)
  is_shared <- lengths(labels) > 0
  keys <- lapply(unname(labels[is_shared]), function(x) paste(x, names(x))[!is.na(x)])
  replace(is_shared, is_shared, vctrs::vec_duplicate_detect(keys))
}

#' The range that a column's labelled answers span, or `NULL`
#' @inheritParams get_category_labels
#' @noRd
get_labelled_range <- function(labels) {
  responses <- if (!is.null(labels)) labels$value[!labels$is_missing]
  if (is.numeric(responses) && length(responses) > 1) as.double(range(responses))
}

#' Stata stores 7.8 in single precision by default, which reads as 7.80000019
#' @param values A numeric vector.
#' @returns The shortest decimals that give `values`, if all of them are in single precision.
#' @noRd
restore_decimals <- function(values) {
  values <- as.double(values)
  to_single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
  unresolved <- which(values != trunc(values))
  if (any(to_single(values[unresolved]) != values[unresolved])) return(values)
  for (digits in 6:9) {
    decimals <- as.double(sprintf("%.*g", digits, values[unresolved]))
    is_exact <- to_single(decimals) == values[unresolved]
    values[unresolved[is_exact]] <- decimals[is_exact]
    unresolved <- unresolved[!is_exact]
  }
  values
}

seconds_per_unit <- c(secs = 1, mins = 60, hours = 3600, days = 86400, weeks = 604800)

#' The unit of `get_column_values(x)`, or `NULL`
#' @inheritParams get_column_values
#' @noRd
get_unit <- function(x) {
  if (!is.object(x)) return(NULL)
  if (inherits(x, c("Period", "Duration", "Interval"))) return("secs")
  if (inherits(x, c("difftime", "units"))) as.character(units(x))
}

#' @param values A double vector.
#' @param from,to Strings from `get_unit()`. If either is `NULL`, the values stay as they are.
#' @inheritParams get_column_values
#' @noRd
convert_unit <- function(values, from, to, name) {
  if (is.null(from) || is.null(to) || from == to) return(values)
  if (!all(c(from, to) %in% names(seconds_per_unit))) {
    signal_error("unit", c(
      "Column {.val {name}} is in {from}, but the fit has it in {to}.", i = "Convert it to {to}."
    ))
  }
  values * seconds_per_unit[[from]] / seconds_per_unit[[to]]
}

#' A factor's levels, without `NA` and blanks
#' @param x A factor.
#' @noRd
get_factor_levels <- function(x) as_utf8(levels(x)[!is.na(blank_to_na(levels(x)))])

#' Any vector of labels as a factor of those that occur, in the order of its levels or codes
#' @inheritParams get_column_values
#' @noRd
as_label_factor <- function(x, name) {
  values <- get_column_values(x, name)
  levels <- sort_distinct(values)
  if (is.factor(x)) levels <- intersect(get_factor_levels(x), levels)
  labels <- get_value_labels(x)
  text <- as.character(labels$label)[match(levels, labels$value)]
  factor(values, levels, ifelse(is.na(text), as.character(levels), text))
}

#' Labels as integers from 1, with `NA` for none
#' @param x A vector of labels.
#' @param arg A string: the argument's name.
#' @noRd
encode_label_vector <- function(x, arg) {
  if (is.null(x) || !is_atomic_column(x)) {
    signal_error(
      "argument", "{.arg {arg}} must be a vector of labels, not {.obj_type_friendly {x}}."
    )
  }
  if (is.factor(x)) return(replace(seq_along(levels(x)), is.na(blank_to_na(levels(x))), NA)[x])
  if (is.object(x) || !is.integer(x)) x <- get_column_values(x, arg)
  codes <- as.vector(vctrs::vec_group_id(as.vector(x)))
  if (anyNA(x)) codes[is.na(x)] <- NA
  codes
}
