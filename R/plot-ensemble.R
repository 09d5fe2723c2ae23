#' Plot an ensemble
#'
#' Each plot is an ordinary ggplot, and `tidy()` with the same `type` gives its data.
#' @param object A fit from [cluster_ensemble()] or [find_subtypes()].
#' @param type A string:
#'   * `"profile"`: a heatmap of the features that differ most. Under the published protocol it
#'     shows means from 0 to 1, with pairwise Wilcoxon tests.
#'   * `"k"`: the evidence for each number of subtypes, with the selected one marked.
#'   * `"separation"`: the distance between each pair of subtypes, and whether a trough parts them.
#'   * `"criteria"`: each method's stability and fitness by `k`.
#'   * `"null"`: the cohort against the simulated continua.
#'   * `"consensus"`: how often the members keep each pair of patients together.
#'   * `"silhouette"`: each patient's silhouette width.
#'   * `"map"`: patients on the two directions that best separate the subtypes. Bands of a
#'     continuum look tidy on it too, so read the verdict beside it.
#'   * `"truth"` and `"site"`: the clusters against those columns.
#' @param max_features A whole number: the most rows in a profile.
#' @param ... Must be empty.
#' @returns A ggplot.
#' @examples
#' set.seed(1)
#' fit <- cluster_ensemble(iris, splits = 20, truth = Species)
#' autoplot(fit)
#' autoplot(fit, type = "k")
#' autoplot(fit, type = "separation")
#' @export
autoplot.phenostrata_ensemble <- function(object, type = "profile", max_features = 40, ...) {
  check_no_dots(...)
  types <- c(
    "profile", "k", "separation", "criteria", "null", "consensus", "silhouette", "map", "truth",
    "site"
  )
  check_fit(object)
  switch(check_choice(type, types),
    profile = plot_profile(object, max_features),
    k = plot_k(object),
    separation = plot_separation(object),
    criteria = plot_criteria(object),
    null = plot_null(object),
    consensus = plot_consensus(object),
    silhouette = plot_silhouette(object),
    map = plot_map(object),
    plot_role(object, type)
  )
}

plot_role <- function(fit, role) {
  counts <- build_count_table(fit, role)
  title <- sprintf("%ss against %s", capitalise(get_group_noun(fit)), fit$roles[[role]])
  plot_counts(counts, fit, title, NULL)
}

plot_criteria <- function(fit) {
  criteria <- fit$criteria
  panels <- c(
    stability = "Stability (ARI)", silhouette = "Fitness (silhouette)", bic = "BIC above the lowest"
  )
  criteria$bic <- stats::ave(
    criteria$bic, criteria$method, FUN = function(x) x - min(x, Inf, na.rm = TRUE)
  )
  long <- vctrs::vec_rbind(!!!lapply(names(panels), function(name) {
    tibble::tibble(
      criteria[c("method", "k")], panel = factor(panels[[name]], panels), value = criteria[[name]]
    )
  }))
  methods <- sub(" clustering", "", method_titles[member_methods])
  long$method <- factor(long$method, member_methods, methods)
  long <- long[!is.na(long$value), ]
  mapping <- ggplot2::aes(.data$k, .data$value, colour = .data$method, shape = .data$method)
  ggplot2::ggplot(long, mapping) +
    (if (length(unique(long$k)) > 1) ggplot2::geom_line()) +
    ggplot2::geom_point() +
    ggplot2::facet_wrap("panel", scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = unique(round(pretty(long$k, 7)))) +
    ggplot2::scale_colour_manual(values = assign_colours(methods)) +
    ggplot2::scale_shape_manual(values = rlang::set_names(c(15:18, 3, 4, 8), methods)) +
    make_titles(
      "Each member's stability and fitness",
      "Higher stability and fitness are better, and so is a lower BIC.",
      x = "Number of clusters (k)", y = NULL, colour = NULL, shape = NULL
    ) +
    get_plot_theme() +
    ggplot2::theme(legend.position = "bottom")
}

plot_null <- function(fit) {
  statistics <- tidy(fit, "null")
  panels <- c(
    gaussian = "Gaussian traits", observed = "Traits shaped like the cohort's",
    curved = "One curved trait"
  )
  statistics$traits <- factor(panels[statistics$traits], panels)
  observed <- statistics$cohort == "observed"
  ggplot2::ggplot(statistics[!observed, ], ggplot2::aes(.data$statistic)) +
    ggplot2::geom_histogram(bins = 25, fill = "grey65") +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$statistic), statistics[observed, ],
      colour = okabe_ito[6], linewidth = 1
    ) +
    ggplot2::facet_wrap("traits") +
    make_titles(
      "The cohort against simulated continua",
      paste0(
        "The line is this cohort, and the bars are continua that were fitted to it. Clustering ",
        "that they do not explain puts the line to the left of every set (",
        format_p_value(fit$evidence$continuum$p_value), ")."
      ),
      x = "Spread within k-means clusters, standardised", y = "Continua"
    ) +
    get_plot_theme()
}

plot_consensus <- function(fit) {
  pairs <- build_coassociation_table(fit)
  middles <- tapply(pairs$x, droplevels(pairs$.cluster), mean)
  ggplot2::ggplot(pairs, ggplot2::aes(.data$x, .data$y, fill = .data$together)) +
    ggplot2::geom_raster() +
    ggplot2::scale_fill_gradient(
      "Share of\nthe votes", low = "white", high = "#08519C", limits = c(0, 1)
    ) +
    ggplot2::scale_x_continuous(breaks = middles, labels = names(middles), expand = c(0, 0)) +
    ggplot2::scale_y_reverse(breaks = middles, labels = names(middles), expand = c(0, 0)) +
    ggplot2::coord_equal() +
    make_titles(
      "How often the members agree",
      sprintf("Each pair of %s patients, by the votes that keep them together.", max(pairs$x)),
      x = capitalise(get_group_noun(fit)), y = NULL
    ) +
    get_heatmap_theme()
}

plot_silhouette <- function(fit) {
  widths <- tidy(fit, "silhouette")
  widths <- widths[order(widths$.cluster, -widths$width), ]
  widths$place <- seq_len(nrow(widths))
  bars <- ggplot2::aes(
    xmin = .data$place - 1, xmax = .data$place, ymin = 0, ymax = .data$width, fill = .data$.cluster
  )
  ggplot2::ggplot(widths, bars) +
    ggplot2::geom_rect(na.rm = TRUE) +
    ggplot2::geom_hline(
      yintercept = fit$evidence$silhouette$mean, linetype = "dashed", na.rm = TRUE
    ) +
    make_cluster_scale(fit, "fill") +
    make_titles(
      "Silhouette widths",
      "A patient below 0 is nearer to another group than to their own. The line is the mean.",
      x = "Patients", y = "Width"
    ) +
    get_plot_theme()
}
