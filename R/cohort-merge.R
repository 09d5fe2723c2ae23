# Assigns each raw table's rows to the cohort's, and merges the values of the same cell.

# Stata and SPSS may store a measurement in single precision.
agreement_tolerance <- 2e-7

#' Give each raw table the cohort's rows that it maps to
#' @param tables A list of raw tables with their `ids`, and their `visits` if they have any.
#' @param merge A flag: rows with the same key become one.
#' @returns A list: the `tables`, where row `take[i]` goes `to[i]`, and the cohort's `ids`.
#' @noRd
assign_row_indices <- function(tables, merge) {
  sizes <- vapply(tables, function(raw_table) length(raw_table$rows), 1L)
  ids <- as.character(unlist(lapply(tables, `[[`, "ids")))
  visits <- unlist(
    lapply(tables, function(raw_table) raw_table$visits %||% rep("", length(raw_table$rows)))
  )
  # What was recorded once for a subject, such as an intake form, belongs to each of its visits.
  is_visit_invariant <- unlist(
    lapply(
      tables, function(raw_table) rep_len(raw_table$is_visit_invariant, length(raw_table$rows))
    )
  )
  spread <- is_visit_invariant & !is.na(ids) & ids %in% ids[!is_visit_invariant]
  is_unmerged <- is.na(ids) | !merge
  source_rows <- which(!spread)
  to <- as.vector(vctrs::vec_group_id(vctrs::data_frame(
    id = ids, visit = as.character(visits), row = seq_along(ids) * is_unmerged
  )[source_rows, ]))
  cohort_ids <- ids[source_rows][!duplicated(to)]
  subjects <- vctrs::vec_group_loc(cohort_ids)
  targets <- subjects$loc[match(ids[spread], subjects$key)]
  take <- c(source_rows, rep(which(spread), lengths(targets)))
  to <- c(to, unlist(targets))
  by_table <- split(seq_along(take), factor(rep(seq_along(sizes), sizes)[take], seq_along(sizes)))
  tables <- Map(function(raw_table, indices, offset) {
    raw_table$take <- take[indices] - offset
    raw_table$to <- to[indices]
    in_order <- function(rows) identical(rows, seq_along(cohort_ids))
    raw_table$aligned <- in_order(raw_table$to) && in_order(raw_table$take)
    raw_table
  }, tables, by_table, cumsum(sizes) - sizes)
  list(tables = tables, ids = cohort_ids)
}

#' One column of the cohort, from the decoded columns that fill it
#' @param columns A list of decoded columns, each with its `table_index`.
#' @param tables A list from `assign_row_indices()`.
#' @param size A whole number: the cohort's rows.
#' @returns A list: the `values`, and the `conflicts`. Those have the `column`, the `row` of its
#'   raw table, and the row that they went `to`.
#' @noRd
merge_columns <- function(columns, tables, size) {
  source_tables <- tables[vapply(columns, `[[`, 1L, "table_index")]
  if (length(columns) == 1 && source_tables[[1]]$aligned) {
    return(list(values = vctrs::vec_slice(columns[[1]]$value, columns[[1]]$index)))
  }
  distinct <- lapply(columns, `[[`, "value")
  values <- vctrs::list_unchop(distinct)
  cells <- unlist(Map(function(column, raw_table, offset) {
    column$index[raw_table$take] + offset
  }, columns, source_tables, cumsum(lengths(distinct)) - lengths(distinct)))
  to <- unlist(lapply(source_tables, `[[`, "to"))
  missing_cells <- unlist(
    lapply(columns, function(column) column$absent %||% logical(length(column$value)))
  )
  responses <- which((!is.na(values) & !missing_cells)[cells])
  # A missing code that is recoded to a score still gives way to an answer.
  scored <- if (any(!is.na(values) & missing_cells)) which((!is.na(values) & missing_cells)[cells])
  selected <- rep(NA_integer_, size)
  ranked <- rev(c(responses, scored))
  selected[to[ranked]] <- cells[ranked]
  others <- responses[cells[responses] != selected[to[responses]]]
  conflicting <- to[others[!are_equal(values[cells[others]], values[selected[to[others]]])]]
  selected[conflicting] <- NA
  merged <- list(values = vctrs::vec_slice(values, selected))
  if (length(conflicting) > 0) {
    indices <- responses[to[responses] %in% conflicting]
    row_indices <- lapply(source_tables, `[[`, "take")
    merged$conflicts <- list(
      column = rep(seq_along(row_indices), lengths(row_indices))[indices],
      row = unlist(row_indices)[indices],
      to = to[indices]
    )
  }
  merged
}

are_equal <- function(a, b) {
  if (!rlang::is_bare_double(a)) return(a == b)
  a == b | (abs(a - b) <= agreement_tolerance * abs(a) & (a != round(a) | b != round(b)))
}

#' The conflicting values of a column that nobody validates, kept side by side as text
#' @param merged A list from `merge_columns()`.
#' @inheritParams merge_columns
#' @noRd
join_conflicts <- function(merged, columns) {
  conflicts <- merged$conflicts
  text <- if (is.numeric(merged$values)) {
    format_number(merged$values)
  } else {
    as.character(merged$values)
  }
  typed <- character(length(conflicts$row))
  for (indices in split(seq_along(typed), conflicts$column)) {
    column <- columns[[conflicts$column[indices[1]]]]
    typed[indices] <- get_column_text(column, column$index[conflicts$row[indices]])
  }
  joined <- join_by_row(typed, conflicts$to, length(text))
  replace(text, !is.na(joined), joined[!is.na(joined)])
}

#' The distinct texts that go to each row, separated by semicolons
#' @param text A character vector.
#' @param to An integer vector: the row of each.
#' @param size A whole number.
#' @noRd
join_by_row <- function(text, to, size) {
  pairs <- vctrs::vec_unique(vctrs::data_frame(text = text, to = to))
  joined <- rep(NA_character_, size)
  shared <- vctrs::vec_duplicate_detect(pairs$to)
  joined[pairs$to[!shared]] <- pairs$text[!shared]
  rows <- vctrs::vec_split(pairs$text[shared], pairs$to[shared])
  replace(joined, rows$key, stringi::stri_join_list(rows$val, "; "))
}

#' @param problem_sets A list of lists, each with a `table_index`, some of that table's `row`s, and
#'   their `item`, `value` and `problem`.
#' @param tables A list from `assign_row_indices()`.
#' @returns A tibble in the order of the files, that also has the cohort's row that each went `to`.
#' @noRd
build_problem_table <- function(problem_sets, tables) {
  sizes <- lengths(lapply(problem_sets, `[[`, "row"))
  field <- function(name) {
    unlist(Map(rep_len, lapply(problem_sets, `[[`, name), sizes), use.names = FALSE)
  }
  table_index <- as.integer(field("table_index"))
  collect_part <- function(part) unlist(lapply(tables, part), use.names = FALSE)
  indices <- c(0, cumsum(collect_part(function(x) length(x$rows))))[table_index] + field("row")
  problems <- tibble::new_tibble(list(
    source = collect_part(function(x) x$source)[table_index],
    row = collect_part(function(x) x$rows)[indices],
    id = collect_part(function(x) x$ids)[indices], item = as.character(field("item")),
    value = as.character(field("value")), problem = as.character(field("problem")),
    to = collect_part(function(x) x$to[match(seq_along(x$rows), x$take)])[indices]
  ))
  problems[order(indices), ]
}

#' Every rejected or conflicting cell of one item
#' @inheritParams join_conflicts
#' @param name A string.
#' @returns A list for `build_problem_table()`.
#' @noRd
list_item_problems <- function(merged, columns, name) {
  conflicts <- merged$conflicts
  if (is.null(conflicts) && !has_rejected_values(columns)) return(NULL)
  conflicts <- split(as.integer(conflicts$row), factor(conflicts$column, seq_along(columns)))
  Map(function(column, conflicting) {
    refused <- !is.na(column$problem)
    rejected <- if (any(refused)) which(refused[column$index])
    rows <- c(rejected, unique(conflicting))
    list(
      table_index = column$table_index, row = rows, item = name,
      value = get_column_text(column, column$index[rows]),
      problem = c(
        column$problem[column$index[rejected]], rep("conflict", length(unique(conflicting)))
      )
    )
  }, columns, conflicts)
}

list_missing_ids <- function(raw_table, table_index, id) {
  rows <- which(is.na(raw_table$ids))
  column <- raw_table$columns[[match(id, raw_table$names)]]
  value <- get_column_text(column, column$index[rows])
  list(table_index = table_index, row = rows, item = id, value = value, problem = "no id")
}
