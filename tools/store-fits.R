# Rscript tools/store-fits.R: saves a fit of each class as this version stores it, for the tests of
# every later version. Run it once for each release.
library(phenostrata)
for (helper in c("cohorts", "fitters")) source(sprintf("tests/testthat/helper-%s.R", helper))
path <- sprintf("tests/testthat/fixtures/fits-%s.rds", utils::packageVersion("phenostrata"))
if (file.exists(path)) stop(path, " exists, and a release's fixture is never written again.")

set.seed(1)
patients <- simulate_mixed_table(50, missing_rate = 0.1)
fits <- lapply(all_fitters, function(fitter) fitter(patients))
fits$consensus <- consensus_clusters(patients[4:7], 2)
fits$stripped <- strip_data(fits$subtypes)
fits$with_codebook <- fit_imputer(as_cohort(patients, draft_codebook(patients)))
stored <- list(
  patients = patients, fits = fits, predictions = lapply(fits, predict, patients),
  validation = validate_subtypes(fits$subtypes, simulate_mixed_table(50, seed = 2), splits = 3)
)
saveRDS(stored, path, compress = "xz")
