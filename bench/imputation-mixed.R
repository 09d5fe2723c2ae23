# The default imputer on mixed data, with a tenth of the cells masked, beside mice and missForest.

# The median or mode of 15 imputations. A positive `min_correlation` selects the predictors with
# quickpred(), mice's method for wide data.
impute_with_mice <- function(data, min_correlation = 0) {
  renamed <- stats::setNames(data, paste0("v", seq_along(data)))
  predictors <- if (min_correlation > 0) {
    mice::quickpred(renamed, min_correlation)
  } else {
    mice::make.predictorMatrix(renamed)
  }
  imputations <- mice::mice(
    renamed, 15, predictorMatrix = predictors, printFlag = FALSE, remove.collinear = FALSE
  )$imp
  compute_mode <- function(x) names(which.max(table(x)))
  replace(data, TRUE, Map(function(x, draws) {
    summarise <- if (is.numeric(x)) stats::median else compute_mode
    imputed <- apply(as.matrix(draws), 1, \(row) summarise(if (anyNA(row)) x[!is.na(x)] else row))
    if (anyNA(x)) replace(x, is.na(x), imputed) else x
  }, data, imputations))
}

imputers <- list(
  phenostrata = impute_missing,
  mice = impute_with_mice,
  "mice, quickpred(0.3)" = function(data) impute_with_mice(data, 0.3),
  "mice, quickpred(0.5)" = function(data) impute_with_mice(data, 0.5),
  missForest = function(data) missForest::missForest(data)$ximp
)
imputers <- imputers[c(TRUE, vapply(sub(",.*", "", names(imputers)[-1]), is_peer_installed, NA))]

count_distinct_values <- function(data) vapply(data, \(x) length(unique(stats::na.omit(x))), 1)

# The mean absolute error of numeric columns in standard deviations, and the error rate of columns
# with up to five values. Neither uses the package's evaluate_imputation().
compute_errors <- function(data, completed, is_masked) {
  average_errors <- function(is_included, compute_column_errors) {
    sums <- vapply(which(is_included), \(j) sum(compute_column_errors(j)[is_masked[, j]]), 1)
    sum(sums) / sum(is_masked[, is_included])
  }
  is_numeric <- vapply(data, is.numeric, NA)
  c(
    mae = average_errors(is_numeric, function(j) {
      abs(completed[[j]] - data[[j]]) / stats::sd(data[[j]], na.rm = TRUE)
    }),
    error_rate = average_errors(count_distinct_values(data) <= 5, function(j) {
      (if (is_numeric[j]) round(completed[[j]]) else completed[[j]]) != data[[j]]
    })
  )
}

cohorts <- load_cohorts(c(development_cohorts["dermatology"], held_out_cohorts["alzheimer"]))

list("Imputation of mixed data" = map_rows(names(cohorts), function(name) {
  data <- cohorts[[name]]$data
  data <- data[count_distinct_values(data) > 1]
  is_masked <- draw_mask(data, task = "entries")
  masked <- replace(data, is_masked, NA)
  map_rows(names(imputers), function(method) {
    measurement <- measure_run(function() imputers[[method]](masked), seed = 77)
    errors <- format_decimal(compute_errors(data, measurement$value, is_masked), 3)
    new_table(
      Cohort = name, Method = method, "Numeric: MAE (SD)" = errors[["mae"]],
      "Up to five values: error rate" = errors[["error_rate"]],
      Seconds = format_significant(measurement$seconds, 2)
    )
  })
}))
