#' Silhouette widths
#'
#' For each subject, how much nearer it is to its own cluster than to the next one (Rousseeuw 1987).
#' Their mean measures how well a clustering fits.
#' @param cluster A vector of cluster labels, one for each subject, with at least two clusters.
#' @param dist A [dist][stats::dist] between the same subjects, such as [gower_distance()] gives.
#' @inheritParams gower_distance
#' @returns A numeric vector from -1 to 1, one width for each subject. It is 0 for a subject alone
#'   in a cluster, and `NA` for one without a label.
#' @examples
#' mean(silhouette_width(iris$Species, gower_distance(iris[1:4])))
#' @export
silhouette_width <- function(cluster, dist, threads = getOption("phenostrata.threads", 2)) {
  codes <- encode_label_vector(cluster, "cluster")
  dist <- check_dist(dist, threads)
  if (length(codes) != attr(dist, "Size")) {
    signal_error("size", c(
      "{.arg cluster} has {length(codes)} label{?s}, but {.arg dist} is for {attr(dist, 'Size')}.",
      i = "Give each subject a label. Use {.code NA} where it is unknown."
    ))
  }
  if (sum(!is.na(unique(codes))) < 2) {
    signal_error("argument", "{.arg cluster} must have at least two clusters to have a silhouette.")
  }
  compute_silhouettes(codes, dist, threads)
}

#' @param labels An integer vector from 1, with `NA` for none.
#' @param distances A `dist` that the core can read.
#' @param threads A whole number.
#' @noRd
compute_silhouettes <- function(labels, distances, threads) {
  widths <- run_core(silhouette_cpp, labels, distances, threads = threads)
  replace(widths, is.nan(widths), NA)
}
