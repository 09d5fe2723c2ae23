# Holding patients out, and what their labels then say about a panel.

#' Folds that share out each class and keep each group whole
#' @param truth An integer vector of classes, without missing values.
#' @param groups An integer vector, numbered from 1 without a break.
#' @param folds A whole number.
#' @returns An integer vector, one for each row.
#' @noRd
assign_stratified_folds <- function(truth, groups, folds) {
  sizes <- tabulate(groups)
  # Groups are dealt like cards, class after class and the largest first.
  group_order <- order(find_modal_class(truth, groups), -sizes, sample.int(length(sizes)))
  replace(sizes, group_order, rep_len(seq_len(folds), length(sizes)))[groups]
}

find_modal_class <- function(truth, groups) {
  pairs <- vctrs::vec_group_id(vctrs::data_frame(groups = groups, truth = truth))
  ranked <- order(groups, -tabulate(pairs)[pairs], truth)
  truth[ranked][!duplicated(groups[ranked])]
}

#' Classes shuffled so that rows of a group stay as alike as they were
#' @inheritParams assign_stratified_folds
#' @noRd
permute_classes <- function(truth, groups) {
  sizes <- tabulate(groups)
  modal_class <- find_modal_class(truth, groups)
  if (all(truth == modal_class[groups])) {
    return(modal_class[sample.int(length(modal_class))][groups])
  }
  # Groups of one size trade their whole sets of classes.
  to <- order(sizes[groups], groups)
  from <- order(sizes[groups], sample.int(length(sizes))[groups], sample.int(length(truth)))
  replace(truth, to, truth[from])
}

#' The searches that cross-validate one set of classes
#' @param truth An integer vector, with `NA` where the class is unknown.
#' @param groups An integer vector, one for each row whose class is known.
#' @param folds A whole number.
#' @param permutation A whole number that keys the searches. Above 0, the classes are shuffled.
#' @returns A list: the `truth` used, each row's `fold`, and a tibble of `tasks` for the core.
#' @noRd
make_fold_plan <- function(truth, groups, folds, permutation = 0) {
  is_labelled <- !is.na(truth)
  if (permutation > 0) truth[is_labelled] <- permute_classes(truth[is_labelled], groups)
  fold <- replace(truth, is_labelled, assign_stratified_folds(truth[is_labelled], groups, folds))
  training_labels <- lapply(
    seq_len(folds), function(heldout_rows) replace(truth, which(fold == heldout_rows), NA)
  )
  list(
    truth = truth, fold = fold,
    tasks = make_panel_tasks(permutation, seq_len(folds), training_labels)
  )
}

make_panel_tasks <- function(permutation, fold, truth) {
  vctrs::data_frame(permutation = permutation, fold = fold, truth = truth)
}

#' Each row's class, from the panel that was chosen without it
#' @param table An encoded table.
#' @param plan A list from `make_fold_plan()`.
#' @param panels A list: the result of each of its tasks.
#' @param threads A whole number.
#' @noRd
predict_heldout_classes <- function(table, plan, panels, threads) {
  predicted <- rep(NA_integer_, table$rows)
  for (fold in seq_along(panels)) {
    result <- fit_panel_rule(table, panels[[fold]], plan$tasks$truth[[fold]], threads)
    heldout_rows <- which(plan$fold == fold)
    predicted[heldout_rows] <- result$rule$classes[result$cluster[heldout_rows]]
  }
  predicted
}

#' Whether each row with a known class got it. A row that got none counts as wrong.
#' @param predicted,truth Integer vectors.
#' @noRd
is_correct <- function(predicted, truth) (!is.na(predicted) & predicted == truth)[!is.na(truth)]

#' A share, with Wilson's 95% interval on the number of rows that the groups are worth
#' @param right A logical vector.
#' @param groups An integer vector.
#' @noRd
compute_wilson_interval <- function(right, groups) {
  proportion <- mean(right)
  # Kish's effective size, from the variance between groups.
  between <- sum(rowsum(right - proportion, groups)^2) / length(right)^2
  n <- if (proportion %in% 0:1) length(unique(groups)) else proportion * (1 - proportion) / between
  n <- min(n, length(right))
  z <- stats::qnorm(0.975)
  half_width <- z * sqrt(proportion * (1 - proportion) / n + z^2 / (4 * n^2))
  limits <- (proportion + z^2 / (2 * n) + c(-half_width, half_width)) / (1 + z^2 / n)
  c(
    estimate = proportion, lower = max(0, min(limits[1], proportion)),
    upper = min(1, max(limits[2], proportion))
  )
}

#' What cross-validation found, with nothing left of any one patient
#' @param predicted An integer vector from `predict_heldout_classes()`.
#' @inheritParams predict_heldout_classes
#' @inheritParams make_fold_plan
#' @noRd
summarise_heldout <- function(predicted, plan, panels, groups) {
  right <- is_correct(predicted, plan$truth)
  is_labelled <- !is.na(plan$truth)
  k <- max(plan$truth[is_labelled])
  by_class <- split(seq_along(right), plan$truth[is_labelled])
  list(
    accuracy = compute_wilson_interval(right, groups),
    sensitivity = unname(
      vapply(by_class, function(rows) compute_wilson_interval(right[rows], groups[rows]), double(3))
    ),
    confusion = unname(cross_tabulate(predicted, as_class_factor(plan$truth), k)),
    folds = tibble::tibble(
      fold = seq_along(panels), n = tabulate(plan$fold, length(panels)),
      accuracy = as.vector(tapply(right, plan$fold[is_labelled], mean)),
      n_features = lengths(lapply(panels, `[[`, "features"))
    )
  )
}
