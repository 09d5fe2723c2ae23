max_classic_pam_rows <- 3000

#' Partitioning around medoids
#'
#' Finds `k` rows, the medoids, that minimise the sum of each row's Gower distance to the nearest.
#'
#' The classic algorithm gives [cluster::pam()]'s answer, ties included. FasterPAM (Schubert and
#' Rousseeuw 2021) takes the best of a few random starts, and is as good on average. Past 10,000
#' rows of data, the medoids come from a random 10,000.
#' @inheritParams cluster_hclust
#' @inheritParams gower_distance
#' @param algorithm A string: `"classic"`, `"faster"`, or `"auto"` for classic up to 3,000 rows.
#' @param starts A whole number: how many starts FasterPAM takes.
#' @returns A fit of class `phenostrata_clusters`: see [predict.phenostrata_clusters()]. Its `cost`
#'   is the sum of distances to the medoids, and `tidy()` gives each `medoid`'s row number.
#' @family clustering methods
#' @examples
#' fit <- cluster_pam(MASS::survey, k = 2)
#' tidy(fit)
#' @export
cluster_pam <- function(data, k, algorithm = c("auto", "classic", "faster"), starts = 4,
                        features = NULL, asymmetric = NULL,
                        threads = getOption("phenostrata.threads", 2)) {
  k <- check_count(k, max = max_clusters)
  algorithm <- check_choice(algorithm, c("auto", "classic", "faster"))
  starts <- check_count(starts)
  search <- function(source, rows) {
    classic <- algorithm == "classic" || (algorithm == "auto" && rows <= max_classic_pam_rows)
    check_memory((if (classic) 8 else 4) * rows^2, rows)
    check_cluster_result(k = k, if (classic) {
      run_core(classic_pam_cpp, source, k, threads = threads, label = "Swapping")
    } else {
      run_core(faster_pam_cpp, source, k, starts, new_seed(), threads = threads, label = "Swapping")
    })
  }
  if (!missing(data) && inherits(data, "dist")) {
    data <- check_dist(data, threads)
    pam <- search(data, attr(data, "Size"))
    return(new_dist_clusters(
      "pam", pam$labels,
      cost = sum(get_pair_distances(data, seq_along(pam$labels), pam$medoids[pam$labels])),
      medoids = pam$medoids[order(rank_by_size(pam$labels, k))]
    ))
  }
  input <- prepare_input(data, rlang::enquo(features))
  input$table <- mark_asymmetric(input$table, input$data, rlang::enquo(asymmetric))
  rows <- select_rows_to_cluster(input$table, k, max_pairwise_rows)
  medoids <- rows[search(slice_rows(input$table, rows), length(rows))$medoids]
  rule <- new_nearest_rule(coordinates_cpp(slice_rows(input$table, medoids), "gower"), "gower")
  result <- apply_rule(rule, input$table, threads)
  new_clusters(
    input, "pam", rule, result,
    cost = sum(result$distance[!is.na(result$cluster)]),
    medoids = medoids[order(rank_by_size(result$cluster, k))]
  )
}

#' Entries of a `dist`
#' @param dist A `dist`.
#' @param i,j Integer vectors of row numbers, pair by pair.
#' @noRd
get_pair_distances <- function(dist, i, j) {
  first <- as.double(pmin(i, j))
  index <- attr(dist, "Size") * (first - 1) - first * (first - 1) / 2 + abs(i - j)
  replace(double(length(i)), i != j, dist[index[i != j]])
}
