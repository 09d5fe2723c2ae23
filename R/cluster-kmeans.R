#' k-means clustering
#'
#' Seeds each start by k-means++, then moves single rows while that lowers the within-cluster sum
#' of squares (Hartigan and Wong 1979). It then tries as many times to improve the best start, by
#' seeding one of its centres again.
#'
#' A nominal feature adds 1 to the squared distance where two rows differ. Missing values are
#' imputed by [fit_imputer()]'s model to place the centres. Each row then goes to the centre that is
#' nearest on the features that it has.
#' @inheritParams gower_distance
#' @param k A whole number: how many clusters.
#' @param starts A whole number: how many starts to take the best of.
#' @param scale A flag: whether to scale each feature to 0-1 first.
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is the within-cluster sum of squares.
#' @family clustering methods
#' @examples
#' set.seed(1)
#' fit <- cluster_kmeans(iris[1:4], k = 3)
#' fit
#' adjusted_rand(augment(fit)$.cluster, iris$Species)
#' @export
cluster_kmeans <- function(data, k, starts = 10, scale = TRUE, features = NULL,
                           threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = max_clusters)
  starts <- check_count(starts)
  input <- apply_scale_option(prepare_input(data, rlang::enquo(features)), scale)
  completed <- impute_table(
    slice_rows(input$table, select_rows_to_cluster(input$table, k)), threads
  )
  centres <- run_core(
    kmeans_cpp, completed, k, starts, new_seed(),
    threads = threads, label = "Clustering"
  )
  rule <- new_nearest_rule(check_cluster_result(centres, k), "squared_euclidean")
  result <- apply_rule(rule, input$table, threads)
  new_clusters(input, "kmeans", rule, result, cost = sum(result$distance[!is.na(result$cluster)]))
}
