# Masks and scores that do not use the package's own evaluation functions.

# TRUE for the observed cells to hold out, in the two tasks of Paskov and Wall (2018). "entries"
# masks a tenth of the observed cells. "instruments" masks one instrument for 15% of the subjects,
# drawn from those with responses to every instrument. `instrument` has one name for each column.
draw_mask <- function(data, instrument, task = c("entries", "instruments"), seed = 1) {
  set.seed(seed)
  is_observed <- !is.na(as.matrix(data))
  if (match.arg(task) == "entries") return(is_observed & runif(length(is_observed)) < 0.1)
  has_responses <- vapply(unique(instrument), function(name) {
    rowSums(is_observed[, instrument == name]) > 0
  }, logical(nrow(data)))
  eligible_rows <- which(rowSums(!has_responses) == 0)
  row_count <- min(length(eligible_rows), round(0.15 * nrow(data)))
  rows <- eligible_rows[sample(length(eligible_rows), row_count)]
  is_masked <- is_observed & FALSE
  is_masked[rows, ] <- outer(rep_len(unique(instrument), row_count), instrument, "==")
  is_masked & is_observed
}

# Linearly weighted kappa and mean absolute error, pooled over the masked cells. Responses are
# counted from each item's lowest level, so that 0-3 and 1-4 scales can be pooled.
score_imputed_items <- function(data, completed, is_masked) {
  min_levels <- rep(vapply(data, min, 1, na.rm = TRUE), each = nrow(data))
  actual <- (as.matrix(data) - min_levels)[is_masked]
  imputed <- (as.matrix(completed) - min_levels)[is_masked]
  levels <- sort(unique(c(actual, imputed)))
  compute_proportions <- function(x) tabulate(match(x, levels), length(levels)) / length(x)
  chance_proportions <- outer(compute_proportions(actual), compute_proportions(imputed))
  chance_mae <- sum(chance_proportions * abs(outer(levels, levels, "-")))
  mae <- mean(abs(actual - imputed))
  c(kappa = 1 - mae / chance_mae, mae = mae)
}

# Stratified five-fold accuracy. `train(data, truth)` returns a function that classifies new rows.
cross_validate_panel <- function(data, truth, train, seed = 1) {
  set.seed(seed)
  folds <- stats::ave(sample(length(truth)), truth, FUN = \(indices) rank(indices) %% 5)
  correct_counts <- vapply(0:4, function(fold) {
    classify <- train(data[folds != fold, ], truth[folds != fold])
    sum(as.character(classify(data[folds == fold, ])) == truth[folds == fold])
  }, 1)
  sum(correct_counts) / length(truth)
}
