# Finds the table in a grid of cells, past its titles, empty rows, repeated headers and totals.

# The header must be among this many rows.
max_header_rows <- 100

#' A grid has its `top` rows, and a function that gives the `body` below any of them: the numbers
#' of its `rows`, and its `columns`
#' @param cells A character matrix.
#' @noRd
new_cell_grid <- function(cells) {
  top <- lapply(seq_len(min(nrow(cells), max_header_rows)), function(row) blank_to_na(cells[row, ]))
  list(top = top, body = function(first, allows_numbers) {
    rows <- seq_len(nrow(cells))[-seq_len(first)]
    list(rows = rows, columns = lapply(seq_len(ncol(cells)), \(j) new_text_column(cells[rows, j])))
  })
}

count_nonblank <- function(rows) vapply(rows, function(cells) sum(!is.na(cells)), 1L)

#' @param grid A list, as from `new_cell_grid()`.
#' @param source A string.
#' @param layout A list. `names_key()` scores how surely each cell names the key column, from 0.
#'   `is_key_inferred` says that nobody named the key. `margins` drops rows of units and totals.
#'   `allows_numbers()` says which headers' columns lose nothing if they are parsed as numbers,
#'   and `is_item_header()` which cells head the items of a dictionary.
#' @noRd
extract_grid_table <- function(grid, source, layout) {
  first <- find_header(grid, layout)$row
  if (is.na(first)) stop_empty_file(source)
  header <- grid$top[[first]]
  # Items may be headed 1, 2, 3, but other numbers there are a first patient.
  numbers <- stats::na.omit(as_number(chartr(",", ".", header)))
  if (length(numbers) > length(header) / 2 && !all(diff(numbers) == 1)) {
    signal_error(
      "file", c("{.file {source}} has no header.", i = "Row {first} should name the columns.")
    )
  }
  body <- grid$body(first, layout$allows_numbers)
  columns <- body$columns
  header <- header[seq_along(columns)]
  # Files that were pasted together repeat their header.
  repeated_headers <- find_matching_rows(columns, header)
  raw_table <- new_raw_table(source, header, columns, body$rows)
  raw_table <- drop_rows(raw_table, c(repeated_headers, find_matching_rows(columns, header[NA])))
  if (layout$margins) raw_table <- drop_non_data_rows(raw_table, layout)
  unnamed <- is.na(header)
  raw_table$names[unnamed] <- paste0("...", which(unnamed))
  empty <- unnamed
  empty[unnamed] <- vapply(raw_table$columns[unnamed], function(column) all(is_blank(column)), NA)
  raw_table[c("names", "columns")] <- list(raw_table$names[!empty], raw_table$columns[!empty])
  raw_table
}

stop_empty_file <- function(source) {
  signal_error(
    "too_few_rows", "{.file {source}} is empty, at least in its first {max_header_rows} rows."
  )
}

#' The header: the first row that names the key, or else the first that is more than half full
#' @inheritParams extract_grid_table
#' @returns A list: its `row`, which is `NA` if there is none, and whether it is `keyed`.
#' @noRd
find_header <- function(grid, layout) {
  top <- grid$top
  cell_counts <- count_nonblank(top)
  if (!any(cell_counts > 0)) return(list(row = NA, keyed = FALSE))
  # The corner above a column of row names is often blank.
  starts_blank <- is.na(vapply(top, `[`, "", 1))
  full <- cell_counts > 0 & cell_counts + starts_blank > max(cell_counts) / 2
  first <- which(full)[1]
  scores <- double(length(top))
  for (row in if (isTRUE(layout$is_key_inferred)) first else which(cell_counts > 0)) {
    scores[row] <- max(layout$names_key(top[[row]])) * (1 + 2 * full[row])
    # A row of wordings may stand above the names, but no more than that.
    if (any((scores > 0 & full)[seq_len(row - 1)])) break
  }
  list(row = if (any(scores > 0)) which.max(scores) else first, keyed = any(scores > 0))
}

#' The rows that hold just these cells
#' @param columns A list of columns.
#' @param cells A character vector, one for each.
#' @noRd
find_matching_rows <- function(columns, cells) {
  rows <- seq_along(columns[[1]]$index)
  for (j in seq_along(columns)) {
    if (length(rows) == 0) break
    column <- columns[[j]]
    is_match <- if (is.na(cells[j])) is_blank(column) else get_distinct_values(column) %in% cells[j]
    rows <- rows[is_match[column$index[rows]]]
  }
  rows
}

drop_rows <- function(raw_table, rows) {
  if (length(rows) == 0) return(raw_table)
  kept <- seq_along(raw_table$rows)[-rows]
  raw_table$rows <- raw_table$rows[kept]
  raw_table$columns <- lapply(raw_table$columns, function(column) {
    index <- column$index[kept]
    used <- tabulate(index, length(get_distinct_values(column))) > 0
    field <- if (is.null(column[["text"]])) "number" else "text"
    column[c(field, "index")] <- list(column[[field]][used], cumsum(used)[index])
    column
  })
  raw_table
}

get_row_cells <- function(raw_table, row) {
  vapply(raw_table$columns, function(column) get_column_text(column, column$index[row]), "")
}

#' Skip descriptions or units under the header, and totals or notes at the foot
#' @param raw_table A raw table.
#' @inheritParams extract_grid_table
#' @noRd
drop_non_data_rows <- function(raw_table, layout) {
  last <- length(raw_table$rows)
  if (last == 0) return(raw_table)
  kinds <- classify_first_row(raw_table, layout)
  rows <- rep(1, length(kinds))
  while (last > 2 && length(rows) < max_header_rows) {
    kind <- classify_footer_row(raw_table, last)
    if (is.null(kind)) break
    kinds <- c(kinds, kind)
    rows <- c(rows, last)
    last <- last - 1
  }
  raw_table$skipped <- new_skipped_rows(sprintf("row of %s", kinds), raw_table$source)
  drop_rows(raw_table, rows)
}

classify_first_row <- function(raw_table, layout) {
  cells <- get_row_cells(raw_table, 1)
  is_download <- all(normalise_case(c(raw_table$names[1], cells[1])) %in% "collection_id")
  keys <- layout$names_key(raw_table$names) > 0
  if (is_download || any(layout$names_key(cells[keys]) > 0)) return("descriptions")
  units <- stats::na.omit(cells)
  # Dashes alone could be a subject's blanks, but a subject would have an id.
  is_units <- all(grepl("^([[(].*[])]|-)$", units)) && (any(units != "-") || any(keys))
  if (is_units && length(raw_table$rows) > 2) "units" else character()
}

classify_footer_row <- function(raw_table, row) {
  cells <- get_row_cells(raw_table, row)
  first <- which(!is.na(cells))[1]
  column <- raw_table$columns[[first]]
  if (sum(column$index == column$index[row]) > 1) return(NULL)
  if (grepl("^(grand )?(totals?|sum|mean|average|median|sd):?$", normalise_case(cells[first]))) {
    return("totals")
  }
  # A note stands alone in its row, in more words than the cells above it have.
  words <- function(text) stringi::stri_count_regex(text, "\\S+")
  above <- get_column_text(column, column$index[seq_len(min(row - 1, 2))])
  is_single <- sum(!is.na(cells)) == 1 && length(cells) > 2 && first == 1
  if (is_single && isTRUE(words(cells[first]) > max(words(above)) + 1)) "notes"
}
