# Columns that repeat other columns: copies, totals and the indicators of one category.

max_redundancy_features <- 1000
max_redundancy_rows <- 2000
# A column is a linear function of others if they leave under this fraction of its deviation.
dependence_tolerance <- 0.005

new_redundancy <- function(feature = integer(), problem = character(), sources = list()) {
  tibble::tibble(feature = as.integer(feature), problem = problem, sources = sources)
}

#' Columns whose values are in the same or the opposite order as an earlier column's
#' @param table An encoded table.
#' @noRd
find_copies <- function(table) {
  keys <- Map(function(x, is_nominal) {
    levels <- unique(x[!is.na(x)])
    if (is_nominal) return(match(x, levels))
    codes <- match(x, sort.int(levels, method = "quick"))
    if (isTRUE(levels[1] > levels[2])) length(levels) + 1L - codes else codes
  }, table$cells, table$schema$type == "nominal")
  first <- vctrs::vec_match(keys, keys)
  # Short or rarely endorsed columns can agree by chance.
  copies <- Filter(function(j) {
    counts <- tabulate(keys[[j]])
    lfactorial(sum(counts)) - sum(lfactorial(counts)) > 2 * log(length(keys)) + 10
  }, which(first != seq_along(keys)))
  new_redundancy(copies, "copy", as.list(first[copies]))
}

#' Complete rows in which to look for linear dependence, standardised
#' @inheritParams find_totals
#' @returns A numeric matrix whose column names are the usable `features`, or `NULL`.
#' @noRd
sample_complete_rows <- function(table, features) {
  if (length(features) < 2) return(NULL)
  # A row with wild values would dominate every column that has one, and make them look alike.
  x <- vapply(rlang::set_names(table$cells[features], features), function(cells) {
    fences <- compute_fences(sort.int(cells, method = "quick"))
    replace(cells, which(abs(cells - mean(fences)) > 2 * diff(fences)), NA)
  }, double(table$rows))
  x <- x[stats::complete.cases(x), , drop = FALSE]
  if (nrow(x) < length(features) + 10) return(NULL)
  x <- x[sample_evenly(seq_len(nrow(x)), 3 * ncol(x) + 100), , drop = FALSE]
  # A column with one dominant value can match others by chance.
  is_usable <- apply(x, 2, function(cells) sum(cells != stats::median(cells))) >= 5
  x <- scale(x[, is_usable, drop = FALSE])
  if (ncol(x) > 1 && all(is.finite(x))) x
}

#' Columns that are a linear combination of two or more others, or of one after rounding
#' @inheritParams find_copies
#' @param features An integer vector: the columns to consider.
#' @noRd
find_totals <- function(table, features) {
  x <- sample_complete_rows(table, features)
  if (is.null(x)) return(new_redundancy())
  features <- as.integer(colnames(x))
  decomposition <- qr(x, tol = dependence_tolerance)
  totals <- new_redundancy()
  for (dependent in decomposition$pivot[-seq_len(decomposition$rank)]) {
    relation <- replace(qr.coef(decomposition, x[, dependent]), dependent, -1)
    involved <- which(abs(relation) > 2 * dependence_tolerance)
    # The total is the one column whose sign differs. Parts of a fixed whole all share a sign.
    has_minority_sign <- sign(relation[involved]) * sum(sign(relation[involved])) < 0
    if (length(involved) > 2 && !any(has_minority_sign) && sum(sign(relation[involved])) != 0) next
    total <- if (sum(has_minority_sign) == 1) involved[has_minority_sign] else dependent
    if (features[total] %in% totals$feature) total <- dependent
    totals <- vctrs::vec_rbind(totals, new_redundancy(
      features[total], if (length(involved) > 2) "total" else "copy",
      list(features[setdiff(involved, total)])
    ))
  }
  totals
}

#' Sets of binary columns of which no row has two, although many would by chance
#' @inheritParams find_totals
#' @returns A list of integer vectors.
#' @noRd
find_one_hot_blocks <- function(table, features) {
  if (length(features) < 2) return(list())
  is_set <- vapply(table$cells[features], \(x) x %in% max(x, na.rm = TRUE), logical(table$rows))
  is_exclusive <- crossprod(is_set) == 0
  counts <- colSums(is_set)
  blocks <- list()
  remaining <- order(-counts)
  while (length(remaining) > 1) {
    block <- remaining[1]
    for (other in remaining[-1]) if (all(is_exclusive[other, block])) block <- c(block, other)
    expected_overlap <- (sum(counts[block])^2 - sum(counts[block]^2)) / (2 * table$rows)
    if (expected_overlap < 10) block <- block[1]
    if (length(block) > 1) blocks <- c(blocks, list(features[sort(block)]))
    remaining <- setdiff(remaining, block)
  }
  blocks
}

#' @inheritParams find_copies
#' @returns A tibble: each redundant `feature`, its `problem`, and the features that are its
#'   `sources`. A one-hot block's sources are the whole block.
#' @noRd
find_redundant_features <- function(table) {
  table <- slice_rows(table, sample_evenly(seq_len(table$rows), max_redundancy_rows))
  copies <- find_copies(table)
  is_observed <- table$rows - count_blanks_cpp(table$cells) > 3
  numeric <- setdiff(which(table$schema$type != "nominal" & is_observed), copies$feature)
  if (length(numeric) > max_redundancy_features) return(copies)
  blocks <- find_one_hot_blocks(table, numeric[table$schema$distinct[numeric] == 2])
  vctrs::vec_rbind(
    copies, find_totals(table, setdiff(numeric, unlist(blocks))),
    new_redundancy(unlist(blocks), "one-hot block", rep(blocks, lengths(blocks)))
  )
}
