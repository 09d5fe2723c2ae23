imputation_methods <- c("lowrank", "archetypes", "median", "knn", "mice")
max_donors <- 20000

#' Impute the missing values in a table
#'
#' Gives each missing value one point prediction. By default that is the predictive median under
#' [fit_imputer()]'s model, or for a category the most probable one. A cell that a codebook says
#' does not apply stays blank.
#'
#' Imputed values are less variable than real answers. So clustering them can invent a subtype of
#' the patients who had missing values, and a regression on them is overconfident. Give
#' [find_subtypes()] the data with its missing values instead, and use [impute_multiple()] for a
#' regression.
#'
#' @section Consistency:
#' An imputed value is one that its column has elsewhere, unless its row decides it:
#' * A column that is an exact sum or mean of others in the complete rows stays so. A missing total
#'   is computed, and imputed items are moved until they add up to an observed one.
#' * A column that does not change between a patient's visits stays constant.
#' * A codebook's gate question takes a value under which its answered follow-ups were asked.
#' @inheritParams gower_distance
#' @inheritParams missingness
#' @param method A string. The others are baselines for `"lowrank"`:
#'   * `"lowrank"`: [fit_imputer()]'s model. It takes `rank` and `iterations`.
#'   * `"archetypes"`: [fit_archetypes()]'s model. It takes `k`, `ridge`, `starts`, `iterations` and
#'     `tolerance`.
#'   * `"median"`: the column's lower median, or its modal category, whatever the row holds.
#'   * `"knn"`: the median or mode of the `k = 3` nearest rows that answered, by Gower distance.
#'     Past 20,000 rows, the neighbours come from a random 20,000.
#'   * `"mice"`: the median or mode of `draws = 15` from [mice::mice()], after `maxit = 5` rounds.
#' @param ... The method's own arguments.
#' @param group A column name, bare or quoted: the patient, where rows are visits. `NULL` takes a
#'   cohort's id, or a column such as `patient_id` whose values repeat.
#' @returns `data`, with the same classes, levels and observed values, and its features' missing
#'   values imputed.
#' @seealso [evaluate_imputation()] compares the methods on your data.
#' @examples
#' head(impute_missing(airquality))
#' head(impute_missing(airquality, "knn", k = 5))
#' @export
impute_missing <- function(data, method = "lowrank", features = NULL, ..., instrument = NULL,
                           threads = getOption("phenostrata.threads", 2), group = NULL) {
  impute <- get_imputation_method(method)
  settings <- setdiff(names(formals(impute)), c("table", "threads"))
  if (...length() > sum(...names() %in% settings)) {
    signal_error("argument", c(
      "{.arg ...} has an argument that the {method} method does not take.",
      i = if (length(settings) > 0) "It takes {format_enumeration(settings)}, by name."
    ))
  }
  roles <- rlang::enquos(group = group)
  input <- prepare_input(data, rlang::enquo(features), roles, keep_constant = TRUE)
  if (method == "median") return(insert_imputed_values(data, input, impute(input$table)))
  check_instrument_overlap(input$table, instrument)
  constraints <- infer_constraints(input)
  imputed_values <- impute(constraints$table, threads = threads, ...)
  insert_imputed_values(data, input, apply_constraints(constraints, imputed_values))
}

#' @param method A string.
#' @returns A function of an encoded table and `threads`, which gives imputed values.
#' @noRd
get_imputation_method <- function(method) {
  switch(check_choice(method, imputation_methods),
    lowrank = impute_lowrank,
    archetypes = impute_archetypes,
    median = impute_median,
    knn = impute_knn,
    mice = impute_mice
  )
}

impute_lowrank <- function(table, threads, rank = 24, iterations = 30) {
  predict_missing_values(table, fit_factor_model(table, threads, rank, iterations), threads)
}

impute_archetypes <- function(table, threads, k = 3, ridge = 0.01, starts = 3, iterations = 1000,
                              tolerance = 1e-6) {
  model <- fit_archetype_model(
    table, k, ridge, new_glrm_search(starts, iterations, tolerance), threads
  )
  predict_glrm_values(
    model, compute_glrm_scores(table, model, threads), table, find_missing_rows(table)
  )
}

compute_medians_or_modes <- function(table) {
  typical_values_cpp(table$cells, table$schema$type == "nominal")
}

impute_median <- function(table, threads) {
  Map(rep, compute_medians_or_modes(table), count_missing(table))
}

#' Fall back on the median where a method had nothing to go on
#' @param imputed_values A list.
#' @param table An encoded table.
#' @noRd
impute_median_fallback <- function(imputed_values, table) {
  unresolved <- which(vapply(imputed_values, anyNA, NA))
  imputed_values[unresolved] <- Map(
    function(imputed, median) replace(imputed, is.na(imputed), median),
    imputed_values[unresolved], compute_medians_or_modes(slice_columns(table, unresolved))
  )
  imputed_values
}

impute_knn <- function(table, threads, k = 3) {
  donors <- slice_rows(table, sample_rows(table$rows, max_donors))
  imputed_values <- run_core(
    donated_values_cpp, table, donors, check_count(k, max = 100),
    threads = threads, label = "Finding neighbours"
  )
  impute_median_fallback(drop_inapplicable(imputed_values, table), table)
}

impute_mice <- function(table, threads, draws = 15, maxit = 5) {
  m <- check_count(draws, max = 1000)
  maxit <- check_count(maxit, max = 1000)
  check_installed("mice", "for this method")
  if (sum(table$schema$distinct > 1) < 2 || !has_missing_values(table)) return(impute_median(table))
  nominal <- table$schema$type == "nominal"
  # mice builds formulas from the names, so it gets plain ones.
  frame <- rlang::set_names(as_table_frame(table), paste0("v", seq_along(nominal)))
  frame[nominal] <- lapply(frame[nominal], factor)
  imputed <- withCallingHandlers(
    suppressWarnings(
      mice::mice(frame, m = m, maxit = maxit, printFlag = FALSE, remove.collinear = FALSE)$imp
    ),
    error = function(error) {
      signal_error("method", "mice could not impute these data.", parent = error)
    }
  )
  imputed_values <- Map(function(drawn, type) {
    values <- lapply(drawn, function(x) if (is.factor(x)) as.double(levels(x))[x] else as.double(x))
    values <- matrix(unlist(values), nrow(drawn), m)
    centres <- typical_values_cpp(asplit(values, 1), rep(type == "nominal", nrow(drawn)))
    replace(centres, rowSums(is.na(values)) > 0, NA)
  }, unname(imputed), table$schema$type)
  impute_median_fallback(drop_inapplicable(imputed_values, table), table)
}
