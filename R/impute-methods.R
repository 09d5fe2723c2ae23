#' @rdname predict.phenostrata_imputer
#' @export
augment.phenostrata_imputer <- function(x, new_data = NULL, ...,
                                        threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  input <- prepare_prediction(x, new_data)
  added <- compute_subject_scores(input$table, x$model, threads)
  added$.n_observed <- count_observed(input$table)
  imputed_values <- constrain_predictions(
    input, x, predict_missing_values(input$table, x$model, threads)
  )
  add_columns(insert_imputed_values(NULL, input, imputed_values), added)
}

#' @rdname predict.phenostrata_imputer
#' @export
tidy.phenostrata_imputer <- function(x, type = c("features", "loadings", "links", "unlinked"),
                                     ...) {
  check_fit(x)
  switch(check_choice(type, c("features", "loadings", "links", "unlinked")),
    features = tibble::tibble(
      feature = x$schema$name, type = x$schema$type,
      likelihood = vapply(x$model$items, `[[`, "", "likelihood"), gaps = x$gaps
    ),
    loadings = build_imputer_loadings(x),
    links = build_link_table(x),
    unlinked = x$unlinked
  )
}

#' One row for each column of loadings. An item's `stretch` column comes after its own.
#' @param fit A fit from `fit_imputer()`.
#' @noRd
list_imputer_columns <- function(fit) {
  items <- fit$model$items
  has_response_style <- vapply(items, function(item) !is.na(item$pivot %||% NA), NA)
  levels <- Map(function(item, labels, has_response_style) {
    if (item$likelihood == "multinomial") labels[item$values] else rep(NA, 1 + has_response_style)
  }, items, fit$schema$labels, has_response_style)
  tibble::tibble(
    feature = rep(fit$schema$name, lengths(levels)), level = as.character(unlist(levels)),
    stretch = rep(has_response_style, lengths(levels)) & sequence(lengths(levels)) == 2
  )
}

build_imputer_loadings <- function(fit) {
  columns <- list_imputer_columns(fit)
  loadings <- fit$model$loadings
  table <- build_loading_table(
    columns[!columns$stretch, 1:2], loadings[!columns$stretch, , drop = FALSE]
  )
  style_loadings <- matrix(0, nrow(loadings), ncol(loadings))
  style_loadings[which(columns$stretch) - 1, ] <- loadings[columns$stretch, ]
  tibble::add_column(table, stretch = as.vector(style_loadings[!columns$stretch, ]))
}

build_link_table <- function(fit) {
  measures <- label_measures(list_imputer_columns(fit))
  links <- fit$model$links %||% matrix(0, 0, 3)
  links <- links[order(-abs(links[, 3])), , drop = FALSE]
  tibble::tibble(
    feature_1 = measures[links[, 2]], feature_2 = measures[links[, 1]], covariance = links[, 3]
  )
}

#' @rdname predict.phenostrata_imputer
#' @export
glance.phenostrata_imputer <- function(x, ...) {
  check_fit(x)
  tibble::tibble(
    n = x$n, n_features = nrow(x$schema), rank = ncol(x$model$loadings),
    missing = sum(x$gaps) / x$n / nrow(x$schema), iterations = x$iterations
  )
}

format_imputer <- function(fit) {
  sprintf(
    "Low-rank imputer with %s, %s.", format_count(glance(fit)$rank, "dimension"),
    format_fitted_rows(fit)
  )
}

#' @export
print.phenostrata_imputer <- function(x, ...) {
  print_lines(format_imputer(x), format_unlinked(x$unlinked), format_features(x))
  invisible(x)
}
