# A codebook's rows, parsed into the specs that cells are read by.

#' @param codebook A codebook.
#' @returns A list with a spec for each row. Rows that say the same share one.
#' @noRd
parse_item_specs <- function(codebook) {
  # The codebook in a fit of format 1 has no `decimal_mark`.
  columns <- c("type", value_columns, "recode", "reverse", "date_order", "decimal_mark")
  fields <- vctrs::new_data_frame(unclass(codebook)[intersect(columns, names(codebook))])
  group <- vctrs::vec_group_id(fields)
  first <- !duplicated(group)
  fields <- unclass(vctrs::vec_slice(fields, first))
  fields$item <- codebook$item[first]
  arrows <- stringi::stri_replace_all_regex(fields$recode, "->|=>|\u2192|\\sto\\s", "=")
  fields$recode <- parse_lists(arrows, spans = FALSE)
  lists <- c("levels", "missing", "excluded")
  fields[lists] <- lapply(fields[lists], parse_lists)
  .mapply(function(...) new_item_spec(list(...)), fields, NULL)[group]
}

#' @param row A list: one row of a codebook, with its lists parsed.
#' @returns A list. `code`, `number`, `label`, `absent` and `result` describe each listed value, and
#'   `lower` and `upper` the range of the others, unless the item is `closed`.
#' @noRd
new_item_spec <- function(row) {
  levels <- row$levels$code
  has_range <- !is.na(row$lower) || !is.na(row$upper)
  is_textual <- row$type == "nominal" && has_textual_codes(levels)
  numeric <- !is_textual && has_numeric_values(row$type, levels, has_range)
  code <- c(row$missing$code, levels)
  # A code that was added to `missing` need not be taken out of `levels`.
  kept <- !duplicated(normalise_codes(code, is_textual))
  spec <- list(
    type = row$type, numeric = numeric, code = code[kept],
    label = c(row$missing$label, row$levels$label)[kept],
    absent = (seq_along(code) <= length(row$missing$code))[kept],
    closed = length(levels) > 0 && !has_range, lower = max(row$lower, -max_magnitude, na.rm = TRUE),
    upper = min(row$upper, max_magnitude, na.rm = TRUE),
    whole = row$whole || row$type %in% c("ordinal", "binary", "nominal"),
    excluded = parse_excluded_values(row), date_order = row$date_order
  )
  if (!is.na(row[["decimal_mark"]] %||% NA)) spec$decimal_mark <- row$decimal_mark
  if (row$type == "binary" && length(levels) == 0 && !has_range) spec[c("lower", "upper")] <- 0:1
  # Labels that look like another number, or like a blank.
  numeric_labels <- as_number(chartr(",", ".", spec$label))
  spec$misleading_labels <- any(
    !is.na(numeric_labels) & !(numeric_labels == as_number(spec$code)) %in% TRUE
  ) ||
    any(is_missing_word(c(spec$code, spec$label)))
  check_item_spec(spec, row)
  add_reversal(add_recodes(spec, row), row)
}

has_numeric_values <- function(type, levels, is_ranged) {
  switch(type,
    date = ,
    text = FALSE,
    continuous = TRUE,
    if (length(levels) > 0) !anyNA(as_number(levels)) else is_ranged || type != "nominal"
  )
}

check_item_spec <- function(spec, row) {
  levels <- row$levels$code
  if (anyNA(spec$code)) stop_item(row$item, "has a label without a code")
  duplicates <- levels[duplicated(normalise_codes(levels, row$type == "nominal"))]
  if (length(duplicates) > 0) {
    stop_item(row$item, sprintf("lists the level %s twice", duplicates[1]))
  }
  if (spec$lower > spec$upper) stop_item(row$item, "has a `lower` above its `upper`")
  if (row$type == "continuous" && anyNA(as_number(spec$code[!spec$absent]))) {
    stop_item(row$item, "is continuous, but has a level that is not a number")
  }
}

parse_excluded_values <- function(row) {
  entries <- row$excluded$code
  if (length(entries) == 0) return(NULL)
  endpoints <- stringi::stri_match_first_regex(
    normalise_case(entries), "^between (\\S+) and (\\S+)$"
  )
  single <- is.na(endpoints[, 1])
  excluded <- lapply(
    list(values = entries[single], from = endpoints[!single, 2], to = endpoints[!single, 3]),
    as_number
  )
  if (anyNA(unlist(excluded))) {
    stop_item(row$item, "has an unreadable `excluded`", "Write it as \"4 | between 10 and 20\".")
  }
  excluded
}

#' Which numbers lie in an item's range
#' @param x A double vector.
#' @param spec A spec.
#' @noRd
is_in_range <- function(x, spec) {
  if (spec$closed || !spec$numeric) return(logical(length(x)))
  is_inside <- !is.na(x) & x >= spec$lower & x <= spec$upper
  if (spec$whole) is_inside <- is_inside & x == round(x)
  excluded <- spec$excluded
  for (i in seq_along(excluded$from)) {
    is_inside <- is_inside & !(x > excluded$from[i] & x < excluded$to[i])
  }
  if (is.null(excluded)) is_inside else is_inside & !x %in% excluded$values
}

# Each listed code stands for itself, until a recode says otherwise.
add_identity_results <- function(spec) {
  spec$number <- as_number(spec$code)
  spec$result <- replace(if (spec$numeric) spec$number else spec$code, spec$absent, NA)
  spec
}

add_recodes <- function(spec, row) {
  from <- row$recode$code
  if (length(from) == 0) return(add_identity_results(spec))
  as_value <- if (spec$numeric) as_number else identity
  to <- row$recode$label
  result <- as_value(replace(to, is_missing_word(to), NA))
  word <- ifelse(from %in% spec$code, "", normalise_case(from))
  is_missing_label <- word %in% c("n/a", "na", "missing")
  single <- !is_missing_label & word != "skipped"
  added <- unique(normalise_codes(from[single][is.na(match_codes(from[single], spec$code))]))
  unreadable <- is.na(from) | duplicated(from) | (is.na(result) & !is_missing_word(to))
  if (any(unreadable, is.na(as_value(added)), row$type == "date")) {
    stop_item(row$item, "has an unreadable `recode`", "Write it as \"3 = 2 | N/A = 0\", in codes.")
  }
  spec$code <- c(spec$code, added)
  spec$label <- spec$label[seq_along(spec$code)]
  spec$absent <- c(spec$absent, logical(length(added)))
  spec <- add_identity_results(spec)
  if (any(is_missing_label)) {
    spec$result[spec$absent] <- spec$if_absent <- result[is_missing_label][1]
  }
  spec$result[match_codes(from[single], spec$code)] <- result[single]
  if ("skipped" %in% word) spec$if_skipped <- result[word == "skipped"][1]
  spec$recoded <- TRUE
  spec
}

add_reversal <- function(spec, row) {
  if (!row$reverse) return(spec)
  endpoints <- get_recoded_range(spec)
  if (!spec$numeric || anyNA(endpoints)) {
    stop_item(row$item, "is reverse-keyed, but has no range of numbers to reverse")
  }
  spec$mirror <- sum(endpoints)
  for (field in intersect(c("result", "if_absent", "if_skipped"), names(spec))) {
    spec[[field]] <- spec$mirror - spec[[field]]
  }
  spec$recoded <- TRUE
  spec
}

#' The lowest and highest answer that a cohort can hold, or `NA` where there is no limit
#' @param spec A spec.
#' @noRd
get_recoded_range <- function(spec) {
  endpoints <- c(spec$result[!spec$absent], if (!spec$closed) get_unlisted_range(spec))
  if (!spec$numeric || all(is.na(endpoints))) return(c(NA_real_, NA_real_))
  endpoints <- range(endpoints, na.rm = TRUE)
  replace(endpoints, abs(endpoints) >= max_magnitude, NA)
}

# A listed code at the end of a range, such as 9 for unknown in 0 to 9, is read by its own entry.
get_unlisted_range <- function(spec) {
  endpoints <- c(spec$lower, spec$upper)
  if (spec$whole && diff(endpoints) < max_span_length) {
    endpoints <- seq(floor(endpoints[1]), ceiling(endpoints[2]))
    endpoints <- setdiff(endpoints[is_in_range(endpoints, spec)], spec$number)
  }
  reverse_score(endpoints, spec)
}

reverse_score <- function(x, spec) if (is.null(spec$mirror)) x else spec$mirror - x

#' The listed values that a cohort can hold, and their labels
#' @param spec A spec.
#' @noRd
get_recoded_levels <- function(spec) {
  results <- c(spec$result[order(spec$absent)], spec$if_absent, spec$if_skipped)
  values <- unique(results[!is.na(results)])
  if (spec$numeric) values <- sort(values)
  # A level that others were merged into keeps its own label.
  source_index <- match(reverse_score(values, spec), if (spec$numeric) spec$number else spec$code)
  kept <- !is.na(source_index) & spec$result[source_index] %in% values &
    spec$result[source_index] == values
  source_index[!kept] <- match(values[!kept], spec$result)
  labels <- spec$label[source_index]
  codes <- if (spec$numeric) format_number(values) else values
  labels[is.na(labels)] <- codes[is.na(labels)]
  repeated <- vctrs::vec_duplicate_detect(labels)
  labels[repeated] <- sprintf("%s (%s)", labels[repeated], codes[repeated])
  list(values = values, codes = codes, labels = labels)
}

#' Which values a cohort can hold under a spec
#' @param x A vector without missing values.
#' @param spec A spec.
#' @noRd
is_allowed_value <- function(x, spec) {
  listed <- x %in% c(spec$result, spec$if_absent, spec$if_skipped)
  if (!spec$numeric) return(listed | !spec$closed)
  if (!is.numeric(x) || all(listed)) return(listed)
  raw <- reverse_score(x, spec)
  listed | (is_in_range(raw, spec) & !raw %in% spec$number)
}

#' The spec for values that have been recoded already
#' @param spec A spec.
#' @noRd
make_identity_spec <- function(spec) {
  if (is.null(spec$recoded)) return(spec)
  recoded <- get_recoded_levels(spec)
  is_missing_code <- spec$absent & !normalise_codes(spec$code) %in% recoded$codes
  endpoints <- sort(reverse_score(c(spec$lower, spec$upper), spec))
  spec$code <- c(spec$code[is_missing_code], recoded$codes)
  spec$label <- c(spec$label[is_missing_code], recoded$labels)
  spec$absent <- seq_along(spec$code) <= sum(is_missing_code)
  spec[c("lower", "upper")] <- endpoints
  spec[c("mirror", "if_absent", "if_skipped", "recoded")] <- NULL
  add_identity_results(spec)
}

#' Whether applying a spec to its own results would change them
#' @param spec A spec.
#' @noRd
is_changed_by_second_pass <- function(spec) {
  if (is.null(spec$recoded)) return(FALSE)
  recoded <- get_recoded_levels(spec)
  second_pass <- match_codes(recoded$codes, spec$code)
  !is.null(spec$mirror) || !identical(spec$result[second_pass], recoded$values)
}
