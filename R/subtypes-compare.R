#' Compare subtypes on outside variables
#'
#' A paper's Table 1: each variable by subtype, with a test, an effect size and a correction for the
#' number of tests.
#'
#' Numbers and ordered factors get the Kruskal-Wallis test. Categories get Pearson's chi-square
#' test, with a simulated p-value if any expected count is under 5. A feature that the subtypes were
#' built from is described but not tested. If the fit has a `group`, the tests use the first row of
#' each, since the others are not independent.
#'
#' For [fit_archetypes()] there is a row for each `archetype`. Its membership is tested against each
#' `level` of a category by the Wilcoxon test, with the area under the ROC curve in `auc`, and
#' against a number by Spearman's correlation. `effect_size` then runs from -1 to 1.
#' @param fit A fit with clusters, such as from [find_subtypes()], a fit from [fit_archetypes()], or
#'   a vector of cluster labels.
#' @param variables A [tidyselect][tidyselect::language] expression. `NULL` takes every usable
#'   column that is not a feature.
#' @param data A data frame with the same rows as the fit's, in the same order. `NULL` means the
#'   fit's own data.
#' @param pairwise A flag: whether to test each pair of subtypes, instead of all together.
#' @param adjust A string: a method of [stats::p.adjust()].
#' @returns A tibble with one row for each `variable` (and pair). It has `n`, the `test`, its
#'   `statistic`, `p_value` and `p_adjusted`, and an `effect_size` from 0 to 1: epsilon squared for
#'   ranks, or Cramer's V. Unless `pairwise`, columns `.summary_1` and so on describe each subtype,
#'   by median and quartiles or by counts.
#' @examples
#' fit <- cluster_pam(iris, k = 3, features = starts_with("Petal"))
#' compare_subtypes(fit, c(Sepal.Width, Species))
#' @export
compare_subtypes <- function(fit, variables = NULL, data = NULL, pairwise = FALSE,
                             adjust = "holm") {
  adjust <- check_choice(adjust, stats::p.adjust.methods)
  cluster <- get_compared_subtypes(fit)
  if (is_atomic_column(fit)) fit <- NULL
  data <- as_input(data %||% if (!is.null(fit)) get_training_data(fit))
  if (nrow(data) != NROW(cluster)) {
    signal_error(
      "size", "{.arg data} has {nrow(data)} rows, but there are {NROW(cluster)} to compare."
    )
  }
  if (check_flag(pairwise) && is.factor(cluster) && nlevels(cluster) < 2) {
    signal_error("argument", "{.code pairwise = TRUE} needs two clusters, and there is only one.")
  }
  variables <- rlang::enquo(variables)
  selected_names <- select_names(data, variables, "variables")
  outside <- setdiff(
    names(data)[!startsWith(names(data), ".")], c(fit$schema$name, fit$roles$group)
  )
  if (length(selected_names %||% outside) == 0) {
    signal_error(
      "no_features", "There is no outside variable to compare. Give some in {.arg data}."
    )
  }
  table <- infer_schema(
    data, selected_names %||% outside, named = find_named_columns(data, variables)
  )$table
  circular <- intersect(table$schema$name, fit$schema$name)
  if (length(circular) > 0) {
    signal_message(
      "circular", c(
        i = "Not tested, as the clusters were built from it: {format_enumeration(circular)}."
      )
    )
  }
  tested <- cluster
  if (!is.null(fit$roles$group)) {
    vctrs::vec_slice(tested, duplicated(get_group_indices(fit))) <- NA
  }
  result <- vctrs::vec_rbind(!!!lapply(seq_along(table$cells), function(j) {
    compare_variable(slice_columns(table, j), cluster, tested, pairwise)
  }))
  result[result$variable %in% circular, c("statistic", "p_value")] <- NA_real_
  tibble::add_column(
    result, p_adjusted = stats::p.adjust(result$p_value, adjust), .after = "p_value"
  )
}

#' Each row's cluster as a factor, or its memberships as a matrix
#' @inheritParams compare_subtypes
#' @noRd
get_compared_subtypes <- function(fit) {
  if (is_atomic_column(fit) && !is.null(fit)) return(as_label_factor(fit, "fit"))
  if (inherits(fit, "phenostrata_archetypes")) return(get_memberships(check_fit(fit)))
  get_training_clusters(check_fit(fit, "clusters", "a clustering function or fit_archetypes()"))
}

#' @param table An encoded table with one column.
#' @param cluster,tested Factors: every row's cluster, and the same with `NA` for rows not to test.
#'   Or matrices of memberships.
#' @param pairwise A flag.
#' @noRd
compare_variable <- function(table, cluster, tested, pairwise) {
  labels <- table$schema$labels[[1]]
  x <- decode_variable(table)
  variable <- table$schema$name
  if (is.matrix(tested)) return(tibble::tibble(variable = variable, test_memberships(x, tested)))
  if (pairwise) {
    tests <- map_cluster_pairs(levels(cluster), function(a, b) {
      test_cluster_difference(x, replace(tested, !as.integer(tested) %in% c(a, b), NA))
    })
    return(tibble::tibble(variable = variable, tests))
  }
  summaries <- lapply(split(x, cluster), format_summary, labels = labels)
  names(summaries) <- paste0(".summary_", levels(cluster))
  tibble::new_tibble(c(list(variable = variable), test_cluster_difference(x, tested), summaries))
}

#' A table's one column, as a factor if it is described by counts
#' @inheritParams compare_variable
#' @noRd
decode_variable <- function(table) {
  x <- table$cells[[1]]
  if (!table$schema$type %in% c("nominal", "binary") && table$schema$distinct != 2) return(x)
  levels <- sort(unique(x))
  factor(x, levels, decode_cells(levels, table$schema$labels[[1]]))
}

#' @param x A factor or a double vector.
#' @param cluster A factor.
#' @noRd
test_cluster_difference <- function(x, cluster) {
  is_observed <- !is.na(x) & !is.na(cluster)
  x <- x[is_observed]
  cluster <- droplevels(cluster[is_observed])
  row <- function(test, statistic, p_value, effect_size) {
    tibble::tibble(n = length(x), test, statistic = unname(statistic), p_value, effect_size)
  }
  if (nlevels(cluster) < 2 || length(unique(x)) < 2) {
    return(row("none", NA_real_, NA_real_, NA_real_))
  }
  if (!is.factor(x)) {
    test <- stats::kruskal.test(x, cluster)
    return(
      row("Kruskal-Wallis", test$statistic, test$p.value, unname(test$statistic) / (length(x) - 1))
    )
  }
  counts <- drop_empty_margins(cross_tabulate(as.integer(cluster), x, nlevels(cluster)))
  test <- test_association(counts)
  if (min(rowSums(counts)) / sum(counts) * min(colSums(counts)) >= 5) {
    return(row("chi-square", test$statistic, test$p_value, test$v))
  }
  simulated <- with_fixed_seed(stats::chisq.test(counts, simulate.p.value = TRUE, B = 9999))
  row("chi-square, simulated", test$statistic, simulated$p.value, test$v)
}

format_summary <- function(x, labels) {
  x <- x[!is.na(x)]
  if (length(x) == 0) return(NA_character_)
  if (is.factor(x)) return(format_level_counts(table(x), length(x)))
  quartiles <- stats::quantile(
    x, c(0.5, 0.25, 0.75), names = FALSE, type = if (is.null(labels)) 7 else 1
  )
  shown <- decode_cells(signif(quartiles, 4), labels)
  sprintf("%s [%s, %s]", shown[1], shown[2], shown[3])
}

#' @param counts A named vector, with `NA` for a suppressed count.
#' @param total A whole number.
#' @noRd
format_level_counts <- function(counts, total) {
  text <- ifelse(
    is.na(counts), suppressed_mark, paste0(counts, " (", format_percent(counts / total), ")")
  )
  paste(names(counts), text, collapse = "; ")
}
