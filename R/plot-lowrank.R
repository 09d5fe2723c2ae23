#' @rdname predict.phenostrata_imputer
#' @param max_features A whole number: the most rows in the plot.
#' @export
autoplot.phenostrata_imputer <- function(object, type = "loadings", max_features = 60, ...) {
  check_no_dots(...)
  loadings <- tidy(object, check_choice(type, "loadings"))
  plot_loadings(loadings, max_features, "What the imputer's dimensions predict")
}

#' @rdname predict.phenostrata_glrm
#' @param max_features A whole number: the most rows in the plot.
#' @export
autoplot.phenostrata_glrm <- function(object, type = c("loadings", "convergence"),
                                      max_features = 60, ...) {
  check_no_dots(...)
  switch(check_choice(type, c("loadings", "convergence")),
    loadings = plot_loadings(tidy(object, "loadings"), max_features, "Loadings"),
    convergence = plot_convergence(tidy(object, "convergence"))
  )
}

#' The rows of the features and levels that weigh most, with a `measure` to label them
#' @param table A tibble with `feature` and `level`.
#' @param weights A double vector, one for each row.
#' @param max_features A whole number.
#' @noRd
select_top_measures <- function(table, weights, max_features) {
  labels <- label_measures(table)
  totals <- tapply(weights, factor(labels, unique(labels)), sum)
  shown <- names(totals)[rank(-totals, ties.method = "first") <= check_count(max_features)]
  table$measure <- factor(labels, rev(shown))
  table[labels %in% shown, ]
}

plot_loadings <- function(loadings, max_features, title) {
  loadings <- select_top_measures(loadings, loadings$loading^2, max_features)
  ggplot2::ggplot(
    loadings, ggplot2::aes(factor(.data$dimension), .data$measure, fill = .data$loading)
  ) +
    ggplot2::geom_tile(colour = "white") +
    make_diverging_fill("Loading", max(1e-6, abs(loadings$loading))) +
    ggplot2::scale_y_discrete(labels = truncate_text) +
    make_titles(
      title,
      sprintf("The %s features and levels with the strongest loadings.", nlevels(loadings$measure)),
      x = "Dimension", y = NULL
    ) +
    get_heatmap_theme()
}

plot_convergence <- function(metadata) {
  searched <- max(metadata$iteration) > 1
  trace <- if (searched) ggplot2::geom_path else ggplot2::geom_point
  ggplot2::ggplot(
    metadata,
    ggplot2::aes(.data$iteration, .data$objective, group = .data$start, colour = .data$best)
  ) +
    trace() +
    trace(data = metadata[metadata$best, ]) +
    ggplot2::scale_x_log10(breaks = if (searched) ggplot2::waiver() else 1) +
    ggplot2::scale_y_continuous(labels = format_thousands) +
    ggplot2::scale_colour_manual(
      values = c("FALSE" = "grey70", "TRUE" = okabe_ito[1]), guide = "none"
    ) +
    make_titles(
      "Convergence",
      if (searched) "One line for each start. The one that was kept is blue." else "One iteration.",
      x = "Iteration", y = "Objective"
    ) +
    get_plot_theme()
}
