# Why an ensemble has its number of clusters, and how well they are separated.

plot_k <- function(fit) {
  evidence <- tidy(fit, "k")
  panels <- c(
    support = "Support (decides)", agreement = "Agreement with the members",
    stability = "Best member's stability", bic_tied = "BIC, tied covariance",
    bic_full = "BIC, full covariances", separation = "Closest pair's separation"
  )
  if (!"support" %in% names(evidence)) {
    panels <- c(panels["stability"], silhouette = "Best member's silhouette")
  }
  long <- vctrs::vec_rbind(!!!lapply(names(panels), function(name) {
    panel <- factor(panels[[name]], panels)
    tibble::tibble(evidence[c("k", "selected")], panel = panel, value = evidence[[name]])
  }))
  long <- long[!is.na(long$value), ]
  has_line <- duplicated(long$panel) | duplicated(long$panel, fromLast = TRUE)
  ggplot2::ggplot(long, ggplot2::aes(.data$k, .data$value)) +
    ggplot2::geom_line(data = long[has_line, ], colour = "grey55") +
    ggplot2::geom_point(colour = "grey35") +
    ggplot2::geom_point(data = long[long$selected, ], colour = okabe_ito[6], size = 3) +
    ggplot2::facet_wrap("panel", scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = unique(round(pretty(long$k, 7)))) +
    make_titles(
      "Evidence for the number of clusters",
      paste0(
        "The large point is the selected k of ", fit$k, ". Higher is better",
        if ("bic_tied" %in% names(panels)) ", except for BIC, which is shown above its lowest", "."
      ),
      x = "Number of clusters (k)", y = NULL
    ) +
    get_plot_theme()
}

plot_separation <- function(fit) {
  pairs <- tidy(fit, "separation")
  outcomes <- c("Found (p \u2264 0.05)", "Not found")
  pairs$trough <- factor(outcomes[1 + (pairs$p_value > significance)], outcomes)
  pairs$label <- ifelse(is.na(pairs$separation), "-", sprintf("%.1f", pairs$separation))
  ggplot2::ggplot(pairs, ggplot2::aes(.data$cluster_1, .data$cluster_2)) +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data$trough), colour = "white", linewidth = 1, show.legend = TRUE
    ) +
    ggplot2::geom_text(ggplot2::aes(label = .data$label), size = if (fit$k > 12) 2.3 else 3.5) +
    ggplot2::scale_fill_manual("Density trough", values = c(okabe_ito[5], "grey88"), drop = FALSE) +
    ggplot2::scale_x_discrete(labels = truncate_text) +
    ggplot2::scale_y_discrete(limits = rev, labels = truncate_text) +
    make_titles(
      sprintf("How far apart the %ss are", get_group_noun(fit)),
      "In standard deviations within a group. Two halves of one Gaussian have about 2.7.",
      x = capitalise(get_group_noun(fit)), y = NULL
    ) +
    get_heatmap_theme()
}
