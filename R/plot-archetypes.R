max_panels <- 12

#' @rdname fit_archetypes
#' @export
autoplot.phenostrata_archetypes <- function(object, type = "ternary", max_features = 40, ...) {
  check_no_dots(...)
  type <- check_choice(type, setdiff(archetype_types, c("archetypes", "auc")))
  if (type == "ternary" && check_fit(object)$k != 3) type <- "memberships"
  switch(type,
    ternary = plot_ternary(keep_largest_diagnoses(tidy(object, type))),
    memberships = plot_memberships(keep_largest_diagnoses(tidy(object, type))),
    roc = plot_roc(tidy(object, type), keep_largest_diagnoses(tidy(object, "auc"))),
    profile = plot_expected(tidy(object, type), max_features),
    autoplot.phenostrata_glrm(object, type, max_features)
  )
}

keep_largest_diagnoses <- function(table) {
  sizes <- tapply(table$n, table$truth, sum)
  table[rank(-sizes, ties.method = "first")[table$truth] <= max_panels, ]
}

make_archetype_scale <- function(archetype, aesthetic) {
  ggplot2::scale_discrete_manual(
    aesthetic,
    values = assign_colours(levels(archetype)), name = "Archetype"
  )
}

# "flu (n = 12)", as a facet's label.
make_diagnosis_labeller <- function(table, per_patient = 1) {
  sizes <- tapply(table$n, table$truth, sum) / per_patient
  labels <- sprintf("%s\n(n = %s)", truncate_text(names(sizes), 24), format_thousands(sizes))
  ggplot2::labeller(truth = rlang::set_names(labels, names(sizes)))
}

plot_ternary <- function(tiles) {
  height <- sqrt(3) / 2
  corners <- data.frame(x = c(0, 0.5, 1), y = c(0, height, 0))
  outside <- data.frame(
    x = c(-0.04, 0.5, 1.04), y = c(-0.03, height + 0.06, -0.03), archetype = 1:3
  )
  shape <- vctrs::vec_rep_each(tiles, 3)
  shape$tile <- rep(seq_len(nrow(tiles)), each = 3)
  size <- ifelse(shape$upright, 1, -1) / membership_bins
  shape$x <- shape$.archetype_2 / 2 + shape$.archetype_3 + size * (corners$x - 0.5)
  shape$y <- shape$.archetype_2 * height + size * (corners$y - height / 3)
  ggplot2::ggplot(shape, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_polygon(data = corners, fill = "grey96", colour = "grey60") +
    ggplot2::geom_polygon(ggplot2::aes(group = .data$tile, fill = .data$n)) +
    ggplot2::geom_text(
      ggplot2::aes(label = .data$archetype), outside, fontface = "bold", size = 3.5
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$truth), labeller = make_diagnosis_labeller(tiles)) +
    ggplot2::scale_fill_viridis_c(
      "Patients",
      trans = "log10", direction = -1, end = 0.9, limits = c(1, max(10, tiles$n))
    ) +
    ggplot2::coord_equal(clip = "off") +
    make_titles(
      "Memberships of the three archetypes",
      "A patient at a corner is wholly that archetype.",
      x = NULL, y = NULL
    ) +
    get_heatmap_theme() +
    ggplot2::theme(axis.text = ggplot2::element_blank())
}

plot_memberships <- function(bins) {
  ggplot2::ggplot(bins, ggplot2::aes(.data$membership, .data$share, fill = .data$archetype)) +
    ggplot2::geom_col(width = 1 / membership_bins) +
    ggplot2::facet_grid(
      ggplot2::vars(.data$truth), ggplot2::vars(.data$archetype),
      labeller = make_diagnosis_labeller(bins, nlevels(bins$archetype))
    ) +
    make_archetype_scale(bins$archetype, "fill") +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1), labels = c("0", ".5", "1")) +
    ggplot2::scale_y_continuous(labels = format_percent, n.breaks = 3) +
    make_titles("Memberships of each archetype", x = "Membership", y = "Share of patients") +
    get_plot_theme() +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0))
}

plot_roc <- function(curves, areas) {
  k <- nlevels(areas$archetype)
  areas$y <- 0.04 + (k - as.integer(areas$archetype)) * min(0.1, 0.9 / k)
  areas$label <- sprintf("%s: %s", areas$archetype, format_decimal(areas$auc))
  ggplot2::ggplot(
    curves[curves$truth %in% areas$truth, ],
    ggplot2::aes(.data$false_positive_rate, .data$true_positive_rate, colour = .data$archetype)
  ) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dashed") +
    ggplot2::geom_path(na.rm = TRUE) +
    ggplot2::geom_label(
      ggplot2::aes(1, .data$y, label = .data$label), areas,
      hjust = 1, size = 2.6, label.padding = ggplot2::unit(0.1, "lines"), show.legend = FALSE
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$truth), labeller = make_diagnosis_labeller(areas, k)) +
    make_archetype_scale(areas$archetype, "colour") +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1), labels = c("0", ".5", "1")) +
    make_titles(
      "How well each membership tells each diagnosis",
      "Numbers are areas under the curves. Below 0.5, a low membership marks the diagnosis.",
      x = "False positive rate", y = "True positive rate"
    ) +
    get_plot_theme()
}

plot_expected <- function(profile, max_features) {
  excess <- profile$scaled - stats::ave(profile$scaled, label_measures(profile))
  profile <- select_top_measures(profile, excess^2, max_features)
  ggplot2::ggplot(profile, ggplot2::aes(.data$archetype, .data$measure)) +
    ggplot2::geom_tile(ggplot2::aes(fill = pmin(pmax(.data$scaled, 0), 1)), colour = "white") +
    ggplot2::geom_text(
      ggplot2::aes(
        label = as.character(signif(round(.data$expected, 2), 3)),
        colour = choose_text_colour(.data$scaled)
      ),
      size = 2.6
    ) +
    make_proportion_fill("Of the\nrange") +
    ggplot2::scale_y_discrete(labels = truncate_text) +
    make_titles(
      "Each archetype's expected answers",
      sprintf("The %s features and levels that differ most.", nlevels(profile$measure)),
      x = "Archetype", y = NULL
    ) +
    get_heatmap_theme()
}
