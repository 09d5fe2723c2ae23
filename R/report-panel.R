# What the report says about selected features.

#' @export
report_content.phenostrata_panel <- function(fit) { # nolint: object_name_linter.
  list(
    title = "Feature panel",
    body = list(
      render_finding(format_panel_finding(fit)), build_panel_results(fit),
      build_data_section(use_candidate_schema(fit))
    ),
    methods = format_panel_methods(fit),
    settings = fit$settings[c("max_features", "folds", "permutations", "moves", "max_rows")]
  )
}

#' The part of an ensemble's report that is about its panel
#' @param panel The `panel` of a fit from `find_subtypes()`.
#' @noRd
build_panel_section <- function(panel) {
  render_section(
    sprintf("A short panel that identifies the %ss", get_class_noun(panel)),
    render_paragraphs(format_panel_finding(panel)), build_panel_results(panel)
  )
}

build_panel_results <- function(fit) {
  held_out <- !is.null(fit$heldout)
  classes <- length(fit$classes)
  list(
    render_table(build_panel_display(fit)),
    render_paragraphs(paste(format_panel_evidence(fit), collapse = " ")),
    if (held_out) render_table(build_class_display(fit)),
    if (held_out && classes <= 20) {
      render_figure(plot_panel_confusion(fit), get_heatmap_height(classes, 0.4))
    },
    if (held_out) render_frequency_figure(autoplot(fit)),
    if (!is.null(fit$heldout$nulls)) render_figure(plot_permutations(fit), 3)
  )
}

render_frequency_figure <- function(plot) render_figure(plot, get_heatmap_height(nrow(plot$data)))

format_panel_methods <- function(fit) {
  settings <- fit$settings
  paste(c(
    "To select a panel, each feature was put on a monotone scale fitted to the labels, and",
    "weighted by how well it separated them.",
    "Simulated annealing (after Canul-Reich et al. 2015) then searched the",
    sprintf(
      "strongest for a subset of at most %s.", format_count(settings$max_features, "feature")
    ),
    "It minimised a smooth count of the patients mislabelled by their nearest medoid, with medoids",
    "from PAM on Gower distance and a penalty for each feature. A second annealing tuned the",
    "features, their weights and the medoids together.",
    if (sum(fit$class_sizes) > settings$max_rows) {
      sprintf(
        "Subsets were compared on about %s.", format_count(settings$max_rows, "random patient")
      )
    },
    if (settings$folds > 0) {
      sprintf(
        "All steps were repeated in stratified %s-fold cross-validation, with Wilson intervals.",
        settings$folds
      )
    }
  ), collapse = " ")
}

#' @export
report_content.phenostrata_sweep <- function(fit) { # nolint: object_name_linter.
  figure <- function(type) render_figure(autoplot(fit, type))
  body <- list(
    render_finding(format_sweep_finding(fit)),
    render_paragraphs(format_sweep_evidence(fit)),
    render_section(
      "How many features?", figure("purity"), figure("sizes"),
      if (nrow(find_region_caps(fit)) > 0) figure("regions")
    ),
    render_section(
      "Which features?", render_frequency_figure(autoplot(fit, "frequency")), figure("ranking")
    ),
    render_section("One search", figure("temperature"), figure("energy")),
    build_data_section(use_candidate_schema(fit))
  )
  list(
    title = "QSA-PAM feature search", body = body, settings = list(refine = fit$refine),
    methods = c(
      "Quenching simulated annealing searched for the subset of features with the highest purity",
      "of PAM on Gower distance, with one cluster for each class (Canul-Reich et al. 2015).",
      "Features were ranked by how many searches chose them.",
      if (fit$refine > 0) sprintf("The searches were repeated on the first %s.", fit$refine)
    )
  )
}
