# The low-rank study's two tasks: which known cells to mask, and how to score the imputed values for
# them. A mask is always a list with one ascending vector of rows for each feature.

imputation_tasks <- c("entries", "instruments")

#' The tasks to run: those asked for, or by default those that the data allow
#' @param task The user's argument, or `NULL` for the default.
#' @param table An encoded table.
#' @param instrument The user's argument.
#' @returns A list of functions, named by task. Each is like `mask_entries()`, without its `table`.
#' @noRd
make_task_maskers <- function(task, table, instrument) {
  instruments <- get_item_instruments(instrument, table$schema)
  observed <- find_observed_instruments(table, instruments)
  observed <- observed[, colnames(observed) != "other", drop = FALSE]
  eligible <- which(rowSums(!observed) == 0)
  reason <- if (ncol(observed) < 2) {
    "it needs at least two instruments, which `instrument` can name"
  } else if (length(eligible) < 5) {
    "it needs at least five subjects who answered every instrument"
  }
  tasks <- check_choice(task %||% imputation_tasks, imputation_tasks, several = TRUE, arg = "task")
  if ("instruments" %in% tasks && !is.null(reason)) {
    if (!is.null(task)) signal_error("instruments", "Can't hide whole instruments: {reason}.")
    signal_message("one_task", c(i = "Left out the task of whole instruments: {reason}."))
    tasks <- "entries"
  }
  list(
    entries = function(...) mask_entries(table, ...),
    instruments = function(...) mask_instruments(table, instruments, eligible, ...)
  )[tasks]
}

#' @param table An encoded table.
#' @param folds A whole number: 1 for the study's test set, or how many parts to divide all into.
#' @returns A list with the masked cells of each fold.
#' @noRd
mask_entries <- function(table, folds = 1) {
  observed_rows <- lapply(table$cells, function(cells) which(!is.na(cells)))
  parts <- if (folds == 1) 10 else folds
  part <- lapply(observed_rows, function(rows) {
    fold_indices <- rep_len(sample.int(parts), length(rows))
    fold_indices[sample.int(length(rows))]
  })
  lapply(seq_len(folds), function(fold) {
    keep_one_observed_value(
      Map(function(rows, part) rows[part == fold], observed_rows, part), table
    )
  })
}

#' @inheritParams mask_entries
#' @param instruments A character vector, one for each feature.
#' @param eligible An integer vector: the rows that answered every instrument.
#' @noRd
mask_instruments <- function(table, instruments, eligible, folds = 1) {
  rows <- eligible[sample.int(length(eligible))]
  # Some must keep every instrument, or nothing would link them.
  if (folds == 1) rows <- utils::head(rows, ceiling(min(0.15 * table$rows, 0.8 * length(rows))))
  lapply(seq_len(folds), function(fold) {
    tested <- rows[seq_along(rows) %% folds == fold - 1]
    masked_instruments <- rep_len(sample(setdiff(instruments, "other")), length(tested))
    keep_one_observed_value(Map(function(cells, instrument_name) {
      sort(tested[masked_instruments == instrument_name & !is.na(cells[tested])])
    }, table$cells, instruments), table)
  })
}

# No method can impute a column that has no answer left.
keep_one_observed_value <- function(masked, table) {
  masked <- Map(function(rows, cells) {
    if (length(rows) == sum(!is.na(cells))) rows[-1] else rows
  }, masked, table$cells)
  if (sum(lengths(masked)) == 0) {
    signal_error(
      "too_few_rows", "There are too few answers to hide some. Use more rows, or fewer folds."
    )
  }
  masked
}

mask_cells <- function(table, masked) {
  table$cells <- Map(replace, table$cells, masked, NA)
  table
}

#' Compare imputed values with the answers
#' @param table An encoded table, with the answers in it.
#' @param rows,imputed_values Lists with one vector for each feature.
#' @returns A list: `kappa`, `mae`, the number `n` of cells, and the `confusion` matrix.
#' @noRd
score_imputations <- function(table, rows, imputed_values) {
  schema <- table$schema
  actual <- Map(`[`, table$cells, rows)
  ordered <- schema$type %in% c("ordinal", "binary")
  imputed_values[ordered] <- Map(round_to_levels, imputed_values[ordered], schema$levels[ordered])
  errors <- mapply(function(actual, imputed, cells, type) {
    if (type == "nominal") return(sum(actual != imputed))
    unit <- if (type == "continuous") stats::sd(cells, na.rm = TRUE) else 1
    if (isTRUE(unit > 0)) sum(abs(actual - imputed)) / unit else 0
  }, actual, imputed_values, table$cells, schema$type)
  # Counted from each item's lowest level, 0-3 and 1-4 scales pool fairly.
  steps <- function(values) unlist(Map(`-`, values[ordered], schema$lower[ordered]))
  c(
    list(mae = sum(errors) / sum(lengths(rows)), n = sum(lengths(rows))),
    compute_ordinal_agreement(as.double(steps(actual)), as.double(steps(imputed_values)))
  )
}

compute_ordinal_agreement <- function(actual, imputed) {
  levels <- sort(union(actual, imputed))
  counts <- cross_tabulate(
    match(actual, levels), factor(match(imputed, levels), seq_along(levels)), length(levels)
  )
  dimnames(counts) <- list(actual = levels, imputed = levels)
  list(
    kappa = if (length(levels) > 1) weighted_kappa(actual, imputed) else NA_real_,
    confusion = counts
  )
}
