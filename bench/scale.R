# The largest cohorts, each in a process of its own, and the latency of one prediction.
measure_fitting <- function(call, simulate, n) {
  data <- simulate(n)$data
  measurement <- measure_in_subprocess(call, list(data = data))
  new_table(
    Call = format_call(call), Size = format_dimensions(data),
    Seconds = format_significant(measurement$seconds),
    "Peak (MB)" = format_significant(measurement$megabytes, 2)
  )
}

fitting <- rbind(
  measure_fitting(quote(cluster_ensemble(data)), simulate_ensemble_cohort, 1e4),
  measure_fitting(quote(cluster_ensemble(data)), simulate_ensemble_cohort, 1e5),
  measure_fitting(quote(find_subtypes(data)), simulate_questionnaire_cohort, 16291),
  measure_fitting(quote(impute_missing(data)), simulate_questionnaire_cohort, 16291),
  measure_fitting(quote(impute_missing(data)), simulate_questionnaire_cohort, 162910)
)

# Milliseconds to predict the first incomplete row of `data`.
measure_latency <- function(fit, data) {
  patient <- data[which(!complete.cases(data))[1], ]
  seconds <- measure_run(function() for (i in 1:20) predict(fit, patient))$seconds
  format_significant(1000 * seconds / 20, 2)
}

cohort <- simulate_selection_cohort(1e6, 22, informative_count = 10, seed = 21)
patients <- insert_missing_values(cohort$data, 0.05)
data <- patients[1:1000, ]
labelled_data <- cbind(data, truth = cohort$truth[1:1000])
fit_calls <- alist(
  find_subtypes(data, splits = 10),
  find_subtypes(data, splits = 10, codebook = draft_codebook(data)),
  cluster_kmeans(data, 4), cluster_hclust(data, 4), cluster_gmm(data, 4), cluster_pam(data, 4),
  fit_imputer(data), glrm(data, 3), fit_archetypes(data), qsa_pam(labelled_data, truth)
)
predicting <- map_rows(fit_calls, function(call) {
  fit <- suppressMessages(eval(call))
  cells <- vapply(c(1e5, 1e6), function(n) {
    inputs <- list(fit = fit, batch = head(patients, n))
    with(measure_in_subprocess(quote(nrow(predict(fit, batch))), inputs), {
      sprintf("%s (%s)", format_significant(seconds, 2), format_significant(megabytes, 2))
    })
  }, "")
  new_table(
    Fit = format_call(call), "One patient (ms)" = measure_latency(fit, data),
    "100,000: s (peak MB)" = cells[1], "1,000,000: s (peak MB)" = cells[2]
  )
})

items <- simulate_questionnaire_cohort(600)$data
level_labels <- c("Never", "Rarely", "Sometimes", "Often", "Always")
codebook <- draft_codebook(items)
codebook$levels <- paste(0:4, "=", level_labels, collapse = " | ")
default_fit <- suppressMessages(find_subtypes(items, splits = 10))
codebook_fit <- suppressMessages(find_subtypes(items, splits = 10, codebook = codebook))
item_latencies <- new_table(
  Patient = c(
    "Scores, no codebook", "Scores, with a codebook", "The same, with names in upper case",
    "Responses as labels"
  ),
  "One patient (ms)" = c(
    measure_latency(default_fit, items), measure_latency(codebook_fit, items),
    measure_latency(codebook_fit, setNames(items, toupper(names(items)))),
    measure_latency(codebook_fit, list2DF(lapply(items, function(x) level_labels[x + 1])))
  )
)

list(
  "Fitting large cohorts" = fitting,
  "Predicting from 22 mixed features with missing values" = predicting,
  "Predicting from 250 items" = item_latencies
)
