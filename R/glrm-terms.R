# Each feature's term of a low-rank model's objective.

max_loss_levels <- 100

#' The terms, with the offsets that fit each feature alone
#' @param losses A data frame with a row for each feature, from `resolve_losses()`.
#' @param table An encoded table.
#' @param offset,scale Flags, as for `glrm()`.
#' @noRd
new_terms <- function(losses, table, offset, scale) {
  name <- losses$name
  mismatch <- which(table$schema$type == "nominal" & name != "multinomial")[1]
  if (!is.na(mismatch)) {
    stop_loss(
      name[mismatch], table$schema$name[mismatch], "has unordered categories", "multinomial"
    )
  }
  distinct_values <- column_moments_cpp(table$cells)
  residual <- name %in% setdiff(number_losses, "poisson")
  spread <- replace(distinct_values$deviation, !residual | distinct_values$deviation == 0, 1)
  values <- rep(list(double()), length(name))
  offsets <- rep(list(0), length(name))
  for (j in which(!residual)) {
    if (name[j] == "poisson") {
      check_counts(table$cells[[j]], table$schema$name[j])
      offsets[[j]] <- offset * log(distinct_values$mean[j] + 0.5 / distinct_values$observed[j])
    } else {
      values[[j]] <- get_loss_levels(name[j], table$cells[[j]], table$schema$name[j])
      offsets[[j]] <- offset * compute_level_offsets(name[j], table$cells[[j]], values[[j]])
    }
  }
  terms <- c(losses, list(
    kernel = replace(name, name == "logistic", "ordinal"),
    centre = replace(distinct_values$mean, !(residual & offset), 0),
    scale = replace(spread, !scale, 1),
    spread = replace(spread, scale, 1), values = values, whole = distinct_values$whole,
    offsets = offsets
  ))
  as_records_cpp(lapply(terms, as.list))
}

check_counts <- function(cells, column) {
  if (any(cells < 0 | cells > 1e12, na.rm = TRUE)) {
    stop_loss("poisson", column, "has values outside 0 to 1e12", "quadratic")
  }
}

# Only the levels that somebody gave count. An offset for any other would run to infinity.
get_loss_levels <- function(loss, cells, column) {
  values <- sort(vctrs::vec_unique(cells))
  if (loss %in% two_level_losses && length(values) > 2) {
    stop_loss(loss, column, "has more than two values", "ordinal")
  }
  if (length(values) > max_loss_levels) {
    stop_loss(loss, column, paste("has more than", max_loss_levels, "values"), "quadratic")
  }
  values
}

compute_level_offsets <- function(loss, cells, values) {
  counts <- tabulate(match(cells, values))
  proportions <- counts / sum(counts)
  above <- rev(cumsum(rev(proportions)))[-1]
  switch(loss,
    multinomial = log(proportions),
    ordinal_hinge = 1 + sum(above),
    hinge = 2 * above - 1,
    stats::qlogis(above)
  )
}

stop_loss <- function(loss, column, reason, alternative) {
  signal_error("loss", c(
    "Column {.val {column}} {reason}, so it can't take the {loss} loss.",
    i = "Give it {.val {alternative}} in {.arg loss}, or leave it out of {.arg features}."
  ))
}
