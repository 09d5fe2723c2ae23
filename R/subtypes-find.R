#' Find subtypes in a cohort
#'
#' The whole job in one call. It reads the data, models the missing values, finds subtypes with
#' [cluster_ensemble()], tests whether a density trough separates them, and compares them with a
#' known diagnosis if there is one.
#'
#' @section Files:
#' Paths are read by [read_cohort()], and so is a data frame that comes with a `codebook`, `id` or
#' `visit`. The report then has a section on data quality, and [cohort_problems()] takes the fit.
#' Where `read_cohort()` would warn that repeat visits, split ids or a shifted scale have spoilt the
#' cohort, this stops.
#' @inheritParams cluster_ensemble
#' @inheritParams read_cohort
#' @param data A data frame or matrix with one row a patient, or a character vector of file paths.
#'   See [phenostrata-package] for how its columns are read.
#' @param panel A whole number. Above 0, [qsa_pam()] also selects at most that many features that
#'   identify the subtypes. They were found in the same data, so its held-out figure is agreement
#'   with them, not accuracy.
#' @param ... Passed to [cluster_ensemble()], such as `features`, `site`, `group` or `k`.
#' @returns A fit of class `phenostrata_subtypes`, with all of [cluster_ensemble()]'s methods.
#'   Any panel is in `fit$panel`, whose `predict()` gives the subtype as `.pred_class`.
#' @seealso [write_report()], [profile_subtypes()], [compare_subtypes()] and [validate_subtypes()].
#' @examples
#' set.seed(1)
#' fit <- find_subtypes(MASS::biopsy, truth = class, splits = 10, nulls = 39)
#' fit
#' autoplot(fit)
#'
#' folder <- system.file("extdata", package = "phenostrata")
#' files <- list.files(file.path(folder, "sites"), full.names = TRUE)
#' find_subtypes(files, codebook = file.path(folder, "dictionary.csv"), splits = 10, nulls = 39)
#' @export
find_subtypes <- function(data, truth = NULL, panel = 0, ..., covariates = NULL, transform = "auto",
                          codebook = NULL, id = NULL, visit = NULL, encoding = "UTF-8") {
  panel <- check_count(panel, min = 0)
  unknown <- setdiff(...names(), c("", names(formals(cluster_ensemble))))
  if (length(unknown) > 0) signal_error("argument", "Unknown argument{?s}: {.arg {unknown}}.")
  if (missing(data)) as_input()
  data <- resolve_cohort_input(data, codebook, {{ id }}, {{ visit }}, encoding)
  fit <- cluster_ensemble(
    data, truth = {{ truth }}, covariates = {{ covariates }}, transform = transform, ...
  )
  class(fit) <- c("phenostrata_subtypes", class(fit))
  if (panel > 0) {
    threads_index <- match("threads", ...names())
    fit$panel <- fit_subtype_panel(
      fit, panel, if (is.na(threads_index)) get_default_threads() else ...elt(threads_index)
    )
  }
  fit
}

#' A panel for an ensemble's own clusters, or `NULL` if it has only one
#' @param fit An ensemble.
#' @param max_features,threads Whole numbers.
#' @noRd
fit_subtype_panel <- function(fit, max_features, threads) {
  if (fit$k == 1) {
    signal_message(
      "no_panel", c(i = "There is no panel, as the cohort does not divide into groups.")
    )
    return(NULL)
  }
  input <- list(
    data = fit$data, roles = fit$roles[names(fit$roles) == "group"],
    table = encode_training_data(fit),
    set_aside = fit$set_aside, random_state = fit$provenance$random_state
  )
  settings <- c(new_panel_settings(max_features), noun = get_group_noun(fit))
  new_panel(input, get_training_clusters(fit), settings, threads)
}

#' Name the subtypes
#'
#' The names replace the numbers in every table, plot and prediction.
#' @param fit A fit with clusters, such as from [find_subtypes()].
#' @param names A character vector: one name for each cluster in order, or some of them named by the
#'   cluster that they are for, as in `c("2" = "severe")`.
#' @returns The fit.
#' @examples
#' fit <- cluster_pam(faithful, k = 2)
#' tidy(name_subtypes(fit, c("long", "short")))
#' @export
name_subtypes <- function(fit, names) {
  check_fit(fit, "clusters", "a clustering function")
  indices <- if (rlang::is_named(names)) match(base::names(names), fit$names) else seq_len(fit$k)
  if (!is.character(names) || length(names) != length(indices) || anyNA(indices)) {
    signal_error(
      "argument",
      "{.arg names} must give a name to each of {.val {fit$names}}, or be named by them."
    )
  }
  fit$names[indices] <- as_utf8(names)
  if (anyDuplicated(fit$names) || anyNA(fit$names) || !all(nzchar(fit$names))) {
    signal_error("argument", "Each cluster needs its own name, and none can be empty.")
  }
  if (!is.null(fit$panel)) fit$panel$classes <- fit$names
  fit
}
