#' @rdname predict.phenostrata_clusters
#' @param max_features A whole number: the most rows in a profile.
#' @export
autoplot.phenostrata_clusters <- function(object, type = c("profile", "map", "sizes"),
                                          max_features = 40, ...) {
  check_no_dots(...)
  if (missing(type) && is.null(check_fit(object)$schema)) type <- "sizes"
  switch(check_choice(type, c("profile", "map", "sizes")),
    profile = plot_profile(object, max_features),
    map = plot_map(object),
    sizes = plot_sizes(object)
  )
}

plot_map <- function(fit) {
  map <- tidy(fit, "map")
  axes <- if (inherits(fit, "phenostrata_ensemble") && fit$k > 1) {
    c("First discriminant", if (fit$k > 2) "Second discriminant" else "Main axis within groups")
  } else {
    c("First principal component", "Second principal component")
  }
  ggplot2::ggplot(map, ggplot2::aes(.data$x, .data$y, colour = .data$.cluster)) +
    ggplot2::geom_point(alpha = 0.7, size = if (nrow(map) > 1000) 0.8 else 1.5) +
    make_cluster_scale(fit, "colour") +
    ggplot2::guides(colour = ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.5))) +
    make_titles(
      "Patients in two dimensions",
      "Groups that overlap here can still differ in the dimensions that are not shown.",
      x = axes[1], y = axes[2]
    ) +
    get_plot_theme()
}

plot_sizes <- function(fit) {
  ggplot2::ggplot(
    build_size_table(fit), ggplot2::aes(.data$.cluster, .data$size, fill = .data$.cluster)
  ) +
    ggplot2::geom_col(position = "identity", show.legend = FALSE, na.rm = TRUE) +
    make_cluster_scale(fit, "fill") +
    make_titles(
      sprintf("Patients in each %s", get_group_noun(fit)), x = capitalise(get_group_noun(fit)),
      y = "Patients"
    ) +
    get_plot_theme()
}

#' A cross-table as a heatmap, shaded by the share of each row
#' @param counts A tibble of `.cluster`, a factor, and `n`.
#' @param fit A fit with clusters.
#' @param title,rows Strings: the plot's title, and the name of the factor's axis.
#' @noRd
plot_counts <- function(counts, fit, title, rows) {
  counts$category <- factor(counts[[2]], rev(levels(counts[[2]])))
  counts$share <- counts$n /
    pmax(stats::ave(counts$n, counts$category, FUN = function(n) sum(n, na.rm = TRUE)), 1)
  subtitle <- paste0(
    "Numbers of patients.",
    if (anyNA(counts$n)) paste0(" Those marked ", suppressed_mark, " are suppressed.")
  )
  ggplot2::ggplot(counts, ggplot2::aes(.data$.cluster, .data$category)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "white") +
    ggplot2::geom_text(
      ggplot2::aes(label = format_thousands(.data$n), colour = choose_text_colour(.data$share)),
      size = 3.3
    ) +
    make_proportion_fill("Share\nof row") +
    ggplot2::scale_y_discrete(labels = truncate_text) +
    make_titles(title, subtitle, x = capitalise(get_group_noun(fit)), y = rows) +
    get_heatmap_theme()
}

#' @rdname validate_subtypes
#' @export
autoplot.phenostrata_validation <- function(object, type = "counts", ...) {
  counts <- tidy(object, check_choice(type, "counts"))
  plot_counts(counts, object, "Frozen assignment against fresh clustering", "Fresh cluster")
}
