#' Make a fit safe to share
#'
#' A fit holds its training data. This keeps only its model and its summaries, and a message says
#' what those are. The fit still prints, gives its summary tables and reports, and predicts.
#'
#' @section Small cells:
#' A stripped fit and a report hold no id, date or free text. Below `min_cell` patients:
#' * A category is not named. A stripped fit reads it as a missing value in new data, and never
#'   imputes it. Every other patient gets exactly the same prediction as before.
#' * A count by cluster and diagnosis, site or outside variable is `NA`, and is shown as `*`. So are
#'   enough other counts that the totals do not give it away.
#'
#' A patient's visits count once. What stays are the levels of ordered scales, each feature's range,
#' statistics such as means and the ARI, and the counts of missing and rejected values.
#'
#' @section Models that hold records:
#' PAM's medoids are patients, a hierarchical fit assigns by the nearest of all its rows, and the
#' centre of a cluster below `min_cell` comes close to its patients' values. Such a fit is an error
#' unless `keep_records = TRUE`. A panel keeps its medoids' values on the panel, and its counts.
#' @param fit A fit from this package.
#' @param min_cell A whole number: the fewest patients that a category or a count may describe. 1
#'   suppresses nothing.
#' @param keep_records A flag: keep the patients' feature values that the model needs to predict.
#' @returns The fit.
#' @examples
#' set.seed(1)
#' shared <- strip_data(find_subtypes(MASS::biopsy, truth = class, splits = 10, nulls = 39))
#' predict(shared, MASS::biopsy[1:3, ])
#' @export
strip_data <- function(fit, min_cell = 5, keep_records = FALSE) {
  check_fit(fit)
  min_cell <- check_count(min_cell)
  records <- describe_model_records(fit, min_cell)
  if (!check_flag(keep_records) && length(records) > 0) {
    signal_error("records", c(
      "To predict, this fit needs {format_enumeration(records)}.",
      i = "To share those too, use {.code keep_records = TRUE}."
    ))
  }
  fit <- keep_shareable_fields(control_disclosure(fit, min_cell))
  left <- paste(c(describe_summaries(fit), records, describe_panel_records(fit)), collapse = "; ")
  signal_message(
    "stripped", c(v = "Removed the data and every patient's id.", i = paste0("Left: ", left, "."))
  )
  fit
}

#' The patients' own values that a clustering predicts from, as phrases
#' @inheritParams strip_data
#' @noRd
describe_model_records <- function(fit, min_cell) {
  if (!inherits(fit, "phenostrata_clusters")) return(NULL)
  c(
    switch(if (is.null(fit$rule)) "none" else fit$method,
      pam = paste("the feature values of", fit$k, "medoids, who are patients"),
      hclust = "the feature values of every patient in the tree"
    ),
    if (any(is_small(fit$sizes, min_cell))) {
      sprintf("the size and centre of a cluster of under %s", format_count(min_cell, "patient"))
    }
  )
}

describe_summaries <- function(fit) {
  c(
    if (!is.null(fit$schema)) "each feature's range and common levels",
    if (inherits(fit, "phenostrata_imputer")) {
      "the model, with up to 512 of each feature's values in sorted order"
    } else if (inherits(fit, "phenostrata_glrm")) {
      "the model's loadings and summaries"
    } else {
      "summaries of each cluster"
    },
    if (!is.null(fit[["reading"]])) "the codebook and the counts from reading",
    if (!is.null(fit[["summaries"]]$outside$tests)) "the report's table of outside variables"
  )
}

describe_panel_records <- function(fit) {
  panel <- if (inherits(fit, "phenostrata_selection")) fit else fit[["panel"]]
  if (is.null(panel)) return(NULL)
  c(
    "the panel's counts by class",
    paste("the panel's values for", panel$k, "medoids, who are patients"),
    if (!is.null(panel$rule$scales)) "the observed values that mark each panel feature's scale"
  )
}
