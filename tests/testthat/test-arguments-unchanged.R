# Columns whose memory a careless binding could write to: plain, ALTREP wrappers and sequences.
make_shared_table <- function(seed) {
  data <- simulate_mixed_table(130, 0.1, seed)
  for (name in c("weight", "age")) data[[name]] <- structure(data[[name]], label = name)
  data$row <- 1:130
  data$class <- rep(1:2, 65)
  data
}

export_calls <- alist(
  adjusted_rand(data$class, data$score), cluster_purity(data$class, data$score),
  weighted_kappa(data$score, data$class), codebook = draft_codebook(data),
  cohort = as_cohort(data, codebook), cohort_codebook(cohort), cohort_problems(cohort),
  read_codebook(write_codebook(codebook, codebook_path)), read_cohort(data_path, codebook),
  score_features(data, list(a = "score"), range = c(0, 3)), missingness(data),
  impute_missing(data), impute_missing(data, "knn"), impute_missing(data, "median"),
  impute_missing(data, "archetypes", starts = 1), impute_missing(cohort), impute_missing(matrix),
  impute_multiple(data, m = 2), imputer = fit_imputer(data), predict(imputer, data),
  predict(imputer, data, "draw"), augment(imputer, data), evaluate_imputation(data, "median"),
  tune_rank(data, k = 2), glrm_loss("quadratic"), glrm_penalty("ridge"), adir_features,
  low_rank = glrm(data, 2, starts = 1), predict(low_rank, data, "data"),
  fit_archetypes(data, starts = 1), distances = gower_distance(data), gower_distance(matrix),
  silhouette_width(data$class, distances), cluster_pam(distances, 2), cluster_hclust(distances, 2),
  cluster_pam(data, 2), cluster_hclust(data, 2), cluster_kmeans(data, 2), cluster_kmeans(matrix, 2),
  cluster_gmm(data, 2), cluster_kmodes(data, 2, features = score:fever),
  consensus_clusters(labels, 2), replicate_clusters(data, 2, splits = 2, trees = 3),
  cluster_ensemble(data, 2, protocol = "published", splits = 2, trees = 3, nulls = 19),
  fit = find_subtypes(data, truth = class, k = 2, splits = 2, trees = 3, nulls = 19),
  predict(fit, data), tidy(fit), glance(fit), autoplot(fit), profile_subtypes(fit),
  compare_subtypes(fit, class, data), validate_subtypes(fit, data), strip_data(fit),
  name_subtypes(fit, c("a", "b")), write_report(imputer, report_path),
  qsa_pam(data, class, 2, folds = 2, moves = 10), subset_purity(data, class, list("age")),
  qsa_sweep(data, class, 2, runs = 1, refine = 0, schedule = qsa_schedule(evaluations = 10)),
  recipes::prep(step_impute_lowrank(recipes::recipe(~ weight + age, data), weight, age))
)

test_that("no exported function changes its arguments", {
  skip_if_not_installed("recipes")
  called <- unlist(lapply(export_calls, all.names))
  expect_equal(setdiff(getNamespaceExports("phenostrata"), called), character())
  as_keyed <- function(data) data.table::setindexv(data.table::setDT(data, key = "score"), "age")
  containers <- list(identity, as_keyed)
  for (seed in seq_along(containers)) {
    withr::local_seed(seed)
    data <- containers[[seed]](make_shared_table(seed))
    arguments <- list2env(list(
      data = data, matrix = cbind(a = data$weight, b = data$age),
      labels = data.frame(data$class, data$score),
      data_path = write_csv_file(c("weight,age", "60,40")), codebook_path = write_csv_file(raw()),
      report_path = withr::local_tempfile(fileext = ".html")
    ))
    # Version 2 writes an ALTREP vector's values, whether or not it has been expanded.
    copy_all <- function() serialize(as.list(arguments, sorted = TRUE), NULL, version = 2)
    for (i in seq_along(export_calls)) {
      before <- copy_all()
      result <- suppressWarnings(suppressMessages(eval(export_calls[[i]], arguments)))
      expect_true(identical(copy_all(), before), label = deparse1(export_calls[[i]]))
      if (nzchar(names(export_calls)[i])) arguments[[names(export_calls)[i]]] <- result
    }
  }
})
