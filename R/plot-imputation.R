#' @rdname missingness
#' @export
autoplot.phenostrata_missingness <- function(object, ...) {
  check_no_dots(...)
  cells <- tidy(object)
  cells$instrument <- factor(cells$instrument, rev(object$instrument))
  cells$kind <- factor(cell_kinds[cells$kind], cell_kinds)
  missing_count <- sum(object$missing_entries, object$missing_instrument)
  ggplot2::ggplot(
    cells[cells$share > 0, ], ggplot2::aes(.data$share, .data$instrument, fill = .data$kind)
  ) +
    ggplot2::geom_col(position = ggplot2::position_stack(reverse = TRUE), width = 0.7) +
    ggplot2::scale_fill_manual(
      NULL, values = rlang::set_names(c(okabe_ito[c(1, 2, 6)], "grey80"), cell_kinds)
    ) +
    ggplot2::scale_x_continuous(labels = format_percent) +
    ggplot2::scale_y_discrete(labels = truncate_text) +
    make_titles(
      "Missing answers by instrument",
      if (missing_count > 0) sprintf(
        "Whole instruments account for %s of the %s.",
        format_percent(sum(object$missing_instrument) / missing_count),
        format_count(missing_count, "missing value")
      ),
      x = "Share of cells", y = NULL
    ) +
    get_plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}

make_task_labeller <- function() {
  ggplot2::labeller(
    task = c(entries = "Single entries", instruments = "Whole instruments"), method = truncate_text
  )
}

#' @rdname evaluate_imputation
#' @export
autoplot.phenostrata_evaluation <- function(object, type = c("confusion", "scores"), ...) {
  check_no_dots(...)
  if (missing(type) && all(is.na(object$kappa))) type <- "scores"
  type <- check_choice(type, c("confusion", "scores"))
  table <- tidy(object, type)
  if (nrow(table) == 0) {
    signal_error("argument", "A confusion plot needs ordinal or binary features.")
  }
  table$method <- factor(table$method, unique(object$method))
  if (type == "confusion") plot_confusion(table) else plot_errors(table)
}

plot_confusion <- function(counts) {
  levels <- sort(unique(counts$actual))
  plot <- ggplot2::ggplot(
    counts, ggplot2::aes(factor(.data$imputed, levels), factor(.data$actual, rev(levels)))
  ) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "white") +
    make_proportion_fill("Share\nof row") +
    ggplot2::facet_grid(
      ggplot2::vars(.data$task), ggplot2::vars(.data$method),
      labeller = make_task_labeller()
    ) +
    make_titles(
      "Imputed against actual answers", "Hidden cells, counted from each item's lowest level.",
      x = "Imputed", y = "Actual"
    ) +
    get_heatmap_theme()
  if (length(levels) * nlevels(counts$method) * nchar(max(counts$n)) > 100) return(plot)
  plot + ggplot2::geom_text(
    ggplot2::aes(label = .data$n, colour = choose_text_colour(.data$share)), size = 2.3
  )
}

plot_errors <- function(scores) {
  ggplot2::ggplot(scores, ggplot2::aes(.data$mae, .data$method)) +
    ggplot2::geom_col(fill = okabe_ito[1], width = 0.6) +
    ggplot2::facet_wrap(ggplot2::vars(.data$task), labeller = make_task_labeller()) +
    ggplot2::scale_y_discrete(limits = rev, labels = truncate_text) +
    make_titles("Error on hidden answers", x = "Mean absolute error", y = NULL) +
    get_plot_theme()
}

#' @rdname tune_rank
#' @export
autoplot.phenostrata_tuning <- function(object, ...) {
  check_no_dots(...)
  errors <- tidy(object)
  errors$set <- capitalise(errors$set)
  ggplot2::ggplot(errors, ggplot2::aes(.data$k, .data$error, colour = .data$set)) +
    (if (anyDuplicated(object$task)) ggplot2::geom_line()) +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$error - .data$std_error, ymax = .data$error + .data$std_error),
      size = 0.2
    ) +
    ggplot2::geom_point(
      data = errors[errors$best, ], shape = 1, size = 5, show.legend = FALSE
    ) +
    ggplot2::facet_wrap(ggplot2::vars(.data$task), labeller = make_task_labeller()) +
    ggplot2::scale_colour_manual(NULL, values = assign_colours(c("Held out", "Training"))) +
    ggplot2::scale_x_continuous(breaks = unique(object$k)) +
    make_titles(
      "Error by number of archetypes", "Bars are one standard error. The best is circled.",
      x = "Archetypes", y = "Mean absolute error"
    ) +
    get_plot_theme()
}
