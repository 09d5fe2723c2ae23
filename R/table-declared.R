# What a cohort's codebook adds to the encoded table: types, instruments, and when items apply.

#' @param data A tibble.
#' @returns A list with each column's codebook `row` and `rule`, or `NULL` without a codebook.
#' @noRd
get_declared_items <- function(data) {
  codebook <- get_cohort_metadata(data)$codebook
  if (is.null(codebook)) return(NULL)
  rows <- match(names(data), codebook$item)
  all_rules <- parse_item_specs(codebook)
  list(codebook = codebook, all_rules = all_rules, rows = rows, rules = all_rules[rows])
}

#' A column's description by its spec, or `NULL` if it no longer holds what the spec allows
#' @param x The column.
#' @param name A string.
#' @param spec A spec, or `NULL`.
#' @noRd
describe_declared <- function(x, name, spec) {
  if ((spec$type %||% "text") %in% c("date", "text") || !is_atomic_column(x)) return(NULL)
  values <- get_column_values(x, name)
  if (all(is.na(values))) return(list(reason = "empty"))
  if (!is.numeric(values)) return(describe_declared_labels(x, values, spec))
  distinct <- distinct_values_cpp(values)
  if (!all(is_allowed_value(distinct$values, spec))) return(NULL)
  if (spec$type %in% c("binary", "nominal")) return(describe_declared_labels(x, values, spec))
  c(describe_column(values, spec$type, distinct = distinct), declared = TRUE)
}

describe_declared_labels <- function(x, values, spec) {
  recoded <- get_recoded_levels(spec)
  labels <- if (is.ordered(x)) get_factor_levels(x) else sort_distinct(values)
  as_label <- match(labels, recoded$labels)
  as_code <- match_codes(if (is.numeric(labels)) format_number(labels) else labels, recoded$codes)
  by_label <- is.character(labels) & !anyNA(as_label)
  unknown <- spec$closed & !by_label & anyNA(as_code)
  # Scores that have been made into a factor or text are no longer the codebook's.
  scores <- spec$numeric & spec$type %in% c("ordinal", "continuous")
  if (scores || unknown) return(NULL)
  type <- if (is.ordered(x)) "ordinal" else if (length(labels) > 2) "nominal" else "binary"
  # New data may hold the codes where the fit had labels, or the reverse.
  synonyms <- if (by_label) recoded$codes[as_label] else recoded$labels[as_code]
  c(describe_labels(values, labels, type), list(
    declared = TRUE, synonyms = synonyms, factor_levels = if (is.factor(x)) get_factor_levels(x)
  ))
}

#' Add the codebook's columns to a new table's schema
#' @param table An encoded table.
#' @param columns A list: the descriptions that it was made from.
#' @param declared A list from `get_declared_items()`.
#' @param kept A logical vector: which of those items are in the table.
#' @noRd
add_declarations <- function(table, columns, declared, kept) {
  rows <- declared$rows[kept]
  table$schema$declared <- unname(vapply(columns, function(column) isTRUE(column$declared), NA))
  table$schema$instrument <- merge_instruments(declared$codebook)[rows]
  table$schema$applies <- parse_item_conditions(declared$codebook, declared$all_rules, rows)
  table
}

#' Each item's instrument, where modules that aliases have merged count as one
#' @param codebook A codebook.
#' @noRd
merge_instruments <- function(codebook) {
  instruments <- codebook$instrument
  target_instruments <- instruments[find_target_rows(codebook)]
  is_reassigned <- (target_instruments != instruments) %in% TRUE
  for (module in unique(codebook$instrument[is_reassigned])) {
    in_module <- codebook$instrument %in% module
    is_item <- in_module & codebook$role %in% c("feature", "alias")
    # One shared item, such as sex, does not make two instruments the same.
    if (sum(is_reassigned[is_item]) < sum(is_item) / 3) next
    primary <- instruments[match(
      vctrs::vec_count(target_instruments[in_module & is_reassigned])$key[1], codebook$instrument
    )]
    instruments[instruments %in% instruments[in_module]] <- primary
  }
  instruments
}

#' Mark the blanks that are not missing values: those where the item's condition is not known to
#' hold
#' @param table An encoded table.
#' @param data A tibble with the same rows, and the columns that the conditions test.
#' @noRd
mark_inapplicable <- function(table, data) {
  conditions <- table$schema[["applies"]]
  conditional <- which(!vapply(conditions, is.null, NA))
  if (length(conditional) == 0) return(table)
  group <- vctrs::vec_group_id(conditions[conditional])
  inapplicable_rows <- lapply(conditions[conditional][!duplicated(group)], function(steps) {
    which(!evaluate_condition(steps, data) %in% TRUE)
  })
  table$inapplicable <- rep(list(integer()), length(conditions))
  table$inapplicable[conditional] <- Map(
    function(cells, rows) rows[is.na(cells[rows])], table$cells[conditional],
    inapplicable_rows[group]
  )
  table
}
