# Small tables with mixed types, missing values, ties, duplicates and extreme scales.
simulate_table <- function() {
  n <- sample(c(2:12, 17, 33, 65, 130), 1)
  makers <- list(
    function() rnorm(n) * 10^sample(c(-60, -8, 0, 0, 8, 60), 1),
    function() sample(0:sample(4, 1), n, TRUE),
    function() sample(letters[seq_len(sample(5, 1))], n, TRUE),
    function() ordered(sample(20, n, TRUE), 1:25),
    function() runif(n) < runif(1)^3,
    function() rexp(n) * (runif(n) < 0.2),
    function() c(1e12, rnorm(n - 1))
  )
  columns <- lapply(sample(makers, sample(c(1:6, 19), 1), TRUE), function(make) make())
  data <- as.data.frame(columns, col.names = paste0("c", seq_along(columns)))
  data <- data[sample(n, replace = runif(1) < 0.3), , drop = FALSE]
  data[matrix(runif(n * length(data)), n) < sample(c(0, 0, 0.1, 0.5, 0.8), 1)] <- NA
  data
}

# NULL for a classed error. Any other error, and any warning from R itself, fails the test.
run_checked <- function(code) {
  withCallingHandlers(
    tryCatch(suppressMessages(code), phenostrata_error = function(error) NULL),
    phenostrata_warning = function(warning) invokeRestart("muffleWarning")
  )
}

# Once there is a fit, even a classed error is a fault, which `attempt()` must not swallow.
require_success <- function(code) {
  withCallingHandlers(
    suppressMessages(code),
    phenostrata_error = function(error) stop(conditionMessage(error)),
    phenostrata_warning = function(warning) invokeRestart("muffleWarning")
  )
}

check_clusters <- function(fit, data) {
  cluster <- augment(fit)$.cluster
  stopifnot(
    identical(predict(fit, rev(data))$.cluster, cluster),
    identical(as.vector(table(cluster)), tidy(fit)$size),
    all(tidy(fit)$size > 0) || fit$method != "ensemble", !is.unsorted(-tidy(fit)$size),
    is.finite(fit$cost %||% glance(fit)$p_value),
    nrow(profile_subtypes(fit)) > 0, all(is.finite(tidy(fit, "map")$x)),
    length(capture.output(print(fit))) > 0
  )
}

check_imputation <- function(data) {
  fit <- fit_imputer(data)
  require_success({
    stopifnot(abs(fit$model$loadings) < 30, !anyNA(predict(fit, type = "prob")))
    stopifnot(
      !anyNA(predict(fit, type = "scores")), !anyNA(predict(fit, type = "draw")[fit$schema$name])
    )
    check_completed(predict(fit), data, fit$schema$name)
  })
}

check_completed <- function(completed, data, features) {
  stopifnot(!anyNA(completed[features]))
  for (name in names(data)) {
    known <- !is.na(data[[name]])
    stopifnot(identical(completed[[name]][known], data[[name]][known]))
  }
}

check_low_rank <- function(fit, data) {
  force(fit)
  require_success(stopifnot(
    is.finite(glance(fit)$objective), is.finite(as.matrix(predict(fit))), !anyNA(fitted(fit)),
    identical(predict(fit, rev(data)[1, , drop = FALSE]), predict(fit)[1, ]),
    is.finite(tidy(fit, "loadings")$loading),
    length(capture.output(print(fit))) > 0
  ))
  check_completed(require_success(predict(fit, data, "data")), data, fit$schema$name)
}

check_imputers <- function(data) {
  features <- fit_imputer(data)$schema$name
  for (method in c("median", "knn")) {
    check_completed(require_success(impute_missing(data, method)), data, features)
  }
  long <- require_success(impute_multiple(data, 2))
  check_completed(long[long$.imp == 2, ], data, features)
  stopifnot(sum(missingness(data)$observed) == sum(!is.na(data[features])))
  stopifnot(is.finite(evaluate_imputation(data)$mae), is.finite(tune_rank(data, 1:2)$train_error))
}

fit_random_glrm <- function(data) {
  pick <- function(names) sample(asNamespace("phenostrata")[[names]], 1)
  glrm(
    data, sample(4, 1), if (runif(1) < 0.7) c(c1 = pick("loss_names")), pick("penalty_names"),
    pick("penalty_names"),
    offset = runif(1) < 0.8, scale = runif(1) < 0.5, starts = 2, iterations = 80
  )
}

check_cohort_reading <- function(data) {
  paths <- c(withr::local_tempfile(fileext = ".csv"), withr::local_tempfile(fileext = ".csv"))
  codebook <- draft_codebook(data)
  write_codebook(codebook, paths[1])
  stopifnot(identical(read_codebook(paths[1])$item, codebook$item))
  cohort <- as_cohort(data, codebook)
  stopifnot(nrow(cohort) == nrow(data), is.data.frame(cohort_problems(cohort)))
  write.csv(cbind(id = seq_len(nrow(data)), data), paths[2], row.names = FALSE)
  stopifnot(nrow(read_cohort(paths[2], codebook, id = "id")) == nrow(data))
  scores <- score_features(cohort, list(total = names(data)[1]))$total
  stopifnot(is.na(scores) | abs(scores - 0.5) <= 0.5)
}

check_measures <- function(data) {
  distances <- gower_distance(data)
  stopifnot(abs(distances - 0.5) <= 0.5)
  x <- data[[1]]
  y <- sample(x)
  stopifnot(adjusted_rand(x, y) <= 1, abs(cluster_purity(x, y) - 0.5) <= 0.5)
  for (fitter in c(cluster_pam, cluster_hclust)) {
    stopifnot(abs(silhouette_width(augment(fitter(distances, 2))$.cluster, distances)) <= 1)
  }
  stopifnot(!isTRUE(weighted_kappa(x, y) > 1))
}

check_selection <- function(data) {
  features <- names(data)
  data$class <- sample(c("a", "b", "c", NA), nrow(data), TRUE, c(4, 3, 2, 1))
  stopifnot(abs(subset_purity(data, class, list(features, features[1])) - 0.5) <= 0.5)
  fits <- list(
    qsa_pam(data, class, 3, folds = 2, moves = 20),
    qsa_sweep(data, class, 2, runs = 2, refine = 0, schedule = qsa_schedule(evaluations = 20))
  )
  for (fit in fits) {
    require_success(stopifnot(identical(predict(fit, rev(data)), predict(fit))))
    stopifnot(glance(fit)$purity <= 1)
  }
}

check_subtypes <- function(fit) {
  data <- fit$data
  stopifnot(identical(predict(strip_data(fit, min_cell = 1), data), predict(fit)))
  if (all(c("a", "b") %in% data$place)) stopifnot(nrow(compare_subtypes(fit, "place")) > 0)
  # These are slow, so a few tables stand for the rest.
  if (fit$k > 1 && runif(1) < 0.1) stopifnot(nrow(glance(validate_subtypes(fit, data))) == 1)
  if (runif(1) < 0.02) write_report(fit, withr::local_tempfile(fileext = ".html"))
}

fitters <- list(
  cluster_kmeans, cluster_hclust, cluster_gmm, cluster_pam, cluster_kmodes, consensus_clusters,
  function(data, k) cluster_pam(data, k, "faster"),
  function(data, k) cluster_gmm(data, k, latent_class = TRUE),
  function(data, k) {
    data$place <- sample(c("a", "b", NA), nrow(data), TRUE)
    protocol <- if (k > 3) "published" else "default"
    find_subtypes(data, site = "place", protocol = protocol, splits = 2, trees = 3, nulls = 19)
  }
)
checks <- c(
  check_imputation, check_imputers, check_cohort_reading, check_measures, check_selection,
  function(data) stopifnot(na.omit(replicate_clusters(data, 2, splits = 2, trees = 3)$ari) <= 1),
  function(data) check_low_rank(fit_random_glrm(data), data),
  function(data) check_low_rank(fit_archetypes(data, sample(4, 1), starts = 1), data)
)

test_that("every call on a random table gives a valid result or a classed error", {
  seeds <- get_random_table_seeds()
  fitted <- 0
  finished <- 0
  for (seed in seeds) {
    withr::local_seed(seed)
    data <- simulate_table()
    problem <- rlang::catch_cnd(classes = c("error", "warning"), {
      for (fitter in fitters) {
        fit <- run_checked(fitter(data, sample(5, 1)))
        fitted <- fitted + !is.null(fit)
        if (!is.null(fit)) check_clusters(fit, data)
        if (inherits(fit, "phenostrata_subtypes")) require_success(check_subtypes(fit))
      }
      for (check in checks) finished <- finished + length(run_checked(list(check(data))))
    })
    expect_null(
      problem, label = paste("table", seed, if (!is.null(problem)) conditionMessage(problem))
    )
  }
  expect_gt(fitted, 4 * length(seeds))
  expect_gt(finished, length(checks) * length(seeds) / 2)
})

test_that("a step that overflows leaves a column's loadings as they were", {
  data <- run_seeded(simulate_table(), 3904)
  for (seed in 1:10) {
    fit <- run_checked(run_seeded(glrm(data, 3, NULL, "ridge", "simplex", scale = FALSE), seed))
    expect_false(anyNA(fitted(fit)))
  }
})

test_that("a step that overflows leaves a subject's scores as they were", {
  data <- run_seeded(simulate_table(), 112)
  for (seed in c(2, 3, 6, 7, 10)) {
    fit <- run_checked(run_seeded(
      glrm(data, 3, NULL, "none", "none", offset = FALSE, starts = 2, iterations = 80), seed
    ))
    expect_true(all(is.finite(as.matrix(predict(fit)))))
  }
})
