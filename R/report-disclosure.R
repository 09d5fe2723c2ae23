# Takes the levels and counts of few patients out of a fit, for a report or for strip_data().

#' @param fit A fit.
#' @param min_cell A whole number.
#' @returns The fit, with the `summaries` that a report takes from the records.
#' @noRd
control_disclosure <- function(fit, min_cell) {
  if (min_cell <= fit[["min_cell"]] %||% 0) return(fit)
  min_rows <- min_cell
  if (!is.null(fit$data)) {
    fit$summaries <- summarise_records(fit, min_cell)
    if (inherits(fit, "phenostrata_clusters")) {
      fit$profile <- fit$profile %||%
        compute_cluster_profile(encode_training_data(fit), fit$cluster, fit$k)
    }
    min_rows <- (min_cell - 1) * max(vctrs::vec_count(index_subjects(fit))$count) + 1
  } else if (!is.null(fit[["summaries"]]$outside) && min_cell > 1) {
    # That table is stored as text, so its cells can't be suppressed any further.
    outside <- fit$summaries$outside
    fit$summaries$outside <- list(left_out = c(outside$tests$variable, outside$left_out))
  }
  fit <- suppress_role_counts(suppress_rare_levels(fit, min_cell), min_rows)
  if (!is.null(fit[["profile"]])) fit$profile <- suppress_profile(fit, min_cell)
  if (!is.null(fit[["panel"]])) fit$panel <- control_disclosure(fit$panel, min_cell)
  sources <- fit[["reading"]]$quality$sources
  if (!is.null(sources)) {
    fit$reading$quality$sources$source[sources$rows < min_cell] <- "Smaller files"
  }
  fit$min_cell <- min_cell
  fit
}

#' The profile without its rare levels, and without any mean of too few patients
#' @inheritParams control_disclosure
#' @noRd
suppress_profile <- function(fit, min_cell) {
  profile <- fit$profile
  levels <- rep(fit$schema$name, lengths(fit$schema$labels))
  levels <- paste(levels, unlist(fit$schema$labels))
  has_labels <- profile$feature %in% fit$schema$name[lengths(fit$schema$labels) > 0]
  is_rare <- has_labels & !is.na(profile$level) & !paste(profile$feature, profile$level) %in% levels
  in_small_cluster <- is_small(fit$sizes, min_cell)[profile$.cluster]
  # The other clusters' effect sizes would give one suppressed mean away.
  is_sparse <- is_small(profile$n, min_cell) & !in_small_cluster
  is_sparse <- profile$feature %in% profile$feature[is_sparse]
  profile$level[is_rare] <- "(rare level)"
  statistics <- c("n", "mean", "sd", "scaled", "effect_size")
  profile[is_rare | is_sparse | in_small_cluster, statistics] <- NA
  profile$eta_squared[is_rare | is_sparse] <- NA
  profile
}

#' Suppress the counts by diagnosis and site, and the names of the rare ones
#' @inheritParams control_disclosure
#' @noRd
suppress_role_counts <- function(fit, min_cell) {
  for (role in names(Filter(length, fit[["evidence"]][c("truth", "site")]))) {
    evidence <- fit$evidence[[role]]
    evidence$n <- evidence[["n"]] %||% sum(evidence$counts)
    evidence$counts <- suppress_table(evidence$counts, min_cell)
    if (role == "site") {
      is_pooled <- !evidence$left_out$site %in% colnames(evidence$counts)
      evidence$left_out[is_pooled, c("site", "n", "heldout_ari")] <- NA
    }
    fit$evidence[[role]] <- evidence
  }
  if (inherits(fit, "phenostrata_validation")) {
    fit$agreement <- glance(fit)$agreement
    fit$counts[] <- if (anyNA(fit$counts)) NA else suppress_cells(fit$counts, min_cell)
    sizes <- c("size", "fresh_size")
    fit$clusters[sizes] <- lapply(fit$clusters[sizes], suppress_counts, min_cell)
  }
  if (inherits(fit, "phenostrata_selection")) {
    is_rare <- is_small(fit$class_sizes, min_cell) & is.null(fit$settings$noun)
    fit$classes[is_rare] <- sprintf("(rare class %d)", which(is_rare))
  }
  if (inherits(fit, "phenostrata_archetypes")) suppress_archetype_counts(fit, min_cell) else fit
}

suppress_archetype_counts <- function(fit, min_cell) {
  fit$archetypes$nearest <- suppress_counts(fit$archetypes$nearest, min_cell)
  if (is.null(fit[["auc"]])) return(fit)
  if (!is.null(fit$data)) {
    truth <- pool_rare_levels(get_role_factor(fit, "truth", 100), min_cell)
    fit$data[[fit$roles$truth]] <- truth
    fit$auc <- build_auc_table(fit$scores, truth)
  }
  fit$auc <- droplevels(fit$auc[!is_small(fit$auc$n, min_cell), ])
  fit
}

#' What a report hides besides: the sizes of small clusters, and a panel's small counts
#' @inheritParams control_disclosure
#' @noRd
suppress_small_groups <- function(fit, min_cell) {
  if (!is.null(fit[["sizes"]])) fit$shown_sizes <- suppress_counts(fit$sizes, min_cell)
  if (!is.null(fit[["panel"]])) fit$panel <- suppress_small_groups(fit$panel, min_cell)
  if (!is.null(fit[["heldout"]])) {
    fit$shown_class_sizes <- suppress_counts(fit$class_sizes, min_cell)
    fit$heldout$sensitivity[, is.na(fit$shown_class_sizes)] <- NA
    fit$shown_confusion <- t(suppress_cells(t(fit$heldout$confusion), min_cell))
  }
  fit
}
