# The verdicts on simulated cohorts of known structure.

# `simulate(seed)` returns `data`, and `truth` where there are subtypes.
count_verdicts <- function(name, simulate, seeds, ...) {
  results <- do.call(rbind, map_in_parallel(seeds, function(seed) {
    set.seed(seed)
    cohort <- simulate(seed)
    fit <- fit_seeded_ensemble(cohort$data, seed, ...)
    ari <- if (is.null(cohort$truth)) NA else adjusted_rand(fit$cluster, cohort$truth)
    data.frame(verdict = fit$verdict, ari = ari)
  }))
  counts <- table(factor(results$verdict, c("distinct", "inconclusive", "continuum")))
  new_table(
    Cohorts = name, Drawn = length(seeds), Distinct = counts[[1]], Inconclusive = counts[[2]],
    Continuum = counts[[3]], Recovered = sum(results$verdict == "distinct" & results$ari >= 0.8),
    "Mean ARI" = mean(results$ari)
  )
}

# The seeds are not those that were used in tuning.
tabulate_scenarios <- function(scenarios, draw_count) {
  rows <- map_rows(names(scenarios), function(name) {
    count_verdicts(name, function(seed) scenarios[[name]](), 100 + seq_len(draw_count))
  })
  totals <- new_table(Cohorts = "All", t(colSums(rows[2:6])), "Mean ARI" = mean(rows[[7]]))
  rows <- rbind(rows, totals)
  if (anyNA(rows[[7]])) rows[1:5] else replace(rows, 7, format_decimal(rows[[7]]))
}

overlapping <- count_verdicts(
  "Four overlapping subtypes", function(seed) simulate_ensemble_cohort(seed = seed), 1:100
)
overlapping[[7]] <- format_decimal(overlapping[[7]], 3)

list(
  "Without subtypes" = tabulate_scenarios(continuum_scenarios, 10),
  "With subtypes" = tabulate_scenarios(subtype_scenarios, 10),
  "Overlapping subtypes" = overlapping[-6],
  "Variants without subtypes" = tabulate_scenarios(variant_continuum_scenarios, 3),
  "Variants with subtypes" = tabulate_scenarios(variant_subtype_scenarios, 3),
  # The verdict does not depend on the splits, so a few are enough.
  "Continua with one to three traits" = map_rows(seq_along(continuum_kinds), function(kind) {
    simulate <- function(seed) list(data = simulate_continuum(continuum_kinds[kind], seed))
    count_verdicts(continuum_kinds[kind], simulate, 1000 * kind + 1:20, splits = 10)[1:5]
  })
)
