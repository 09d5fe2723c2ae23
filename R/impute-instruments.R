# Who answered which instrument.

min_linking_subjects <- 30

#' Each feature's instrument, with `"other"` for none
#' @param instrument The user's argument.
#' @param schema A tibble.
#' @noRd
get_item_instruments <- function(instrument, schema) {
  instrument <- instrument %||% get_declared_instruments(schema) %||% infer_instruments(schema$name)
  in_order <- is.null(names(instrument)) && length(instrument) == nrow(schema)
  if (in_order) names(instrument) <- schema$name
  indices <- match_normalised_names(schema$name, rlang::names2(instrument))
  if (!(is.character(instrument) || is.factor(instrument)) || all(is.na(indices))) {
    signal_error("argument", c(
      "{.arg instrument} must name each feature's instrument.",
      i = "Give {format_count(nrow(schema), 'string')} in the features' order, or name them by
           feature."
    ))
  }
  instruments <- as.character(instrument)[indices]
  replace(instruments, is.na(instruments) | instruments == "", "other")
}

#' A logical matrix: whether each row answered any of each instrument
#' @param table An encoded table.
#' @param instruments A character vector, one for each feature.
#' @noRd
find_observed_instruments <- function(table, instruments) {
  parts <- split(table$cells, factor(instruments, unique(instruments)))
  observed <- lapply(parts, function(columns) {
    unobserved <- seq_len(table$rows)
    for (cells in columns) unobserved <- unobserved[is.na(cells[unobserved])]
    replace(rep(TRUE, table$rows), unobserved, FALSE)
  })
  matrix(unlist(observed, use.names = FALSE), table$rows, dimnames = list(NULL, names(parts)))
}

#' Name the instruments that too few subjects answered together
#' @inheritParams find_observed_instruments
#' @param instrument The user's argument.
#' @returns A tibble of those pairs, with the number of `subjects` that each shares.
#' @noRd
check_instrument_overlap <- function(table, instrument) {
  instruments <- get_item_instruments(instrument, table$schema)
  # With no instruments to go by, each feature stands for one.
  is_single <- instruments == "other" | all(instruments == instruments[1])
  if (sum(is_single) <= 300) instruments[is_single] <- table$schema$name[is_single]
  observed <- find_observed_instruments(table, instruments)
  min_overlap <- min(min_linking_subjects, table$rows / 10)
  subjects <- colSums(observed)
  at_risk <- subjects + min(subjects) - table$rows < min_overlap
  # A single feature with few values is plainly weak, and would be named with every other.
  sparse <- subjects < min_overlap & colnames(observed) %in% instruments[is_single]
  observed <- observed[, at_risk & !sparse, drop = FALSE]
  patterns <- vctrs::vec_count(observed)
  shared <- crossprod(patterns$key * patterns$count, patterns$key)
  pairs <- which(shared < min_overlap & upper.tri(shared), arr.ind = TRUE)
  unlinked <- tibble::tibble(
    instrument_1 = as.character(colnames(observed)[pairs[, 1]]),
    instrument_2 = as.character(colnames(observed)[pairs[, 2]]),
    subjects = as.integer(shared[pairs])
  )
  if (nrow(unlinked) > 0) signal_message("unlinked", c("!" = "{format_unlinked(unlinked)}"))
  unlinked
}

format_unlinked <- function(unlinked) {
  if (NROW(unlinked) == 0) return(NULL)
  pairs <- sprintf(
    "%s with %s (%s)", unlinked$instrument_1, unlinked$instrument_2,
    format_count(unlinked$subjects, "subject")
  )
  paste0(
    "Too rarely seen together to be linked: ", format_enumeration(pairs, 5), ". ",
    "The data can't show how these relate, so don't rely on one to impute the other."
  )
}
