# The default imputer beside mice, missForest and softImpute, on the same masked cells.
peer_seed <- 77

load_task <- function(name, task) {
  cohort <- if (name == "simulated") simulate_questionnaire_cohort() else load_questionnaire(name)
  is_masked <- draw_mask(cohort$data, cohort$instrument, task)
  list(data = cohort$data, is_masked = is_masked, masked = replace(cohort$data, is_masked, NA))
}

# Expected calibration error of the levels' probabilities, over ten bins.
compute_calibration_error <- function(task) {
  predictions <- predict(fit_imputer(task$masked), type = "prob")
  cells <- cbind(predictions$.row, match(predictions$feature, names(task$data)))
  is_masked <- task$is_masked[cells]
  residuals <- (as.matrix(task$data)[cells] == as.double(predictions$level)) - predictions$.prob
  bins <- floor(10 * predictions$.prob[is_masked])
  sum(abs(tapply(residuals[is_masked], bins, sum))) / sum(is_masked)
}

peers <- Filter(is_peer_installed, c("softImpute", "missForest", "mice"))

# One row for each method. mice and missForest take too long on the simulated cohort.
score_methods <- function(name, task_name) {
  task <- load_task(name, task_name)
  methods <- c("phenostrata", if (name == "simulated") intersect(peers, "softImpute") else peers)
  map_rows(methods, function(method) {
    is_peer <- method != "phenostrata"
    if (is_peer) set.seed(peer_seed)
    completed <- suppress_conditions(
      if (is_peer) impute_items_with_peer(task$masked, method) else impute_missing(task$masked)
    )
    new_table(
      cohort = name, task = task_name, method,
      t(score_imputed_items(task$data, completed, task$is_masked)),
      calibration_error = if (is_peer) NA else compute_calibration_error(task)
    )
  })
}

cohort_names <- c(names(questionnaire_loaders), "simulated")
tasks <- expand.grid(task = c("entries", "instruments"), cohort = cohort_names)
scores <- Map(score_methods, as.character(tasks$cohort), as.character(tasks$task))

summaries <- map_rows(scores, function(rows) {
  peer_rows <- rows[-1, ]
  c(
    Kappa = rows$kappa[1], "Best peer's kappa" = sort(peer_rows$kappa, decreasing = TRUE)[1],
    MAE = rows$mae[1], "Best peer's MAE" = sort(peer_rows$mae)[1],
    "Calibration error" = rows$calibration_error[1]
  )
})
summaries <- as.data.frame(rbind(summaries, colMeans(summaries)))
accuracy <- new_table(
  Cohort = c(as.character(tasks$cohort), "Mean"), Task = c(as.character(tasks$task), ""),
  Map(format_decimal, summaries, c(3, 3, 4, 4, 3))
)
accuracy_by_method <- with(do.call(rbind, scores), new_table(
  Cohort = cohort, Task = task, Method = method, Kappa = format_decimal(kappa, 3),
  MAE = format_decimal(mae, 4)
))

compare_speed <- function(name, data, methods) {
  seconds <- measure_run(function() impute_missing(data))$seconds
  map_rows(intersect(methods, peers), function(method) {
    peer_seconds <- measure_run(function() impute_items_with_peer(data, method), peer_seed)$seconds
    new_table(
      Cohort = name, Peer = method, "phenostrata (s)" = format_significant(seconds, 2),
      "Peer (s)" = format_significant(peer_seconds, 2),
      "Speed-up" = format_significant(peer_seconds / seconds, 2)
    )
  })
}

list(
  "Imputation: accuracy" = accuracy, "Imputation: accuracy by method" = accuracy_by_method,
  "Imputation: speed" = rbind(
    compare_speed("dass42", load_task("dass42", "entries")$masked, peers),
    compare_speed("msq_stai", load_task("msq_stai", "entries")$masked, "softImpute"),
    compare_speed("simulated", simulate_questionnaire_cohort()$data, "softImpute")
  )
)
