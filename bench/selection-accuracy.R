# Cross-validated accuracy of panels of at most 16 features.
panel_sizes <- integer()

# A `train` function for cross_validate_panel(). It appends each panel's size to `panel_sizes`.
train_qsa_panel <- function(data, truth) {
  fit <- suppressMessages(qsa_pam(cbind(data, .truth = truth), .truth, folds = 0))
  panel_sizes <<- c(panel_sizes, glance(fit)$n_features)
  panel <- tidy(fit)$feature[tidy(fit)$selected]
  # A missing prediction counts as an error.
  function(new_data) {
    labels <- as.character(suppressWarnings(predict(fit, new_data[panel]))$.pred_class)
    replace(labels, is.na(labels), "")
  }
}

# Every method gets the folds of seed 1, and qsa_pam() those of `extra_seeds` too. The peer's PAM
# fails where two rows share no observed feature.
compare_panels <- function(cohorts, extra_seeds = NULL) {
  scores <- map_rows(cohorts, function(cohort) {
    compute_accuracy <- \(seed, train) cross_validate_panel(cohort$data, cohort$truth, train, seed)
    panel_sizes <<- integer()
    c(
      "qsa_pam()" = compute_accuracy(1, train_qsa_panel), Features = mean(panel_sizes),
      "Other folds" = if (length(extra_seeds) > 0) {
        mean(vapply(extra_seeds, compute_accuracy, 1, train_qsa_panel))
      },
      "Ranking with PAM" = tryCatch(
        compute_accuracy(1, make_peer_panel_trainer("pam")),
        error = function(error) NA
      ),
      "Forest on 16" = compute_accuracy(1, make_peer_panel_trainer("forest"))
    )
  })
  scores <- rbind(scores, "Mean of complete rows" = colMeans(stats::na.omit(scores)))
  table <- new_table(Cohort = rownames(scores), format_decimal(scores, 3))
  table$Features <- format_decimal(scores[, "Features"], 1)
  table
}

design_cohorts <- c(
  load_cohorts(development_cohorts[c("dermatology", "wdbc")]),
  list("simulated, 129 x 156" = simulate_selection_cohort())
)

# These had no part in the design of the search.
test_cohorts <- list(
  biopsy = development_cohorts$biopsy(),
  pima = tuning_cohorts$pima(),
  soybean = tuning_cohorts$soybean(),
  vehicle = load_cran_cohort("Vehicle", "mlbench", "Class", max_rows = 600),
  satellite = held_out_cohorts$satellite(),
  splice_junctions = load_cran_cohort("DNA", "mlbench", "Class", max_rows = 500),
  body = development_cohorts$body(),
  wine = load_cran_cohort("wine", "gclus", "Class"),
  "five latent classes" = simulate_latent_classes(600, 24, 5, 1.1, seed = 102),
  "simulated, 129 x 156" = simulate_selection_cohort(seed = 101),
  "simulated, 300 x 400" = simulate_selection_cohort(300, 400, seed = 102),
  "simulated questionnaire" = simulate_questionnaire_cohort(500, c(a = 25, b = 20, c = 15), 101)
)

permutations <- map_rows(c("dermatology", "simulated, 129 x 156"), function(name) {
  cohort <- design_cohorts[[name]]
  fits <- map_rows(1:20, function(seed) {
    set.seed(seed)
    data <- cbind(cohort$data, truth = sample(cohort$truth))
    glance(suppressMessages(qsa_pam(data, truth)))
  })
  new_table(
    Cohort = name, Baseline = format_decimal(fits$baseline[1], 3),
    "Mean purity" = format_decimal(mean(fits$purity), 3),
    "Mean held-out" = format_decimal(mean(fits$heldout_accuracy), 3),
    "Highest held-out" = format_decimal(max(fits$heldout_accuracy), 3),
    "Intervals above the baseline" = sum(fits$conf_low > fits$baseline)
  )
})

list(
  "Panels on development cohorts" = compare_panels(design_cohorts, extra_seeds = 11:15),
  "Panels on held-out cohorts" = compare_panels(test_cohorts),
  "Twenty permutations of the labels" = permutations
)
