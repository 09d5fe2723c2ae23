#' k-modes clustering
#'
#' k-means for categories (Huang 1998). Each cluster's mode holds the modal level of every
#' feature, and a row joins the mode that it disagrees with least. Missing values are not compared,
#' and a tie goes to the larger mode. Ordinal features are read as categories, and continuous ones
#' refused.
#' @inheritParams cluster_kmeans
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is the number of disagreements with the modes, which `tidy(fit, type = "modes")` lists.
#' @family clustering methods
#' @examples
#' set.seed(1)
#' fit <- cluster_kmodes(MASS::survey, k = 2, features = where(is.factor))
#' tidy(fit, type = "modes")
#' @export
cluster_kmodes <- function(data, k, starts = 10, features = NULL,
                           threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = max_clusters)
  input <- prepare_input(data, rlang::enquo(features))
  schema <- input$table$schema
  measured <- schema$name[schema$type == "continuous" & schema$distinct > max_ordinal_span]
  if (length(measured) > 0) {
    signal_error("column_type", c(
      "k-modes needs categories, but {.val {measured}} {?is/are} continuous.",
      i = "Leave continuous columns out of {.arg features}, or use {.fn cluster_pam}."
    ))
  }
  input$table <- encode_as_nominal(input$data[schema$name])
  fit_modes(input, "kmodes", k, starts, threads)
}

#' @param input A list from `prepare_input()`, whose table is nominal.
#' @param method A string.
#' @param k,starts,threads Whole numbers.
#' @noRd
fit_modes <- function(input, method, k, starts, threads) {
  observed <- slice_rows(input$table, select_rows_to_cluster(input$table, k))
  patterns <- find_distinct_rows(observed)
  modes <- run_core(
    kmodes_cpp, slice_rows(observed, patterns$first), patterns$count, k, check_count(starts),
    new_seed(),
    threads = threads, label = "Clustering"
  )
  rule <- new_nearest_rule(check_cluster_result(modes, k), "gower_sum")
  result <- apply_rule(rule, input$table, threads)
  new_clusters(input, method, rule, result, cost = sum(result$distance[!is.na(result$cluster)]))
}

#' Each distinct row's `first` position and its `count`, by decreasing frequency
#' @param table An encoded table.
#' @noRd
find_distinct_rows <- function(table) {
  pattern <- vctrs::vec_group_id(as_table_frame(table))
  count <- tabulate(pattern)
  by_frequency <- order(-count)
  list(first = match(by_frequency, pattern), count = count[by_frequency])
}
