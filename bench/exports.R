# Every exported function with its defaults, as a script would call it, on four shapes of table.
prepare_cohort <- function(cohort, missing_proportion = 0) {
  list(data = insert_missing_values(cohort$data, missing_proportion), truth = cohort$truth)
}
set.seed(11)
cohorts <- list(
  prepare_cohort(simulate_selection_cohort(100, 12, informative_count = 6, seed = 11), 0.05),
  prepare_cohort(simulate_selection_cohort(200, 2000, informative_count = 100, seed = 12)),
  prepare_cohort(simulate_questionnaire_cohort(5000, c(first = 40, second = 30, third = 20), 13)),
  prepare_cohort(simulate_ensemble_cohort(100000, 15, seed = 14))
)

draw_plot <- function(plot) {
  grDevices::png(tempfile(), 1400, 1000, res = 200)
  on.exit(grDevices::dev.off())
  print(plot)
}

# The calls run in order, and later ones can use a named result.
calls <- alist(
  codebook = draft_codebook(data), write_codebook(codebook, codebook_file),
  read_codebook(codebook_file), cohort = read_cohort(file, codebook), as_cohort(data, codebook),
  cohort_problems(cohort), cohort_codebook(cohort), score_features(scores, map, codebook = ranges),
  missingness(data), imputer = fit_imputer(data), predict(imputer, data), impute_missing(data),
  impute_missing(data, "median"), impute_missing(data, "knn"), impute_multiple(data, m = 5),
  recipes::prep(step_impute_lowrank(recipe, recipes::all_predictors())),
  evaluate_imputation(data), tune_rank(data, k = 2:3), low_rank = glrm(data, 3),
  predict(low_rank, data), archetypes = fit_archetypes(data), draw_plot(autoplot(archetypes)),
  distances = gower_distance(head(data, 10000)), silhouette_width(head(truth, 10000), distances),
  kmeans = cluster_kmeans(data, 4), predict(kmeans, data), draw_plot(autoplot(kmeans, "map")),
  tree = cluster_hclust(data, 4), predict(tree, data), cluster_gmm(data, 4), cluster_pam(data, 4),
  cluster_kmodes(categories, 4), consensus_clusters(categories[1:6], 4),
  replicate_clusters(data, splits = 20),
  cluster_ensemble(data, protocol = "published"), fit = find_subtypes(data), predict(fit, data),
  augment(fit), tidy(fit), glance(fit), profile_subtypes(fit),
  compare_subtypes(fit, truth, outcomes), validate_subtypes(fit, data),
  name_subtypes(fit, letters[seq_len(fit$k)]),
  strip_data(fit), draw_plot(autoplot(fit)), write_report(fit, report),
  panel = qsa_pam(labelled_data, truth), predict(panel, data), write_report(panel, report),
  qsa_sweep(labelled_data, truth, sizes = c(4, 8), runs = 5, refine = 0),
  subset_purity(head(labelled_data, 1000), truth, subsets)
)
# These are in the blocks suite, or only hold settings.
untimed_exports <- c(
  "adjusted_rand", "cluster_purity", "weighted_kappa", "adir_features", "glrm_loss", "glrm_penalty",
  "qsa_schedule"
)
timed_names <- unlist(lapply(calls, all.names))
stopifnot(getNamespaceExports("phenostrata") %in% c(timed_names, untimed_exports))

new_workspace <- function(data, truth) {
  cut_tertiles <- function(x) {
    if (is.factor(x)) x else findInterval(x, quantile(x, 1:2 / 3, na.rm = TRUE))
  }
  scores <- list2DF(lapply(data, function(x) as.integer(cut_tertiles(x))))
  file <- tempfile(fileext = ".csv")
  data.table::fwrite(data, file)
  list2env(list(
    data = data, truth = truth, file = file, scores = scores,
    categories = list2DF(lapply(scores, factor)), labelled_data = cbind(data, truth),
    outcomes = data.frame(truth), codebook_file = tempfile(fileext = ".csv"),
    report = tempfile(fileext = ".html"),
    recipe = recipes::recipe(data, roles = rep("predictor", ncol(data))),
    map = split(names(data), paste0("sum_", seq_along(data) %% 4)),
    ranges = data.frame(item = names(data), lower = 0, upper = 3),
    subsets = replicate(100, sample(names(data), 8), simplify = FALSE)
  ))
}

cells <- lapply(cohorts, function(cohort) {
  workspace <- do.call(new_workspace, cohort)
  unlist(Map(function(call, name) {
    measurement <- measure_run(function() eval(call, workspace), budget_seconds = 0.5)
    if (nzchar(name)) assign(name, measurement$value, workspace)
    sprintf("%s (%.0f)", format_significant(measurement$seconds, 2), measurement$megabytes)
  }, calls, names(calls)), use.names = FALSE)
})
names(cells) <- vapply(cohorts, function(cohort) format_dimensions(cohort$data), "")

list("Seconds (and added MB) of every function" = new_table(
  Call = vapply(calls, format_call, ""), cells
))
