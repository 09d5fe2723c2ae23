# Where the missing values are. Imputed values are always a list with one vector of encoded values
# for each feature, in the order of `find_missing_rows()`.

#' For each feature, the rows that are blank although it applies to them
#' @param table An encoded table.
#' @noRd
find_missing_rows <- function(table) drop_inapplicable(blank_rows_cpp(table$cells), table)

count_missing <- function(table) {
  if (is.null(table$inapplicable)) {
    count_blanks_cpp(table$cells)
  } else {
    lengths(find_missing_rows(table))
  }
}

#' Leave out what belongs to cells that do not apply
#' @param values A list: for each feature, the same number of values for each of its blank cells.
#' @inheritParams find_missing_rows
#' @noRd
drop_inapplicable <- function(values, table) {
  for (j in which(lengths(table$inapplicable) > 0)) {
    applies <- !which(is.na(table$cells[[j]])) %in% table$inapplicable[[j]]
    values[[j]] <- values[[j]][rep(applies, each = length(values[[j]]) / length(applies))]
  }
  values
}

has_missing_values <- function(table) any(count_blanks_cpp(table$cells) > 0)

count_observed <- function(table) count_observed_cpp(table$cells, table$rows)
