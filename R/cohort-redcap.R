# What is particular to REDCap's exports: wordings as headers, forms' columns, and checkboxes.

# How a label export heads REDCap's own columns.
redcap_headings <- c(
  "event name" = "redcap_event_name", "repeat instrument" = "redcap_repeat_instrument",
  "repeat instance" = "redcap_repeat_instance", "data access group" = "redcap_data_access_group",
  "survey identifier" = "redcap_survey_identifier"
)
redcap_form_headings <- c("complete?" = "complete", "survey timestamp" = "timestamp")

#' Match headers that are items' wordings, as in a REDCap export of labels
#' @param rows An integer vector: the matches by name.
#' @param is_form_column A logical vector: the columns that REDCap adds to each form.
#' @inheritParams assign_item_names
#' @noRd
match_by_label <- function(raw_table, rows, is_form_column, index) {
  if (!anyNA(rows) || all(is.na(index$label))) return(rows)
  labels <- normalise_text(strip_markup(index$label))
  keys <- normalise_text(strip_markup(raw_table$names))
  has_label_match <- keys %in% labels[!is.na(labels)] & !is_form_column
  by_label <- any(is_form_column) || sum(has_label_match & is.na(rows)) > sum(!is.na(rows))
  # Among wordings, "Age" is the item that is worded so, even if another is named so.
  if (by_label) rows[has_label_match] <- NA
  unresolved <- which(has_label_match & is.na(rows))
  candidates <- split(
    seq_along(labels), factor(replace(labels, rows, NA), unique(keys[unresolved]))
  )
  choices <- candidates[keys[unresolved]]
  rows[unresolved[lengths(choices) == 1]] <- unlist(choices[lengths(choices) == 1])
  # Repeated wordings follow the dictionary's order, if the other columns do.
  raw_table$in_order <- !is.unsorted(rows, na.rm = TRUE)
  columns <- split(unresolved, factor(keys[unresolved], names(candidates)))
  complete <- raw_table$in_order & lengths(columns) == lengths(candidates)
  rows[unlist(columns[complete])] <- as.integer(unlist(candidates[complete]))
  form <- cumsum(c(FALSE, utils::head(normalise_case(raw_table$names) == "complete?", -1)))
  for (j in unresolved[is.na(rows[unresolved]) & lengths(candidates[keys[unresolved]]) > 0]) {
    form_labels <- if (any(is_form_column)) keys[has_label_match & form == form[j]]
    unassigned <- setdiff(candidates[[keys[j]]], rows)
    rows[j] <- resolve_repeated_label(j, unassigned, rows, form_labels, labels, raw_table, index)
  }
  structure(rows, by_label = by_label)
}

#' Which of several items with the same wording a column is, by its form and its neighbours
#' @param j A whole number: the column.
#' @param candidates An integer vector of rows.
#' @param form_labels,labels Character vectors: the wordings in the column's form, and in the
#'   codebook.
#' @inheritParams match_by_label
#' @noRd
resolve_repeated_label <- function(j, candidates, rows, form_labels, labels, raw_table, index) {
  if (length(candidates) == 0) check_unique_names(rep(raw_table$names[j], 2), raw_table$source)
  previous_row <- max(0, rows[seq_len(j)], na.rm = TRUE)
  next_row <- min(Inf, rows[-seq_len(j)], na.rm = TRUE)
  fitting <- candidates[!raw_table$in_order | (candidates > previous_row & candidates < next_row)]
  shared <- vapply(index$instrument[fitting], function(form) {
    sum(form_labels %in% labels[index$instrument %in% form])
  }, 1)
  fitting <- fitting[shared == max(0, shared)]
  if (length(unique(index$target[fitting])) != 1) {
    signal_error("ambiguous_column", c(
      "In {.file {raw_table$source}}, the column {.val {raw_table$names[j]}} could be any of
       {format_enumeration(index$item[candidates])}.",
      i = "Export it with the items' names, or head that column with its name."
    ))
  }
  fitting[1]
}

# A form's status follows its items, and its timestamp comes before them.
name_form_columns <- function(keys, rows, index) {
  forms <- index$instrument[rows]
  is_in_order <- (keys == "complete?") != (is.unsorted(rows, TRUE) && !is.unsorted(rev(rows), TRUE))
  nearest <- function(direction) vctrs::vec_fill_missing(forms, direction)
  forms <- ifelse(is_in_order, nearest("down"), nearest("up"))
  make.unique(paste(forms, redcap_form_headings[keys], sep = "_"))
}

#' Whether a raw table's cells hold labels and not codes, or `NULL` if nothing shows it
#'
#' REDCap's API exports either under either kind of header. It matters where labels are numbers.
#' @param raw_table A raw table with its items' names.
#' @param options A list from `new_import_options()`.
#' @noRd
has_label_values <- function(raw_table, options) {
  get_text <- function(column) normalise_case(stats::na.omit(get_column_text(column)))
  status <- unlist(
    lapply(raw_table$columns[matches_pattern(raw_table$names, "^[.].*_complete$")], get_text)
  )
  if (length(status) > 0) return(any(status %in% c("complete", "incomplete", "unverified")))
  specs <- options$rules[raw_table$item_rows]
  if (!any(unlist(lapply(specs, `[[`, "misleading_labels")))) return(NULL)
  are_labels <- unlist(Map(function(column, spec) {
    if (!isTRUE(spec$closed) || !spec$numeric || spec$misleading_labels) return(NULL)
    text <- get_text(column)
    c(if (any(text %in% normalise_case(spec$label))) TRUE, if (any(text %in% spec$code)) FALSE)
  }, raw_table$columns, specs))
  if (length(are_labels) > 0) all(are_labels)
}

#' Checkboxes as 0 and 1, where they hold their choice's label or a missing data code is ticked
#' @inheritParams mask_unused_checkboxes
#' @noRd
decode_checkboxes <- function(raw_table, codebook) {
  boxes <- which(codebook$checkbox[raw_table$item_rows])
  if (length(boxes) == 0) return(raw_table)
  get_cells <- function(j) {
    normalise_case(get_column_text(raw_table$columns[[j]]))[raw_table$columns[[j]]$index]
  }
  box_labels <- codebook$label[raw_table$item_rows[boxes]]
  choices <- stringi::stri_match_last_regex(box_labels, "\\(choice=(.*)\\)$")
  cells <- lapply(boxes, get_cells)
  is_choice <- unlist(Map(function(x, choice) {
    normalise_text(unique(x[!is.na(x)])) %in% normalise_text(choice)
  }, cells, choices[, 2]))
  has_choices <- length(is_choice) > 0 && all(is_choice) &&
    (raw_table$by_label || !all(unlist(cells) %in% c("1", NA)))
  if (has_choices) {
    raw_table$columns[boxes] <- lapply(
      cells, function(x) new_text_column(ifelse(is.na(x), "0", "1"))
    )
  }
  fields <- sub("___.*", "", raw_table$names)
  for (j in which(is_missing_code_box(raw_table$names) & is.na(raw_table$item_rows))) {
    is_ticked <- !get_cells(j) %in% c(NA, "0", "unchecked")
    for (box in boxes[paste0(".", fields[boxes]) == fields[j]]) {
      raw_table$columns[[box]]$index[is_ticked] <- NA
    }
  }
  raw_table
}

is_missing_code_box <- function(names) {
  matches_pattern(names, sprintf("(?i)___(%s)$", paste(redcap_missing_codes, collapse = "|")))
}

#' Blank the unticked boxes of a form that was never opened
#' @param raw_table A raw table with its items' names.
#' @param codebook A codebook.
#' @noRd
mask_unused_checkboxes <- function(raw_table, codebook) {
  rows <- raw_table$item_rows
  forms <- codebook$instrument[rows]
  status <- match(normalise_case(paste0(".", forms, "_complete")), normalise_case(raw_table$names))
  boxes <- codebook$checkbox[rows] %in% TRUE |
    (!is.na(status) & grepl("___", codebook$item[rows], fixed = TRUE))
  unused <- function(j, words = character()) {
    column <- raw_table$columns[[j]]
    text <- normalise_codes(chartr(",", ".", normalise_case(get_column_text(column))))
    (text %in% c(NA, "na", words))[column$index]
  }
  is_key <- vapply(raw_table$columns, function(column) isTRUE(column$is_id), NA)
  for (form in unique(forms[boxes])) {
    form_columns <- which(forms %in% form & !is.na(rows) & !is_key)
    unopened <- if (is.na(status[form_columns[1]])) {
      TRUE
    } else {
      unused(status[form_columns[1]], c("0", "incomplete"))
    }
    for (j in form_columns) {
      unopened <- unopened & unused(j, if (boxes[j]) names(which(yes_no_words == 0)))
    }
    for (j in form_columns[boxes[form_columns]]) raw_table$columns[[j]]$index[unopened] <- NA
  }
  raw_table
}
