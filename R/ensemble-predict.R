#' Assign patients to subtypes
#'
#' Works on one patient or many, with or without missing values. Columns are matched by name and
#' levels by label, and a patient gets the same answer alone as in any batch. On the training data
#' it gives exactly the fit's clusters. Give raw values, with any `covariates`: the fit applies its
#' own transforms and adjustment.
#' @inheritParams predict.phenostrata_clusters
#' @param object,x A fit from [cluster_ensemble()] or [find_subtypes()].
#' @param type A string: `"cluster"`, or `"prob"` for each subtype's membership probability in
#'   columns `.prob_1`, `.prob_2` and so on.
#' @returns `predict()` gives a tibble, one row a patient, and `augment()` adds it to the data:
#'   * `.cluster`: the most probable subtype, or `NA` if too little was answered.
#'   * `.confidence`: that subtype's posterior probability, given the answers that the patient has.
#'     It allows for correlated features, and for the model's having been fitted to this cohort.
#'     The published protocol's model does not, so its confidence runs high.
#'   * `.n_observed`: how many features the patient has.
#'   * `.atypical`: whether the patient is unlike even that subtype. Their answers are then less
#'     likely under it than those of 99% of the cohort, and over 3 deviations below what it expects.
#'     A suspected entry error, or a value far outside the cohort's, sets it too.
#' @examples
#' set.seed(1)
#' fit <- cluster_ensemble(iris[1:4], splits = 20)
#' patient <- data.frame(Sepal.Length = 5, Sepal.Width = NA, Petal.Length = 1.4, Petal.Width = NA)
#' predict(fit, patient)
#' predict(fit, patient, type = "prob")
#' @export
predict.phenostrata_ensemble <- function(object, new_data = NULL, type = c("cluster", "prob"), ...,
                                         threads = getOption("phenostrata.threads", 2)) {
  NextMethod()
}

#' @rdname predict.phenostrata_ensemble
#' @export
augment.phenostrata_ensemble <- function(x, new_data = NULL, ...,
                                         threads = getOption("phenostrata.threads", 2)) {
  NextMethod()
}
