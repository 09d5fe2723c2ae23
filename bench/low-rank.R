# The low-rank functions at the size of Paskov and Wall's cohort, 16,291 x 250.
cohort <- simulate_questionnaire_cohort()
calls <- alist(
  impute_missing(data), fit_archetypes(data, k = 3, starts = 1), impute_missing(data, "knn"),
  missingness(data), impute_multiple(data, m = 2)
)

format_convergence <- function(fit) {
  if (!inherits(fit, "phenostrata_glrm")) return("")
  with(glance(fit), paste(if (converged) "in" else "not in", iterations, "iterations"))
}

list("At the low-rank study's size" = map_rows(calls, function(call) {
  measurement <- measure_in_subprocess(call, cohort["data"])
  new_table(
    Call = format_call(call), Seconds = format_significant(measurement$seconds, 2),
    "Peak (MB)" = format_significant(measurement$megabytes, 2),
    Converged = format_convergence(measurement$value)
  )
}))
