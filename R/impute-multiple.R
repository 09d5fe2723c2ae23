#' Multiple imputation
#'
#' Completes the data `m` times, for an analysis whose intervals allow for what is missing. Each
#' completion refits [fit_imputer()]'s model to a bootstrap sample, so the items' parameters vary as
#' well as the subjects' scores and the answers. Every pair of columns keeps a link of its own, so
#' that a weak effect, such as a treatment's on an outcome, is not shrunk away.
#'
#' The draws assume that answers are missing at random, given the columns in the model. Leave in
#' every outcome and covariate that the analysis will use. The model has no interactions: to test
#' one with a category, impute each of its groups separately.
#' @inheritSection impute_missing Consistency
#' @inheritParams fit_imputer
#' @param m A whole number: how many completions.
#' @param features A [tidyselect][tidyselect::language] expression. `NULL` takes every usable
#'   column, a codebook's covariates included.
#' @param group A column name, bare or quoted, or `NULL`. Rows that share its value, such as a
#'   patient's visits, are resampled together.
#' @returns A data frame in the long form of [mice::as.mids()]. `.imp` is 0 for the incomplete data
#'   and then 1 to `m`. `.id` is the row number, and each block has the rows in the same order.
#' @examples
#' set.seed(1)
#' long <- impute_multiple(airquality, m = 5)
#' head(long[long$.id == 5, ])
#' @examplesIf requireNamespace("mice", quietly = TRUE)
#' summary(mice::pool(with(mice::as.mids(long), lm(Ozone ~ Temp + Wind))))
#' @export
impute_multiple <- function(data, m = 20, features = NULL, group = NULL, rank = 24, iterations = 30,
                            instrument = NULL, threads = getOption("phenostrata.threads", 2)) {
  m <- check_count(m, max = 1000)
  input <- prepare_input(
    data, rlang::enquo(features), list(group = rlang::enquo(group)),
    keep_constant = TRUE, covariates = TRUE
  )
  check_long_form(input$data, m)
  check_instrument_overlap(input$table, instrument)
  constraints <- infer_constraints(input)
  table <- constraints$table
  members <- vctrs::vec_group_loc(get_group_indices(input))$loc
  tasks <- tibble::tibble(seed = replicate(m, new_seed()), rows = lapply(seq_len(m), function(i) {
    rows <- unlist(members[sample.int(length(members), replace = TRUE)])
    rows[sample_rows(length(rows), max_imputer_rows)]
  }))
  draws <- distribute_tasks(
    tasks, draw_bootstrap_imputations, table, rank, iterations, threads = threads
  )
  completions <- lapply(
    draws, \(draw) insert_imputed_values(NULL, input, apply_constraints(constraints, draw))
  )
  blocks <- lapply(c(list(mask_missing_codes(input)), completions), unclass)
  columns <- lapply(seq_along(input$data), function(j) stack_column(lapply(blocks, `[[`, j)))
  index <- list(.imp = rep(0:m, each = table$rows), .id = rep(seq_len(table$rows), m + 1))
  # Not a tibble, because as.mids() sets row names.
  vctrs::new_data_frame(c(index, rlang::set_names(columns, names(input$data))))
}

#' @param tasks A tibble: for each completion, the `rows` to fit and a `seed` for its draw.
#' @inheritParams fit_factor_model
#' @returns A list with each completion's imputed values.
#' @noRd
draw_bootstrap_imputations <- function(tasks, table, rank, iterations, threads) {
  lapply(cli::cli_progress_along(tasks$seed, "Imputing"), function(i) {
    sample <- slice_rows(table, tasks$rows[[i]])
    model <- if (has_missing_values(table)) {
      fit_factor_model(sample, threads, rank, iterations, links = "all")
    }
    draw_missing_values(table, model, threads, tasks$seed[i])
  })
}

# mice knows a missing value only as NA.
mask_missing_codes <- function(input) {
  data <- input$data
  for (j in which(count_blanks_cpp(input$table$cells) > 0)) {
    name <- input$table$schema$name[j]
    rows <- which(is.na(input$table$cells[[j]]) & !is.na(unclass(data[[name]])))
    if (length(rows) > 0) is.na(data[[name]]) <- rows
  }
  data
}

check_long_form <- function(data, m) {
  reserved <- intersect(c(".imp", ".id"), names(data))
  if (length(reserved) > 0) {
    signal_error(
      "duplicate_names", "{.arg data} already has {.val {reserved}}. Rename or remove {?it/them}."
    )
  }
  unusable <- names(data)[make.names(names(data)) != names(data)]
  if (length(unusable) > 0) {
    signal_warning("column_name", c(
      "{.fn mice::as.mids} needs syntactic column names, unlike {format_enumeration(unusable)}.",
      i = "To pool with mice, first use {.code names(data) <- make.names(names(data))}."
    ))
  }
  check_gigabytes(
    16 * (m + 1) * nrow(data) * length(data), sprintf("%s copies of the data", m + 1),
    "fewer completions or columns"
  )
}

#' One column's completions end to end, with attributes such as a variable label kept
#' @param parts A list of vectors.
#' @noRd
stack_column <- function(parts) {
  stacked <- vctrs::list_unchop(parts)
  kept <- attributes(parts[[1]])
  dropped <- setdiff(names(kept), c(names(attributes(stacked)), "names", "dim", "dimnames", "tsp"))
  attributes(stacked)[dropped] <- kept[dropped]
  stacked
}
