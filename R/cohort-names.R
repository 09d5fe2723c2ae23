# Matches a raw table's columns to the codebook's items.

#' Name a raw table's columns as the cohort will, and give each its codebook's `row`
#' @param raw_table A raw table.
#' @param index A list from `build_name_index()`.
#' @noRd
assign_item_names <- function(raw_table, index) {
  headers <- raw_table$names
  rows <- match_items(headers, index)
  prefixed <- lapply(raw_table$prefix, paste, headers, sep = "_")
  for (names in c(raw_table$endings, prefixed)) {
    if (anyNA(rows)) rows[is.na(rows)] <- match_items(names[is.na(rows)], index)
  }
  keys <- normalise_case(headers)
  is_form_column <- keys %in% names(redcap_form_headings) & length(index$item) > 0
  rows <- match_by_label(raw_table, rows, is_form_column, index)
  raw_table$by_label <- isTRUE(attr(rows, "by_label"))
  names <- ifelse(is.na(rows) & keys %in% names(redcap_headings), redcap_headings[keys], headers)
  names[is_form_column] <- name_form_columns(keys, rows, index)[is_form_column]
  is_matched <- !is.na(rows)
  names[is_matched] <- index$item[index$target[rows[is_matched]]]
  repeats <- ifelse(is_matched & !raw_table$by_label, paste(rows, normalise_text(headers)), names)
  repeats[is_matched & raw_table$by_label] <- rows[is_matched & raw_table$by_label]
  check_unique_names(headers, raw_table$source, repeats)
  is_internal <- !is_matched & is_administrative(names, raw_table, index)
  raw_table$names <- unname(replace(names, is_internal, paste0(".", names[is_internal])))
  raw_table$item_rows <- as.vector(rows)
  raw_table
}

#' Which columns are the archive's or REDCap's own records, and so never features
#' @param names A character vector.
#' @inheritParams assign_item_names
#' @noRd
is_administrative <- function(names, raw_table, index) {
  keys <- normalise_case(names)
  in_download <- keys[1] %in% "collection_id" &
    matches_pattern(keys, "^(collection_(id|title)|dataset_id|promoted_subjectkey|\\w+\\d\\d_id)$")
  status <- endsWith(keys, "_complete")
  # Without a dictionary, an export from REDCap is known by its last column.
  last <- length(keys)
  is_export <- isTRUE(status[last]) &&
    all(get_column_text(raw_table$columns[[last]]) %in% c(0:2, NA))
  forms <- c(normalise_case(index$instrument), if (is_export) sub("_complete$", "", keys[status]))
  in_download | keys %in% outer(unique(forms), redcap_form_headings, paste, sep = "_") |
    keys %in% c("redcap_survey_identifier", "redcap_repeat_instrument") |
    (is_missing_code_box(keys) & length(index$item) > 0)
}

#' Spell the columns that no codebook names as the first raw table to have them does
#' @param tables A list of raw tables.
#' @noRd
harmonise_names <- function(tables) {
  earlier_names <- character()
  for (i in seq_along(tables)) {
    names <- tables[[i]]$names
    unmatched <- which(is.na(tables[[i]]$item_rows) & !names %in% earlier_names)
    unclaimed <- setdiff(earlier_names, names)
    indices <- match_text(names[unmatched], unclaimed)
    differs_in_dot <- startsWith(unclaimed[indices], ".") != startsWith(names[unmatched], ".")
    indices[vctrs::vec_duplicate_detect(indices) | differs_in_dot] <- NA
    names[unmatched[!is.na(indices)]] <- unclaimed[indices[!is.na(indices)]]
    tables[[i]]$names <- names
    earlier_names <- union(earlier_names, names[is.na(tables[[i]]$item_rows)])
  }
  tables
}
