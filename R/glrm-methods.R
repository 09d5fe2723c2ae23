#' @rdname predict.phenostrata_glrm
#' @export
augment.phenostrata_glrm <- function(x, new_data = NULL, ...,
                                     threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  input <- prepare_prediction(x, new_data)
  added <- as_score_columns(x, compute_glrm_scores(input$table, x$model, threads))
  added$.n_observed <- count_observed(input$table)
  add_columns(input$data, added)
}

#' @rdname predict.phenostrata_glrm
#' @export
tidy.phenostrata_glrm <- function(x, type = c("loadings", "convergence"), ...) {
  check_fit(x)
  if (check_choice(type, c("loadings", "convergence")) == "loadings") {
    return(build_loading_table(build_column_table(x), t(x$model$y[seq_len(x$k), , drop = FALSE])))
  }
  objectives <- lapply(x$model$runs, `[[`, "objectives")
  start <- rep(seq_along(objectives), lengths(objectives))
  tibble::tibble(
    start = start, iteration = sequence(lengths(objectives)), objective = unlist(objectives),
    best = start == which.min(get_final_objectives(x$model))
  )
}

#' One row for each column of loadings
#' @param fit A fit from `glrm()`.
#' @noRd
build_column_table <- function(fit) {
  terms <- fit$model$terms
  levels <- Map(function(term, labels) {
    shown <- as.character(decode_cells(term$values, labels))
    switch(term$name,
      multinomial = shown,
      ordinal = sprintf("above %s", shown[-length(shown)]),
      rep(NA_character_, length(term$offsets))
    )
  }, terms, fit$schema$labels)
  field <- function(name, kind) rep(vapply(terms, `[[`, kind, name), lengths(levels))
  tibble::tibble(
    feature = rep(fit$schema$name, lengths(levels)), level = as.character(unlist(levels)),
    loss = field("name", ""),
    offset = fit$model$y[fit$k + 1, ] + field("centre", 1) / field("scale", 1)
  )
}

#' @param columns A tibble with one row for each row of `loadings`.
#' @param loadings A matrix with one column a dimension.
#' @noRd
build_loading_table <- function(columns, loadings) {
  tibble::add_column(
    vctrs::vec_rep(columns, ncol(loadings)),
    dimension = as.vector(col(loadings)), loading = as.vector(loadings), .after = "level"
  )
}

#' @rdname predict.phenostrata_glrm
#' @export
glance.phenostrata_glrm <- function(x, ...) {
  check_fit(x)
  objectives <- get_final_objectives(x$model)
  best <- get_best_run(x$model)
  tibble::tibble(
    n = x$n, n_features = nrow(x$schema), k = x$k, objective = min(objectives, na.rm = TRUE),
    iterations = length(best$objectives), converged = best$converged, starts = length(objectives),
    missing = sum(x$gaps) / x$n / nrow(x$schema)
  )
}

format_glrm <- function(fit) {
  losses <- table(vapply(fit$model$terms, `[[`, "", "name"))
  c(
    sprintf("Low-rank model of rank %s, %s.", fit$k, format_fitted_rows(fit)),
    sprintf(
      "Losses: %s. Penalties: %s on the scores, and %s on the loadings.",
      format_enumeration(paste(losses, names(losses))), format_penalty(fit$model$x_penalty),
      format_penalty(fit$model$y_penalty)
    )
  )
}

format_convergence <- function(fit) {
  overall <- glance(fit)
  sprintf(
    "The %s %s after %s, at an objective of %s.",
    if (overall$starts > 1) paste("best of", overall$starts, "starts") else "one start",
    if (overall$converged) "converged" else "had not converged",
    format_count(overall$iterations, "iteration"), format_thousands(signif(overall$objective, 6))
  )
}

#' @export
print.phenostrata_glrm <- function(x, ...) {
  print_lines(format_glrm(x), format_convergence(x), format_features(x))
  invisible(x)
}
