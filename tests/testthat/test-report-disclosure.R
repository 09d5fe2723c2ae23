# Marked text starts with ZZ, and marked numbers with 7771.
make_marked_table <- function() {
  withr::local_seed(1)
  cohort <- simulate_blobs(c(50, 40, 30))
  make_rare_column <- function(marker, common) c(rep(marker, 2), rep_len(common, 118))
  cbind(insert_missing_values(cohort$data, 0.03), data.frame(
    colour = factor(make_rare_column(1, 2:3), 0:3, c("ZZUNUSED", "ZZFEATURE", "red", "blue")),
    ward = make_rare_column("ZZCOVARIATE", c("east", "west", "west")),
    diagnosis = make_rare_column("ZZTRUTH", letters[cohort$truth[-(1:2)]]),
    site = make_rare_column("ZZSITE", c("north", "south", "north")),
    patient_id = sprintf("ZZID%03d", 1:120), mrn = 7771000 + sample(999, 120),
    family = sprintf("ZZFAMILY%02d", rep(1:40, 3)), seen = as.Date("1977-07-01") + 0:29,
    typed_date = sprintf("1977-07-%02d", 1:30),
    comment = c("ZZNOTE lives alone", rep_len(c("none", "see chart"), 119)),
    ethnicity = make_rare_column("ZZOUTSIDE", c("a", "b", "c")), cost = 7771000.5 + 1:120
  ))
}

expect_no_marker <- function(object, label) {
  bytes <- serialize(object, NULL)
  markers <- c(paste0("ZZ", c("ID", "FA", "FE", "UN", "CO", "TR", "SI", "NO", "OU", "AD")), "1977-")
  expect_equal(Filter(function(x) length(grepRaw(x, bytes, fixed = TRUE)), markers), character())
  numbers <- rapply(list(object), as.double, c("numeric", "integer", "Date"), how = "unlist")
  expect_false(any(floor(numbers / 1000) %in% 7771), label = label)
}

# The report's text, and every label and title of its figures.
collect_report_text <- function(fit, ...) {
  labels <- character()
  namespace <- asNamespace("phenostrata")
  rlang::env_binding_unlock(namespace, "render_figure")
  withr::defer(rlang::env_binding_lock(namespace, "render_figure"))
  rlang::local_bindings(.env = namespace, render_figure = function(plot, height) {
    built <- ggplot2::ggplot_build(plot)
    labels <<- c(labels, rapply(list(plot$data, built$data), as.character, how = "unlist"))
    labels <<- c(labels, unlist(lapply(Filter(is.factor, plot$data), levels)))
    NULL
  })
  c(read_report_text(fit, ...), labels)
}

test_that("no marked value reaches a report or a stripped fit", {
  data <- make_marked_table()
  features <- c("V1", "V2", "V3", "V4", "colour")
  fit_all <- function(data) {
    subtypes <- fit_quick_ensemble(
      data, truth = diagnosis, site = site, covariates = ward, features = features, panel = 2
    )
    list(
      subtypes, fit_quick_ensemble(data, features = features, protocol = "published", k = 3),
      cluster_kmeans(data, 3, features = -c(ward, diagnosis, site, cost)),
      cluster_gmm(data, 3, features = features), fit_imputer(data, features = -cost),
      glrm(data, 2, features = features, starts = 1),
      fit_archetypes(data, truth = diagnosis, features = features, starts = 1),
      qsa_pam(data, diagnosis, 2, features = features, moves = 20),
      validate_subtypes(subtypes, data)
    )
  }
  drafted <- as_cohort_quietly(data[names(data) != "cost"], draft_codebook(data))
  fits <- suppressMessages(run_seeded(c(fit_all(cbind(data[-ncol(data)], cost = 1)), list(
    cluster_kmeans(drafted, 3), fit_imputer(drafted), fit_imputer(data, features = features),
    fit_quick_ensemble(drafted, truth = diagnosis, protocol = "published", k = 3)
  ))))
  for (fit in fits) {
    fit$notes <- "ZZADDED"
    stripped <- suppressMessages(strip_data(fit))
    expect_no_marker(stripped, class(fit)[1])
    expect_output(print(stripped))
    expect_no_match(collect_report_text(fit), "ZZ[A-Z]|1977-07|(^|[^.0-9])7,?771,?[0-9]{3}")
    if (inherits(fit, "phenostrata_validation")) next
    expect_equal(
      as.list(suppressMessages(predict(stripped, data[-(1:2), ])))[1],
      as.list(suppressMessages(predict(fit, data[-(1:2), ])))[1], ignore_attr = "levels"
    )
  }
  expect_match(collect_report_text(fits[[1]], min_cell = 1), "ZZTRUTH", all = FALSE)
})

test_that("no marked value reaches a trained recipe step, which imputes no placeholder", {
  skip_if_not_installed("recipes")
  data <- make_marked_table()
  data$colour[3:9] <- NA
  for (selection in rlang::quos(c(V1, V2, colour), -cost)) {
    recipe <- step_impute_lowrank(recipes::recipe(~., data), !!selection)
    trained <- suppressMessages(recipes::prep(recipe))
    step <- unclass(trained$steps[[1]])
    expect_no_marker(step[names(step) != "terms"], "step")
    baked <- expect_no_warning(recipes::bake(trained, data))
    expect_equal(baked$colour[-(3:9)], data$colour[-(3:9)])
    expect_true(all(baked$colour[3:9] %in% c("red", "blue")))
  }
})

test_that("no suppressed count follows from the totals", {
  withr::local_seed(1)
  for (trial in 1:200) {
    shape <- sample(2:5, 2, TRUE)
    counts <- matrix(rpois(prod(shape), sample(c(0.3, 3, 40), prod(shape), TRUE)), shape[1])
    is_hidden <- is.na(suppress_cells(counts, 5))
    expect_true(all(is_hidden[counts %in% 1:4]))
    if (all(is_hidden) || !any(is_hidden)) next
    # A cell is determined if its indicator is a linear combination of the margins' equations.
    margins <- cbind(
      outer(row(counts)[is_hidden], seq_len(shape[1]), "=="),
      outer(col(counts)[is_hidden], seq_len(shape[2]), "==")
    )
    residuals <- qr.resid(qr(margins + 0), diag(sum(is_hidden)))
    expect_true(all(colSums(residuals^2)[counts[is_hidden] %in% 1:4] > 1e-8))
  }
  expect_equal(suppress_counts(c(50, 30, 2), 5), c(50, NA, NA))
  expect_equal(pool_level_names(c(a = 50, b = 30, c = 2), 5), c("a", "b or other", "b or other"))
})

test_that("a report shows no small count by cluster, and counts a patient's visits once", {
  data <- simulate_blobs()$data
  data$smoker <- rep(c("yes", "no", "yes", "no"), c(2, 58, 30, 30))
  html <- read_report_text(run_seeded(cluster_kmeans(data, 3, features = V1:V4)))
  expect_match(html, "<td>no \\*\\s+yes \\*</td>")
  expect_no_match(html, "yes 2 |no 58 ")
  data$patient_id <- rep(1:20, each = 6)
  data$religion <- rep(c("ZZONE", "a", "b"), c(6, 54, 60))
  expect_no_match(
    read_report_text(suppressMessages(cluster_kmeans(data, 3, features = V1:V4))), "ZZONE"
  )
  tiny <- cluster_hclust(dist(simulate_blobs(c(61, 43, 2))$data), 3)
  expect_match(read_report_text(tiny), "3 clusters of 61, * and * rows", fixed = TRUE)
  expect_failure_kind(strip_data(tiny), "records", "under 5")
})

test_that("a model that predicts from records is stripped only on request", {
  for (fit in list(cluster_pam(faithful, 2), cluster_hclust(faithful, 2))) {
    expect_failure_kind(strip_data(fit), "records", "keep_records = TRUE")
    expect_message(stripped <- strip_data(fit, keep_records = TRUE), "feature values")
    expect_equal(predict(stripped, faithful), predict(fit))
  }
  expect_null(suppressMessages(strip_data(cluster_pam(dist(faithful), 2)))$medoids)
})

test_that("a report draws no random numbers, and its simulated p-values repeat", {
  withr::local_seed(1)
  data <- data.frame(iris[1:4], ward = sample(letters[1:12], 150, TRUE))
  fit <- cluster_kmeans(data, 3, features = 1:4)
  state <- .Random.seed
  expect_identical(read_report_text(fit), read_report_text(fit))
  expect_identical(compare_subtypes(fit), compare_subtypes(fit))
  expect_identical(.Random.seed, state)
})
