# The default protocol's view of a table: screened for artefacts, scored, adjusted and weighted.

max_encoding_rows <- 20000
max_relevance_rows <- 3000
max_score_count <- 2000
min_marker_z <- 3
# The members weight a score by this power of its relevance, and the trough search by the first.
member_weight_power <- 0.25

#' @param transform The user's argument: a string, or a character vector named by feature.
#' @param table An encoded table.
#' @returns A character vector, one for each feature.
#' @noRd
resolve_transforms <- function(transform, table) {
  features <- table$schema$name
  if (!rlang::is_named(transform)) {
    return(rep(check_choice(transform, c("auto", "none")), length(features)))
  }
  check_choice(unique(unname(transform)), c("auto", names(transform_powers)), TRUE, "transform")
  indices <- match_normalised_names(names(transform), features)
  if (anyNA(indices)) {
    signal_error("missing_column", c(
      "{.arg transform} names {.val {names(transform)[is.na(indices)]}}, which is not a feature.",
      i = "The features are {format_enumeration(features)}."
    ))
  }
  is_negative <- transform %in% c("sqrt", "log") & table$schema$lower[indices] < 0
  if (any(is_negative)) {
    signal_error("value", c(
      "{.arg transform} cannot be applied to {.val {features[indices[is_negative]]}}.",
      i = "{.val sqrt} and {.val log} need values of 0 or more."
    ))
  }
  replace(rep("auto", length(features)), indices, transform)
}

#' Each score's relevance from 0 to 1: the variance that its block shares with other features,
#' beyond chance, or 1 if it has a density trough of its own
#' @param scores An encoded table from `new_score_table()`.
#' @param blocks An integer vector: scores that stand for one feature share a number.
#' @param threads A whole number.
#' @noRd
measure_relevance <- function(scores, blocks, threads) {
  sample <- slice_rows(scores, sample_evenly(seq_len(scores$rows), max_relevance_rows))
  by_block <- order(blocks)
  evidence <- run_core(
    measure_relevance_cpp, slice_columns(sample, by_block), blocks[by_block], threads = threads
  )
  subtract_chance <- function(r_squared, comparison_count, term_count) {
    chance <- stats::qbeta(
      0.02 / comparison_count, term_count / 2, max(sample$rows - term_count - 1, 1) / 2,
      lower.tail = FALSE
    )
    pmax(pmin(r_squared, 1) - chance, 0) / (1 - chance + 1e-9)
  }
  relevance <- pmax(
    subtract_chance(evidence$pair_r_squared, evidence$comparison_count, 1),
    subtract_chance(evidence$component_r_squared, 10, max(evidence$component_count, 1)),
    evidence$trough_z > min_marker_z
  )
  stats::ave(relevance[order(by_block)], blocks, FUN = max)
}

#' @param relevance A double vector from `measure_relevance()`.
#' @param power A number.
#' @param row_count A whole number.
#' @noRd
compute_relevance_weights <- function(relevance, power, row_count) {
  # Where even the best feature is weak, a relevance of 0 does not show that a feature is noise.
  min_weight <- max(0, 1 - max(relevance) / max(0.3, 25 / row_count))
  pmax((relevance / max(relevance, 1e-9))^power, min_weight)
}

#' Weights that average 1 and give each instrument the same total. A feature in none has 1.
#' @param instruments A character vector, one for each feature, with `NA` for none.
#' @noRd
compute_instrument_weights <- function(instruments) {
  id <- vctrs::vec_group_id(instruments)
  weights <- replace(1 / tabulate(id)[id], is.na(instruments), NA)
  replace(weights / mean(weights, na.rm = TRUE), is.na(instruments), 1)
}

#' The rules of the features that repeat no other, each with its `block`
#' @inheritParams fit_score_rules
#' @param redundant A tibble from `find_redundant_features()`.
#' @noRd
fit_block_rules <- function(table, transforms, valid_ranges, redundant) {
  rules <- fit_score_rules(table, transforms, valid_ranges)
  is_one_hot <- redundant$problem == "one-hot block"
  rules <- rules[!rules$feature %in% redundant$feature[!is_one_hot], ]
  if (nrow(rules) == 0) {
    signal_error("no_features", "No feature varies between the rows to cluster.")
  }
  blocks <- seq_along(table$cells)
  blocks[redundant$feature[is_one_hot]] <- vapply(redundant$sources[is_one_hot], min, 1L)
  rules$block <- blocks[rules$feature]
  rules
}

#' Fit the encoding
#' @param table An encoded table.
#' @param design A numeric matrix from `build_design()`.
#' @param settings A list with the `transforms` and `instruments`.
#' @param min_rows A whole number: repeated rows stay in if fewer than this would be left.
#' @param threads A whole number.
#' @returns A list: the `rules` of the scores that have weight, those `scores` for the `rows` that
#'   it was fitted on, and tibbles of the `unweighted_rules`, the `features` and the `artefacts`.
#' @noRd
fit_encoding <- function(table, design, settings, min_rows, threads) {
  repeats <- find_repeated_rows(table, threads)
  rows <- find_clusterable_rows(table)
  if (length(setdiff(rows, repeats$.row)) < min_rows) repeats <- repeats[0, ]
  rows <- setdiff(rows, repeats$.row)
  rows <- rows[sample_rows(length(rows), max_encoding_rows)]
  sample <- slice_rows(table, rows)
  design <- design[rows, , drop = FALSE]
  redundant <- find_redundant_features(sample)
  valid <- find_valid_ranges(sample, redundant$feature[redundant$problem != "one-hot block"])
  transforms <- settings$transforms %||% rep("auto", length(table$cells))
  rules <- fit_block_rules(sample, transforms, valid$ranges, redundant)
  rules <- adjust_score_rules(sample, rules, design, threads)
  scores <- new_score_table(compute_scores(sample, rules, design, threads), rules)

  rules$relevance <- measure_relevance(scores, rules$block, threads)
  instruments <- settings$instruments %||% character(length(table$cells))
  # A block of L indicators then has about the variance of one continuous feature, whatever L is.
  block_sizes <- tabulate(rules$block)[rules$block]
  prior <- compute_instrument_weights(instruments)[rules$feature] / sqrt(block_sizes)
  rules$weight <- prior *
    compute_relevance_weights(rules$relevance, member_weight_power, scores$rows)
  rules$search_weight <- prior * compute_relevance_weights(rules$relevance, 1, scores$rows)
  rules$weight[rank(-rules$weight, ties.method = "first") > max_score_count] <- 0
  scores$schema$weight <- rules$weight
  weighted <- which(rules$weight > 0)
  list(
    rules = rules[weighted, ], unweighted_rules = rules[-weighted, ], rows = rows,
    scores = slice_columns(scores, weighted),
    features = describe_features(table$schema, rules, redundant),
    artefacts = vctrs::vec_rbind(list_invalid_cells(table, valid), repeats)
  )
}

#' @param schema A tibble.
#' @param rules A tibble of every score's rule, with its `relevance` and `weight`.
#' @inheritParams fit_block_rules
#' @noRd
describe_features <- function(schema, rules, redundant) {
  first <- match(seq_len(nrow(schema)), rules$feature)
  weight <- (rules$weight * sqrt(tabulate(rules$block)[rules$block]))[first]
  note <- match(seq_len(nrow(schema)), redundant$feature)
  tibble::tibble(
    feature = schema$name, type = schema$type, transform = rules$transform[first],
    weight = replace(weight, is.na(first), 0), relevance = rules$relevance[first],
    redundancy = redundant$problem[note],
    sources = vapply(redundant$sources, function(j) format_enumeration(schema$name[j]), "")[note]
  )
}
