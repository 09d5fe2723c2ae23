# Memberships against outside variables.

#' Bind one tibble for each archetype and each level of a factor
#' @param memberships A matrix, which may have rows of `NA`.
#' @param truth A factor, which may have missing values.
#' @param describe A function of one membership, and whether each subject has the level.
#' @noRd
map_archetype_levels <- function(memberships, truth, describe) {
  is_labelled <- !is.na(truth) & !is.na(memberships[, 1])
  k <- ncol(memberships)
  grid <- vctrs::vec_expand_grid(archetype = seq_len(k), level = seq_len(nlevels(truth)))
  vctrs::vec_rbind(!!!Map(function(archetype, level) {
    described <- describe(
      memberships[is_labelled, archetype], as.integer(truth[is_labelled]) == level
    )
    tibble::tibble(
      archetype = as_archetype(archetype, k), truth = factor(levels(truth)[level], levels(truth)),
      described
    )
  }, grid$archetype, grid$level))
}

#' One point for each threshold. Subjects at or above it are called cases.
#' @param score A double vector.
#' @param is_case A logical vector.
#' @noRd
compute_roc_curve <- function(score, is_case) {
  order <- order(score, decreasing = TRUE)
  is_last_tie <- !duplicated(score[order], fromLast = TRUE)
  rate <- function(x) c(0, cumsum(x[order])[is_last_tie]) / sum(x)
  tibble::new_tibble(list(
    threshold = c(Inf, score[order][is_last_tie]), false_positive_rate = rate(!is_case),
    true_positive_rate = rate(is_case)
  ))
}

compute_auc <- function(score, is_case) {
  if (all(is_case) || !any(is_case)) return(NA_real_)
  curve <- compute_roc_curve(score, is_case)
  heights <- curve$true_positive_rate
  sum(diff(curve$false_positive_rate) * (heights[-1] + heights[-length(heights)]) / 2)
}

build_roc_table <- function(memberships, truth) {
  map_archetype_levels(memberships, truth, compute_roc_curve)
}

build_auc_table <- function(memberships, truth) {
  map_archetype_levels(memberships, truth, function(score, is_case) {
    tibble::tibble(n = sum(is_case), auc = compute_auc(score, is_case))
  })
}

#' The rows of `compare_subtypes()` for one variable
#' @param x A factor or a double vector.
#' @param memberships A matrix.
#' @noRd
test_memberships <- function(x, memberships) {
  row <- function(n, test, result, effect_size, auc) {
    tibble::tibble(
      n, test,
      statistic = unname(result$statistic %||% NA_real_), p_value = result$p.value %||% NA_real_,
      effect_size, auc
    )
  }
  tests <- if (is.factor(x)) {
    map_archetype_levels(memberships, x, function(score, is_case) {
      auc <- compute_auc(score, is_case)
      result <- if (!is.na(auc)) stats::wilcox.test(score[is_case], score[!is_case], exact = FALSE)
      row(length(score), "Wilcoxon", result, 2 * auc - 1, auc)
    })
  } else {
    values <- x[!is.na(x) & !is.na(memberships[, 1])]
    map_archetype_levels(memberships, factor(ifelse(is.na(x), NA, "")), function(score, is_case) {
      has_variance <- length(score) > 2 && any(score != score[1]) && any(values != values[1])
      result <- if (has_variance) stats::cor.test(score, values, method = "spearman", exact = FALSE)
      row(length(score), "Spearman", result, unname(result$estimate %||% NA_real_), NA_real_)
    })
  }
  tests$truth <- if (is.factor(x)) as.character(tests$truth) else NA_character_
  rlang::set_names(tests, function(names) replace(names, names == "truth", "level"))
}
