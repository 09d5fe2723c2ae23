# A raw table is one table as a file gave it. Each column holds its distinct values and an index
# into them, so that a value is read once however many rows have it.

#' @param source A string: the file, and the worksheet within it if there are several.
#' @param names A character vector.
#' @param columns A list from `new_text_column()` or `as_raw_column()`.
#' @param rows An integer vector: each row's number in the file.
#' @param ... Other fields: `typed` if numbers were stored as such, a `prefix` that the names may
#'   lack, their `endings` if they were nested, and what was `skipped`.
#' @noRd
new_raw_table <- function(source, names, columns, rows, ...) {
  check_table_size(length(names), length(rows), source)
  list(source = source, names = names, columns = unname(columns), rows = rows, ...)
}

check_table_size <- function(column_count, row_count, source) {
  if (column_count > max_features || as.double(column_count) * row_count > max_file_bytes / 2) {
    signal_error("too_large", c(
      "{.file {source}} has {format_count(column_count, 'field')} and
       {format_count(row_count, 'row')}.",
      i = "The limits are {format_thousands(max_features)} different fields, and
           {format_thousands(max_file_bytes / 2)} cells."
    ))
  }
}

#' `Map()` over columns. With very few rows most of them are alike, and those are worked out once.
#' @param f A function of a column.
#' @param columns A list.
#' @param rows A whole number: how many rows the columns have.
#' @param ... Vectors with a further argument for each column, on which no result may depend.
#' @noRd
map_columns <- function(f, columns, rows, ...) {
  group <- if (rows <= 3) vctrs::vec_group_id(unname(columns)) else seq_along(columns)
  results <- .mapply(f, lapply(list(columns, ...), `[`, !duplicated(group)), NULL)
  stats::setNames(results[group], names(columns))
}

new_skipped_rows <- function(description = character(), source = character()) {
  vctrs::data_frame(what = description, source = source, .size = length(description))
}

#' @param cells A character vector.
#' @param normalise A function that trims text, and gives `NA` for a blank.
#' @noRd
new_text_column <- function(cells, normalise = blank_to_na) {
  distinct <- index_distinct(cells)
  list(text = normalise(distinct$values), index = distinct$index)
}

new_number_column <- function(cells) {
  # Measurements repeat too seldom for an index to save any work.
  if (is.double(cells)) return(list(number = cells, index = seq_along(cells)))
  distinct <- index_distinct(cells)
  list(number = as.double(distinct$values), index = distinct$index)
}

get_distinct_values <- function(column) column[["text"]] %||% column[["number"]]

is_blank <- function(column) is.na(get_distinct_values(column))

#' The text of a column's distinct values. Numbers are spelt only when that is asked for.
#' @param column A list.
#' @param indices Positions among those values.
#' @noRd
get_column_text <- function(column, indices = NULL) {
  values <- get_distinct_values(column)
  if (!is.null(indices)) values <- values[indices]
  if (is.character(values)) values else format_number(values)
}

#' A column of a data frame
#' @param x A vector.
#' @param name A string.
#' @returns A list: `text` or `number`, and `index`. Labelled columns add their `value_labels`, and
#'   others their `original` values and any `unit`. Missing codes add each value's `labels`, and
#'   whether the file declares it `absent`.
#' @noRd
as_raw_column <- function(x, name) {
  if (!is_atomic_column(x)) {
    signal_error(
      "value", c("Column {.val {name}} must hold one value a row.", i = "Drop it, or unnest it.")
    )
  }
  raw_values <- get_raw_values(x, name)
  tags <- get_missing_tags(x)
  keys <- if (is.null(tags)) raw_values else vctrs::new_data_frame(list(raw_values, tags))
  distinct <- index_distinct(raw_values, keys)
  column <- list(index = distinct$index)
  if (is.character(raw_values)) {
    column$text <- blank_to_na(distinct$values)
  } else {
    column$number <- distinct$values
  }
  first <- integer(length(distinct$values))
  first[distinct$index] <- seq_along(raw_values)
  if (has_value_metadata(x) || !is.null(tags)) {
    column <- c(column, describe_codes(x, distinct$values, tags[first]))
  }
  if (!has_value_metadata(x) && !is.character(x)) {
    column$original <- tidy_original(vctrs::vec_slice(x, first), distinct$values)
    column$unit <- get_unit(x)
  }
  column
}

# Missing codes stay for now, since a recode may score them.
get_raw_values <- function(x, name) {
  if (inherits(x, "POSIXt")) return(format_date_time(x))
  is_text <- inherits(x, c("Date", "hms", "integer64")) || is.logical(x)
  if (is_text) as.character(x) else get_column_values(x, name, keep_codes = TRUE)
}

#' A column's distinct values in its own class, without what depends on its file's format
#' @param x,values Vectors: those values, and the same from `get_raw_values()`.
#' @noRd
tidy_original <- function(x, values) {
  if (is.factor(x) && anyNA(levels(x))) x <- factor(x, levels(x))
  if (is.double(x) && !is.object(x)) x[] <- values
  for (name in c("format.spss", "format.stata", "format.sas", "display_width")) {
    attr(x, name) <- NULL
  }
  x
}

# The letters of Stata's and SAS's extended missing values, such as .a, or NULL if there are none.
get_missing_tags <- function(x) {
  is_from_haven <- inherits(x, "haven_labelled") || isNamespaceLoaded("haven")
  if (!is_from_haven || !is.double(x) || isS4(x) || !anyNA(unclass(x))) return(NULL)
  tags <- haven::na_tag(as.vector(unclass(x)))
  if (!all(is.na(tags))) tags
}

#' @param x A vector.
#' @param values,tags Vectors: its distinct values, and any tags that those have.
#' @noRd
describe_codes <- function(x, values, tags) {
  value_labels <- get_value_labels(x)
  labels <- as.character(value_labels$label)[match(values, value_labels$value)]
  is_missing_code <- is_user_missing(values, x)
  if (!is.null(tags)) {
    codes <- attr(x, "labels", exact = TRUE) %||% double()
    tagged <- which(!is.na(tags))
    named <- as.character(names(codes))[match(tags[tagged], haven::na_tag(codes))]
    labels[tagged] <- ifelse(is.na(named), paste0(".", tags[tagged]), named)
    is_missing_code[tagged] <- TRUE
  }
  list(value_labels = value_labels, labels = labels, absent = is_missing_code)
}

format_date_time <- function(x) sub(" 00:00:00$", "", format(x, "%Y-%m-%d %H:%M:%S"))

#' @param data A data frame or matrix.
#' @param source A string.
#' @noRd
as_raw_table <- function(data, source) {
  if (is.matrix(data)) data <- as_matrix_frame(data)
  if (!is.data.frame(data)) as_input(data)
  names <- blank_to_na(names(data))
  names[is.na(names)] <- paste0("...", which(is.na(names)))
  columns <- map_columns(as_raw_column, unclass(data)[seq_along(data)], nrow(data), names)
  for (j in which(have_shared_labels(data))) columns[[j]]$shared <- TRUE
  new_raw_table(
    source, names, columns, seq_len(nrow(data)), typed = TRUE, earlier = get_cohort_metadata(data)
  )
}

#' @param names A character vector.
#' @param source A string.
#' @param keys A vector: what must differ between them.
#' @noRd
check_unique_names <- function(names, source, keys = names) {
  repeated <- unique(names[vctrs::vec_duplicate_detect(keys)])
  if (length(repeated) > 0) {
    signal_error("duplicate_names", c(
      "{.file {source}} has more than one column named {.val {repeated}}.",
      i = "Give each column its own name.",
      i = if ("Complete?" %in% names) "A REDCap export of labels needs its {.arg codebook}."
    ))
  }
}
