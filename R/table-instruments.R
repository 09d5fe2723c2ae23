# Which instrument each feature belongs to.

#' Each feature's instrument, with `NA` for none, or `NULL` if features are to count equally
#' @param instrument The user's argument: `NULL`, `FALSE`, or a character vector.
#' @param schema A tibble.
#' @noRd
resolve_instruments <- function(instrument, schema) {
  if (isFALSE(instrument)) return(NULL)
  if (is.null(instrument)) return(get_declared_instruments(schema) %||% find_questionnaires(schema))
  if (!(is.character(instrument) || is.factor(instrument)) || is.null(names(instrument))) {
    signal_error("argument", c(
      "{.arg instrument} must be a named character vector, {.code NULL} or {.code FALSE}.",
      i = "For example, {.code c(sleep = \"mood\", appetite = \"mood\", panic = \"anxiety\")}."
    ))
  }
  instruments <- as.character(instrument)[match_normalised_names(schema$name, names(instrument))]
  if (anyNA(instruments)) {
    signal_error(
      "missing_column",
      "{.arg instrument} has no entry for {.val {schema$name[is.na(instruments)]}}."
    )
  }
  instruments
}

get_declared_instruments <- function(schema) {
  if (!all(is.na(schema[["instrument"]]))) schema$instrument
}

# Two or more sets of discrete items, which together are most of the features.
find_questionnaires <- function(schema) {
  instruments <- infer_instruments(schema$name)
  instruments[instruments %in% instruments[schema$distinct > max_ordinal_span]] <- NA
  has_several <- vctrs::vec_unique_count(instruments[!is.na(instruments)]) > 1
  if (has_several && mean(is.na(instruments)) < 0.5) instruments
}
