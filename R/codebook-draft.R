#' Draft a codebook from data
#'
#' A start for a study that has no dictionary. Types are those that a fit would give the columns.
#' The allowed values are the ones seen, less common missing codes and isolated outliers, so check
#' them against the forms. Items named like `BDI_1` are grouped into instruments.
#' @param data A data frame or matrix. haven's labels and user-missing codes are used.
#' @returns A codebook, as from [read_codebook()].
#' @examples
#' answers <- data.frame(id = c("a", "b", "c", "d", "e"), sad = c(0, 1, 2, 999, 3), age = 8:12)
#' codebook <- draft_codebook(answers)
#' codebook
#' as_cohort(answers, codebook)
#' @export
draft_codebook <- function(data) {
  data <- as_input(data, min_rows = 1)
  data <- data[!startsWith(names(data), ".") & vapply(data, is_atomic_column, NA)]
  if (length(data) == 0) signal_error("no_features", "{.arg data} has no column to describe.")
  labels <- vapply(data, function(x) as.character(attr(x, "label", exact = TRUE) %||% NA)[1], "")
  items <- new_items(
    names(data), bind_records(Map(draft_item, data, names(data))), label = unname(labels)
  )
  items <- infer_item_roles(infer_item_types(items))
  features <- items$role == "feature"
  items$instrument[features] <- normalise_case(infer_instruments(items$item[features]))
  as_codebook(add_shared_scales(items))
}

draft_item <- function(x, name) {
  if (inherits(x, c("Date", "POSIXt"))) return(draft_type("date"))
  if (is_id_name(name) || inherits(x, "hms")) return(draft_type("text"))
  if (is.logical(x)) return(draft_type("binary", c("0", "1"), c("0" = "False", "1" = "True")))
  draft_values(x, name)
}

draft_type <- function(type, ...) c(describe_values(...), type = type)

draft_values <- function(x, name) {
  values <- get_column_values(x, name)
  if (is.character(x)) values <- parse_if_numeric(values, name)
  if (is.numeric(values)) values[abs(values) > max_magnitude] <- NA
  reason <- if (all(is.na(values))) "empty" else if (!is.ordered(x)) infer_exclusion(values, name)
  if (!is.null(reason)) return(draft_type(if (reason == "date") "date" else "text"))
  if (is.numeric(values)) draft_numbers(values, x) else draft_labels(values, x)
}

# A few words among numbers are entry errors, which the codebook will then report.
parse_if_numeric <- function(text, name) {
  counts <- count_values(text)
  is_numeric <- !anyNA(as_number(counts$key)) ||
    any(is_word_among_numbers(counts$key, counts$count))
  is_code <- has_id_digits(counts$key) || (is_code_name(name) && has_textual_codes(counts$key))
  if (is_numeric && !is_code) as_number(text) else unify_spellings(text, rep(1, length(text)))
}

draft_labels <- function(values, x) {
  item <- describe_values()
  levels <- unique(blank_to_na(if (is.factor(x)) get_factor_levels(x) else sort_distinct(values)))
  labels <- get_value_labels(x)
  item$levels <- format_list(levels, as.character(labels$label)[match(levels, labels$code)])
  item$missing <- format_list(labels$code[labels$is_missing], labels$label[labels$is_missing])
  c(item, type = if (is.ordered(x)) "ordinal" else "nominal")
}

draft_numbers <- function(values, x) {
  distinct_values <- distinct_values_cpp(values)$values
  declared <- get_value_labels(x)
  labels <- rlang::set_names(as.character(declared$label), as.character(declared$code))
  raw <- if (is.numeric(x)) get_column_values(x, "", keep_codes = TRUE)
  codes <- c(
    attr(x, "na_values"), declared$value[declared$is_missing], raw[is.na(values)],
    setdiff(find_sentinel_codes(values, distinct_values), declared$value)
  )
  codes <- unique(as_number(codes))
  codes <- format_number(codes[is.finite(codes)])
  outliers <- setdiff(find_isolated_outliers(values, distinct_values)$values, declared$value)
  valid_values <- setdiff(distinct_values, c(as_number(codes), outliers))
  coded <- length(valid_values) > 0 &&
    (is_ordinal_run(valid_values) || all(format_number(valid_values) %in% names(labels)))
  item <- describe_values()
  if (coded) {
    scores <- if (length(labels) == 0) seq(valid_values[1], max(valid_values)) else valid_values
    known <- setdiff(c(format_number(scores), names(labels)), codes)
    known <- known[order(as_number(known))]
    item$levels <- format_list(known, labels[known])
  }
  item$missing <- format_list(codes, labels[codes])
  item$.ambiguous <- declared$ambiguous %||% NA_character_
  c(item, type = if (coded) NA_character_ else "continuous")
}

#' Give an instrument's items its usual scale, where they have shown only part of it
#' @param items Rows of a codebook.
#' @noRd
add_shared_scales <- function(items) {
  scores <- !is.na(items$instrument) & items$type %in% c("ordinal", "binary") &
    matches_pattern(items$levels, "^[-0-9 |]+$")
  for (rows in split(which(scores), items$instrument[scores])) {
    counts <- table(items$levels[rows])
    if (max(counts) <= length(rows) / 2) next
    modal_levels <- names(which.max(counts))
    part <- vapply(list_codes(items$levels[rows]), function(codes) {
      all(codes %in% list_codes(modal_levels)[[1]])
    }, NA)
    items$type[rows[part]] <- items$type[rows][match(modal_levels, items$levels[rows])]
    items$levels[rows[part]] <- modal_levels
  }
  items
}
