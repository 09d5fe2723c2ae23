max_imputer_rows <- 200000

#' Fit the default imputer
#'
#' Fits a low-rank model to ordinal, binary, nominal and continuous columns together. Each subject
#' keeps a Gaussian posterior for their scores, and dimensions that the data do not support are
#' dropped, so there is no rank to tune.
#'
#' Ordinal and binary items have a cumulative-logit likelihood and nominal ones a multinomial. A
#' column with more than 16 distinct values is Gaussian in its normal scores. The model also
#' estimates who favours a scale's middle answers, and which pairs of items agree more than the
#' scores explain. The fit is deterministic. Past 200,000 rows it uses a random 200,000.
#'
#' A message names any two instruments that under 30 subjects (or a tenth of a smaller cohort)
#' answered together. The data can't show how those relate, so what one says about the other rests
#' on the model alone.
#' @inheritParams gower_distance
#' @inheritParams missingness
#' @param rank A whole number up to 64: the most dimensions to use.
#' @param iterations A whole number: how many rounds of variational EM to run.
#' @returns A fit of class `phenostrata_imputer`. See [predict.phenostrata_imputer()].
#' @seealso [impute_missing()] fits and imputes in one call.
#' @examples
#' fit <- fit_imputer(airquality)
#' fit
#' predict(fit, airquality[5:6, ])
#' @export
fit_imputer <- function(data, features = NULL, rank = 24, iterations = 30, instrument = NULL,
                        threads = getOption("phenostrata.threads", 2)) {
  input <- prepare_input(data, rlang::enquo(features), keep_constant = TRUE)
  fields <- list(
    unlinked = check_instrument_overlap(input$table, instrument),
    model = fit_factor_model(input$table, threads, rank, iterations),
    gaps = count_missing(input$table), iterations = as.integer(iterations),
    totals = find_total_relations(input)
  )
  new_fit(input, fields, "imputer")
}

#' @param table An encoded table.
#' @param threads,rank,iterations Whole numbers.
#' @param links A string: `"clear"` for point predictions, or `"all"` for multiple imputation.
#' @noRd
fit_factor_model <- function(table, threads, rank = 24, iterations = 30, links = "clear") {
  rank <- check_count(rank, max = 64)
  iterations <- check_count(iterations, max = 10000)
  sample <- slice_rows(table, sample_rows(table$rows, max_imputer_rows))
  run_core(
    fit_imputer_cpp, sample, rank, iterations, links,
    threads = threads, label = "Fitting the imputer"
  )
}

#' A table whose missing values hold point predictions, for the methods that need every cell
#' @inheritParams fit_factor_model
#' @noRd
impute_table <- function(table, threads) {
  if (!has_missing_values(table)) return(table)
  model <- fit_factor_model(table, threads)
  table$inapplicable <- NULL
  imputed_values <- predict_missing_values(table, model, threads)
  table$cells <- Map(
    function(x, imputed) replace(x, is.na(x), imputed), table$cells, imputed_values
  )
  table
}

#' A table whose missing values hold one posterior draw
#' @inheritParams fit_factor_model
#' @param model A list from `fit_factor_model()`, or `NULL` if the table has no missing values.
#' @param seed A number from `new_seed()`.
#' @noRd
draw_table <- function(table, model, threads, seed = new_seed()) {
  if (!has_missing_values(table)) return(table)
  table$cells <- run_core(draw_table_cpp, table, model, seed, threads = threads)
  table
}
