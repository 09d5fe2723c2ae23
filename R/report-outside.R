# What the report says about variables that played no part in finding the clusters.

max_outside_variables <- 40
max_outside_levels <- 12

#' @param fit A fit with clusters, that still has its data.
#' @inheritParams control_disclosure
#' @returns A list: the `tests`, as far as they may be shown, and the columns that were `left_out`.
#' @noRd
summarise_outside <- function(fit, min_cell) {
  others <- setdiff(
    drop_hidden_names(names(fit$data)),
    c(fit$schema$name, unlist(fit$roles), fit$set_aside$column, get_cohort_metadata(fit$data)$id)
  )
  cluster <- replace(get_training_clusters(fit), duplicated(index_subjects(fit)), NA)
  tested <- replace(cluster, duplicated(get_group_indices(fit)), NA)
  rows <- list()
  for (name in if (fit$k > 1) others) {
    # An id, a date, free text or a column with an undeclared missing code gives no table.
    table <- tryCatch(
      suppressWarnings(suppressMessages(infer_schema(fit$data, name)$table)),
      phenostrata_error = function(error) NULL
    )
    if (!is.null(table)) rows[[name]] <- describe_outside_variable(table, cluster, tested, min_cell)
    if (length(rows) == max_outside_variables) break
  }
  tests <- if (length(rows) > 0) vctrs::vec_rbind(!!!rows, .names_to = "variable")
  if (!is.null(tests)) {
    tests$p_adjusted <- signif(stats::p.adjust(tests$p_value, "holm"), 2)
    tests$p_value <- NULL
  }
  list(tests = tests, left_out = setdiff(others, names(rows)))
}

#' One row of that table, or `NULL` if too few or too many of the variable's levels are common
#' @inheritParams compare_variable
#' @inheritParams control_disclosure
#' @noRd
describe_outside_variable <- function(table, cluster, tested, min_cell) {
  x <- replace(decode_variable(table), is.na(cluster), NA)
  totals <- tabulate(cluster[!is.na(x)], nlevels(cluster))
  if (is.factor(x)) {
    if (!sum(tabulate(x) >= min_cell) %in% 2:max_outside_levels) return(NULL)
    x <- pool_rare_levels(x, min_cell)
    counts <- suppress_cells(cross_tabulate(as.integer(cluster), x, nlevels(cluster)), min_cell)
    summaries <- Map(format_level_counts, asplit(counts, 1), pmax(totals, 1))
  } else {
    summaries <- lapply(split(x, cluster), format_summary, labels = table$schema$labels[[1]])
  }
  summaries[totals < min_cell] <- suppressed_mark
  test <- test_cluster_difference(x, tested)
  names(summaries) <- paste0(".summary_", seq_along(summaries))
  tibble::tibble(
    p_value = test$p_value, effect_size = round(test$effect_size, 2), tibble::new_tibble(summaries)
  )
}

build_outside_section <- function(fit) {
  outside <- fit[["summaries"]]$outside
  tests <- outside$tests
  left_out <- if (length(outside$left_out) > 0) paste0(
    "Not shown: ", format_enumeration(outside$left_out), "."
  )
  if (is.null(tests)) {
    return(render_section("Outside variables", render_paragraphs(
      "The data had no other variable to compare. compare_subtypes() takes more.", left_out
    )))
  }
  summaries <- tests[startsWith(names(tests), ".summary_")]
  summaries[] <- lapply(summaries, gsub, pattern = "(%\\)|\\*); ", replacement = "\\1\n")
  names(summaries) <- paste(capitalise(get_group_noun(fit)), fit$names)
  p_values <- ifelse(tests$p_adjusted < 0.001, "< 0.001", signif(tests$p_adjusted, 2))
  render_section(
    "Outside variables",
    render_paragraphs(paste(c(
      "These played no part in the clustering. Numbers have their median and quartiles, and the",
      "Kruskal-Wallis test with epsilon squared. Categories have their counts, and the chi-square",
      "test with Cramer's V. The p-values have Holm's correction.", left_out
    ), collapse = " ")),
    render_table(tibble::new_tibble(c(
      list(Variable = tests$variable), summaries,
      list(`Effect size` = tests$effect_size, p = p_values)
    )))
  )
}
