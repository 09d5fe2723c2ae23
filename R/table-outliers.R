# Entry errors and wrong units in continuous columns. A real subtype differs from them: its members
# agree with each other on another feature too.

# Decimal errors; inches, pounds and feet; glucose, cholesterol, triglycerides, creatinine and
# bilirubin between mg/dL and SI units; months, weeks and days in a year; minutes in an hour.
unit_factors <- c(
  10^(1:6), 2.54, 2.2046, 39.37, 30.48, 18.016, 38.67, 88.57, 17.1, 12, 52.14, 365.25, 60
)
min_outlier_rows <- 20
max_comparator_count <- 5000
# A group that is further than this from the others, in their standard deviations, stands apart.
min_group_distance <- 4

#' Whether two groups of a column are one quantity in two units
#' @param groups A list of two double vectors: the logarithms of the lower and the upper values.
#' @noRd
is_unit_conversion <- function(groups) {
  deviations <- vapply(groups, stats::sd, 1)
  log_ratio <- mean(groups[[2]]) - mean(groups[[1]])
  if (min(deviations) == 0 || log_ratio < min_group_distance * mean(deviations)) return(FALSE)
  tolerance <- 3 * sqrt(sum(deviations^2 / lengths(groups))) + 0.01
  # A change of unit keeps the spread of the logarithms. An added constant shrinks it by the ratio.
  is_scaled <- abs(diff(log(deviations))) < max(log_ratio / 2, 0.3)
  medians <- exp(vapply(groups, stats::median, 1))
  is_fahrenheit <- abs(medians[1] - 37) < 2 && abs(1.8 * medians[1] + 32 - medians[2]) < 1
  is_fahrenheit || (is_scaled && min(abs(log(unit_factors) - log_ratio)) < tolerance)
}

#' The smaller of a positive column's two groups, if it is the larger one in another unit
#' @param sorted A double vector, ascending.
#' @returns `NULL`, or a list: the `range` of the valid values, and the `problem`.
#' @noRd
find_unit_change <- function(sorted) {
  if (sorted[1] <= 0) return(NULL)
  logs <- log(sorted)
  count <- find_best_split_cpp(logs)
  groups <- list(logs[seq_len(count)], logs[-seq_len(count)])
  if (min(lengths(groups)) < 3 || !is_unit_conversion(groups)) return(NULL)
  cut <- sqrt(sorted[count] * sorted[count + 1])
  ratio <- exp(mean(groups[[2]]) - mean(groups[[1]]))
  is_decimal_error <- min(lengths(groups)) < 0.05 * length(logs) && abs(ratio - 10) < 1.5
  list(
    range = if (2 * count >= length(logs)) c(-Inf, cut) else c(cut, Inf),
    problem = if (is_decimal_error) "entry error" else "wrong unit"
  )
}

#' Cut points in the sparse tails of a column, from the innermost
#'
#' A cut lies in an empty stretch as wide as the central 80% of the values, with at most a tenth of
#' them beyond it. A skewed column has to show that stretch on the log scale too.
#' @inheritParams find_unit_change
#' @returns A list of two double vectors: the cuts in the lower and the upper tail.
#' @noRd
find_tail_cuts <- function(sorted) {
  find_breaks <- function(x) {
    width <- diff(get_quantiles(x, c(0.1, 0.9)))
    which(diff(x) > width & width > 0)
  }
  breaks <- find_breaks(sorted)
  if (length(breaks) > 0 && sorted[1] >= 0) {
    quantiles <- get_quantiles(sorted, c(0.1, 0.5, 0.9))
    is_skewed <- quantiles[3] - quantiles[2] > 1.5 * (quantiles[2] - quantiles[1])
    shift <- if (sorted[1] == 0) min(sorted[sorted > 0]) else 0
    if (is_skewed) breaks <- intersect(breaks, find_breaks(log(sorted + shift)))
  }
  cuts <- (sorted[breaks] + sorted[breaks + 1]) / 2
  is_lower <- breaks < length(sorted) / 2
  list(rev(cuts[is_lower]), cuts[!is_lower])
}

#' Whether some rows differ from the others on any of several columns
#' @param percentiles A numeric matrix: those rows' centred ranks from -0.5 to 0.5, with 0 for a
#'   missing value.
#' @param row_count A whole number: the rows that were ranked.
#' @noRd
is_corroborated <- function(percentiles, row_count) {
  if (ncol(percentiles) == 0) return(FALSE)
  count <- nrow(percentiles)
  means <- abs(colMeans(percentiles))
  # One or two rows cannot reach significance by ranks, so they have to be extreme elsewhere.
  if (count <= 2) return(sum(means > 0.49) >= max(2, ncol(percentiles) / 10))
  z <- means * sqrt(12 * count / (1 - count / row_count))
  max(z) > stats::qnorm(0.001 / ncol(percentiles), lower.tail = FALSE)
}

#' Whether a tail group is the rest of the column moved by a constant, as a subtype's marker is
#' @param group,others Double vectors.
#' @noRd
is_shifted_marker <- function(group, others) {
  ratio <- stats::sd(group) / stats::mad(others)
  length(group) >= max(8, 0.025 * length(others)) && isTRUE(ratio > 0.4 && ratio < 1.8)
}

#' Narrow a valid range from the outermost group of each tail inwards, until a group is real
#' @param cells,sorted Double vectors: the column, and its observed values in ascending order.
#' @param range A double vector of length 2.
#' @param is_genuine A function of row indices.
#' @noRd
trim_tails <- function(cells, sorted, range, is_genuine) {
  values <- sorted[sorted >= range[1] & sorted <= range[2]]
  cuts <- find_tail_cuts(values)
  for (side in which(lengths(cuts) > 0)) {
    sign <- c(-1, 1)[side]
    bounds <- sign * c(cuts[[side]], range[side])
    for (group in rev(seq_along(cuts[[side]]))) {
      rows <- which(sign * cells > bounds[group] & sign * cells <= bounds[group + 1])
      if (is_shifted_marker(cells[rows], values) || is_genuine(rows)) break
      range[side] <- cuts[[side]][group]
    }
  }
  range
}

#' The range of valid values in each column
#' @param table An encoded table.
#' @param skipped An integer vector: columns that repeat others, and so would repeat their errors.
#' @returns A list: `ranges`, a matrix with two rows, and each column's `problem`.
#' @noRd
find_valid_ranges <- function(table, skipped) {
  ranges <- matrix(c(-Inf, Inf), 2, length(table$cells))
  problem <- rep("entry error", ncol(ranges))
  is_measured <- table$schema$type == "continuous" & table$schema$distinct > max_ordinal_span
  continuous <- setdiff(which(is_measured), skipped)
  sorted <- lapply(table$cells[continuous], sort.int, method = "quick")
  continuous <- continuous[lengths(sorted) >= min_outlier_rows]
  sorted <- sorted[lengths(sorted) >= min_outlier_rows]
  changes <- lapply(sorted, find_unit_change)
  flagged <- c(skipped, continuous[lengths(changes) > 0])
  comparators <- setdiff(which(table$schema$type != "nominal"), flagged)
  comparators <- comparators[seq_along(comparators) <= max_comparator_count]
  delayedAssign("percentiles", vapply(table$cells[comparators], function(x) {
    ranks <- rank(x, na.last = "keep")
    replace((ranks - 0.5) / sum(!is.na(x)) - 0.5, is.na(x), 0)
  }, double(table$rows)))
  for (index in seq_along(continuous)) {
    j <- continuous[index]
    cells <- table$cells[[j]]
    is_genuine <- function(rows) {
      is_corroborated(percentiles[rows, comparators != j, drop = FALSE], table$rows)
    }
    change <- changes[[index]]
    if (!is.null(change) && !is_genuine(find_invalid_rows(cells, change$range))) {
      ranges[, j] <- change$range
      problem[j] <- change$problem
    }
    ranges[, j] <- trim_tails(cells, sorted[[index]], ranges[, j], is_genuine)
  }
  list(ranges = ranges, problem = problem)
}

find_invalid_rows <- function(cells, range) which(cells < range[1] | cells > range[2])

#' @param table An encoded table.
#' @param valid A list from `find_valid_ranges()`.
#' @returns A tibble with a row for each cell outside its column's range.
#' @noRd
list_invalid_cells <- function(table, valid) {
  features <- which(colSums(is.finite(valid$ranges)) > 0)
  rows <- lapply(features, function(j) find_invalid_rows(table$cells[[j]], valid$ranges[, j]))
  tibble::tibble(
    .row = as.integer(unlist(rows)), problem = rep(valid$problem[features], lengths(rows)),
    feature = rep(table$schema$name[features], lengths(rows)),
    value = as.double(unlist(Map(`[`, table$cells[features], rows)))
  )
}

#' @param table An encoded table.
#' @param artefacts A tibble with the `.row` and `feature` of each cell to set missing, or `NULL`.
#' @noRd
mask_invalid_cells <- function(table, artefacts) {
  if (is.null(artefacts)) return(table)
  rows <- split(artefacts$.row, match(artefacts$feature, table$schema$name))
  features <- as.integer(names(rows))
  table$cells[features] <- Map(replace, table$cells[features], rows, NA)
  table
}
