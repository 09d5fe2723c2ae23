# The columns that say whose a row is, and from which visit.

#' The column names that an argument gives, before the columns are known
#' @param quosure A quosure: `NULL`, a bare name, or a character vector.
#' @param arg A string: the argument's name.
#' @param max_count A whole number.
#' @noRd
resolve_key_names <- function(quosure, arg, max_count = 1) {
  names <- if (rlang::quo_is_symbol(quosure)) {
    value <- tryCatch(rlang::eval_tidy(quosure), error = function(error) NA)
    if (is.null(value) || is.character(value)) value else rlang::as_name(quosure)
  } else {
    rlang::eval_tidy(quosure)
  }
  usable <- is.character(names) && length(names) %in% seq_len(max_count) && !anyNA(names)
  if (!is.null(names) && !usable) {
    signal_error("argument", "{.arg {arg}} must be the name of a column, bare or in quotes.")
  }
  unname(names)
}

#' A name as the cohort will spell it
#' @param names A character vector.
#' @param index A list from `build_name_index()`.
#' @noRd
canonicalise_names <- function(names, index) {
  rows <- index$target[match_items(names, index)]
  rows[is.na(rows)] <- match_text(names[is.na(rows)], as.character(index$label))
  redcap_names <- unname(redcap_headings[normalise_case(names)])
  ifelse(is.na(rows), ifelse(is.na(redcap_names), names, redcap_names), index$item[rows])
}

#' How to know a header by its id column: a `layout` for `extract_grid_table()`
#' @param options A list from `new_import_options()`.
#' @noRd
make_id_layout <- function(options) {
  index <- options$index
  rows <- which(index$item[index$target] %in% options$ids)
  names <- normalise_text(
    c(options$ids, index$item[rows], index$aliases$name[index$aliases$row %in% rows])
  )
  labels <- normalise_text(stats::na.omit(index$label[rows]))
  names_key <- function(cells) {
    if (length(options$ids) == 0) return(is_id_name(cells))
    keys <- normalise_text(cells)
    pmax(2 * keys %in% names, keys %in% labels)
  }
  allows_numbers <- function(header) {
    is_numeric <- vapply(options$rules, function(spec) {
      spec$numeric && !spec$misleading_labels && !identical(spec$decimal_mark, "comma")
    }, NA)[match_items(header, index)]
    is_undeclared <- is.null(options$codebook) & !is_code_name(header)
    (is_numeric %in% TRUE | is_undeclared) & names_key(header) == 0
  }
  list(
    margins = TRUE, is_key_inferred = length(options$ids) == 0, names_key = names_key,
    allows_numbers = allows_numbers, is_item_header = is_item_header
  )
}

#' The id column that every raw table has, or `NULL` if the rows can do without one
#' @param tables A list of raw tables.
#' @inheritParams make_id_layout
#' @noRd
find_id <- function(tables, options) {
  candidates <- options$ids
  if (length(candidates) == 0) candidates <- tables[[1]]$names[is_id_name(tables[[1]]$names)]
  match_name <- function(raw_table, name) match_text(name, raw_table$names, raw_table$names)
  for (candidate in candidates) {
    spellings <- vapply(tables, match_name, "", candidate)
    if (!anyNA(spellings)) return(spellings[1])
  }
  if (length(options$ids) > 0 && !options$id_optional) {
    table_without_id <- Find(
      function(raw_table) is.na(match_name(raw_table, options$ids[1])), tables
    )
    source <- table_without_id$source
    signal_error("missing_column", source_file = source, columns = options$ids[1], c(
      "{.file {source}} has no id column {.val {options$ids[1]}}.",
      i = "Its columns are {format_enumeration(table_without_id$names)}.",
      i = "Name the right one in {.arg id}, or add it to the id's {.field aliases} in the codebook."
    ))
  }
  NULL
}

#' Whether rows that share an id become one. Files are only stacked unless somebody asked for more.
#' @param id A string or `NULL`.
#' @inheritParams find_id
#' @noRd
should_merge <- function(tables, id, options) {
  if (!options$merge) return(FALSE)
  names <- lapply(tables, function(raw_table) raw_table$names[!startsWith(raw_table$names, ".")])
  mismatch_index <- Position(function(table_names) !setequal(table_names, names[[1]]), names)
  if (!is.null(id)) return(length(c(options$ids, options$visit)) > 0 || !is.na(mismatch_index))
  if (length(options$visit) > 0 && !options$id_optional) {
    signal_error("argument", "{.arg visit} needs an {.arg id}.")
  }
  if (!is.na(mismatch_index)) {
    differing <- union(
      setdiff(names[[1]], names[[mismatch_index]]), setdiff(names[[mismatch_index]], names[[1]])
    )
    signal_error("file", columns = differing, c(
      "{.file {tables[[1]]$source}} and {.file {tables[[mismatch_index]]$source}} differ in the
       column{?s} {.val {differing}}.",
      i = "To join them, name the column that identifies a subject in {.arg id}."
    ))
  }
  FALSE
}

#' Give a raw table its `ids`, as text
#' @param raw_table A raw table.
#' @inheritParams should_merge
#' @noRd
add_ids <- function(raw_table, id) {
  raw_table$ids <- rep(NA_character_, length(raw_table$rows))
  for (j in which(raw_table$names %in% id)) {
    raw_table$columns[[j]]$is_id <- TRUE
    text <- get_column_text(raw_table$columns[[j]])
    # Only short text can be a word for a missing value.
    short <- which(nchar(text, "bytes") <= 4)
    text[short[is_missing_word(text[short])]] <- NA
    ids <- text[raw_table$columns[[j]]$index]
    conflict_index <- which(ids != raw_table$ids)[1]
    if (!is.na(conflict_index)) {
      signal_error("duplicate_names", c(
        "Two columns of {.file {raw_table$source}} are the id {.val {id}}, and they differ in row
         {raw_table$rows[conflict_index]}.",
        i = "Drop one of them, or take its name out of the id's {.field aliases}."
      ))
    }
    raw_table$ids[!is.na(ids)] <- ids[!is.na(ids)]
  }
  raw_table
}

#' The visit columns, as the raw tables spell them
#' @inheritParams find_id
#' @noRd
find_visits <- function(tables, options) {
  names <- unique(c(".source", unlist(lapply(tables, `[[`, "names"))))
  visits <- names[match_text(options$visit, names)]
  if (anyNA(visits) && !options$id_optional) {
    signal_error("missing_column", columns = options$visit[is.na(visits)], c(
      "{.arg visit} is {.val {options$visit[is.na(visits)]}}, but no file has such a column.",
      i = "The columns are {format_enumeration(names[-1])}."
    ))
  }
  visits[!is.na(visits)]
}

#' Give each raw table a key for its rows' `visits`, and mark the rows that are `is_visit_invariant`
#' @inheritParams find_id
#' @param columns A named list of the decoded columns that make up the visit.
#' @param by_source A flag: each file is a visit.
#' @noRd
add_visits <- function(tables, columns, by_source) {
  for (i in seq_along(tables)) {
    tables[[i]]$is_visit_invariant <- length(columns) > 0 && !by_source
    if (by_source) tables[[i]]$visits <- get_row_sources(tables[[i]])
  }
  for (name in names(columns)) {
    for (column in columns[[name]]) {
      raw_table <- tables[[column$table_index]]
      # Visits that the codebook rejects still differ from each other.
      keys <- ifelse(is.na(column$value), get_column_text(column), as.character(column$value))
      keys <- keys[column$index]
      raw_table$visits <- paste0(
        raw_table$visits, ifelse(is.na(keys), "", paste0(name, "\r", keys, "\r"))
      )
      # REDCap puts the forms that do not repeat in a row without an instance.
      raw_table$is_visit_invariant <- raw_table$is_visit_invariant &
        name == "redcap_repeat_instance" &
        is.na(keys)
      tables[[column$table_index]] <- raw_table
    }
  }
  tables
}

# A cohort that is read again keeps the sources that it had.
get_row_sources <- function(raw_table) {
  column <- raw_table$columns[match(".source", raw_table$names)][[1]]
  if (is.null(column)) return(rep(raw_table$source, length(raw_table$rows)))
  sources <- get_column_text(column)
  replace(sources, is.na(sources), raw_table$source)[column$index]
}
