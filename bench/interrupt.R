# The latency of Ctrl-C in each long-running function, at several points in its work.
questionnaire <- simulate_questionnaire_cohort()$data
scores <- simulate_ensemble_cohort(100000)$data
selection <- simulate_selection_cohort(2000, 500)
selection <- data.frame(selection$data, class = selection$truth)
export_path <- tempfile(fileext = ".csv")
data.table::fwrite(
  data.frame(id = sprintf("p%06d", 1:162910), questionnaire[rep(1:16291, 10), ]), export_path
)

calls <- alist(
  find_subtypes(questionnaire), find_subtypes(scores), replicate_clusters(scores),
  impute_missing(questionnaire, iterations = 1000), impute_missing(questionnaire, "knn"),
  impute_multiple(questionnaire), glrm(questionnaire, 20), fit_archetypes(questionnaire, 12),
  tune_rank(questionnaire), evaluate_imputation(questionnaire),
  qsa_pam(selection, class, moves = 1e5), qsa_sweep(selection, class),
  cluster_kmeans(scores, 30, starts = 500), cluster_gmm(scores, 2:20),
  cluster_hclust(questionnaire, 3), cluster_pam(scores[1:9000, ], 40, "classic"),
  cluster_kmodes(questionnaire, 20, starts = 500), gower_distance(questionnaire),
  read_cohort(export_path)
)

# Seconds from the interrupt to the end of `call`. NA if it finishes within `delay_seconds`.
measure_interrupt_latency <- function(call, delay_seconds) {
  signaller <- callr::process$new(
    "sh", c("-c", sprintf("sleep %s; kill -INT %d", delay_seconds, Sys.getpid()))
  )
  start_time <- Sys.time()
  tryCatch(
    {
      suppressMessages(eval(call))
      signaller$kill()
      NA
    },
    interrupt = \(condition) as.double(Sys.time() - start_time, units = "secs") - delay_seconds
  )
}

list("Stopping after Ctrl-C" = map_rows(calls, function(call) {
  latencies <- vapply(c(0.3, 1, 2.5), measure_interrupt_latency, 1, call = call)
  new_table(
    Call = format_call(call), "Max latency (s)" = format_decimal(max(0, latencies, na.rm = TRUE))
  )
}))
