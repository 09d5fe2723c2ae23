# The methods paragraph of an ensemble's report.

format_methods <- function(fit) {
  settings <- fit$settings
  has_scores <- !is.null(fit[["selection"]])
  members <- c(
    kmeans = "k-means",
    hclust = sprintf("hierarchical clustering (%s linkage)", sub("w", "W", settings$grid$linkage)),
    gmm = "diagonal Gaussian mixtures", lca = "latent class models",
    pam = "PAM (Kaufman and Rousseeuw 1990) on Gower distance (Gower 1971)",
    tied_gmm = "Gaussian mixtures with a common covariance matrix",
    full_gmm = "Gaussian mixtures with separate covariance matrices"
  )
  c(
    sprintf(
      "We analysed %s in %s.", format_count(nrow(fit$schema), "feature"),
      format_count(sum(fit$sizes), "patient")
    ),
    if (has_scores) format_encoding_methods(fit) else "Features were scaled to 0-1.",
    if (any(fit$rule$schema$clipped)) "Outlying continuous values were winsorised first.",
    if (!is.null(format_instruments(fit))) "Each instrument had the same prior weight.",
    if (fit$evidence$missingness$overall > 0) {
      "Missing values were redrawn for each resample from a Bayesian low-rank model."
    },
    sprintf(
      "The cohort was clustered by %s, for k = %s.",
      format_enumeration(members[settings$grid$methods]),
      format_enumeration(settings$grid$k, max_ensemble_k)
    ),
    sprintf(
      paste(
        "Replication analysis (Shen et al. 2007) measured each solution's stability as its mean",
        "adjusted Rand index (Hubert and Arabie 1985) over %s, with %s in a half."
      ),
      format_count(glance(fit)$splits, "random split"), format_count(fit$used$half, "patient")
    ),
    get_protocol(fit$settings$protocol)$describe_consensus(fit),
    if (fit$used$consensus < sum(fit$sizes)) {
      sprintf("That consensus used %s of the patients.", format_thousands(fit$used$consensus))
    },
    sprintf(
      "A %s model of the consensus then assigned each patient.",
      if (has_scores) "factor mixture" else "latent class"
    ),
    if (fit$k > 1) "A group's stability is its mean Jaccard index in random halves (Hennig 2007).",
    format_test_methods(fit)
  )
}

format_encoding_methods <- function(fit) {
  transforms <- fit$features$transform
  c(
    if (any(transforms %in% c("log", "sqrt"))) {
      "Skewed measurements were transformed by a logarithm or square root."
    },
    if (any(transforms %in% names(transform_powers))) {
      "Continuous features were winsorised and standardised."
    },
    if ("normal scores" %in% transforms) "Discrete levels were given their mean normal scores.",
    if (!is.null(fit[["covariates"]])) {
      sprintf(
        "Each feature was adjusted for %s, by linear or ordinal probit regression.",
        format_enumeration(fit$roles$covariates, 30)
      )
    },
    if (NROW(fit$evidence$artefacts) > 0) "Suspected artefacts were kept out of the clustering.",
    "Features were weighted by the variance that they shared with other features."
  )
}

format_test_methods <- function(fit) {
  trough <- fit$evidence[["trough"]]
  statistics <- fit$evidence$continuum$statistics
  c(
    if (!is.null(trough)) {
      sprintf(
        paste(
          "To test for distinct subtypes, the search for a density trough was run on each half of",
          "%s of %s, and its strongest trough was tested on the other half."
        ),
        format_count(trough$split_count, "random split"), format_count(trough$row_count, "patient")
      )
    },
    sprintf(
      paste(
        "The within-cluster sum of squares of k-means, on %s, was compared with that of %s cohorts",
        "simulated from each of two copulas with the observed margins and correlations: one with",
        "Gaussian traits, and one with unimodal traits shaped like the cohort's.%s The largest",
        "p-value is reported."
      ),
      format_count(fit$evidence$continuum$rows, "patient"), format_thousands(nrow(statistics) - 1),
      if (ncol(statistics) > 2) " As many came from a spline model with one trait." else ""
    )
  )
}
