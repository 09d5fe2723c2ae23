# The first stage of qsa_sweep() on two threads. The peer is timed on one, on a sample of subsets
# of the sizes that the searches proposed, and its time is scaled to the number of evaluations.
cohort <- simulate_selection_cohort()
data <- cbind(cohort$data, truth = cohort$truth)
measurement <- measure_run(function() qsa_sweep(data, truth, sizes = 2:156, runs = 30, refine = 0))
evaluation_count <- glance(measurement$value)$evaluations
proposed_sizes <- tidy(measurement$value, "runs")$mean_tried

sizes <- round(stats::quantile(proposed_sizes, stats::ppoints(500)))
subsets <- lapply(sizes, function(size) sample(names(cohort$data), size))
peer <- measure_run(\() lapply(subsets, compute_peer_purity, data = data, truth = cohort$truth))
peer_seconds <- peer$seconds / length(subsets) * evaluation_count

list("The published protocol's first stage" = new_table(
  Evaluations = format(evaluation_count, big.mark = ","),
  "Mean features" = format_decimal(mean(proposed_sizes), 1),
  "phenostrata (s)" = format_significant(measurement$seconds),
  "Peer (h)" = format_significant(peer_seconds / 3600),
  "Speed-up" = format_significant(peer_seconds / measurement$seconds, 2),
  "Best purity" = format_decimal(glance(measurement$value)$purity, 3)
))
