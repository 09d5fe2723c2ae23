max_default_cap <- 500
max_ranking_length <- 1000
max_sweep_searches <- 1e6
max_sweep_features <- 1e8
calibration_runs <- 30
# The study traced its search with this cap.
traced_cap <- 50

#' The published QSA-PAM protocol
#'
#' Searches for the subset of features on which PAM's clusters are purest, by quenching simulated
#' annealing, once for each size cap and run. It ranks the features by how often they were chosen,
#' and then repeats the searches on the top of that ranking.
#'
#' Every purity is in-sample, and the best of millions is optimistic: shuffled classes also score
#' well above chance. Use this to reproduce the study, and [qsa_pam()] for a panel for new patients.
#'
#' A search starts from a random subset of 2 features up to its cap. Each move replaces a random
#' number of them, up to the [schedule's][qsa_schedule] share, and may change the size by one. Its
#' result is the purest subset that it saw, and among equals the smallest.
#' @inheritParams subset_purity
#' @inheritParams gower_distance
#' @param sizes A vector of whole numbers from 2: the size caps. `NULL` takes every cap up to the
#'   number of features, or to 500. A cap above that number allows all of them.
#' @param runs A whole number: how many searches for each cap.
#' @param refine A whole number: how many of the most chosen features go to the second stage, which
#'   has the same caps up to that number. 0 skips it.
#' @param schedule A result of [qsa_schedule()].
#' @param max_rows A whole number. With more rows than this, the searches and their purities use a
#'   random share of each class. Every row is still labelled.
#' @returns A fit of class `phenostrata_sweep`. See [tidy.phenostrata_sweep()] for its tables and
#'   plots. [predict()][predict.phenostrata_selection] uses the best subset.
#' @inherit qsa_pam references
#' @family feature selection
#' @examples
#' set.seed(1)
#' fit <- qsa_sweep(mtcars, cyl, runs = 3, refine = 6, schedule = qsa_schedule(evaluations = 300))
#' fit
#' tidy(fit, type = "runs")
#' @export
qsa_sweep <- function(data, truth, sizes = NULL, runs = 30, refine = 50, schedule = qsa_schedule(),
                      features = NULL, asymmetric = NULL, max_rows = 1000,
                      threads = getOption("phenostrata.threads", 2)) {
  runs <- check_count(runs)
  refine <- check_count(refine, 0)
  if (refine == 1) {
    signal_error("argument", "{.arg refine} must be at least 2, or 0 for no second stage.")
  }
  if (!inherits(schedule, "phenostrata_schedule")) {
    signal_error("argument", "{.arg schedule} must come from {.fn qsa_schedule}.")
  }
  input <- prepare_input(data, rlang::enquo(features), make_truth_role(rlang::enquo(truth)))
  classes <- get_known_classes(input)
  input$table <- mark_asymmetric(input$table, input$data, rlang::enquo(asymmetric))
  p <- length(input$table$cells)
  sizes <- resolve_sweep_sizes(sizes, runs, p)
  rows <- sample_sweep_rows(classes, check_count(max_rows, 20))
  cohort <- list(table = slice_rows(input$table, rows), classes = classes[rows])
  check_search_memory(length(rows), runs * length(sizes), threads)

  if (schedule$calibrate) schedule <- calibrate_on_cohort(cohort, max(sizes), schedule, threads)
  stages <- list(run_sweep_stage(cohort, seq_len(p), sizes, runs, schedule, threads))
  ranking <- order(-tabulate(unlist(stages[[1]]$runs$features), p))
  if (refine > 0) {
    top <- sort(utils::head(ranking, refine))
    stages[[2]] <- run_sweep_stage(
      cohort, top, unique(pmin(sizes, length(top))), runs, schedule, threads
    )
  }
  searches <- vctrs::vec_rbind(!!!lapply(stages, `[[`, "runs"), .names_to = "stage")
  best <- order(-searches$purity, lengths(searches$features))[1]
  panel <- list(features = searches$features[[best]])
  panel$medoids <- rows[find_subset_medoids(cohort, panel$features, threads)]
  fields <- list(
    searches = searches, best = best, ranking = ranking, schedule = schedule,
    ranking_purity = compute_ranking_purities(cohort, ranking, threads), trace = stages[[1]]$trace,
    evaluations = count_evaluations(stages), rows_used = length(rows), refine = min(refine, p)
  )
  new_selection(input, classes, panel, fields, "sweep", threads)
}

resolve_sweep_sizes <- function(sizes, runs, features) {
  if (features < 2) {
    signal_error("no_features", "The search needs at least 2 features, and there is 1.")
  }
  sizes <- sizes %||% 2:min(features, max_default_cap)
  sizes <- check_count(sizes, 2, several = TRUE)
  searches <- as.double(runs) * length(sizes)
  if (searches > max_sweep_searches ||
        runs * sum(as.double(pmin(sizes, features))) > max_sweep_features) {
    signal_error("too_large", c(
      "That is {format_thousands(searches)} searches, with caps up to
       {format_thousands(max(sizes))}.",
      i = "The limits are {format_thousands(max_sweep_searches)} searches, and
           {format_thousands(max_sweep_features)} for the sum of their caps.",
      i = "Use fewer {.arg sizes} or {.arg runs}."
    ))
  }
  sizes
}

sample_sweep_rows <- function(classes, max_count) {
  if (length(classes) <= max_count) return(seq_along(classes))
  sort(class_sample_cpp(classes, max_count, new_seed()))
}

#' @param cohort A list of an encoded `table` and its `classes`.
#' @param tasks A tibble of `run`, `size` and `traced`.
#' @param schedule A schedule.
#' @param threads A whole number.
#' @noRd
run_searches <- function(cohort, tasks, schedule, threads) {
  distribute_core_tasks(
    tasks, sweep_cpp, cohort$table, cohort$classes, tidy(schedule), new_seed(),
    threads = threads, label = "Annealing"
  )
}

#' One search for each run and cap
#' @inheritParams run_searches
#' @param columns,sizes Integer vectors: the features to choose from, and the caps.
#' @param runs A whole number.
#' @noRd
run_sweep_stage <- function(cohort, columns, sizes, runs, schedule, threads) {
  cohort$table <- slice_columns(cohort$table, columns)
  tasks <- tibble::tibble(run = rep(seq_len(runs), each = length(sizes)), size = rep(sizes, runs))
  traced <- which.min(abs(sizes - traced_cap))
  tasks$traced <- seq_len(nrow(tasks)) == traced
  result <- run_searches(cohort, tasks, schedule, threads)
  list(
    runs = tibble::tibble(
      tasks[c("run", "size")],
      purity = vapply(result, `[[`, 1, "purity"),
      features = lapply(result, function(search) columns[search$features]),
      mean_tried = vapply(result, function(search) search$features_tried / search$evaluations, 1)
    ),
    trace = tibble::tibble(
      size = sizes[traced], !!!result[[traced]][c("n_features", "tried", "kept")]
    ),
    evaluations = count_evaluations(result)
  )
}

#' A schedule calibrated on the falls in purity that pilot searches meet
#' @inheritParams run_searches
#' @param cap A whole number.
#' @noRd
calibrate_on_cohort <- function(cohort, cap, schedule, threads) {
  tasks <- tibble::tibble(run = seq_len(calibration_runs), size = cap, traced = TRUE)
  extremes <- lapply(run_searches(cohort, tasks, schedule, threads), function(search) {
    decreases <- utils::head(search$kept, -1) - search$tried[-1]
    if (any(decreases > 0)) rev(range(decreases[decreases > 0]))
  })
  # Where every subset is as pure as any other, the smallest possible fall stands in.
  extremes <- unlist(extremes) %||% rep(1 / sum(!is.na(cohort$classes)), 2)
  calibrate_schedule(schedule, rowMeans(matrix(extremes, 2)))
}

# Of the first 2 features, the first 3, and so on.
compute_ranking_purities <- function(cohort, ranking, threads) {
  top <- utils::head(ranking, max_ranking_length)
  sizes <- seq_along(top)[-1]
  compute_purities(
    slice_columns(cohort$table, top), cohort$classes, sequence(sizes), sizes, threads
  )
}

# One for each class, unless the subset cannot tell that many rows apart.
find_subset_medoids <- function(cohort, features, threads) {
  table <- slice_columns(cohort$table, features)
  for (k in nlevels(cohort$classes):1) {
    medoids <- run_core(classic_pam_cpp, table, k, threads = threads)$medoids
    if (!is.null(medoids)) return(medoids)
  }
}
