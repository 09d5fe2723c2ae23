# Feature selection at the published study's size, and on many features or many rows.
measure_selection <- function(cohort, call = quote(qsa_pam(data, truth))) {
  measurement <- measure_in_subprocess(call, list(data = cbind(cohort$data, truth = cohort$truth)))
  new_table(
    Call = format_call(call), Size = format_dimensions(cohort$data),
    Seconds = format_significant(measurement$seconds, 2),
    "Peak (MB)" = format_significant(measurement$megabytes, 2),
    "Held-out" = format_decimal(c(glance(measurement$value)[["heldout_accuracy"]], NA)[1], 3)
  )
}

wide_cohort <- simulate_selection_cohort(100, 20000)
tall_cohort <- simulate_selection_cohort(5000, 200)

list("Time and memory" = rbind(
  measure_selection(simulate_selection_cohort()),
  measure_selection(wide_cohort),
  measure_selection(tall_cohort),
  measure_selection(wide_cohort, quote(qsa_sweep(data, truth, runs = 3))),
  measure_selection(tall_cohort, quote(qsa_sweep(data, truth, sizes = 16, runs = 10)))
))
