# Suppresses small counts, and as many others as keep the totals from giving them away.

is_small <- function(counts, min_cell) !is.na(counts) & counts > 0 & counts < min_cell

#' The small counts, and the next smallest until together they reach `min_cell`
#' @param counts A numeric vector whose sum is known.
#' @param min_cell A whole number.
#' @returns A logical vector.
#' @noRd
find_pooled_counts <- function(counts, min_cell) {
  is_pooled <- is_small(counts, min_cell)
  if (!is_small(sum(counts[is_pooled]), min_cell)) return(is_pooled)
  others <- which(!is_pooled & counts > 0)
  replace(is_pooled, others[which.min(counts[others])], TRUE)
}

#' Each level's name after the rare ones are pooled
#' @param counts A named numeric vector.
#' @inheritParams find_pooled_counts
#' @returns A character vector, with `NA` for a level that nobody has.
#' @noRd
pool_level_names <- function(counts, min_cell) {
  is_pooled <- find_pooled_counts(counts, min_cell)
  common <- names(counts)[is_pooled & counts >= min_cell]
  pool <- if (length(common) > 0) paste(common, "or other") else "Rare categories"
  replace(replace(names(counts), is_pooled, pool), counts == 0, NA)
}

pool_rare_levels <- function(x, min_cell) {
  levels(x) <- pool_level_names(table(x), min_cell)
  x
}

#' A cross-table with `NA` for each small cell, and for three others that form a rectangle with it
#'
#' The rectangle's four margins are at least `min_cell`, so with the table's totals known, the cell
#' can still take more than `min_cell` values.
#' @param counts A matrix.
#' @inheritParams find_pooled_counts
#' @noRd
suppress_cells <- function(counts, min_cell) {
  is_small_cell <- is_small(counts, min_cell)
  is_hidden <- is_small_cell | find_pooled_counts(rowSums(counts), min_cell)
  # Each small cell looks for its rectangle in the largest columns, to bound the work.
  candidate_columns <- utils::head(order(-colSums(counts)), 12)
  for (cell in which(is_small_cell)) {
    i <- (cell - 1) %% nrow(counts) + 1
    j <- (cell - 1) %/% nrow(counts) + 1
    rows <- rep(seq_len(nrow(counts))[-i], each = length(setdiff(candidate_columns, j)))
    columns <- rep_len(setdiff(candidate_columns, j), length(rows))
    corners <- cbind(i + (columns - 1) * nrow(counts), rows + (j - 1) * nrow(counts))
    corners <- cbind(corners, rows + (columns - 1) * nrow(counts))
    values <- matrix(counts[as.vector(corners)], ncol = 3)
    margin <- pmin(values[, 1], values[, 2]) + pmin(counts[cell], values[, 3])
    costs <- rowSums(matrix(!is_hidden[as.vector(corners)], ncol = 3) * (values + 1))
    if (!any(margin >= min_cell)) return(replace(counts, TRUE, NA))
    is_hidden[corners[which.min(replace(costs, margin < min_cell, Inf)), ]] <- TRUE
  }
  replace(counts, is_hidden, NA)
}

#' A table of clusters by levels, with its rare levels pooled and its small cells suppressed
#' @inheritParams suppress_cells
#' @noRd
suppress_table <- function(counts, min_cell) {
  # Cells that an earlier, lower `min_cell` suppressed have no count left to pool.
  if (anyNA(counts)) return(matrix(NA_integer_, nrow(counts), 1, dimnames = list(NULL, "All")))
  names <- pool_level_names(colSums(counts), min_cell)
  if (all(is.na(names))) return(counts[, 0, drop = FALSE])
  pooled <- rowsum(t(counts)[!is.na(names), , drop = FALSE], names[!is.na(names)], reorder = FALSE)
  suppress_cells(t(pooled), min_cell)
}

suppress_counts <- function(counts, min_cell) {
  replace(counts, find_pooled_counts(replace(counts, is.na(counts), 0), min_cell), NA)
}
