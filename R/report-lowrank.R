# What the report says about the low-rank models.

#' @export
report_content.phenostrata_imputer <- function(fit) { # nolint: object_name_linter.
  rank <- glance(fit)$rank
  list(
    title = "Imputation model",
    body = list(
      render_finding(format_imputer(fit)), render_paragraphs(format_unlinked(fit[["unlinked"]])),
      build_data_section(fit), build_missingness_section(fit),
      if (rank > 0) {
        rows <- min(60, sum(!list_imputer_columns(fit)$stretch))
        render_section("The model", render_figure(autoplot(fit), get_heatmap_height(rows)))
      }
    ),
    methods = paste(
      "Missing values were imputed from a Bayesian factor model (after Paskov and Wall 2018),",
      "with cumulative-logit, multinomial and Gaussian likelihoods. It was fitted by variational",
      sprintf("EM, and kept %s.", format_count(rank, "dimension")),
      "Each missing value was given its predictive median, or its most probable category."
    ),
    settings = list(iterations = fit$iterations)
  )
}

build_glrm_content <- function(fit, title, body, model) {
  direct <- isTRUE(fit$model[["direct"]])
  algorithm <- if (direct) "eigendecomposition" else "alternating minimisation"
  list(
    title = title,
    body = list(body, build_data_section(fit), render_section(
      "Convergence", render_paragraphs(format_convergence(fit)),
      if (!direct) render_figure(autoplot(fit, "convergence"), 3)
    )),
    methods = c(
      sprintf("We fitted %s by %s (Udell et al. 2016).", model, algorithm),
      format_glrm(fit)[2], format_convergence(fit)
    ),
    settings = list(k = fit$k, offset = fit$model$offset, starts = length(fit$model$runs))
  )
}

#' @export
report_content.phenostrata_glrm <- function(fit) { # nolint: object_name_linter.
  build_glrm_content(fit, "Low-rank model", model = "a generalised low-rank model", list(
    render_finding(format_glrm(fit)[1]),
    render_figure(autoplot(fit), get_heatmap_height(min(60, ncol(fit$model$y))))
  ))
}

#' @export
report_content.phenostrata_archetypes <- function(fit) { # nolint: object_name_linter.
  has_patients <- !isTRUE(fit$stripped)
  panels <- min(max_panels, max(1, nlevels(fit$auc$truth)))
  height <- 1.5 + 2.6 * ceiling(panels / if (panels > 3) ceiling(sqrt(panels)) else 3)
  add_headings <- function(table) {
    rlang::set_names(table, sub("Auc", "AUC", capitalise(chartr("_", " ", names(table)))))
  }
  model <- "a model of archetypes (Paskov and Wall 2018)"
  build_glrm_content(fit, "Archetypes", model = model, list(
    render_finding(format_archetypes(fit)),
    render_table(add_headings(build_archetype_display(fit))),
    render_paragraphs(paste(
      "Archetypes are extremes, and each patient is a mix of them. Any cohort has some, so they do",
      "not show that subtypes exist. find_subtypes() tests that."
    )),
    render_section(
      "What sets the archetypes apart",
      render_figure(autoplot(fit, "profile"), get_heatmap_height(min(40, nrow(tidy(fit)) / fit$k)))
    ),
    if (has_patients) {
      render_section("Where the patients lie", render_figure(autoplot(fit), height))
    },
    if (!is.null(fit$auc)) {
      render_section(
        "Against the known classes",
        if (has_patients) render_figure(autoplot(fit, "roc"), height),
        if (!has_patients) render_table(add_headings(fit$auc))
      )
    }
  ))
}
