test_that("the main job needs no suggested package, and what does need one names it", {
  skip_on_cran()
  skip_on_os("windows")
  suggested <- c("mice", "recipes", "haven")
  skip_if(any(suggested %in% dir(.Library)), "the suggested packages are in R's own library")
  installed <- utils::installed.packages()
  needed <- tools::package_dependencies(
    "phenostrata", installed[!duplicated(rownames(installed)), ], c("Depends", "Imports"),
    recursive = TRUE
  )
  directories <- find.package(c("phenostrata", needed[[1]]))
  library <- withr::local_tempdir()
  file.symlink(directories[dirname(directories) != .Library], library)
  data <- simulate_mixed_table(missing_rate = 0.1)
  outcome <- run_in_new_process(args = list(library, data), function(library, data) {
    .libPaths(library, include.site = FALSE)
    directory <- system.file("extdata", package = "phenostrata")
    fit <- phenostrata::find_subtypes(
      list.files(file.path(directory, "sites"), full.names = TRUE),
      codebook = file.path(directory, "dictionary.csv"), panel = 3, splits = 5, nulls = 19
    )
    get_message <- function(code) tryCatch(code, phenostrata_error_package = conditionMessage)
    spss <- tempfile(fileext = ".sav")
    writeLines("$FL2", spss)
    list(
      report = file.size(phenostrata::write_report(fit, tempfile(fileext = ".html"))),
      mice = get_message(phenostrata::impute_missing(data, "mice")),
      recipes = get_message(phenostrata::step_impute_lowrank(NULL)),
      haven = get_message(phenostrata::read_cohort(spss))
    )
  })
  expect_gt(outcome$report, 1e5)
  for (package in suggested) expect_match(outcome[[package]], package)
})
