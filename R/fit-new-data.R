# Reads new data, which may be raw exports, as a fit's own cohort was read.

#' The data to predict for, as a tibble and encoded
#' @param fit A fit.
#' @param new_data A data frame or matrix, a character vector of paths, or `NULL` for the training
#'   data.
#' @returns A list: `data`, `table`, and whether the data were `reread`, as `read_new_data()` says.
#' @noRd
prepare_prediction <- function(fit, new_data) {
  check_fit(fit)
  if (is.null(new_data)) {
    return(list(data = get_training_data(fit), reread = FALSE, table = encode_training_data(fit)))
  }
  input <- read_new_data(new_data, fit)
  c(input, list(table = encode_table(input$data, fit$schema)))
}

#' New data, read as the fit's own cohort was
#' @param new_data A data frame or matrix, or a character vector of paths.
#' @param fit A fit.
#' @returns A list: the `data` as a tibble, and whether it was `reread`, and so may have other
#'   columns and values than `new_data`. A data frame always keeps its rows.
#' @noRd
read_new_data <- function(new_data, fit) {
  import <- fit[["reading"]]
  data <- if (!is_paths(new_data)) as_input(new_data, min_rows = 0, arg = "new_data")
  if (!is_paths(new_data) && is.null(import$codebook)) return(list(data = data, reread = FALSE))
  changed <- find_changed_features(fit)
  read <- if (is_paths(new_data)) {
    reread_files(new_data, import, changed)
  } else if (length(changed) == 0 && !has_same_recodes(data, fit)) {
    reread_frame(data, import)
  }
  read <- add_absent_features(read %||% data, fit)
  is_unchanged <- function(x, y) {
    convert <- if (is.numeric(x) && is.numeric(y)) as.double else as.character
    identical(convert(x), convert(y))
  }
  kept <- identical(read, data) ||
    (identical(names(read), names(data)) && all(mapply(is_unchanged, read, data)))
  list(data = read, reread = !kept)
}

# The features that no longer held what the codebook gives when the fit was made.
find_changed_features <- function(fit) {
  codebook <- fit[["reading"]]$codebook
  coded <- fit$schema$name %in% codebook$item[!codebook$type %in% c("text", "date")]
  undeclared <- coded & !(fit$schema[["declared"]] %||% TRUE)
  fit$schema$name[undeclared | fit$schema$name %in% fit[["reading"]]$derived]
}

# Whether data are a cohort whose features had the same recodes as the fit's.
has_same_recodes <- function(data, fit) {
  data_codebook <- get_cohort_metadata(data)$codebook
  if (is.null(data_codebook)) return(FALSE)
  fitted <- fit[["reading"]]$codebook
  shared <- intersect(intersect(fit$schema$name, names(data)), fitted$item)
  recodes <- function(x) lapply(unclass(x)[c("recode", "reverse")], `[`, match(shared, x$item))
  identical(recodes(data_codebook), recodes(fitted))
}

make_reimport_options <- function(import, ...) {
  new_import_options(
    import$codebook, if (isTRUE(import$merged)) import$id, import$visit,
    import$labels %||% TRUE, strict = TRUE, id_optional = TRUE,
    encoding = import[["encoding"]] %||% "UTF-8", units = import[["units"]], ...
  )
}

reread_files <- function(paths, import, changed) {
  if (length(changed) > 0) {
    signal_error("changed_column", columns = changed, c(
      "{.val {changed}} changed between reading and fitting, so a raw export can't be scored.",
      i = "Read it with {.fn read_cohort}, make the same changes, and predict for that."
    ))
  }
  options <- make_reimport_options(import)
  build_cohort(read_raw_tables(paths, options), options)
}

# Only the items are read. The rest of the user's table stays as it is.
reread_frame <- function(data, import) {
  options <- make_reimport_options(import, merge = FALSE, maybe_recoded = TRUE)
  headers <- new_raw_table("new_data", names(data), NULL, NULL)
  rows <- assign_item_names(headers, options$index)$item_rows
  is_item <- !is.na(rows)
  if (!any(is_item)) return(data)
  status <- names(data) %in% paste0(options$index$instrument, "_complete")
  read <- build_cohort(as_raw_tables(data[is_item | status], "new_data"), options)
  columns <- unclass(data)[seq_along(data)]
  items <- setdiff(drop_hidden_names(names(read)), get_cohort_metadata(read)$id)
  matches <- match_normalised_names(items, names(data))
  columns[ifelse(is.na(matches), items, names(data)[matches])] <- unclass(read)[items]
  new_cohort(tibble::new_tibble(columns, nrow = nrow(data)), get_cohort_metadata(read))
}

# An export may lack a whole instrument or module.
add_absent_features <- function(data, fit) {
  is_absent <- is.na(match_normalised_names(fit$schema$name, names(data)))
  unmeasured <- fit$schema$name[is_absent & fit$schema[["declared"]] %||% FALSE]
  if (all(is_absent) || length(unmeasured) == 0) return(data)
  signal_message(
    "unmeasured",
    c(i = "Not in {.arg new_data}, so taken as missing: {format_enumeration(unmeasured)}.")
  )
  empty_columns <- rlang::rep_named(unmeasured, list(rep(NA, nrow(data))))
  add_columns(data, tibble::new_tibble(empty_columns, nrow = nrow(data)))
}
