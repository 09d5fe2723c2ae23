# Sensitivity of the subtypes to two random columns, the seed, and a log transformation.
rows <- map_in_parallel(load_cohorts(development_cohorts), function(cohort) {
  fit <- fit_seeded_ensemble(cohort$data)
  set.seed(nrow(cohort$data))
  random_columns <- data.frame(
    random_binary = sample(c("F", "M"), nrow(cohort$data), TRUE),
    random_category = sample(c("a", "b", "c"), nrow(cohort$data), TRUE)
  )
  noisy_fit <- fit_seeded_ensemble(cbind(cohort$data, random_columns), seed = 2)
  ks <- if (fit$verdict == "distinct") {
    c(fit$k, sapply(2:5, \(seed) fit_seeded_ensemble(cohort$data, seed)$k))
  }
  list(ari = adjusted_rand(fit$cluster, noisy_fit$cluster), verdict = fit$verdict, ks = ks)
})
ari <- vapply(rows, `[[`, 1, "ari")
stability <- new_table(
  Cohort = c(names(rows), "Mean"), Verdict = c(vapply(rows, `[[`, "", "verdict"), ""),
  "ARI with the random columns" = format_decimal(c(ari, mean(ari))),
  "k in five seeds" = c(vapply(rows, \(row) toString(row$ks), ""), "")
)

signs <- c("ascites", "hepato", "spiders", "edema")
labs <- c("bili", "chol", "albumin", "copper", "alk.phos", "ast", "trig", "platelet", "protime")
raw <- survival::pbc[c(signs, labs)]
scales <- list(Raw = raw, Logged = replace(raw, labs, log(raw[labs])))
pbc <- map_rows(names(scales), function(scale) {
  fit <- fit_seeded_ensemble(scales[[scale]])
  new_table(
    Labs = scale, k = fit$k, Verdict = fit$verdict,
    "ARI with hepato x spiders" = format_decimal(adjusted_rand(fit$cluster, interaction(raw[2:3])))
  )
})

list("Random columns and seeds" = stability, "pbc's 13 labs and signs" = pbc)
