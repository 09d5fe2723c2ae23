# What all plots share.

get_plot_theme <- function() {
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(), plot.title.position = "plot",
      plot.title = ggplot2::element_text(face = "bold", size = 12),
      plot.subtitle = ggplot2::element_text(colour = "grey30", size = 10),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA)
    )
}

get_heatmap_theme <- function() {
  get_plot_theme() + ggplot2::theme(panel.grid = ggplot2::element_blank())
}

# Okabe and Ito's colours stay apart under colour blindness.
okabe_ito <- c(
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"
)

assign_colours <- function(names) {
  count <- length(names)
  colours <- if (count <= 8) okabe_ito[seq_len(count)] else grDevices::hcl.colors(count, "viridis")
  rlang::set_names(colours, names)
}

#' The scale that gives a cluster the same colour in every plot
#' @param fit A fit with clusters.
#' @param aesthetic A string.
#' @noRd
make_cluster_scale <- function(fit, aesthetic) {
  ggplot2::scale_discrete_manual(
    aesthetic,
    values = assign_colours(fit$names), name = capitalise(get_group_noun(fit))
  )
}

make_diverging_fill <- function(name, limit) {
  ggplot2::scale_fill_gradient2(
    name,
    low = "#2166AC", mid = "white", high = "#B2182B", limits = c(-limit, limit),
    na.value = "grey85",
    oob = function(x, range) pmin(pmax(x, range[1]), range[2])
  )
}

make_proportion_fill <- function(name) {
  ggplot2::scale_fill_gradient(
    name, low = "grey97", high = "#08519C", limits = c(0, 1), na.value = "grey88"
  )
}

# The colour of text on a `make_proportion_fill()` tile.
choose_text_colour <- function(proportion) {
  I(ifelse(!is.na(proportion) & proportion > 0.6, "white", "black"))
}

#' Titles, with alt text that repeats them
#' @param title,subtitle Strings.
#' @param ... Passed to [ggplot2::labs()].
#' @noRd
make_titles <- function(title, subtitle = NULL, ...) {
  wrapped <- if (!is.null(subtitle)) paste(strwrap(subtitle, 90), collapse = "\n")
  ggplot2::labs(title = title, subtitle = wrapped, alt = paste0(title, ". ", subtitle), ...)
}
