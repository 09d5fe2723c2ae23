# What reports share, and what they say about single clusterings.

#' @param fit A fit.
#' @returns A list: a default `title`, the `body` as tags, the sentences of its `methods`, and the
#'   `settings` that it was made with.
#' @noRd
report_content <- function(fit) UseMethod("report_content")

#' @export
report_content.phenostrata_clusters <- function(fit) {
  has_data <- !is.null(fit$schema)
  clusters <- format_count(fit$k, "cluster")
  list(
    title = "Clusters",
    body = list(
      render_finding(format_clusters(fit)),
      render_paragraphs(
        "One clustering does not show that subtypes exist. find_subtypes() tests that."
      ),
      render_figure(plot_sizes(fit), 3),
      if (has_data) {
        list(build_data_section(fit), build_profile_section(fit), build_outside_section(fit))
      }
    ),
    methods = sprintf("The rows were divided into %s by %s.", clusters, switch(
      fit$method,
      consensus = "k-modes on the given clusterings",
      kmodes = "k-modes",
      pam = "PAM (Kaufman and Rousseeuw 1990)",
      hclust = "hierarchical clustering",
      gmm = "a finite mixture model",
      kmeans = "k-means"
    )),
    settings = list(k = fit$k)
  )
}

#' @export
report_content.phenostrata_validation <- function(fit) {
  list(
    title = "Validation in a second cohort",
    body = list(
      lapply(format_validation(fit), render_finding), render_table(tidy(fit)),
      render_figure(autoplot(fit))
    ),
    methods = paste(
      "The second cohort was assigned by the first cohort's rule, and was also reclustered.",
      "The two were compared by the adjusted Rand index (Hubert and Arabie 1985)."
    )
  )
}

get_heatmap_height <- function(rows, row_height = 0.17) 1.9 + row_height * rows

#' What a report takes from the patients' records
#' @inheritParams control_disclosure
#' @noRd
summarise_records <- function(fit, min_cell) {
  list(
    checksum = compute_data_checksum(fit),
    gaps = if (inherits(fit, c("phenostrata_ensemble", "phenostrata_imputer"))) {
      summarise_missingness(fit)
    },
    outside = if (inherits(fit, "phenostrata_clusters")) summarise_outside(fit, min_cell)
  )
}

build_profile_section <- function(fit, ...) {
  rows <- min(40, nrow(profile_subtypes(fit)) / fit$k)
  render_section(
    sprintf("What sets the %ss apart", get_group_noun(fit)),
    render_figure(plot_profile(fit, rows), get_heatmap_height(rows)), ...
  )
}

build_data_section <- function(fit, ...) {
  size <- sprintf(
    "%s and %s.", format_count(fit$n, "row"), format_count(nrow(fit$schema), "feature")
  )
  text <- render_paragraphs(
    size, if (!is.null(fit$sizes)) format_unassigned(fit), format_features(fit)
  )
  list(render_section("Data", text, ...), build_quality_section(fit))
}
