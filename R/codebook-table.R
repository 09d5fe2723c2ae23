# What a codebook is: its columns, and the checks that one passes however it was made or edited.

# Written codebooks must open in every later release. So a column keeps its name and meaning for
# good, and a new one needs a default that leaves older codebooks as they were.
codebook_format <- 1L
codebook_defaults <- list(
  item = NA_character_, instrument = NA_character_, type = NA_character_, role = NA_character_,
  levels = NA_character_, lower = NA_real_, upper = NA_real_, whole = FALSE,
  excluded = NA_character_, missing = NA_character_, recode = NA_character_, reverse = FALSE,
  aliases = NA_character_, applies = NA_character_, checkbox = FALSE, date_order = NA_character_,
  label = NA_character_, note = NA_character_, decimal_mark = NA_character_
)
codebook_words <- list(
  type = c("ordinal", "binary", "nominal", "continuous", "date", "text"),
  role = c("feature", "covariate", "id", "alias"),
  date_order = c("dmy", "mdy", "ymd"), decimal_mark = c("point", "comma")
)
value_columns <- c("levels", "lower", "upper", "whole", "excluded", "missing")

#' Rows of a codebook, with the default in each column that is not given
#' @param item A character vector.
#' @param ... Other columns, or data frames of them.
#' @noRd
new_items <- function(item, ...) {
  supplied <- vctrs::df_list(item = item, ..., .size = length(item))
  columns <- lapply(codebook_defaults, rep, length(item))
  columns[names(supplied)] <- supplied
  tibble::new_tibble(columns, nrow = length(item))
}

#' Check a codebook, and infer what it leaves blank
#' @param codebook A data frame with a column `item`, or a character vector of paths.
#' @param encoding A character vector from `check_encoding()`.
#' @noRd
as_codebook <- function(codebook, encoding = "UTF-8") {
  if (is.character(codebook)) return(read_codebook_files(codebook, encoding))
  if (!is.data.frame(codebook) || !"item" %in% names(codebook)) {
    signal_error("argument", c(
      "{.arg codebook} must be a path, or a data frame with a column {.field item}.",
      i = "{.fn read_codebook} and {.fn draft_codebook} make one."
    ))
  }
  supplied <- as_input(codebook, min_rows = 1, arg = "codebook")
  if (nrow(supplied) > max_features) {
    signal_error(
      "too_large", "The codebook has over the limit of {format_thousands(max_features)} items."
    )
  }
  codebook <- infer_item_roles(infer_item_types(coerce_items(supplied)))
  check_distinct_items(codebook$item)
  parse_item_specs(codebook)
  if (!is.null(codebook[[".ambiguous"]])) {
    warn_ambiguous_codes(
      rlang::set_names(codebook$.ambiguous, codebook$item),
      "To decide, list the code in the codebook's `levels` or `missing`."
    )
    codebook$.ambiguous <- NULL
  }
  tibble::new_tibble(codebook, class = "phenostrata_codebook")
}

#' A table's rows with every column in its proper type, and those that it lacks filled in
#' @param supplied A named list of columns, with `item` among them.
#' @noRd
coerce_items <- function(supplied) {
  names <- blank_to_na(as.character(supplied[["item"]]))
  check_named_items(names)
  items <- do.call(new_items, Map(coerce_codebook_column, supplied, names(supplied), list(names)))
  if (is.null(supplied[["missing"]])) {
    split <- map_distinct_rows(items[c("levels", "type", "lower", "upper")], split_levels)
    items[names(split)] <- split
  }
  # A short range from 0 or 1 is taken for a scale, unless the table says otherwise.
  if (is.null(supplied[["whole"]])) {
    steps <- items$upper - items$lower
    items$whole <- is.na(items$type) & items$lower %in% 0:1 & steps %in% 2:(max_ordinal_span - 1)
  }
  items
}

# Takes the missing codes out of a list of levels.
split_levels <- function(levels, type, lower, upper) {
  entries <- parse_lists(levels)[[1]]
  spans <- if (!is.na(lower) || !is.na(upper)) {
    list(from = max(lower, -Inf, na.rm = TRUE), to = min(upper, Inf, na.rm = TRUE))
  }
  decisions <- infer_missing_codes(entries$code, entries$label, spans, type %in% "nominal")
  select <- function(is_selected) format_list(entries$code[is_selected], entries$label[is_selected])
  list(
    levels = if (any(decisions$is_missing)) select(!decisions$is_missing) else levels,
    missing = select(decisions$is_missing),
    .ambiguous = format_ambiguous_codes(entries$code, entries$label, decisions)
  )
}

#' A column in its proper type
#' @param x The column.
#' @param name A string.
#' @param items A character vector: the rows' names, for errors.
#' @noRd
coerce_codebook_column <- function(x, name, items) {
  default <- codebook_defaults[[name]] %||% NA_character_
  if (!is_atomic_column(x)) {
    signal_error("codebook", c(
      "The codebook's column {.field {name}} must hold one value a row.",
      i = "A list is written as text, such as {.val 0 = No | 1 = Yes}."
    ))
  }
  if (is.numeric(default) && is.numeric(x)) return(as.double(x))
  text <- if (is.numeric(x)) format_number(x) else blank_to_na(normalise_newlines(as.character(x)))
  words <- codebook_words[[name]]
  values <- if (is.logical(default)) {
    unname(yes_no_words[normalise_case(text)] == 1)
  } else if (is.numeric(default)) {
    read_numbers(text, name, "the codebook")
  } else if (!is.null(words)) {
    words[match(normalise_name(text), words)]
  } else {
    text
  }
  row <- which(is.na(values) & !is.na(text))[1]
  if (!is.na(row)) {
    allowed <- words %||% if (is.logical(default)) c("TRUE", "FALSE") else "a number"
    stop_item(items[row], sprintf("has \"%s\" as its `%s`", text[row], name), paste0(
      "Use ", paste(allowed, collapse = ", "), ", or leave it blank."
    ))
  }
  replace(values, is.na(values), default)
}

check_named_items <- function(items) {
  if (anyNA(items)) {
    signal_error("codebook", "Item {which(is.na(items))[1]} of the codebook has no name.")
  }
}

check_distinct_items <- function(items) {
  repeated <- unique(items[duplicated(items)])
  if (length(repeated) > 0) {
    signal_error("duplicate_names", c(
      "The codebook has more than one item named {.val {repeated}}.",
      i = "Give each item one row."
    ))
  }
}

#' @param item,problem_text,remedy Strings, which are shown as they are.
#' @noRd
stop_item <- function(item, problem_text, remedy = NULL) {
  signal_error("codebook", item = item, c(
    "The codebook's item {.val {item}} {problem_text}.", i = if (!is.null(remedy)) "{remedy}"
  ))
}

#' Every alias, with the `row` that lists it
#' @param codebook A codebook.
#' @noRd
list_aliases <- function(codebook) {
  rows <- which(!is.na(codebook$aliases))
  aliases <- list_codes(codebook$aliases[rows])
  list(name = as.character(unlist(aliases)), row = rep(rows, lengths(aliases)))
}

#' For each row, the row that its answers go to: itself, unless another lists it as an alias
#' @param codebook A codebook.
#' @noRd
find_target_rows <- function(codebook) {
  target <- seq_len(nrow(codebook))
  aliases <- list_aliases(codebook)
  matches <- match_text(aliases$name, codebook$item, keys = list(identity, normalise_case))
  for (i in which(!is.na(matches))) {
    item_row <- target[aliases$row[i]]
    # Of two items that list each other, the first keeps its name.
    if (item_row != matches[i]) target[target == target[matches[i]]] <- item_row
  }
  target
}

#' Describe each distinct row of a dictionary's fields once
#' @param fields A data frame.
#' @param describe A function of one row's fields, that returns a named list of single values.
#' @returns A data frame with a row for each of `fields`.
#' @noRd
map_distinct_rows <- function(fields, describe) {
  group <- vctrs::vec_group_id(fields)
  distinct <- vctrs::vec_slice(fields, !duplicated(group))
  vctrs::vec_slice(bind_records(.mapply(describe, distinct, NULL)), group)
}

bind_records <- function(rows) {
  field <- function(name) unlist(lapply(rows, `[[`, name), use.names = FALSE)
  vctrs::new_data_frame(lapply(rlang::set_names(names(rows[[1]])), field), n = length(rows))
}
