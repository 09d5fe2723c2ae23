#' @rdname tidy.phenostrata_panel
#' @param max_features A whole number: the most features in a plot.
#' @export
autoplot.phenostrata_panel <- function(object, type = c("features", "classes", "confusion", "null"),
                                       max_features = 40, ...) {
  check_no_dots(...)
  check_fit(object)
  switch(check_choice(type, c("features", "classes", "confusion", "null")),
    features = plot_panel_features(object, check_count(max_features)),
    classes = plot_sensitivity(object),
    confusion = plot_panel_confusion(object),
    null = plot_permutations(object)
  )
}

#' Bars for the first features of a table that were ever chosen
#' @param features A tibble of `feature`, `frequency` and `selected`.
#' @param max_count A whole number.
#' @param subtitle,legend Strings.
#' @noRd
plot_frequency <- function(features, max_count, subtitle, legend) {
  features <- features[features$frequency > 0, ]
  if (nrow(features) > max_count) {
    subtitle <- sprintf(
      "%s The first %s of %s are shown.", subtitle, max_count, format_thousands(nrow(features))
    )
  }
  features <- utils::head(features, max_count)
  ggplot2::ggplot(features, ggplot2::aes(.data$frequency, .data$feature, fill = .data$selected)) +
    ggplot2::geom_col(width = 0.75) +
    ggplot2::scale_x_continuous(labels = format_percent, limits = c(0, 1)) +
    ggplot2::scale_y_discrete(limits = rev(features$feature), labels = truncate_text) +
    ggplot2::scale_fill_manual(
      legend,
      values = c("TRUE" = okabe_ito[1], "FALSE" = "grey70"), limits = c("TRUE", "FALSE"),
      labels = c("Yes", "No")
    ) +
    make_titles("How often each feature was chosen", subtitle, x = "Share of searches", y = NULL) +
    get_plot_theme()
}

plot_panel_features <- function(fit, max_count) {
  subtitle <- if (fit$settings$folds == 0) {
    "There was one search, as nothing was held out."
  } else {
    sprintf("Over the final search and those of the %s folds.", fit$settings$folds)
  }
  plot_frequency(tidy(fit), max_count, subtitle, "In the panel")
}

plot_sensitivity <- function(fit) {
  ggplot2::ggplot(
    tidy(fit, "classes"), ggplot2::aes(.data$sensitivity, .data$class, colour = .data$class)
  ) +
    ggplot2::geom_pointrange(
      ggplot2::aes(xmin = .data$conf_low, xmax = .data$conf_high), show.legend = FALSE
    ) +
    ggplot2::scale_colour_manual(values = assign_colours(fit$classes)) +
    ggplot2::scale_x_continuous(labels = format_percent, limits = c(0, 1)) +
    ggplot2::scale_y_discrete(limits = rev(fit$classes), labels = truncate_text) +
    make_titles(
      sprintf("Held-out sensitivity for each %s", get_class_noun(fit)),
      "The share of its patients who were labelled as it, with a 95% interval.",
      x = "Sensitivity", y = capitalise(get_class_noun(fit))
    ) +
    get_plot_theme()
}

plot_panel_confusion <- function(fit) {
  counts <- tidy(fit, "confusion")
  names(counts)[1] <- ".cluster"
  # Class names are longer than cluster numbers, so they lean.
  axis <- ggplot2::guide_axis(angle = if (max(nchar(fit$classes)) > 8) 30 else 0)
  plot_counts(counts, fit, "Held-out labels", capitalise(get_class_noun(fit))) +
    ggplot2::scale_x_discrete("Label from the panel", labels = truncate_text, guide = axis)
}

plot_permutations <- function(fit) {
  nulls <- tidy(fit, "null")
  overall <- glance(fit)
  ggplot2::ggplot(nulls, ggplot2::aes(.data$accuracy)) +
    ggplot2::geom_histogram(binwidth = 0.02, boundary = 0, fill = "grey70") +
    ggplot2::geom_vline(
      xintercept = overall$heldout_accuracy, colour = okabe_ito[1], linewidth = 1
    ) +
    ggplot2::scale_x_continuous(labels = format_percent) +
    ggplot2::scale_y_continuous(breaks = compute_integer_breaks) +
    make_titles(
      "The panel against shuffled labels",
      sprintf("The line is the cohort's own figure (%s).", format_p_value(overall$p_value)),
      x = paste("Held-out", get_metric_noun(fit)), y = "Shuffles"
    ) +
    get_plot_theme()
}
