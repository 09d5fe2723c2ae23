# The same splits, methods, k, trees and k-means starts as the peers, with two cores each.
compare_replication <- function(n, p, splits) {
  data <- simulate_ensemble_cohort(n, p)$data
  measurement <- measure_run(function() replicate_clusters(data, k = 3:7, splits = splits))
  peer <- measure_run(function() run_peer_replication(data, splits = splits))
  format_pair <- function(score) paste(score(measurement$value), "/", score(peer$value))
  format_mean_ari <- function(method) {
    format_pair(function(x) format_decimal(mean(x$ari[x$method == method], na.rm = TRUE), 3))
  }
  new_table(
    Size = format_dimensions(data), Splits = splits,
    "phenostrata (s)" = format_significant(measurement$seconds),
    "Peers (s)" = format_significant(peer$seconds),
    "Speed-up" = format_significant(peer$seconds / measurement$seconds, 2),
    "k-means ARI" = format_mean_ari("kmeans"), "Ward ARI" = format_mean_ari("hclust"),
    "Failed fits" = format_pair(function(x) sum(is.na(x$ari)))
  )
}

list("Replication analysis (pairs are phenostrata / peers)" = rbind(
  compare_replication(358, 22, 200), compare_replication(150, 10, 200),
  compare_replication(1500, 40, 20)
))
