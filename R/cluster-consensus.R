#' Consensus of several clusterings
#'
#' Runs [cluster_kmodes()] on each subject's vector of labels, as Shen et al. (2007) do. The
#' clusterings can come from anywhere, and need not share label names or numbers of clusters.
#' @inheritParams cluster_kmeans
#' @param labels A data frame or matrix, with one row a subject and one column a clustering.
#' @param k A whole number of clusters. `NULL` takes the number of label vectors (prototypes) that
#'   each hold at least 5% of the subjects. If fewer than two do, it takes the median number of
#'   clusters in a column.
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is the Hamming distance to the modes. `tidy(fit, type = "prototypes")` counts the label
#'   vectors.
#' @examples
#' labels <- data.frame(a = c(1, 1, 1, 2, 2, 2), b = rep(c("x", "y"), c(2, 4)), c = gl(2, 3))
#' augment(consensus_clusters(labels, k = 2))
#' @export
consensus_clusters <- function(labels, k = NULL, starts = 20,
                               threads = getOption("phenostrata.threads", 2)) {
  labels <- as_input(labels, arg = "labels")
  usable <- vapply(
    labels, function(x) is_atomic_column(x) && !all(is.na(encode_label_vector(x, ""))), NA
  )
  if (!any(usable)) signal_error("no_features", "{.arg labels} has no usable column of labels.")
  set_aside <- tibble::tibble(column = names(labels)[!usable], reason = "no labels")
  if (!all(usable)) signal_message("set_aside", c(i = "{format_excluded_columns(set_aside)}"))
  table <- encode_as_nominal(labels[usable])
  if (is.null(k)) {
    k <- sum(find_distinct_rows(table)$count >= 0.05 * table$rows)
    if (k < 2) k <- floor(stats::median(table$schema$distinct))
  }
  input <- list(data = labels, table = table, set_aside = set_aside)
  fit_modes(input, "consensus", check_count(k, max = max_clusters), starts, threads)
}

#' Distinct rows of labels, by decreasing frequency, with their count and their cluster
#' @param table An encoded table.
#' @param cluster A factor: each row's cluster.
#' @noRd
build_prototype_table <- function(table, cluster) {
  patterns <- find_distinct_rows(table)
  labels <- decode_table(slice_rows(table, patterns$first))
  add_columns(labels, tibble::tibble(.cluster = cluster[patterns$first], .n = patterns$count))
}

decode_table <- function(table) {
  columns <- Map(decode_cells, table$cells, table$schema$labels)
  tibble::new_tibble(rlang::set_names(columns, table$schema$name), nrow = table$rows)
}
