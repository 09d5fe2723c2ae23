# The report of a search for subtypes, in the order of a paper.

#' @export
report_content.phenostrata_ensemble <- function(fit) { # nolint: object_name_linter.
  # The patients of a small cluster could be counted in a figure that shows each of them.
  has_patients <- !isTRUE(fit$stripped) && fit$k > 1 && !anyNA(get_shown_sizes(fit))
  panel <- fit[["panel"]]
  body <- list(
    render_finding(format_finding(fit)),
    render_table(build_cluster_display(fit)),
    render_paragraphs(sprintf(paste(
      "Jaccard is how well a %s is found again in random halves of the cohort, from 0 to 1.",
      "Silhouette is how far it stands from its nearest neighbour, from -1 to 1."
    ), get_group_noun(fit))),
    render_section("Flow of participants", render_table(build_flow_table(fit))),
    build_data_section(fit, render_paragraphs(format_encoding(fit), format_instruments(fit))),
    build_missingness_section(fit),
    render_section(
      "Are there subtypes at all?", render_paragraphs(format_overlap(fit)),
      if (NROW(fit$evidence[["trough"]]$pairs) > 0) {
        render_figure(plot_separation(fit), get_heatmap_height(fit$k, 0.3))
      },
      render_figure(plot_null(fit), 3)
    ),
    render_section(
      "How many, and how stable?", render_paragraphs(format_best_k(fit), format_stability(fit)),
      if (!is.null(fit[["selection"]])) render_figure(plot_k(fit), 4.5),
      render_figure(plot_criteria(fit)), if (has_patients) render_figure(plot_consensus(fit), 5)
    ),
    if (fit$k > 1) build_profile_section(fit, if (has_patients) render_figure(plot_map(fit), 4.5)),
    build_role_sections(fit),
    if (fit$k > 1) build_outside_section(fit),
    if (!is.null(panel)) build_panel_section(panel)
  )
  list(
    title = "Subtype analysis", body = body,
    methods = c(format_methods(fit), if (!is.null(panel)) format_panel_methods(panel)),
    settings = list_ensemble_settings(fit)
  )
}

build_flow_table <- function(fit) {
  read <- fit[["reading"]]$quality
  rows <- sum(read$sources$rows)
  assigned <- sum(fit$sizes)
  sampled <- function(step, count) if (count < assigned) rlang::set_names(count, step)
  steps <- c(
    if (!is.null(read)) c("Rows in the files" = rows),
    if (!is.null(read) && read$rows != rows) c("After merging a subject's rows" = read$rows),
    if (isTRUE(read$rows > fit$n)) c("Removed before the analysis" = read$rows - fit$n),
    "Given to the analysis" = fit$n, "Too few answers to be assigned" = fit$n - assigned,
    sampled("Used for the consensus", fit$used$consensus),
    sampled("Tested against a continuum", fit$evidence$continuum$rows),
    "Assigned" = assigned,
    rlang::set_names(get_shown_sizes(fit), paste("to", get_group_noun(fit), fit$names))
  )
  tibble::tibble(Step = names(steps), Number = format_thousands(unname(steps)))
}

build_role_sections <- function(fit) {
  role_figure <- function(role) {
    levels <- ncol(fit$evidence[[role]]$counts) %||% Inf
    if (levels <= 60) render_figure(plot_role(fit, role), get_heatmap_height(levels, 0.3))
  }
  list(
    render_section(
      "Could missing values or sites explain them?",
      render_paragraphs(
        format_missingness(fit), format_site(fit) %||% "Site: not given, so not checked."
      ),
      role_figure("site")
    ),
    if (!is.null(fit$evidence$truth)) {
      render_section(
        "Against the known classes",
        render_paragraphs(paste(format_truth(fit), "That column played no part in the analysis.")),
        role_figure("truth")
      )
    }
  )
}

list_ensemble_settings <- function(fit) {
  settings <- fit$settings
  c(
    settings[intersect(c("protocol", "consensus_k", "min_share", "nulls"), names(settings))],
    settings$grid[c("k", "methods", "linkage")], settings$plan[c("splits", "trees", "max_half")],
    transform = format_transform_setting(fit), panel = fit[["panel"]]$settings$max_features
  )
}

format_transform_setting <- function(fit) {
  transforms <- fit$settings[["transforms"]]
  if (all(transforms == "auto")) return(NULL)
  if (all(transforms == "none")) return("none")
  toString(paste(fit$schema$name, "=", transforms)[transforms != "auto"])
}
