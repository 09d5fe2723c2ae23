#' The tables and plots of the published protocol
#'
#' Each plot is an ordinary ggplot, and `tidy()` with the same `type` gives its data. The figure and
#' table numbers are the study's. Every purity is in-sample.
#' @param x,object A fit from [qsa_sweep()].
#' @param type A string. All but the last two have plots.
#'   * `"frequency"`: each feature's `rank`, the `count` and share (`frequency`) of first-stage
#'     searches that chose it, and whether it is `selected` in the best subset (Figure 6).
#'   * `"purity"`: for each `stage` and cap (`size`), the mean `purity` over the runs, with the
#'     `lowest` and `highest` (Figures 4 and 8).
#'   * `"sizes"`: the median `n_features` of those searches' results, and its quartiles (Figure 5).
#'   * `"ranking"`: the `purity` of the ranking's first `n_features`, up to 1,000 (Figure 7).
#'   * `"regions"`: the last stage's caps are cut into three equal regions, leaving out the smallest
#'     caps if need be. Each pair gets Friedman's test of its mean purities, matched in order, with
#'     Holm's correction in `p_adjusted` (Table 4 and Figure 9). It needs six caps.
#'   * `"temperature"` and `"energy"`: the first run of the cap nearest 50. Each `move` has its
#'     `phase` and `temperature`, the `n_features` and purity `tried`, and the purity `kept`
#'     (Figures 10 and 11).
#'   * `"runs"`: each search's `stage`, `run`, cap (`size`), `purity`, `features` (a list of names)
#'     and `n_features`, and the mean size of the subsets that it tried (`mean_tried`).
#'   * `"clusters"`: the best subset's clusters, with each one's `medoid` row and `.pred_class`.
#' @inheritParams tidy.phenostrata_panel
#' @returns A tibble or a ggplot. `glance()` gives one row: the best subset's `purity` and
#'   `n_features`, the largest class's share as `baseline`, the number of `searches` and of the
#'   `evaluations` in them, `n`, and the rows that the searches used (`n_used`).
#' @examples
#' set.seed(1)
#' fit <- qsa_sweep(mtcars, cyl, runs = 3, refine = 0, schedule = qsa_schedule(evaluations = 300))
#' tidy(fit, type = "regions")
#' autoplot(fit, type = "energy")
#' @export
tidy.phenostrata_sweep <- function(x, type = "frequency", ...) {
  sweep_tables[[check_choice(type, names(sweep_tables))]](check_fit(x))
}

sweep_tables <- list(
  frequency = function(fit) {
    first <- fit$searches$features[fit$searches$stage == 1]
    count <- tabulate(unlist(first), nrow(fit$candidates))[fit$ranking]
    feature <- fit$candidates$name[fit$ranking]
    tibble::tibble(
      feature,
      rank = seq_along(count), count, frequency = count / length(first),
      selected = feature %in% fit$schema$name
    )
  },
  purity = function(fit) {
    summarise_by_cap(fit, fit$searches$purity, list(purity = mean, lowest = min, highest = max))
  },
  sizes = function(fit) {
    quantile <- function(proportion) function(x) stats::quantile(x, proportion, names = FALSE)
    summaries <- lapply(c(n_features = 0.5, lower = 0.25, upper = 0.75), quantile)
    summarise_by_cap(fit, lengths(fit$searches$features), summaries)
  },
  ranking = function(fit) {
    n_features <- seq_along(fit$ranking_purity) + 1L
    tibble::tibble(
      n_features,
      feature = fit$candidates$name[fit$ranking[n_features]], purity = fit$ranking_purity
    )
  },
  regions = function(fit) test_regions(find_region_caps(fit)),
  temperature = function(fit) build_trace_table(fit),
  energy = function(fit) build_trace_table(fit),
  runs = function(fit) {
    runs <- fit$searches
    runs$n_features <- lengths(runs$features)
    runs$features <- lapply(runs$features, function(columns) fit$candidates$name[columns])
    runs[c("stage", "run", "size", "purity", "features", "n_features", "mean_tried")]
  },
  clusters = function(fit) build_panel_cluster_table(fit)
)

#' Summaries over the runs, for each stage and cap
#' @param fit A sweep.
#' @param values A numeric vector, one for each search.
#' @param summaries A named list of functions.
#' @noRd
summarise_by_cap <- function(fit, values, summaries) {
  caps <- vctrs::vec_split(values, fit$searches[c("stage", "size")])
  tibble::tibble(caps$key, !!!lapply(summaries, function(summary) vapply(caps$val, summary, 1)))
}

# Move 0 is the random subset that the search starts from.
build_trace_table <- function(fit) {
  moves <- tidy(fit$schedule)[c("move", "phase", "temperature")]
  moves <- moves[c(1, moves$move), ]
  moves$move[1] <- 0L
  tibble::tibble(moves, fit$trace)
}

#' The last stage's mean purities with their `region`, or none with under two caps for each
#' @param fit A sweep.
#' @noRd
find_region_caps <- function(fit) {
  caps <- tidy(fit, "purity")
  caps <- caps[caps$stage == max(caps$stage), ]
  group_size <- if (nrow(caps) < 6) 0 else nrow(caps) %/% 3
  tibble::tibble(
    utils::tail(caps, 3 * group_size), region = rep(c("A", "B", "C"), each = group_size)
  )
}

test_regions <- function(caps) {
  regions <- split(caps, caps$region)
  pairs <- if (length(regions) > 0) list(c("A", "B"), c("B", "C"), c("A", "C"))
  describe <- function(side, summary, type) {
    vapply(pairs, function(pair) summary(regions[[pair[side]]]), type)
  }
  span <- function(region) paste(range(region$size), collapse = "-")
  mean_purity <- function(region) mean(region$purity)
  statistic <- vapply(pairs, function(pair) {
    # Means that are equal must tie, however their sums were rounded.
    blocks <- round(cbind(regions[[pair[1]]]$purity, regions[[pair[2]]]$purity), 12)
    if (all(blocks[, 1] == blocks[, 2])) 0 else unname(stats::friedman.test(blocks)$statistic)
  }, 1)
  p_value <- stats::pchisq(statistic, 1, lower.tail = FALSE)
  tibble::tibble(
    regions = vapply(pairs, paste, "", collapse = " - "),
    sizes_1 = describe(1, span, ""), sizes_2 = describe(2, span, ""),
    purity_1 = describe(1, mean_purity, 1), purity_2 = describe(2, mean_purity, 1),
    statistic, p_value, p_adjusted = stats::p.adjust(p_value, "holm")
  )
}

#' @rdname tidy.phenostrata_sweep
#' @export
glance.phenostrata_sweep <- function(x, ...) {
  tibble::tibble(
    purity = check_fit(x)$searches$purity[x$best], n_features = nrow(x$schema),
    baseline = max(x$class_sizes) / sum(x$class_sizes), searches = nrow(x$searches),
    evaluations = x$evaluations, n = x$n, n_used = x$rows_used
  )
}
