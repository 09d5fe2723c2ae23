# find_subtypes() with its defaults, from file to report.
labelled_tables <- lapply(
  load_cohorts(development_cohorts[c("dermatology", "vertebral")]),
  function(cohort) cbind(diagnosis = cohort$truth, cohort$data)
)
tables <- c(labelled_tables, load_cohorts(questionnaire_loaders))

list("From file to report" = map_rows(names(tables), function(name) {
  path <- write_cohort_file(tables[[name]])
  truth_column <- if (name %in% names(labelled_tables)) "diagnosis"
  threaded <- measure_run(function() find_subtypes(path, truth = !!truth_column))
  serial <- measure_run(function() find_subtypes(path, truth = !!truth_column, threads = 1))
  report <- measure_run(function() write_report(threaded$value, tempfile(fileext = ".html")))
  fit_summary <- glance(threaded$value)
  new_table(
    Cohort = name, Size = paste(format_count(fit_summary$n), "x", fit_summary$n_features),
    "2 threads (s)" = format_significant(threaded$seconds, 2),
    "1 thread (s)" = format_significant(serial$seconds, 2),
    Identical = identical(threaded$value, serial$value),
    "Report (s)" = format_significant(report$seconds, 2),
    k = fit_summary$k, Verdict = fit_summary$verdict,
    p = format_significant(fit_summary$p_value, 2), ARI = format_decimal(fit_summary$ari)
  )
}))
