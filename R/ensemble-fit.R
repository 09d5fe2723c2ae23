#' Find subtypes with a cluster ensemble, and test whether they exist
#'
#' Runs several clustering methods at several `k`, measures how well each solution replicates
#' ([replicate_clusters()]), and selects a consensus. It then tests whether a density trough
#' separates the clusters, and checks them against resampling, missing values and sites.
#'
#' @section Protocols:
#' The **default** first turns every feature into scores of equal variance. It transforms skewed
#' measurements, and gives little or no weight to features that are unrelated to the others.
#' Totals and copies of other columns get none. Suspected entry errors and wrong units are read as
#' missing, and straight-lined forms and duplicate rows are assigned but not clustered. A message
#' names all of these, and `tidy(fit, "features")` and `tidy(fit, "artefacts")` list them.
#'
#' The members, and a search for density troughs, then propose partitions. The consensus is the one
#' best supported by the members' stability, by BIC and by its separation: see `tidy(fit, "k")`.
#' A factor mixture model of it gives the final labels, and assigns new patients.
#'
#' The **published** protocol is that of Shen et al. (2007), on features scaled to 0-1. Each of
#' k-means, Ward's tree and a Gaussian mixture gives its fittest and its most stable solution for
#' `k` from 3 to 7, and [consensus_clusters()] merges the six. A latent class model of them gives
#' the final labels.
#'
#' @section The verdict:
#' Bands of a severity continuum replicate as well as real subtypes do, so stability decides
#' nothing.
#' * `"distinct"`: a density trough divides the clusters into at least two groups, at p <= 0.05.
#'   Troughs are searched for in one half of the patients and tested in the other, so the p-value
#'   allows for the search. `tidy(fit, "separation")` shows which pairs still overlap.
#' * `"inconclusive"`: no trough was found, but the cohort clusters more tightly than simulated
#'   continua with its margins and correlations. Overlapping subtypes and a curved continuum both
#'   do.
#' * `"continuum"`: neither was found, and the groups should be reported as bands. This is absence
#'   of evidence, so the printout says what separation the test could have found.
#'
#' @section Large cohorts:
#' Splits draw on a random 20,000 rows, the consensus on 3,000, and the tests on 2,000. The default
#' protocol uses the 2,000 most relevant features, and its tests the first 150 to 200 of them. Every
#' row is then assigned. `glance()` records the numbers of rows.
#' @inheritParams replicate_clusters
#' @param k A vector of whole numbers from 2 to 30: the numbers of clusters that the members try.
#'   `NULL` takes 2 to 8, or 3 to 7 for the published protocol, as far as the data allow. The
#'   default's search for troughs then goes up to 30, and otherwise up to the largest `k`. A single
#'   number also sets `consensus_k`.
#' @param splits A whole number: how many random splits. The default protocol stops sooner once more
#'   would not change `k`.
#' @param methods A character vector of members, as for [replicate_clusters()]. `NULL` takes all
#'   seven, or the first three for the published protocol. On wholly continuous data `"lca"` is
#'   `"gmm"`, and the default protocol runs only the latter.
#' @param consensus_k A whole number: how many clusters to return. `NULL` lets the members decide.
#' @param protocol A string: `"default"` or `"published"`.
#' @param truth A column name, bare or quoted: a known diagnosis, which may have missing values. The
#'   subtypes are compared with it, and it steers nothing.
#' @param group A column name, bare or quoted. Rows that share a value, such as siblings or one
#'   patient's visits, stay on one side of every split, and count once in the tests. By default it
#'   is an identifier column that repeats, such as `patient_id`.
#' @param site A column name, bare or quoted: where each patient was seen. It is checked as a
#'   competing explanation of the subtypes.
#' @param instrument A character vector, named by feature, that gives each one's instrument. Every
#'   instrument then has the same total weight, before relevance is counted.
#'   `NULL` takes a cohort's from its codebook, or
#'   else from the names, where most features are items such as `BDI_1` or `STAI_calm` and each
#'   prefix has three or more. A feature in no instrument has the average weight.
#'   `FALSE` weights features equally, which is also what `NULL` does for the published protocol.
#' @param min_share A number up to 0.5: the smallest share of the cohort that a subtype may hold,
#'   which is at least three patients. It gives way to `consensus_k`, and does not apply to the
#'   published protocol.
#' @param nulls A whole number, 19 or more: how many continua of each kind to simulate. The default
#'   protocol stops at 39 if those decide the test.
#' @param covariates A tidyselect expression, such as `c(age, sex, site)`. Their effect is removed
#'   from every feature, by linear regression or, for a discrete one, ordinal probit regression.
#'   So is any difference between subtypes that goes with them. A missing covariate counts as
#'   average.
#' @param transform A string: `"auto"` takes the logarithm or square root of a right-skewed
#'   measurement, and `"none"` does not. Or a character vector named by feature, from `"auto"`,
#'   `"none"`, `"sqrt"` and `"log"`. Discrete features get normal scores either way.
#' @returns A fit of class `phenostrata_ensemble`. See [tidy.phenostrata_ensemble()] for its tables,
#'   [predict.phenostrata_ensemble()] for patients, and [autoplot.phenostrata_ensemble()] for plots.
#' @references Shen JJ, Lee PH, Holden JJA and Shatkay H (2007). Using cluster ensemble and
#'   validation to identify subtypes of pervasive developmental disorders. *AMIA Annual Symposium
#'   Proceedings*, 666-670.
#' @seealso [find_subtypes()] also reads files.
#' @examples
#' set.seed(1)
#' fit <- cluster_ensemble(iris, splits = 20, truth = Species)
#' fit
#' glance(fit)
#' @export
cluster_ensemble <- function(data, k = NULL, methods = NULL, splits = 200, consensus_k = NULL,
                             protocol = c("default", "published"), features = NULL, truth = NULL,
                             group = NULL, site = NULL, instrument = NULL, min_share = 0.02,
                             nulls = 199, trees = 100,
                             linkage = c("ward", "average", "complete", "single"), max_half = 500,
                             threads = getOption("phenostrata.threads", 2), covariates = NULL,
                             transform = "auto") {
  protocol <- get_protocol(check_choice(protocol, c("default", "published")))
  settings <- list(
    protocol = protocol$name, plan = new_resampling_plan(splits, trees, max_half),
    min_share = check_number_range(min_share, max = 0.5),
    nulls = check_count(nulls, min = 19, max = 1e5)
  )
  if (!is.null(consensus_k)) consensus_k <- check_count(consensus_k, 2, max_ensemble_k)
  roles <- rlang::enquos(truth = truth, group = group, site = site)
  input <- prepare_input(data, rlang::enquo(features), roles, adjusted = rlang::enquo(covariates))
  truth <- get_role_factor(input, "truth", max_count = 100)
  site <- get_role_factor(input, "site", max_count = 5000)
  input <- protocol$prepare_input(input, transform)
  settings$transforms <- resolve_transforms(transform, input$table)
  settings <- c(settings, resolve_grid(input$table, k, consensus_k, methods, linkage, protocol))
  if (protocol$infers_instruments || !is.null(instrument)) {
    settings$instruments <- resolve_instruments(instrument, input$table$schema)
  }

  basis <- fit_covariate_basis(input$data, input$roles$covariates)
  design <- build_design(basis, input$data, trusted = TRUE)
  discovery <- discover_subtypes(input$table, design, get_group_indices(input), settings, threads)
  fit <- new_ensemble(input, discovery, basis, evidence = list(
    resampling = resample_stability(discovery),
    missingness = assess_missingness(discovery, input$table),
    site = if (!is.null(site)) {
      assess_site_confounding(discovery, site, input$table, design, threads)
    },
    truth = if (!is.null(truth)) assess_truth_agreement(discovery, truth)
  ))
  for (text in format_screening(fit)) signal_message("artefacts", c(i = "{text}"))
  fit
}

#' The settings `grid`, and `max_k` and `consensus_k` where the user set them
#' @inheritParams cluster_ensemble
#' @param table An encoded table.
#' @param protocol A list from `get_protocol()`.
#' @noRd
resolve_grid <- function(table, k, consensus_k, methods, linkage, protocol) {
  if (!is.null(k)) check_distinct_rows(table, max(check_count(k, 2, 1e6, several = TRUE)))
  if (!is.null(consensus_k)) check_distinct_rows(table, consensus_k, "consensus_k")
  settings <- list(grid = new_grid(
    k %||% get_default_ks(table, protocol$get_ks(consensus_k)), methods %||% protocol$methods,
    linkage
  ))
  settings$max_k <- if (!is.null(k)) max(settings$grid$k)
  settings$consensus_k <- consensus_k %||% if (length(k) == 1) settings$grid$k
  settings
}

#' @param input,discovery Lists from `prepare_input()` and `discover_subtypes()`.
#' @param basis A list from `fit_covariate_basis()`, or `NULL`.
#' @param evidence A list of the checks' results.
#' @noRd
new_ensemble <- function(input, discovery, basis, evidence) {
  sampled <- discovery$cluster[discovery$sample$rows]
  artefacts <- discovery[["encoding"]]$artefacts
  evidence <- c(evidence, discovery[c("continuum", "trough")])
  evidence$silhouette <- list(
    mean = mean(discovery$sample$silhouette),
    by_cluster = as.vector(
      tapply(discovery$sample$silhouette, factor(sampled, seq_len(discovery$k)), mean)
    )
  )
  evidence$fidelity <- adjusted_rand_cpp(sampled, discovery$sample$consensus)
  if (!is.null(artefacts)) {
    evidence$artefacts <- vctrs::vec_count(artefacts[c("problem", "feature")], sort = "location")
  }
  settings <- discovery$settings
  settings$grid$methods <- unique(discovery$criteria$method)
  fields <- list(
    method = "ensemble", settings = settings, rule = discovery$rule, verdict = discovery$verdict,
    covariates = basis, features = discovery[["encoding"]]$features, artefacts = artefacts,
    criteria = discovery$criteria, members = discovery$members[names(discovery$members) != "cell"],
    selection = discovery[["selection"]], evidence = evidence, sample = discovery$sample,
    used = list(
      pool = discovery$pool$table$rows, half = count_half_rows(discovery$pool, settings$plan),
      consensus = length(sampled), splits = discovery$splits
    ),
    profile = compute_cluster_profile(
      mask_invalid_cells(input$table, artefacts), discovery$cluster, discovery$k
    )
  )
  new_fit(
    input, c(fields, make_cluster_fields(discovery$cluster, discovery$k)), c("ensemble", "clusters")
  )
}
