# Writes imputed values back into the user's own object.

#' Write imputed values into the user's own object, and change nothing else in it
#' @param original What the user passed. It is filled if it is a data frame or matrix that was read
#'   as it stood. Otherwise `input$data` is.
#' @param input A list with that `data` as a tibble, and its encoded `table`.
#' @param imputed_values A list.
#' @noRd
insert_imputed_values <- function(original, input, imputed_values) {
  if (!(is.data.frame(original) || is.matrix(original)) || isTRUE(input$reread)) {
    original <- input$data
  }
  schema <- input$table$schema
  indices <- match_normalised_names(schema$name, names(input$data))
  rows <- find_missing_rows(input$table)
  changed <- which(lengths(rows) > 0)
  columns <- Map(function(x, j) {
    insert_values(x, rows[[j]], imputed_values[[j]], get_schema_row(schema, j))
  }, unclass(input$data)[indices[changed]], changed)
  if (is.matrix(original)) {
    for (j in seq_along(changed)) original[, indices[changed[j]]] <- columns[[j]]
  } else if (inherits(original, "data.table")) {
    # set() drops a key or an index that the new values invalidate.
    original <- data.table::copy(original)
    for (j in seq_along(changed)) {
      data.table::set(original, j = indices[changed[j]], value = columns[[j]])
    }
  } else if (length(changed) > 0) {
    original[indices[changed]] <- columns
  }
  original
}

#' @param x A column of the user's data.
#' @param rows An integer vector.
#' @param cells A double vector of encoded values, one for each of `rows`.
#' @param column A list: the feature's row of the schema.
#' @noRd
insert_values <- function(x, rows, cells, column) {
  x <- restore_training_type(x, column)
  if (is.null(column$labels)) {
    return(replace_cells(x, rows, convert_unit(cells, column[["unit"]], get_unit(x), column$name)))
  }
  # A level that the fit never saw is a missing value to the model, but it is still the user's
  # answer.
  original <- get_column_values(x, column$name)[rows]
  is_missing <- is.na(original) | (is.character(x) & is_missing_word(original))
  cells <- cells[is_missing]
  if (!is.null(column[["fallback"]])) cells <- column$fallback[cells]
  values <- column$labels[cells]
  value_labels <- get_value_labels(x)
  if (!is.null(value_labels) || (is.numeric(x) && is.character(values))) {
    codes <- as.character(value_labels$code)[match(values, value_labels$label)]
    codes[is.na(codes)] <- as.character(column[["synonyms"]])[cells[is.na(codes)]]
    values <- ifelse(is.na(codes), values, codes)
  }
  replace_cells(x, rows[is_missing], values)
}

#' Give a new batch's column the training levels, and the training type if it has no value
#' @inheritParams insert_values
#' @noRd
restore_training_type <- function(x, column) {
  if (is.numeric(x)) return(x)
  is_ordered <- column$type == "ordinal"
  levels <- column[["factor_levels"]] %||% if (is_ordered) column$labels
  if (is.factor(x)) return(add_training_levels(x, levels, is_ordered))
  if (is.object(x) || !all(is.na(x))) return(x)
  if (!is.null(levels)) return(factor(x, levels, ordered = is_ordered))
  if (isTRUE(column[["unit"]] %in% names(seconds_per_unit))) {
    return(as.difftime(as.double(x), units = column$unit))
  }
  if (is.null(column$labels)) as.double(x) else x
}

add_training_levels <- function(x, levels, is_ordered) {
  if (all(levels %in% as_utf8(levels(x)))) return(x)
  matches <- match_normalised_names(levels(x), levels)
  levels(x)[!is.na(matches)] <- levels[matches[!is.na(matches)]]
  factor(x, union(levels, levels(x)), ordered = is_ordered || is.ordered(x))
}

#' @param x A column.
#' @param rows An integer vector.
#' @param values A vector of numbers or labels, one for each of `rows`.
#' @returns `x` with its type and attributes, unless it cannot hold the values.
#' @noRd
replace_cells <- function(x, rows, values) {
  if (inherits(x, "Period")) return(replace(x, rows, lubridate::seconds_to_period(values)))
  kept <- attributes(x)
  if (is.factor(x)) {
    kept$levels <- union(levels(x), values[!is.na(values)])
    values <- match(values, kept$levels, incomparables = NA)
  } else if (is.logical(x) && all(values %in% c("TRUE", "FALSE"))) {
    values <- as.logical(values)
  } else if (is.numeric(x) && are_numbers(values)) {
    values <- as.double(values)
    if (!inherits(x, "integer64")) return(fill_numbers_cpp(x, rows, values))
  }
  if (inherits(x, "integer64")) return(replace(x, rows, values))
  attributes(x) <- NULL
  x[rows] <- values
  attributes(x) <- kept
  x
}

are_numbers <- function(x) is.numeric(x) || identical(is.na(as_number(x)), is.na(x))
