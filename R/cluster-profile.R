#' Describe each subtype by its features
#'
#' Gives effect sizes and no p-values. The subtypes were built from these features, so tests between
#' them come out significant even on a continuum. For other variables use [compare_subtypes()].
#' @param fit A fit with clusters, such as from [find_subtypes()].
#' @returns A tibble with one row for each feature and `.cluster`, over the observed values. A
#'   nominal feature has a row for each `level`, a binary one for its second, and an ordered factor
#'   is read as its codes. An ensemble's suspected entry errors are left out.
#'   * `n`, `mean` and `sd`. For a level, the mean is the share of patients who have it.
#'   * `scaled`: the mean, on the feature's range of 0 to 1.
#'   * `effect_size`: how far the mean lies from everyone else's, in the cohort's standard
#'     deviations.
#'   * `eta_squared`: the share of the feature's variance that lies between the clusters.
#' @examples
#' profile_subtypes(cluster_pam(iris[1:4], k = 3))
#' @export
profile_subtypes <- function(fit) {
  check_fit(fit, "clusters", "a clustering function")
  profile <- fit$profile %||% compute_cluster_profile(encode_training_data(fit), fit$cluster, fit$k)
  profile$.cluster <- as_cluster(fit, profile$.cluster)
  profile
}

#' The numbers that a profile describes: one for a number or ordinal, and indicators otherwise
#' @param table An encoded table.
#' @returns A list of lists, each with `feature`, `level`, `range`, and a function for its `values`.
#' @noRd
list_profile_measures <- function(table) {
  schema <- unclass(table$schema)
  unlist(recursive = FALSE, lapply(seq_along(table$cells), function(j) {
    measure <- function(level, range, values) {
      list(feature = schema$name[j], level = level, range = range, values = values)
    }
    if (!schema$type[j] %in% c("nominal", "binary")) {
      range <- c(schema$lower[j], schema$upper[j])
      return(list(measure(NA_character_, range, function() table$cells[[j]])))
    }
    codes <- if (schema$type[j] == "binary") schema$upper[j] else schema$levels[[j]]
    lapply(codes, function(code) {
      level <- as.character(decode_cells(code, schema$labels[[j]]))
      measure(level, c(0, 1), function() as.double(table$cells[[j]] == code))
    })
  }))
}

#' @param table An encoded table.
#' @param cluster An integer vector from 1 to `k`, with `NA` for none.
#' @param k A whole number.
#' @noRd
compute_cluster_profile <- function(table, cluster, k) {
  members <- split(seq_along(cluster), factor(cluster, seq_len(k)))
  vctrs::vec_rbind(!!!lapply(list_profile_measures(table), function(measure) {
    values <- measure$values()
    moments <- vapply(members, function(rows) {
      x <- values[rows]
      if (anyNA(x)) x <- x[!is.na(x)]
      c(length(x), mean(x), sum((x - mean(x))^2))
    }, double(3), USE.NAMES = FALSE)
    n <- moments[1, ]
    means <- moments[2, ]
    overall <- sum(n * means, na.rm = TRUE) / sum(n)
    between <- sum(n * (means - overall)^2, na.rm = TRUE)
    total <- between + sum(moments[3, ])
    finite <- function(x) replace(x, !is.finite(x), NA)
    tibble::new_tibble(list(
      feature = rep(measure$feature, k), level = rep(measure$level, k), .cluster = seq_len(k),
      n = as.integer(n), mean = finite(means), sd = finite(sqrt(moments[3, ] / pmax(n - 1, 0))),
      scaled = finite((means - measure$range[1]) / diff(measure$range)),
      effect_size = finite(
        (means - overall) * sum(n) / (sum(n) - n) / sqrt(total / max(sum(n) - 1, 0))
      ),
      eta_squared = rep(finite(between / total), k)
    ))
  }))
}

#' Rank-sum tests of each feature between each pair of clusters: Figure 2 of Shen et al. (2007)
#' @param fit A fit with clusters.
#' @param features A character vector of those to test.
#' @noRd
build_wilcoxon_table <- function(fit, features = fit$schema$name) {
  measures <- list_profile_measures(
    slice_columns(encode_training_data(fit), match(features, fit$schema$name))
  )
  values <- lapply(measures, function(x) split(x$values(), factor(fit$cluster, seq_len(fit$k))))
  map_cluster_pairs(fit$names, function(a, b) {
    tibble::tibble(
      feature = vapply(measures, `[[`, "", "feature"), level = vapply(measures, `[[`, "", "level"),
      p_value = vapply(values, function(x) compute_rank_sum_p_value(x[[a]], x[[b]]), 1),
      use = "descriptive"
    )
  })
}

compute_rank_sum_p_value <- function(x, y) {
  if (all(is.na(x)) || all(is.na(y))) return(NA_real_)
  p <- stats::wilcox.test(x, y, exact = FALSE)$p.value
  if (is.nan(p)) 1 else p
}
