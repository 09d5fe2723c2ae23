#' The tables and plots of a panel
#'
#' Each plot is an ordinary ggplot, and `tidy()` with the same `type` gives its data.
#' @param x,object A fit from [qsa_pam()], or the `panel` of a fit from [find_subtypes()].
#' @param type A string. The first four have plots.
#'   * `"features"`: every candidate `feature`, whether it is `selected`, its `frequency` (the share
#'     of the searches that chose it: each fold's and the final one) and its `weight` in the panel.
#'   * `"classes"`: each class's size and held-out `sensitivity`, with a 95% interval.
#'   * `"confusion"`: held-out counts by `.pred_class` and `truth`.
#'   * `"null"`: the held-out `accuracy` of each permutation.
#'   * `"folds"`: each fold's size, `accuracy` and `n_features`.
#'   * `"predictions"`: each row's `fold`, `truth` and held-out `.pred_class`.
#'   * `"clusters"`: each cluster's `size`, `medoid` row, `.pred_class` and apparent `purity`.
#'   * `"scales"`: the points of the line that takes each feature's `value` to its `scaled` one.
#' @param ... Must be empty for `autoplot()`, and otherwise not used.
#' @returns A tibble or a ggplot. `glance()` gives one row:
#'   * `heldout_accuracy`, with its interval from `conf_low` to `conf_high`. For a panel of subtypes
#'     that were found in the same data, it is agreement with them.
#'   * `baseline`: the share of the largest class.
#'   * `p_value`: from the permutations, or `NA` without them.
#'   * `purity`: the apparent accuracy, on the patients who chose the panel.
#'   * `n_features`, `n`, `folds`, and the `evaluations` of a trial panel in all the searches.
#' @examples
#' set.seed(1)
#' fit <- qsa_pam(iris, Species, max_features = 2, moves = 100)
#' glance(fit)
#' tidy(fit, type = "classes")
#' autoplot(fit)
#' @export
tidy.phenostrata_panel <- function(x, type = "features", ...) {
  panel_tables[[check_choice(type, names(panel_tables))]](check_fit(x))
}

panel_tables <- list(
  features = function(fit) {
    index <- match(fit$candidates$name, fit$schema$name)
    features <- tibble::tibble(
      feature = fit$candidates$name, selected = !is.na(index),
      frequency = fit$chosen / (fit$settings$folds + 1),
      weight = fit$rule$weights[index] / sum(fit$rule$weights)
    )
    features[order(!features$selected, -features$frequency, -features$weight), ]
  },
  classes = function(fit) {
    sensitivities <- get_heldout_results(fit)$sensitivity
    tibble::tibble(
      class = as_class_factor(seq_along(fit$classes), fit$classes),
      n = fit[["shown_class_sizes"]] %||% fit$class_sizes,
      sensitivity = sensitivities[1, ], conf_low = sensitivities[2, ],
      conf_high = sensitivities[3, ]
    )
  },
  confusion = function(fit) {
    counts <- fit[["shown_confusion"]] %||% get_heldout_results(fit)$confusion
    tibble::tibble(
      .pred_class = as_class_factor(row(counts), fit$classes),
      truth = as_class_factor(col(counts), fit$classes), n = as.vector(counts)
    )
  },
  null = function(fit) {
    accuracy <- fit$heldout$nulls %||%
      signal_error("argument", "This needs a fit that was given {.arg permutations}.")
    tibble::tibble(permutation = seq_along(accuracy), accuracy)
  },
  folds = function(fit) get_heldout_results(fit)$folds,
  predictions = function(fit) {
    get_heldout_results(fit)
    check_not_stripped(fit)
    tibble::tibble(
      .row = seq_len(fit$n), fold = fit$patients$fold,
      truth = as_class_factor(fit$patients$truth, fit$classes),
      .pred_class = as_class_factor(fit$patients$predicted, fit$classes)
    )
  },
  clusters = function(fit) build_panel_cluster_table(fit),
  scales = function(fit) {
    points <- lapply(fit$rule$scales, tibble::as_tibble)
    tibble::tibble(
      feature = rep(fit$schema$name, vapply(points, nrow, 1L)), vctrs::vec_rbind(!!!points)
    )
  }
)

get_heldout_results <- function(fit) {
  fit$heldout %||%
    signal_error("argument", "This needs held-out results, and the fit had {.code folds = 0}.")
}

#' @rdname tidy.phenostrata_panel
#' @export
glance.phenostrata_panel <- function(x, ...) {
  accuracy <- unname(check_fit(x)$heldout$accuracy) %||% rep(NA_real_, 3)
  nulls <- x$heldout$nulls
  labelled_count <- sum(x$class_sizes)
  tibble::tibble(
    n_features = nrow(x$schema), purity = sum(apply(x$counts, 1, max)) / labelled_count,
    heldout_accuracy = accuracy[1], conf_low = accuracy[2], conf_high = accuracy[3],
    baseline = max(x$class_sizes) / labelled_count,
    p_value = if (is.null(nulls)) NA_real_ else mean(c(TRUE, nulls >= accuracy[1])),
    evaluations = x$evaluations, n = x$n, folds = x$settings$folds
  )
}
