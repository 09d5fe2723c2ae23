#' @rdname tidy.phenostrata_sweep
#' @export
autoplot.phenostrata_sweep <- function(object, type = "purity", max_features = 40, ...) {
  check_no_dots(...)
  types <- c("purity", "sizes", "frequency", "ranking", "regions", "temperature", "energy")
  check_fit(object)
  switch(check_choice(type, types),
    purity = plot_cap_purity(object),
    sizes = plot_cap_sizes(object),
    frequency = plot_frequency(
      tidy(object), check_count(max_features), "Over the first stage's searches.",
      "In the best\nsubset"
    ),
    ranking = plot_ranking(object),
    regions = plot_regions(object),
    temperature = plot_temperature(tidy(object, "temperature")),
    energy = plot_energy(object)
  )
}

#' @rdname qsa_schedule
#' @export
autoplot.phenostrata_schedule <- function(object, ...) plot_temperature(tidy(object))

compute_integer_breaks <- function(limits) unique(round(pretty(limits)))

# A line needs two points, and ggplot2 complains if it has one.
make_line_layer <- function(x, ...) if (length(unique(x)) > 1) ggplot2::geom_line(...)

#' A summary and its spread along the caps, for each stage
#' @param caps A tibble with `stage` and `size`.
#' @param columns A character vector: the summary's column, and those of its lower and upper limits.
#' @noRd
plot_by_cap <- function(caps, columns) {
  stages <- c("1" = "Stage 1: all features", "2" = "Stage 2: the most often chosen")
  ggplot2::ggplot(caps, ggplot2::aes(.data$size, .data[[columns[1]]])) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data[[columns[2]]], ymax = .data[[columns[3]]]), colour = "grey80"
    ) +
    ggplot2::geom_point(colour = okabe_ito[1], size = 1) +
    ggplot2::scale_x_continuous("Size cap", breaks = compute_integer_breaks) +
    ggplot2::facet_wrap("stage", scales = "free_x", labeller = ggplot2::as_labeller(stages)) +
    get_plot_theme()
}

plot_cap_purity <- function(fit) {
  plot_by_cap(tidy(fit, "purity"), c("purity", "lowest", "highest")) +
    make_titles("Purity by size cap", "The mean and range over the runs.", y = "In-sample purity")
}

plot_cap_sizes <- function(fit) {
  plot_by_cap(tidy(fit, "sizes"), c("n_features", "lower", "upper")) +
    make_titles(
      "Size of the best subsets", "The median and quartiles over the runs.", y = "Features"
    )
}

plot_ranking <- function(fit) {
  ranking <- tidy(fit, "ranking")
  ggplot2::ggplot(ranking, ggplot2::aes(.data$n_features, .data$purity)) +
    make_line_layer(ranking$n_features, colour = "grey70") +
    ggplot2::geom_point(colour = okabe_ito[1], size = 1) +
    ggplot2::scale_x_continuous(breaks = compute_integer_breaks) +
    make_titles(
      "Purity along the ranking", "PAM on the features that were chosen most often.",
      x = "Features from the top of the ranking", y = "In-sample purity"
    ) +
    get_plot_theme()
}

plot_regions <- function(fit) {
  caps <- find_region_caps(fit)
  if (nrow(caps) == 0) signal_error("argument", "Comparing regions needs at least six size caps.")
  tests <- test_regions(caps)
  results <- paste0(
    tests$regions, ": ", vapply(tests$p_adjusted, format_p_value, ""), collapse = "; "
  )
  ggplot2::ggplot(caps, ggplot2::aes(.data$size, .data$purity, colour = .data$region)) +
    ggplot2::geom_line() +
    ggplot2::geom_point(size = 1) +
    ggplot2::scale_x_continuous(breaks = compute_integer_breaks) +
    ggplot2::scale_colour_manual("Region", values = assign_colours(unique(caps$region))) +
    make_titles(
      "Three regions of the size cap", paste0("Friedman-Holm tests. ", results, "."),
      x = "Size cap", y = "Mean in-sample purity"
    ) +
    get_plot_theme()
}

make_phase_scale <- function(moves) {
  ggplot2::scale_colour_manual(
    "Phase",
    values = assign_colours(levels(moves$phase)),
    guide = ggplot2::guide_legend(override.aes = list(size = 2.5))
  )
}

plot_temperature <- function(moves) {
  ggplot2::ggplot(moves, ggplot2::aes(.data$move, .data$temperature, colour = .data$phase)) +
    ggplot2::geom_point(size = 0.7) +
    ggplot2::scale_y_log10() +
    make_phase_scale(moves) +
    make_titles(
      "Temperature during a search", "The hotter it is, the more readily a worse subset is kept.",
      x = "Move", y = "Temperature"
    ) +
    get_plot_theme()
}

plot_energy <- function(fit) {
  moves <- tidy(fit, "energy")
  ggplot2::ggplot(moves, ggplot2::aes(.data$move)) +
    ggplot2::geom_point(ggplot2::aes(y = .data$tried, colour = .data$phase), size = 0.6) +
    ggplot2::geom_step(ggplot2::aes(y = .data$kept), linewidth = 0.4) +
    make_phase_scale(moves) +
    make_titles(
      "Purity during a search",
      sprintf(
        "One search, with a cap of %s. Points are the subsets tried, and the line is the one kept.",
        moves$size[1]
      ),
      x = "Move", y = "In-sample purity"
    ) +
    get_plot_theme()
}
