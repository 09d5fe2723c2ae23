#' A heatmap of the features that differ most between the clusters
#' @param fit A fit with clusters.
#' @param max_features A whole number.
#' @noRd
plot_profile <- function(fit, max_features) {
  profile <- select_top_profile(fit, check_count(max_features))
  noun <- get_group_noun(fit)
  shown <- nlevels(profile$measure)
  all <- nrow(profile_subtypes(fit)) / fit$k
  scope <- if (shown < all) sprintf(" The %s of %s that differ most are shown.", shown, all)
  is_pairwise <- inherits(fit, "phenostrata_ensemble") &&
    get_protocol(fit$settings$protocol)$has_pairwise_profile
  if (is_pairwise) profile$differs_from <- list_differing_clusters(fit, profile)
  plot <- ggplot2::ggplot(profile, ggplot2::aes(.data$.cluster, .data$measure)) +
    ggplot2::scale_x_discrete(
      labels = sprintf(
        "%s\nn = %s", truncate_text(fit$names, 20), format_thousands(get_shown_sizes(fit))
      )
    ) +
    ggplot2::scale_y_discrete(labels = truncate_text) +
    ggplot2::labs(x = capitalise(noun), y = NULL) +
    get_heatmap_theme()
  title <- sprintf("Profile of each %s", noun)
  if (!is_pairwise) {
    return(plot +
      ggplot2::geom_tile(ggplot2::aes(fill = .data$effect_size), colour = "white") +
      make_diverging_fill(
        "Difference\n(SD)", min(3, max(0.1, abs(profile$effect_size), na.rm = TRUE))
      ) +
      make_titles(title, paste0("Each feature's mean, less that of all other patients.", scope)))
  }
  plot +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$scaled), colour = "white") +
    ggplot2::geom_text(
      ggplot2::aes(
        label = .data$differs_from, colour = I(ifelse(.data$scaled > 0.55, "white", "black"))
      ),
      size = 2.6, na.rm = TRUE
    ) +
    ggplot2::scale_fill_gradient(
      "Mean\n(0 to 1)", low = "white", high = "grey10", limits = c(0, 1)
    ) +
    make_titles(title, paste0(
      "Numbers are the columns that a cell differs from (Wilcoxon, p <= 0.05). ",
      "The tests are descriptive, as the clusters were built from these features.", scope
    ))
}

#' The profile's rows for its most telling measures, grouped by the cluster that they mark
#' @inheritParams plot_profile
#' @noRd
select_top_profile <- function(fit, max_features) {
  profile <- profile_subtypes(fit)
  effects <- matrix(abs(profile$effect_size), fit$k)
  effects[is.na(effects)] <- 0
  eta_squared <- matrix(profile$eta_squared, fit$k)[1, ]
  kept <- utils::head(order(-eta_squared), min(max_features, max(1, sum(!is.na(eta_squared)))))
  kept <- kept[order(max.col(t(effects[, kept, drop = FALSE]), "first"))]
  profile <- profile[as.vector(outer(seq_len(fit$k), (kept - 1) * fit$k, "+")), ]
  labels <- make.unique(label_measures(profile)[profile$.cluster == fit$names[1]])
  profile$measure <- factor(rep(labels, each = fit$k), rev(labels))
  profile
}

list_differing_clusters <- function(fit, profile) {
  if (isTRUE(fit$stripped) || fit$k == 1) return("")
  tests <- build_wilcoxon_table(fit, unique(profile$feature))
  tests <- tests[which(tests$p_value <= significance), ]
  first <- c(as.integer(tests$cluster_1), as.integer(tests$cluster_2))
  other <- c(as.integer(tests$cluster_2), as.integer(tests$cluster_1))
  labels <- rep(label_measures(tests), 2)
  mapply(function(label, cluster) {
    paste(sort(other[labels == label & first == cluster]), collapse = " ")
  }, label_measures(profile), as.integer(profile$.cluster), USE.NAMES = FALSE)
}
