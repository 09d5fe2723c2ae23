# The prediction rule that qsa_pam() and qsa_sweep() share: the nearest medoid on a few features,
# and that cluster's modal class.

#' Build a rule, and apply it to every row
#' @param table An encoded table of all the candidate features.
#' @param panel A list: the `features` and `medoids` as positions, and optionally each feature's
#'   `weights` and `scales`.
#' @param truth An integer vector: the classes that name the clusters, with `NA` for other rows.
#' @param threads A whole number.
#' @returns A list: the `rule`, whose `classes` has one for each cluster, each row's `cluster`, and
#'   the `medoids` in the clusters' order.
#' @noRd
fit_panel_rule <- function(table, panel, truth, threads) {
  table <- slice_columns(table, panel$features)
  rule <- list(weights = panel$weights, scales = panel$scales)
  table <- apply_panel_scales(table, rule)
  medoids <- coordinates_cpp(slice_rows(table, panel$medoids), "gower")
  rule <- c(new_nearest_rule(medoids, "gower"), rule)
  result <- number_by_size(rule, apply_rule(rule, table, threads)$cluster)
  result$medoids <- panel$medoids[order(result$rule$clusters)]
  counts <- cross_tabulate(result$cluster, as_class_factor(truth), length(panel$medoids))
  # A cluster with no known class takes the most frequent of all.
  counts[rowSums(counts) == 0, which.max(tabulate(truth))] <- 1
  result$rule$classes <- max.col(counts, "first")
  result
}

#' A panel's columns as its rule measures them
#' @param table An encoded table of those columns.
#' @param rule A list from `fit_panel_rule()`.
#' @noRd
apply_panel_scales <- function(table, rule) {
  if (is.null(rule$scales)) return(table)
  schema <- unclass(table$schema)
  rescaled <- schema$type != "nominal"
  schema$lower[rescaled] <- 0
  schema$upper[rescaled] <- 1
  schema$weight <- rule$weights
  list(schema = schema, cells = Map(rescale_cpp, table$cells, rule$scales), rows = table$rows)
}

#' @param codes An integer vector.
#' @param labels A character vector: the classes.
#' @noRd
as_class_factor <- function(codes, labels = as.character(seq_len(max(codes, na.rm = TRUE)))) {
  structure(as.integer(codes), levels = labels, class = "factor")
}

#' A fit that predicts from a few of its input's features
#' @param input A list from `prepare_input()`.
#' @param classes A factor.
#' @param panel A list, as for `fit_panel_rule()`.
#' @param fields A named list: the fit's own fields.
#' @param class A string.
#' @param threads A whole number.
#' @noRd
new_selection <- function(input, classes, panel, fields, class, threads) {
  result <- fit_panel_rule(input$table, panel, as.integer(classes), threads)
  k <- length(result$medoids)
  shared <- list(
    schema = input$table$schema[panel$features, ],
    candidates = input$table$schema[c("name", "type")],
    rule = result$rule, medoids = result$medoids, classes = levels(classes),
    class_sizes = tabulate(classes, nlevels(classes)),
    counts = unname(cross_tabulate(result$cluster, classes, k))
  )
  new_fit(input, c(shared, make_cluster_fields(result$cluster, k), fields), c(class, "selection"))
}

#' Label patients from a panel of features
#'
#' Each patient joins the nearest medoid, and gets that cluster's modal class. Only the panel's
#' columns are needed, and they may have missing values. Columns are matched by name and levels by
#' label, and a patient gets the same answer alone as in any batch.
#' @inheritParams predict.phenostrata_clusters
#' @param object,x A fit from [qsa_pam()], or from [qsa_sweep()], whose panel is its best subset.
#' @param new_data A data frame or matrix with the panel's columns, or the path of a delimited file.
#'   `NULL` means the training data, on which the labels are better than they will be on others.
#' @returns `predict()` gives a tibble, one row a patient, and `augment()` adds it to the data:
#'   * `.cluster`: the nearest medoid, or `NA` if too little of the panel was answered. For the
#'     panel of [find_subtypes()], it is the subtype.
#'   * `.pred_class`: that cluster's class, as a factor.
#'   * `.n_observed`: how many of the panel's features the patient has.
#' @examples
#' set.seed(1)
#' fit <- qsa_pam(iris, Species, max_features = 1, include = Petal.Width, folds = 0)
#' predict(fit, data.frame(Petal.Width = c(0.2, 1.3, 2.2)))
#' @export
predict.phenostrata_selection <- function(object, new_data = NULL, ...,
                                          threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  predict_panel(object, prepare_prediction(object, new_data)$table, threads)
}

#' @rdname predict.phenostrata_selection
#' @export
augment.phenostrata_selection <- function(x, new_data = NULL, ...,
                                          threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  input <- prepare_prediction(x, new_data)
  add_columns(input$data, predict_panel(x, input$table, threads))
}

predict_panel <- function(fit, table, threads) {
  result <- apply_rule(fit$rule, apply_panel_scales(table, fit$rule), threads)
  class <- as_class_factor(fit$rule$classes[result$cluster], fit$classes)
  tibble::new_tibble(nrow = table$rows, list(
    .cluster = if (is.null(fit$settings$noun)) as_cluster(fit, result$cluster) else class,
    .pred_class = class,
    .n_observed = result$n_observed
  ))
}

build_panel_cluster_table <- function(fit) {
  clusters <- build_size_table(fit)
  clusters$.pred_class <- as_class_factor(fit$rule$classes, fit$classes)
  labelled_counts <- rowSums(fit$counts)
  clusters$purity <- ifelse(
    labelled_counts > 0, apply(fit$counts, 1, max) / labelled_counts, NA_real_
  )
  clusters
}

#' The fit as the texts about its features need it: with all that it chose from as its schema
#' @param fit A fit from `new_selection()`.
#' @noRd
use_candidate_schema <- function(fit) {
  fit$schema <- fit$candidates
  fit
}
