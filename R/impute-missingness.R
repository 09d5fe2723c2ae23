#' Count what is missing, by instrument
#'
#' Divides each instrument's cells into those that were answered, single entries that are missing,
#' and those that are missing because the subject has no answer to the instrument at all (Paskov
#' and Wall 2018, Figure 1).
#' @inheritParams gower_distance
#' @param instrument A character vector that gives each feature's instrument, either named by
#'   feature or in their order. `NULL` takes a codebook's instruments, or else the start of each
#'   name, as in `BDI_1`, where at least three features share it. Features that are left over belong
#'   to `"other"`.
#' @param x,object A result of `missingness()`.
#' @param ... Must be empty.
#' @returns A tibble with one row an `instrument`: its number of `items`, the `subjects` who
#'   answered any, and counts of the cells that are `observed`, `missing_entries`,
#'   `missing_instrument`, or `not_applicable` by a codebook's rule. `tidy()` gives the plot's
#'   data, with a row for each `kind` of cell.
#' @examples
#' answers <- data.frame(mood = MASS::biopsy[2:6], sleep = MASS::biopsy[7:10])
#' answers[1:200, 6:9] <- NA
#' missingness(answers)
#' autoplot(missingness(answers))
#' @export
missingness <- function(data, instrument = NULL, features = NULL) {
  input <- suppressMessages(
    prepare_input(data, rlang::enquo(features), keep_constant = TRUE, min_rows = 1),
    "phenostrata_message_set_aside"
  )
  # A model can't use an empty column, but here it is what the user asked about.
  is_empty <- input$set_aside$reason == "empty"
  others <- format_excluded_columns(input$set_aside[!is_empty, ])
  if (!is.null(others)) signal_message("set_aside", c(i = "{others}"))
  table <- add_empty_columns(input$table, input$set_aside$column[is_empty], input$data)
  build_missingness_table(table, get_item_instruments(instrument, table$schema))
}

#' @inheritParams find_observed_instruments
#' @noRd
build_missingness_table <- function(table, instruments) {
  observed <- find_observed_instruments(table, instruments)
  missing_rows <- find_missing_rows(table)
  total <- function(counts) as.double(rowsum(counts, instruments, reorder = FALSE))
  instrument_missing <- total(
    mapply(function(rows, name) sum(!observed[rows, name]), missing_rows, instruments)
  )
  blank <- total(as.double(count_blanks_cpp(table$cells)))
  items <- total(rep(1, length(missing_rows)))
  counts <- tibble::tibble(
    instrument = colnames(observed), items = as.integer(items),
    subjects = as.integer(colSums(observed)), observed = items * table$rows - blank,
    missing_entries = total(lengths(missing_rows)) - instrument_missing,
    missing_instrument = instrument_missing,
    not_applicable = blank - total(lengths(missing_rows))
  )
  tibble::new_tibble(counts, class = "phenostrata_missingness")
}

cell_kinds <- c(
  observed = "Observed", missing_entries = "Single entry missing",
  missing_instrument = "Whole instrument missing", not_applicable = "Does not apply"
)

#' @rdname missingness
#' @export
tidy.phenostrata_missingness <- function(x, ...) {
  counts <- as.matrix(x[names(cell_kinds)])
  tibble::tibble(
    instrument = x$instrument[row(counts)], kind = names(cell_kinds)[col(counts)],
    n = as.vector(counts), share = as.vector(counts / rowSums(counts))
  )
}

#' Put empty columns back, in the data's order
#' @param table An encoded table.
#' @param empty A character vector of names.
#' @param data The tibble that it came from.
#' @noRd
add_empty_columns <- function(table, empty, data) {
  if (length(empty) == 0) return(table)
  names <- intersect(names(data), c(table$schema$name, empty))
  table <- slice_columns(table, match(names, table$schema$name))
  table$schema$name <- names
  table$cells[names %in% empty] <- list(rep(NA_real_, table$rows))
  declared <- get_declared_items(data[names])
  if (!is.null(declared)) table <- add_declarations(table, table$cells[NA], declared, TRUE)
  mark_inapplicable(table, data)
}
