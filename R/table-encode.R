# The encoded table: a schema, and one double vector of numbers or level codes for each feature.
# A fit stores the schema, and reads new data through it. If a codebook says when items apply,
# `inapplicable` has for each feature the rows whose blanks are not missing values.

#' @param columns A named list of results from `describe_column()`.
#' @noRd
new_table <- function(columns) build_table(transpose_columns(columns), columns)

#' The same descriptions as one vector or list for each field
#' @inheritParams new_table
#' @noRd
transpose_columns <- function(columns) {
  field <- function(name) unname(lapply(columns, `[[`, name))
  scalars <- rlang::set_names(c("type", "lower", "upper", "resolution", "distinct"))
  c(
    list(name = names(columns)), lapply(scalars, function(name) unlist(field(name))),
    lapply(rlang::set_names(c("labels", "levels", "cells")), field)
  )
}

join_fields <- function(first_fields, others, in_order) {
  if (length(others$name) == 0) return(first_fields)
  fields <- Map(c, first_fields, others[names(first_fields)])
  lapply(fields, `[`, order(match(fields$name, in_order)))
}

#' @param fields A list from `transpose_columns()`.
#' @param columns A named list: the descriptions that may have more to store. Those are a label's
#'   `synonyms` (its code), the `factor_levels`, the `unit`, and the labelled `valid_range`.
#' @noRd
build_table <- function(fields, columns) {
  count <- length(fields$name)
  schema <- tibble::new_tibble(c(
    fields[c("name", "type", "lower", "upper", "resolution", "distinct", "labels", "levels")],
    list(weight = rep(1, count), asymmetric = logical(count), clipped = logical(count))
  ))
  for (field in c("synonyms", "factor_levels", "unit", "valid_range")) {
    values <- lapply(columns, `[[`, field)
    if (any(lengths(values) > 0)) schema[[field]] <- unname(values[fields$name])
  }
  list(schema = schema, cells = fields$cells, rows = length(fields$cells[[1]]))
}

#' A table in which every column is nominal, whatever its values look like
#' @param columns A named list of vectors of labels, none of them empty.
#' @noRd
encode_as_nominal <- function(columns) {
  new_table(Map(function(x, name) {
    values <- get_column_values(x, name)
    describe_labels(values, sort_distinct(values), "nominal")
  }, columns, names(columns)))
}

#' Encode data through a stored schema, matching columns by name and levels by label
#' @param data A tibble.
#' @param schema A tibble, from `new_table()`.
#' @param trusted A flag: these are the training data, which have been checked already.
#' @noRd
encode_table <- function(data, schema, trusted = FALSE) {
  indices <- match_normalised_names(schema$name, names(data))
  if (anyNA(indices)) {
    absent_names <- schema$name[is.na(indices)]
    signal_error("missing_column", columns = absent_names, c(
      "{.arg new_data} lacks the column{?s} {.val {absent_names}}.",
      i = "Add each feature that the fit used. It can be all {.code NA} if it was not measured."
    ))
  }
  cells <- columns <- unname(unclass(data)[indices])
  numbers <- lengths(schema$labels) == 0
  is_unclassed <- numbers & are_unclassed_numbers(columns)
  cells[is_unclassed] <- lapply(columns[is_unclassed], as.double)
  cells[!is_unclassed] <- lapply(which(!is_unclassed), function(j) {
    encode_column(columns[[j]], get_schema_row(schema, j), trusted)
  })
  checked <- which(numbers & !trusted)
  outside <- values_outside_cpp(cells[checked], schema$lower[checked], schema$upper[checked])
  specs <- if (any(lengths(outside) > 0)) get_declared_items(data)$rules[indices]
  for (i in which(lengths(outside) > 0)) {
    j <- checked[i]
    check_magnitudes(cells[[j]], schema$name[j], outside[[i]])
    if (inherits(columns[[j]], "AsIs")) next
    check_new_values(cells[[j]], unique(outside[[i]]), get_schema_row(schema, j), specs[[j]])
  }
  mark_inapplicable(list(schema = schema, cells = cells, rows = nrow(data)), data)
}

get_schema_row <- function(schema, j) lapply(unclass(schema), `[[`, j)

#' @param x The column.
#' @param column A list: its row of the schema.
#' @inheritParams encode_table
#' @noRd
encode_column <- function(x, column, trusted) {
  name <- column$name
  if (!is_atomic_column(x)) signal_error("value", "Column {.val {name}} must hold one value a row.")
  if (!is.null(column$labels)) return(encode_labels(x, column, trusted))
  values <- if (is.logical(x)) x else get_column_values(x, name)
  if (is.character(values)) {
    values[is_missing_word(values)] <- NA
    unreadable <- which(is.na(as_number(values)) & !is.na(values))
    if (length(unreadable) > 0) stop_text_in_numbers(values, unreadable[1], name)
  }
  convert_unit(as.double(values), get_unit(x), column[["unit"]], name)
}

#' Outside the fitted range, stop at a missing code and warn of an isolated outlier
#' @param values,outside Double vectors: the column, and its distinct values beyond that range.
#' @param spec The column's spec in the data's codebook, or `NULL`.
#' @inheritParams encode_column
#' @noRd
check_new_values <- function(values, outside, column, spec) {
  if (!is.null(spec)) outside <- outside[!is_allowed_value(outside, spec)]
  valid_range <- column[["valid_range"]]
  if (!is.null(valid_range)) outside <- outside[!is_between(outside, valid_range)]
  name <- column$name
  fitted <- c(column$lower, column$upper)
  run <- column$type == "ordinal"
  codes <- outside[is_distant_sentinel(outside, column$lower, column$upper, run)]
  if (length(codes) > 0) stop_sentinel_code(values, codes, name, fitted, is_new_data = TRUE)
  outliers <- outside[run & pmax(column$lower - outside, outside - column$upper) > 2]
  if (length(outliers) > 0) warn_isolated_outlier(values, outliers, name, fitted)
}

encode_labels <- function(x, column, trusted) {
  values <- get_column_values(x, column$name)
  distinct_values <- vctrs::vec_unique(values)
  distinct_values <- distinct_values[!is.na(distinct_values)]
  labels <- as.character(column$labels)
  value_labels <- get_value_labels(x)
  # One label at a time, so that a row's code never depends on the rest of its batch.
  codes <- match(
    as.character(value_labels$label)[match(distinct_values, value_labels$value)], labels
  )
  text <- as.character(distinct_values)
  codes[is.na(codes)] <- match(text[is.na(codes)], labels)
  codes[is.na(codes)] <- match_normalised_names(text[is.na(codes)], labels)
  codes[is.na(codes)] <- match_codes(text[is.na(codes)], column[["synonyms"]])
  unknown <- distinct_values[is.na(codes) & !is_missing_word(distinct_values)]
  if (length(unknown) > 0 && !trusted) {
    signal_warning("new_level", c(
      "Column {.val {column$name}} has {.val {unknown}}, which the fit does not know.",
      i = "The fit knows {.val {labels}}, and reads anything else as missing."
    ))
  }
  as.double(codes[match(values, distinct_values)])
}

#' Encoded cells as the numbers or labels that they stand for
#' @param cells A double vector.
#' @param labels A vector, or `NULL` for a column of numbers.
#' @noRd
decode_cells <- function(cells, labels) if (is.null(labels)) cells else labels[cells]

slice_rows <- function(table, rows) {
  if (identical(rows, seq_len(table$rows))) return(table)
  sliced <- list(schema = table$schema, cells = lapply(table$cells, `[`, rows), rows = length(rows))
  if (is.null(table$inapplicable)) return(sliced)
  sliced$inapplicable <- lapply(table$inapplicable, function(inapplicable_rows) {
    if (length(inapplicable_rows) == 0) return(inapplicable_rows)
    which(replace(logical(table$rows), inapplicable_rows, TRUE)[rows])
  })
  sliced
}

slice_columns <- function(table, columns) {
  sliced <- list(schema = table$schema[columns, ], cells = table$cells[columns], rows = table$rows)
  sliced$inapplicable <- table$inapplicable[columns]
  sliced
}

as_table_frame <- function(table) {
  vctrs::new_data_frame(rlang::set_names(table$cells, table$schema$name), n = table$rows)
}

#' How many answers a row needs to be given a cluster
#' @param features A whole number.
#' @noRd
get_min_observed_count <- function(features) {
  min(10, max(ceiling(features / 10), if (features > 4) 2))
}

#' The rows with enough answers to be clustered
#' @param table An encoded table.
#' @param min_rows A whole number: how many there must be.
#' @noRd
find_clusterable_rows <- function(table, min_rows = 2) {
  needed <- get_min_observed_count(length(table$cells))
  rows <- which(count_observed(table) >= needed)
  if (length(rows) < min_rows) {
    signal_error("too_few_rows", c(
      "The data have only {format_count(length(rows), 'row')} to cluster, and need at least
       {min_rows}.",
      i = if (length(rows) < table$rows) "A row counts if it has {format_count(needed, 'answer')}."
    ))
  }
  rows
}

#' The number of distinct rows, or any number from `min_count` up if there are that many
#' @param table An encoded table.
#' @param min_count A whole number.
#' @noRd
count_distinct_rows <- function(table, min_count) {
  corner <- slice_columns(table, seq_len(min(length(table$cells), 100)))
  corner <- slice_rows(corner, seq_len(min(table$rows, 20 * min_count)))
  distinct <- vctrs::vec_unique_count(as_table_frame(corner))
  if (distinct >= min_count) distinct else vctrs::vec_unique_count(as_table_frame(table))
}

round_to_levels <- function(values, levels) {
  levels[1 + findInterval(values, (levels[-1] + levels[-length(levels)]) / 2)]
}
