# The user's data as a tibble, which keeps a cohort's metadata.

max_features <- 100000

#' The user's data as a plain tibble, or as a cohort if it is one
#' @param data A data frame or matrix.
#' @param min_rows A whole number.
#' @param arg A string: the argument's name.
#' @noRd
as_input <- function(data, min_rows = 2, arg = "data") {
  if (missing(data)) {
    signal_error("argument", "{.arg {arg}} is needed: give a data frame or a matrix.")
  }
  if (is.matrix(data)) data <- as_matrix_frame(data)
  # A later := or setorder() would change the columns that a fit or a result shares with it.
  if (inherits(data, "data.table")) data <- data.table::copy(data)
  if (!is.data.frame(data)) {
    signal_error("argument", c(
      "{.arg {arg}} must be a data frame or a matrix, not {.obj_type_friendly {data}}.",
      i = if (inherits(data, "dist")) "{.fn cluster_pam} and {.fn cluster_hclust} take distances."
    ))
  }
  rows <- nrow(data)
  if (rows < min_rows) {
    signal_error("too_few_rows", c(
      "{.arg {arg}} has {if (rows == 0) 'no rows' else paste('only', format_count(rows, 'row'))}.",
      i = "At least {min_rows} rows are needed."
    ))
  }
  if (length(data) > max_features) {
    signal_error(
      "too_large", "{.arg {arg}} has over the limit of {format_thousands(max_features)} columns."
    )
  }
  columns <- unclass(data)[seq_along(data)]
  unnamed <- is.na(names(columns)) | !nzchar(names(columns))
  names(columns)[unnamed] <- paste0("...", which(unnamed))
  repeated <- unique(names(columns)[duplicated(names(columns))])
  if (length(repeated) > 0) {
    signal_error("duplicate_names", c(
      "{.arg {arg}} has more than one column named {.val {repeated}}.",
      i = "Give each column its own name."
    ))
  }
  new_cohort(tibble::new_tibble(columns, nrow = rows), get_cohort_metadata(data))
}

# as.data.frame() takes longer over a matrix of numbers than most methods do.
as_matrix_frame <- function(data) {
  if (is.object(data) || !is.numeric(data)) return(as.data.frame(data, stringsAsFactors = FALSE))
  names <- colnames(data) %||% character(ncol(data))
  names[!nzchar(names)] <- paste0("V", which(!nzchar(names)))
  vctrs::new_data_frame(stats::setNames(split_matrix_cpp(data), names), n = nrow(data))
}

get_cohort_metadata <- function(data) attr(data, "phenostrata_cohort", exact = TRUE)

#' @param data A data frame. Anything else is returned as it is.
#' @param metadata A list, or `NULL` to leave `data` as it is.
#' @noRd
new_cohort <- function(data, metadata) {
  if (is.null(metadata) || !is.data.frame(data)) return(data)
  attr(data, "phenostrata_cohort") <- metadata
  class(data) <- union("phenostrata_cohort", class(data))
  data
}

#' Add result columns to data, in place of any earlier ones of the same name
#' @param data,columns Tibbles with the same rows.
#' @noRd
add_columns <- function(data, columns) {
  kept <- unclass(data)[setdiff(names(data), names(columns))]
  new_cohort(tibble::new_tibble(c(kept, columns), nrow = nrow(columns)), get_cohort_metadata(data))
}

split_matrix <- function(matrix, prefix, suffixes = seq_len(ncol(matrix))) {
  columns <- lapply(seq_len(ncol(matrix)), function(j) matrix[, j])
  tibble::new_tibble(
    rlang::set_names(columns, sprintf("%s%s", prefix, suffixes)), nrow = nrow(matrix)
  )
}
