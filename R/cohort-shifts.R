# Finds a site that codes an item 1-4 where the codebook or the other sites use 0-3.

# Each row's site: a column that says so, or else its file.
get_row_sites <- function(raw_table) {
  column <- raw_table$columns[which(
    matches_pattern(split_name_words(raw_table$names), site_pattern)
  )[1]][[1]]
  if (is.null(column)) return(rep(raw_table$source, length(raw_table$rows)))
  sites <- get_column_text(column)
  ifelse(is.na(sites), raw_table$source, paste("site", sites))[column$index]
}

diagnose_shifted_scales <- function(columns, tables) {
  sites <- lapply(tables, get_row_sites)
  names <- unique(unlist(sites))
  if (length(names) == 0 || length(names) > 1000) return(NULL)
  sites <- lapply(sites, match, names)
  shifts <- lapply(unname(columns), find_item_shifts, sites, length(names))
  if (all(lengths(shifts) == 0)) return(NULL)
  shifts <- vctrs::vec_rbind(!!!shifts, .names_to = "item")
  # Slight evidence counts when several items share it.
  group <- vctrs::vec_group_id(shifts[c("site", "by")])
  shifts <- shifts[(rowsum(as.double(shifts$sure), group) > 0 | tabulate(group) >= 3)[group], ]
  if (nrow(shifts) == 0) return(NULL)
  first <- shifts[1, ]
  scales <- sprintf(
    "%s as %s-%s, where %s %s-%s", format_enumeration(names(columns)[unique(shifts$item)], 5),
    first$lower + first$by, first$upper + first$by,
    if (first$declared) "the codebook has" else "the others use", first$lower, first$upper
  )
  new_diagnostic(
    "shifted_scale",
    sprintf("%s seems to code %s.", format_enumeration(names[unique(shifts$site)]), scales),
    "If so, they are all off by one. Correct the file, or recode them before `as_cohort()`.",
    sprintf("A site seems to code %s.", scales), is_fatal = any(shifts$declared & shifts$sure)
  )
}

#' The sites whose answers to an item lie one step off its scale
#' @param item_columns A list of the item's decoded columns.
#' @param sites A list of integer vectors: the site of each row of each raw table.
#' @param count A whole number: how many sites there are.
#' @noRd
find_item_shifts <- function(item_columns, sites, count) {
  spec <- item_columns[[1]]$rule
  possible <- if (is.null(spec)) {
    count > 1
  } else {
    has_rejected_values(item_columns) && spec$numeric && spec$whole
  }
  if (!possible) return(NULL)
  numbers <- lapply(
    item_columns, function(column) replace(column$number %||% double(), column$absent, NA)
  )
  scale <- if (is.null(spec)) infer_observed_scale(numbers) else get_declared_scale(numbers, spec)
  if (is.null(scale)) return(NULL)
  counts <- 0
  for (i in seq_along(item_columns)) {
    cells <- (match(numbers[[i]], scale)[item_columns[[i]]$index] - 1) * count +
      sites[[item_columns[[i]]$table_index]]
    counts <- counts + tabulate(cells, count * length(scale))
  }
  counts <- matrix(counts, count)
  find_shifts <- if (is.null(spec)) find_site_shifts else find_codebook_shifts
  shifts <- find_shifts(counts, scale)
  if (nrow(shifts) > 0) vctrs::data_frame(shifts, declared = !is.null(spec), .size = nrow(shifts))
}

# The item's scores and one step past each end, if any answer took such a step.
get_declared_scale <- function(numbers, spec) {
  endpoints <- if (spec$closed) range(spec$number[!spec$absent]) else c(spec$lower, spec$upper)
  steps <- endpoints + c(-1, 1)
  if (diff(endpoints) < max_ordinal_span && any(unlist(numbers) %in% steps)) steps[1]:steps[2]
}

infer_observed_scale <- function(numbers) {
  distinct_values <- distinct_values_cpp(as.double(unlist(numbers)))$values
  if (length(distinct_values) < 3) return(NULL)
  distinct_values <- drop_end_sentinels(distinct_values)
  if (length(distinct_values) > 2 && is_ordinal_run(distinct_values)) {
    distinct_values[1]:distinct_values[length(distinct_values)]
  }
}

#' @param counts A matrix: how often each site (row) gave each value of `scale` (column).
#' @param scale A numeric vector.
#' @noRd
find_codebook_shifts <- function(counts, scale) {
  last <- length(scale)
  beyond_counts <- c(counts[, last], counts[, 1])
  unused <- c(counts[, 2] + counts[, 1], counts[, last - 1] + counts[, last]) == 0
  result <- vctrs::data_frame(
    site = rep(seq_len(nrow(counts)), 2), by = rep(c(1, -1), each = nrow(counts)),
    sure = beyond_counts >= 2, lower = scale[2], upper = scale[last - 1]
  )
  result[beyond_counts > 0 & unused, ]
}

find_site_shifts <- function(counts, scale) {
  last <- length(scale)
  high <- counts[, 1] == 0 & counts[, last] > 0
  low <- counts[, last] == 0 & counts[, 1] > 0
  sizes <- rowSums(counts)
  # The chance that each side would miss the other's end, if all drew on the same answers.
  chance <- (1 - sum(counts[, 1]) / sum(sizes))^sum(sizes[high]) *
    (1 - sum(counts[, last]) / sum(sizes))^sum(sizes[low])
  split <- any(high) && any(low) && !any(counts[, 1] > 0 & counts[, last] > 0) && chance < 0.01
  is_upward <- sum(sizes[high]) <= sum(sizes[low])
  site <- which(split & if (is_upward) high else low)
  vctrs::data_frame(
    site = site, by = if (is_upward) 1 else -1, sure = chance < 1e-4, lower = scale[2 - is_upward],
    upper = scale[last - is_upward], .size = length(site)
  )
}
