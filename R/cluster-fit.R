# What the single clustering methods share, from their input to their fit.

max_clusters <- 1000
# Past this many rows, a method that needs all pairs fits on a sample and assigns the rest.
max_pairwise_rows <- 10000

#' The rows of a table that a method can cluster into `k`
#' @param table An encoded table.
#' @param k A whole number: the most clusters wanted.
#' @param max_count A whole number: how many rows to sample if there are more.
#' @noRd
select_rows_to_cluster <- function(table, k, max_count = Inf) {
  rows <- find_clusterable_rows(table)
  check_distinct_rows(slice_rows(table, rows), k)
  rows[sample_rows(length(rows), max_count)]
}

check_distinct_rows <- function(table, k, arg = "k") {
  distinct <- count_distinct_rows(table, k)
  if (distinct < k) {
    signal_error("k_too_large", c(
      "{.arg {arg}} is {k}, but the data have only {distinct} distinct row{?s}.",
      i = "Ask for at most {distinct} cluster{?s}."
    ))
  }
}

#' Stop if the core found too few distinct rows, as it can once missing values are set aside or
#' imputed
#' @param result A binding's result, which is `NULL` in that case.
#' @param k A whole number.
#' @noRd
check_cluster_result <- function(result, k) {
  result %||% signal_error("k_too_large", c(
    "{.arg k} is {k}, but fewer distinct rows than that can be told apart.",
    i = "Ask for fewer clusters."
  ))
}

#' Undo the scaling to 0-1 if asked, by weighting each number by its squared range
#' @param input A list from `prepare_input()`.
#' @param scale A flag.
#' @noRd
apply_scale_option <- function(input, scale) {
  if (check_flag(scale)) return(input)
  schema <- input$table$schema
  span <- ifelse(schema$type == "nominal", 1, schema$upper - schema$lower)
  if (max(span) > 1e12 || max(span) < 1e-12) {
    signal_error(
      "value", "The columns' ranges are too extreme to use unscaled. Use {.code scale = TRUE}."
    )
  }
  input$table$schema$weight <- span^2
  input
}

#' @param input A list from `prepare_input()`.
#' @param method A string.
#' @param rule,result A rule, and its result from `apply_rule()` on the training table.
#' @param ... The method's own fields.
#' @noRd
new_clusters <- function(input, method, rule, result, ...) {
  numbered <- number_by_size(rule, result$cluster)
  fields <- make_cluster_fields(numbered$cluster, max(rule$clusters))
  empty <- sum(fields$sizes == 0)
  if (empty > 0) {
    signal_warning("empty_cluster", "No row is best placed in {empty} of the {fields$k} clusters.")
  }
  new_fit(input, c(list(method = method, rule = numbered$rule, ...), fields), "clusters")
}

#' A fit to a `dist`, which has labels but no rule
#' @inheritParams new_clusters
#' @param cluster An integer vector.
#' @noRd
new_dist_clusters <- function(method, cluster, ...) {
  fields <- make_cluster_fields(rank_by_size(cluster, max(cluster))[cluster], max(cluster))
  new_fit(NULL, c(list(method = method, n = length(cluster), ...), fields), "clusters")
}

make_cluster_fields <- function(cluster, k) {
  list(k = k, names = as.character(seq_len(k)), cluster = cluster, sizes = tabulate(cluster, k))
}
