#' The tables of an ensemble
#'
#' @param x A fit from [cluster_ensemble()] or [find_subtypes()].
#' @param type A string:
#'   * `"clusters"`: each cluster's `size`, `share`, `jaccard` stability over random halves, mean
#'     `silhouette`, and share of `missing` cells.
#'   * `"k"`: why this `k` was `selected`. Each row has the members' highest `stability` and
#'     `silhouette`. The default protocol adds, for its best partition at that `k`: the `support`
#'     (its expected ARI under all the evidence, which decides), its mean `agreement` with the
#'     members, three mixtures' BIC above the lowest, and the `separation` and `trough_z` of its
#'     closest pairs. `trough_z` does not allow for the search.
#'   * `"separation"`: each pair of clusters. `separation` is the distance between them on their
#'     discriminant, in standard deviations within a cluster: halves of one Gaussian have about 2.7.
#'     `statistic` is the held-out z for a density trough. Its `p_value` is never below that of
#'     the whole search, and is not corrected for the number of pairs.
#'   * `"features"`: each feature's `transform`, its `relevance` from 0 to 1, its `weight`, and any
#'     `redundancy` (a copy, a total or a one-hot block) with its `sources`.
#'   * `"artefacts"`: each suspected entry error, wrong unit, straight-lined form and duplicate row.
#'   * `"criteria"`: each method at each `k`. `stability` is the mean replication ARI, in which a
#'     `failed` split counts 0. `p_value` is a paired t-test against the method's most stable `k`.
#'     Splits share patients, so it and `std_error` have Nadeau and Bengio's correction, except
#'     under the published protocol.
#'   * `"best_k"`: each method's fittest and most stable `k`, and whether it is `at_edge` of the
#'     range.
#'   * `"members"`: the solutions that voted, and their `weight`.
#'   * `"prototypes"`: each distinct vector of the members' labels, its count `.n`, and the
#'     `.consensus` cluster that the votes gave it.
#'   * `"profile"`: see [profile_subtypes()].
#'   * `"wilcoxon"`: rank-sum tests of each feature between each pair of clusters. These only
#'     describe: the clusters were built from the features, so a continuum passes them too.
#'   * `"null"`: the continuum test's statistic for the cohort and each null, by the shape of the
#'     nulls' `traits`.
#'   * `"truth"`: counts by cluster and diagnosis. `"truth_tests"`: a chi-square test of the
#'     diagnoses between each pair of clusters.
#'   * `"site"`: counts by cluster and site. `"site_agreement"`: the ARI between the final clusters
#'     and those fitted without each site, over the cohort (`ari`) and that site (`heldout_ari`).
#'   * `"silhouette"`, `"consensus"` and `"map"`: the data of those plots.
#'   * `"panel"`: the features that `find_subtypes(panel =)` chose. See [tidy.phenostrata_panel()].
#' @param ... Not used.
#' @returns A tibble. `glance()` gives one row:
#'   * `k`, and the `verdict`: `"distinct"`, `"inconclusive"` or `"continuum"`.
#'   * `p_value`: of the test for a density trough. `"distinct"` means that it is 0.05 or less.
#'   * `continuum_p_value`: of the comparison with simulated continua.
#'   * `detectable_separation`: the distance between two equal subtypes, in standard deviations,
#'     that the trough test would probably find at this size.
#'   * `stability`: the mean ARI between the clusters and those found again in random halves.
#'   * `silhouette`: the mean width.
#'   * `missing_v` and `site_v`: Cramer's V of the clusters against the proportion of missing values
#'     in a row, and against `site`. `site_ari`: the lowest agreement when a site is left out.
#'   * `ari` and `purity`: against `truth`.
#'   * `fidelity`: the ARI between the prediction rule's labels and the consensus that it models.
#'   * `n`, `n_features`, the `splits` that were needed, and the rows in each half (`n_half`), in
#'     the consensus (`n_consensus`) and in the test (`n_tested`).
#' @examples
#' set.seed(1)
#' fit <- cluster_ensemble(iris, protocol = "published", splits = 20, truth = Species)
#' tidy(fit, type = "best_k")
#' tidy(fit, type = "prototypes")
#' tidy(fit, type = "truth_tests")
#' @export
tidy.phenostrata_ensemble <- function(x, type = "clusters", ...) {
  ensemble_tables[[check_choice(type, names(ensemble_tables))]](check_fit(x))
}

ensemble_tables <- list(
  clusters = function(fit) {
    tibble::tibble(
      build_size_table(fit),
      jaccard = fit$evidence$resampling$jaccard, silhouette = fit$evidence$silhouette$by_cluster,
      missing = fit$evidence$missingness$by_cluster
    )
  },
  k = function(fit) build_k_table(fit),
  separation = function(fit) {
    pairs <- fit$evidence[["trough"]]$pairs %||% stop_without_table("separation")
    pairs[1:2] <- lapply(pairs[1:2], as_cluster, fit = fit)
    pairs
  },
  features = function(fit) {
    fit[["features"]] %||% tibble::tibble(
      feature = fit$schema$name, type = fit$schema$type, transform = "none",
      weight = fit$rule$schema$weight, relevance = NA_real_
    )
  },
  artefacts = function(fit) {
    check_not_stripped(fit)
    fit[["artefacts"]] %||% stop_without_table("artefacts")
  },
  criteria = function(fit) fit$criteria,
  best_k = function(fit) build_best_k_table(fit$criteria),
  members = function(fit) fit$members,
  prototypes = function(fit) {
    sample <- get_consensus_sample(fit)
    prototypes <- build_prototype_table(sample$votes, name_consensus_labels(fit, sample))
    names(prototypes)[names(prototypes) == ".cluster"] <- ".consensus"
    prototypes
  },
  profile = function(fit) profile_subtypes(fit),
  wilcoxon = function(fit) build_wilcoxon_table(fit),
  null = function(fit) {
    statistics <- fit$evidence$continuum$statistics
    tibble::tibble(
      traits = colnames(statistics)[col(statistics)],
      cohort = c("null", "observed")[1 + (row(statistics) == 1)], statistic = as.vector(statistics)
    )
  },
  truth = function(fit) build_count_table(fit, "truth"),
  truth_tests = function(fit) {
    counts <- get_role_evidence(fit, "truth")$counts
    if (anyNA(counts)) check_not_stripped(fit)
    map_cluster_pairs(
      fit$names, function(a, b) tibble::as_tibble(test_association(counts[c(a, b), , drop = FALSE]))
    )
  },
  site = function(fit) build_count_table(fit, "site"),
  site_agreement = function(fit) get_role_evidence(fit, "site")$left_out,
  silhouette = function(fit) {
    sample <- get_consensus_sample(fit)
    tibble::tibble(
      .row = sample$rows, .cluster = as_cluster(fit, fit$cluster[sample$rows]),
      width = sample$silhouette
    )
  },
  consensus = function(fit) build_coassociation_table(fit),
  map = function(fit) build_discriminant_map(fit),
  panel = function(fit) {
    tidy(
      fit$panel %||%
        signal_error("argument", "This needs a fit from {.code find_subtypes(panel =)}.")
    )
  }
)

stop_without_table <- function(type) {
  signal_error("argument", c(
    "This fit has no {.val {type}} table.",
    i = "It comes from fitting with the default protocol of this version."
  ))
}

build_k_table <- function(fit) {
  selection <- fit[["selection"]]
  ks <- seq_len(max(fit$k, fit$criteria$k, selection$k))
  criteria <- fit$criteria[!is.na(fit$criteria$silhouette), ]
  find_highest <- function(x) as.double(tapply(x, factor(criteria$k, ks), max))
  tibble::tibble(
    k = ks, selected = ks == fit$k, selection[match(ks, selection$k), -1],
    stability = find_highest(criteria$stability), silhouette = find_highest(criteria$silhouette)
  )
}

get_consensus_sample <- function(fit) {
  check_not_stripped(fit)
  fit$sample
}

# Each consensus label as the final cluster that most of its patients are in.
name_consensus_labels <- function(fit, sample) {
  consensus <- factor(sample$consensus)
  counts <- cross_tabulate(fit$cluster[sample$rows], consensus, fit$k)
  as_cluster(fit, apply(counts, 2, which.max)[as.integer(consensus)])
}

get_role_evidence <- function(fit, role) {
  fit$evidence[[role]] %||%
    signal_error("argument", "This needs a fit that was given {.arg {role}}.")
}

build_count_table <- function(fit, role) {
  counts <- get_role_evidence(fit, role)$counts
  levels <- factor(colnames(counts)[col(counts)], colnames(counts))
  table <- tibble::tibble(.cluster = as_cluster(fit, row(counts)), levels, n = as.vector(counts))
  rlang::set_names(table, c(".cluster", role, "n"))
}

#' The weighted share of members that keep each pair together, for patients spread over the clusters
#' @param fit An ensemble.
#' @param max_count A whole number of patients.
#' @noRd
build_coassociation_table <- function(fit, max_count = 200) {
  sample <- get_consensus_sample(fit)
  cluster <- fit$cluster[sample$rows]
  ordered <- order(cluster, -sample$silhouette)
  shown <- sample_evenly(ordered, max_count)
  coassociation <- 1 - as.matrix(compute_distances(slice_rows(sample$votes, shown), threads = 1))
  tibble::tibble(
    x = as.vector(row(coassociation)), y = as.vector(col(coassociation)),
    .cluster = as_cluster(fit, cluster[shown][row(coassociation)]),
    together = as.vector(coassociation)
  )
}

#' @rdname tidy.phenostrata_ensemble
#' @export
glance.phenostrata_ensemble <- function(x, ...) {
  evidence <- check_fit(x)$evidence
  trough <- evidence[["trough"]]
  left_out <- evidence$site$left_out$ari
  tibble::tibble(
    k = x$k, stability = evidence$resampling$ari, silhouette = evidence$silhouette$mean,
    p_value = trough$p_value %||% evidence$continuum$p_value, verdict = x$verdict,
    site_v = evidence$site$v %||% NA_real_,
    site_ari = if (length(left_out) > 0) min(left_out) else NA_real_,
    missing_v = evidence$missingness$v,
    ari = evidence$truth$ari %||% NA_real_, purity = evidence$truth$purity %||% NA_real_,
    fidelity = evidence$fidelity, n = x$n, n_features = nrow(x$schema),
    protocol = x$settings$protocol, splits = x$used$splits %||% x$settings$plan$splits,
    n_half = x$used$half, n_consensus = x$used$consensus, n_tested = evidence$continuum$rows,
    continuum_p_value = evidence$continuum$p_value,
    detectable_separation = trough$detectable_separation %||% NA_real_
  )
}
