# What both protocols do with the members' solutions, and with their consensus.

#' The members' labels as a nominal table that carries their weights. Failed members are left out.
#' @param labels A list of integer vectors, with `NULL` for a member that failed.
#' @param names A character vector.
#' @param weights A double vector.
#' @returns An encoded table, or `NULL` if every member failed.
#' @noRd
new_vote_table <- function(labels, names, weights) {
  has_labels <- lengths(labels) > 0
  if (!any(has_labels)) return(NULL)
  votes <- new_table(rlang::set_names(lapply(labels[has_labels], function(x) {
    describe_column(as.double(x), "nominal", seq_len(max(x)))
  }), make.unique(names[has_labels])))
  votes$schema$weight <- weights[has_labels]
  votes
}

#' Fit the rule and label everyone, giving up the smallest cluster while it is under `min_share`
#' @param fit_rule A function of `rows` and their `labels` that returns a rule.
#' @param rows,labels Integer vectors: rows of the pool, and their consensus.
#' @param min_share A number.
#' @inheritParams discover_subtypes
#' @returns A list of the `rule`, and each row's `cluster` (numbered by size) and `n_observed`.
#' @noRd
fit_final_rule <- function(fit_rule, rows, labels, table, design, min_share, threads) {
  repeat {
    labels <- as.integer(factor(labels))
    rule <- fit_rule(rows, labels)
    assigned <- apply_rule(rule, table, threads, design)
    sizes <- tabulate(assigned$cluster, max(rule$clusters))
    if (min(sizes) >= max(1, min_share * sum(sizes))) break
    rows <- rows[labels != which.min(sizes)]
    labels <- labels[labels != which.min(sizes)]
  }
  surprisal <- assigned$surprise[!is.na(assigned$cluster)]
  # About one patient in a hundred of the cohort itself passes the limit, or fewer.
  rule$surprise_limit <- max(
    3, stats::quantile(surprisal[is.finite(surprisal)], 0.99), na.rm = TRUE
  )
  c(number_by_size(rule, assigned$cluster), assigned["n_observed"])
}
