#' Hierarchical clustering
#'
#' Builds the tree in quadratic time, and cuts it into `k` clusters.
#' Ward's linkage is [stats::hclust()]'s `"ward.D2"`.
#'
#' Distances between rows are Euclidean, as for [cluster_kmeans()]. A new row, or one with missing
#' values, takes the cluster of the nearest row in the tree. Past 10,000 rows, the tree holds a
#' random 10,000.
#' @inheritParams cluster_kmeans
#' @param data A data frame or matrix with one row a subject, or a [dist][stats::dist].
#' @param linkage A string: `"ward"`, `"average"`, `"complete"` or `"single"`.
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is the within-cluster sum of squares, and [stats::as.hclust()] gives its tree.
#' @family clustering methods
#' @examples
#' fit <- cluster_hclust(USArrests, k = 4)
#' tidy(fit)
#' plot(as.hclust(fit))
#' @export
cluster_hclust <- function(data, k, linkage = c("ward", "average", "complete", "single"),
                           scale = TRUE, features = NULL,
                           threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = max_clusters)
  linkage <- check_choice(linkage, linkages)
  build_tree <- function(source, rows) {
    if (linkage != "single" || !inherits(source, "dist")) check_memory(8 * rows^2, rows)
    check_cluster_result(
      run_core(hclust_cpp, source, k, linkage, threads = threads, label = "Merging"), k
    )
  }
  if (!missing(data) && inherits(data, "dist")) {
    data <- check_dist(data, threads)
    tree <- build_tree(data, attr(data, "Size"))
    return(new_dist_clusters(
      "hclust", tree$labels,
      cost = run_core(dist_squares_cpp, data, tree$labels, threads = threads),
      tree = new_tree(tree, linkage, attr(data, "Labels"))
    ))
  }
  input <- apply_scale_option(prepare_input(data, rlang::enquo(features)), scale)
  rows <- select_rows_to_cluster(input$table, k, max_pairwise_rows)
  completed <- impute_table(slice_rows(input$table, rows), threads)
  tree <- build_tree(completed, length(rows))
  rule <- new_nearest_rule(
    coordinates_cpp(completed, "squared_euclidean"), "squared_euclidean", tree$labels
  )
  # A complete row of the tree is its own nearest, so only the others need the search.
  is_complete <- count_observed(input$table)[rows] == length(completed$cells)
  others <- setdiff(seq_len(input$table$rows), rows[is_complete])
  cluster <- replace(integer(input$table$rows), rows, tree$labels)
  if (length(others) > 0) {
    cluster[others] <- apply_rule(rule, slice_rows(input$table, others), threads)$cluster
  }
  new_clusters(
    input, "hclust", rule, list(cluster = cluster),
    cost = sum(feature_squares_cpp(input$table, cluster)),
    tree = new_tree(tree, linkage, as.character(rows))
  )
}

linkages <- c("ward", "average", "complete", "single")

new_tree <- function(tree, linkage, labels) {
  structure(class = "hclust", list(
    merge = cbind(tree$left, tree$right), height = tree$height, order = tree$order,
    labels = labels, method = if (linkage == "ward") "ward.D2" else linkage
  ))
}

#' @importFrom stats as.hclust
#' @export
as.hclust.phenostrata_clusters <- function(x, ...) {
  check_not_stripped(x)
  x$tree %||% signal_error("argument", "Only a fit from {.fn cluster_hclust} has a tree.")
}
