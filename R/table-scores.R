# The default protocol's encoding: every feature becomes scores of variance 1. A discrete level gets
# its mean normal score, and the variance inside the level is counted as noise. So one category
# is unimodal, and only agreement between columns can make a cluster.

transform_powers <- c(none = 1, sqrt = 0.5, log = 0)
min_transformed_skewness <- 0.5
# A continuous column with this proportion at its minimum or maximum is scored as ordinal.
min_boundary_mass <- 0.1
# Only so many of a nominal feature's levels, the most frequent, get an indicator.
max_indicator_count <- 30
# Scores are divided by this for the members, as Gower's distance caps a difference at 1.
score_span <- 8

compute_skewness <- function(x) {
  centred <- x - mean(x)
  centred <- centred / max(abs(centred))
  squares <- centred * centred
  sum(squares * centred) / sum(squares)^1.5 * sqrt(length(x))
}

#' @param sorted A double vector, ascending.
#' @param probabilities A double vector.
#' @noRd
get_quantiles <- function(sorted, probabilities) {
  sorted[round(1 + probabilities * (length(sorted) - 1))]
}

#' Winsorising bounds: half the 2-98% range beyond each end of it, or 4.1 normal deviations
#' @inheritParams get_quantiles
#' @noRd
compute_fences <- function(sorted) {
  margin <- max(1, round(0.02 * length(sorted)))
  middle <- sorted[c(1 + margin, length(sorted) - margin)]
  if (!isTRUE(middle[1] < middle[2])) middle <- range(sorted)
  middle + c(-0.5, 0.5) * diff(middle)
}

winsorise <- function(x, bounds) pmin.int(pmax.int(x, bounds[1]), bounds[2])

apply_power <- function(x, power) if (power == 0) log(x) else x^power

#' The transform that leaves a right-skewed, non-negative column least skewed
#' @inheritParams get_quantiles
#' @param shift A number that makes every value positive.
#' @noRd
choose_transform <- function(sorted, shift) {
  measure <- function(power) {
    transformed <- apply_power(sorted + shift, power)
    compute_skewness(winsorise(transformed, compute_fences(transformed)))
  }
  if (sorted[1] < 0 || measure(1) < min_transformed_skewness) return("none")
  # The logarithm wins a near tie, so that raw and logged values give the same scores.
  names(which.min(abs(vapply(transform_powers, measure, 1)) + c(0, 0.2, 0)))
}

new_score_rule <- function(transform, ...) {
  rule <- list(
    transform = transform, level = NA_real_, power = 1, shift = 0, lower = -Inf, upper = Inf,
    centre = 0, scale = 1, cuts = double(), thresholds = double(), coefficients = double()
  )
  replace(rule, ...names(), list(...))
}

#' @inheritParams get_quantiles
#' @param transform A string: `"auto"`, or a name in `transform_powers`.
#' @noRd
fit_continuous_rule <- function(sorted, transform) {
  shift <- if (sorted[1] == 0) min(sorted[sorted > 0]) else 0
  if (transform == "auto") transform <- choose_transform(sorted, shift)
  power <- transform_powers[[transform]]
  if (power != 0) shift <- 0
  transformed <- apply_power(sorted + shift, power)
  fences <- compute_fences(transformed)
  transformed <- winsorise(transformed, fences)
  new_score_rule(
    transform, power = power, shift = shift, lower = fences[1], upper = fences[2],
    centre = mean(transformed), scale = stats::sd(transformed / diff(fences)) * diff(fences)
  )
}

#' @inheritParams get_quantiles
#' @param maxima A double vector: the largest value in each level but the last.
#' @param ... Other fields of the rule.
#' @noRd
fit_discrete_rule <- function(sorted, maxima, ...) {
  counts <- findInterval(maxima, sorted)
  new_score_rule(
    "normal scores", cuts = (maxima + sorted[counts + 1]) / 2,
    thresholds = stats::qnorm(counts / length(sorted)), ...
  )
}

fit_indicator_rules <- function(sorted, levels) {
  counts <- tabulate(match(sorted, levels))
  lapply(sort(utils::head(order(-counts), max_indicator_count)), function(index) {
    indicator <- rep(0:1, c(length(sorted) - counts[index], counts[index]))
    fit_discrete_rule(indicator, 0, level = levels[index])
  })
}

#' One feature's rules: one for each level of a nominal feature, and otherwise one, if it varies
#' @param cells A double vector.
#' @param type A string.
#' @inheritParams fit_continuous_rule
#' @noRd
fit_feature_rules <- function(cells, type, transform) {
  sorted <- sort.int(cells, method = "quick")
  levels <- unique(sorted)
  if (length(levels) < 2) return(list())
  if (type == "nominal" && length(levels) > 2) return(fit_indicator_rules(sorted, levels))
  is_coarse <- length(levels) <= max(2, min(max_ordinal_span, length(sorted) / 3))
  if (type != "continuous" || is_coarse) {
    return(list(fit_discrete_rule(sorted, levels[-length(levels)])))
  }
  boundary_count <- max(sum(sorted == levels[1]), sum(sorted == levels[length(levels)]))
  if (transform == "auto" && boundary_count >= max(5, min_boundary_mass * length(sorted))) {
    maxima <- c(levels[c(1, length(levels) - 1)], get_quantiles(sorted, c(1:13 / 14, 0.97)))
    return(list(fit_discrete_rule(sorted, sort(unique(maxima[maxima < max(levels)])))))
  }
  list(fit_continuous_rule(sorted, transform))
}

#' The rules of a table's features
#' @param table An encoded table.
#' @param transforms A character vector, one for each feature.
#' @param valid_ranges A numeric matrix with two rows: values outside are left out.
#' @returns A tibble, one row a score.
#' @noRd
fit_score_rules <- function(table, transforms, valid_ranges) {
  by_feature <- lapply(seq_along(table$cells), function(j) {
    cells <- table$cells[[j]]
    valid <- which(cells >= valid_ranges[1, j] & cells <= valid_ranges[2, j])
    fit_feature_rules(cells[valid], table$schema$type[j], transforms[j])
  })
  feature <- rep(seq_along(by_feature), lengths(by_feature))
  rules <- unlist(by_feature, recursive = FALSE)
  template <- new_score_rule("none")
  fields <- lapply(rlang::set_names(names(template)), function(name) {
    if (length(template[[name]]) == 0) return(lapply(rules, `[[`, name))
    vapply(rules, `[[`, template[[name]], name)
  })
  tibble::new_tibble(c(
    list(feature = feature, valid_lower = valid_ranges[1, feature]),
    list(valid_upper = valid_ranges[2, feature]), fields
  ))
}

#' @param table An encoded table.
#' @param rules A tibble from `fit_score_rules()`.
#' @param design A numeric matrix of covariate terms, which may have no columns.
#' @param threads A whole number.
#' @returns A list of double vectors, one for each rule.
#' @noRd
compute_scores <- function(table, rules, design, threads) {
  run_core(compute_scores_cpp, table, rules, design, threads = threads)
}

#' Scores as an encoded table, which the members and the imputer read like any other
#' @param scores A list from `compute_scores()`.
#' @param rules A tibble from `fit_block_rules()`.
#' @noRd
new_score_table <- function(scores, rules) {
  is_discrete <- lengths(rules$cuts) > 0
  has_levels <- is_discrete & lengths(rules$coefficients) == 0
  columns <- Map(describe_column, scores, ifelse(has_levels, "ordinal", "continuous"))
  table <- new_table(rlang::set_names(columns, paste0("score_", seq_along(columns))))
  variances <- vapply(scores, function(x) mean(x * x, na.rm = TRUE), 1)
  noise <- is_discrete * pmax(1 - variances, 1e-3)
  # Two levels of one category differ in two indicators, which needs twice the noise to be unimodal.
  table$schema$noise <- noise * (1 + (tabulate(rules$block)[rules$block] > 1))
  # The mixtures floor a variance at resolution^2 / 12.
  table$schema$resolution <- sqrt(12 * noise)
  table$schema$lower <- rep(-score_span / 2, length(scores))
  table$schema$upper <- rep(score_span / 2, length(scores))
  table
}
