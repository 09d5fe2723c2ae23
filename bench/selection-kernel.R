# subset_purity() on one thread, on independent random subsets. Its time includes input conversion.
cohorts <- list(simulated = simulate_selection_cohort(), alzheimer = held_out_cohorts$alzheimer())

# Whether pam() and cluster_pam(), which resolves the kernel's near ties, end at the same cost.
has_tied_costs <- function(features, cohort) {
  k <- nlevels(cohort$truth)
  peer_fit <- cluster::pam(compute_daisy_gower(cohort$data[features]), k)
  peer_cost <- peer_fit$objective[["swap"]] * length(cohort$truth)
  cost <- glance(cluster_pam(gower_distance(cohort$data, all_of(features)), k))$cost
  abs(cost - peer_cost) <= 1e-9 * peer_cost
}

compare_purity <- function(feature_count, name) {
  cohort <- cohorts[[name]]
  data <- cbind(cohort$data, truth = cohort$truth)
  set.seed(feature_count)
  subsets <- replicate(10000, sample(names(cohort$data), feature_count), simplify = FALSE)
  measure_batch <- function(subset_count) {
    measure_run(function() subset_purity(data, truth, subsets[seq_len(subset_count)], threads = 1))
  }
  peer_subsets <- subsets[seq_len(if (feature_count == 30) 1000 else 300)]
  peer <- measure_run(function() {
    vapply(peer_subsets, compute_peer_purity, 1, data = cohort$data, truth = cohort$truth)
  })
  peer_seconds <- peer$seconds / length(peer_subsets)
  measurement <- measure_batch(10000)
  seconds <- measurement$seconds / 10000
  small_batch_seconds <- measure_batch(1000)$seconds / 1000
  is_different <- abs(measurement$value[seq_along(peer_subsets)] - peer$value) > 1e-9
  new_table(
    Cohort = name, Features = feature_count, "phenostrata (us)" = format_significant(seconds * 1e6),
    "Peer (ms)" = format_significant(peer_seconds * 1e3),
    "Speed-up" = format_significant(peer_seconds / seconds, 2),
    "Speed-up, 1,000 a call" = format_significant(peer_seconds / small_batch_seconds, 2),
    Equal = paste(sum(!is_different), "of", length(peer_subsets)),
    "Unequal and no tie" = sum(!vapply(peer_subsets[is_different], has_tied_costs, NA, cohort))
  )
}

list("One evaluation" = map_rows(names(cohorts), function(name) {
  map_rows(c(5, 16, 30, 100), function(feature_count) compare_purity(feature_count, name))
}))
