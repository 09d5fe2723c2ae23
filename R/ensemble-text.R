# An ensemble's findings in words. The printout and the report both use these.

# Only under the verdict "distinct" are the groups called subtypes.
get_group_noun <- function(fit) {
  if (is.null(fit$verdict)) return("cluster")
  c(distinct = "subtype", inconclusive = "group", continuum = "band")[[fit$verdict]]
}

format_finding <- function(fit) {
  patients <- format_count(sum(fit$sizes), "patient")
  trough <- fit$evidence[["trough"]]
  clustering_p <- format_p_value(fit$evidence$continuum$p_value)
  if (fit$k == 1) {
    return(sprintf(
      "No subtypes were found: the %s do not divide into groups of at least %s of them.",
      patients, format_percent(fit$settings$min_share)
    ))
  }
  if (is.null(trough)) {
    return(sprintf(paste(
      "%s among %s, with the verdict \"%s\" of fit format 1 (%s against simulated continua).",
      "That format has no test for a density trough. Fit again to get one."
    ), format_count(fit$k, get_group_noun(fit)), patients, fit$verdict, clustering_p))
  }
  switch(fit$verdict,
    distinct = sprintf(
      "%s distinct subtypes among %s. A density trough divides them (%s, allowing for the search).",
      fit$k, patients, format_p_value(trough$p_value)
    ),
    inconclusive = paste(format_inconclusive(fit), format_power(trough)),
    continuum = paste(sprintf(paste(
      "No evidence of subtypes among %s: no density trough was found (%s), nor more clustering",
      "than in a continuum (%s). Report the %s groups as bands of a continuum."
    ), patients, format_p_value(trough$p_value), clustering_p, fit$k), format_power(trough))
  )
}

format_inconclusive <- function(fit) {
  trough <- fit$evidence$trough
  patients <- format_count(sum(fit$sizes), "patient")
  if (trough$search_p_value <= significance) {
    return(sprintf(
      "Inconclusive: the %s have a density trough (%s), but these %s groups do not follow it (%s).",
      patients, format_p_value(trough$search_p_value), fit$k, format_p_value(trough$p_value)
    ))
  }
  sprintf(paste(
    "Inconclusive: the %s cluster more than the simulated continua do (%s), but no density trough",
    "was found (%s). The %s groups may be overlapping subtypes, or parts of a curved continuum."
  ), patients, format_p_value(
    fit$evidence$continuum$p_value
  ), format_p_value(trough$p_value), fit$k)
}

format_power <- function(trough) {
  tested <- format_count(trough$row_count, "patient")
  if (!is.finite(trough$detectable_separation)) {
    return(sprintf("With %s, the test would probably miss even far-apart subtypes.", tested))
  }
  sprintf(paste(
    "With %s, the test would probably find two equal subtypes %.1f standard deviations apart.",
    "It can miss closer or rarer ones."
  ), tested, trough$detectable_separation)
}

format_overlap <- function(fit) {
  pairs <- fit$evidence[["trough"]]$pairs
  overlapping <- which(pairs$p_value > significance)
  if (fit$verdict != "distinct" || length(overlapping) == 0) return(NULL)
  names <- paste(fit$names[pairs$cluster_1], fit$names[pairs$cluster_2], sep = "/")[overlapping]
  sprintf(
    "Separation: no trough was found in %s of the %s pairs, which may overlap: %s.",
    length(names), nrow(pairs), format_enumeration(names)
  )
}

#' What the encoding left out, as sentences
#' @param fit An ensemble.
#' @noRd
format_screening <- function(fit) {
  counts <- fit$evidence[["artefacts"]]
  problems <- vapply(split(seq_len(NROW(counts)), counts$key$problem), function(rows) {
    problem <- counts$key$problem[rows[1]]
    features <- counts$key$feature[rows]
    count <- sum(counts$count[rows])
    if (anyNA(features)) return(paste(format_count(count, problem), "assigned but not clustered"))
    sprintf(
      "%s in %s read as missing (%s)", format_count(count, "value"), format_enumeration(features),
      problem
    )
  }, "")
  features <- fit[["features"]]
  redundant <- features[!is.na(features$redundancy), ]
  is_one_hot <- redundant$redundancy == "one-hot block"
  repeats <- sprintf("%s (%s of %s)", redundant$feature, redundant$redundancy, redundant$sources)
  c(
    if (length(problems) > 0) {
      sprintf(
        "Suspected artefacts: %s. tidy(fit, \"artefacts\") lists them.",
        paste(problems, collapse = "; ")
      )
    },
    if (any(!is_one_hot)) paste0(
      "Given no weight: ", format_enumeration(repeats[!is_one_hot], 5), "."
    ),
    sprintf("Weighted as one category: %s (one-hot block).", unique(redundant$sources[is_one_hot]))
  )
}

format_encoding <- function(fit) {
  features <- fit[["features"]]
  list_features <- function(label, is_listed) {
    if (any(is_listed)) {
      paste0(label, ": ", format_enumeration(features$feature[which(is_listed)]), ".")
    }
  }
  c(
    if (!is.null(fit[["covariates"]])) paste0(
      "Adjusted for: ", format_enumeration(fit$roles$covariates), "."
    ),
    list_features("Log scale", features$transform %in% "log"),
    list_features("Square-root scale", features$transform %in% "sqrt"),
    list_features(
      "Unrelated to the other features, so given no weight",
      features$weight == 0 & features$relevance %in% 0
    ),
    format_screening(fit)
  )
}

build_cluster_display <- function(fit) {
  clusters <- tidy(fit)
  display <- tibble::tibble(
    clusters$.cluster,
    Patients = format_thousands(clusters$size), Share = format_percent(clusters$share),
    Jaccard = format_decimal(clusters$jaccard), Silhouette = format_decimal(clusters$silhouette),
    Missing = format_percent(clusters$missing)
  )
  names(display)[1] <- capitalise(get_group_noun(fit))
  display
}

format_evidence <- function(fit) {
  c(
    format_unassigned(fit), format_overlap(fit), format_stability(fit), format_best_k(fit),
    format_missingness(fit), format_site(fit), format_truth(fit)
  )
}

format_stability <- function(fit) {
  if (fit$k == 1) return(NULL)
  resampling <- fit$evidence$resampling
  unstable <- fit$names[which(resampling$jaccard < 0.6)]
  absorbs_small_groups <- get_protocol(fit$settings$protocol)$absorbs_small_groups
  paste0(
    "Stability: found again in random halves with a mean ARI of ", format_decimal(resampling$ari),
    ".",
    if (length(unstable) > 0) {
      paste0(
        " Unstable, with a Jaccard index under 0.6: ", get_group_noun(fit), " ",
        format_enumeration(unstable), "."
      )
    },
    if (absorbs_small_groups && is.null(fit$settings$consensus_k)) {
      sprintf(
        " Groups under %s of the cohort are absorbed.", format_percent(fit$settings$min_share)
      )
    }
  )
}

format_selection <- function(fit) {
  others <- fit$selection[!fit$selection$k %in% c(1, fit$k), ]
  if (fit$k == 1 || nrow(others) == 0 || !is.null(fit$settings$consensus_k)) return(NULL)
  next_best <- others[which.max(others$support), ]
  k_range <- range(fit$criteria$k)
  paste0(
    sprintf(
      "Choice of k: the support is %s for %s, and next %s for %s.",
      format_decimal(fit$selection$support[match(fit$k, fit$selection$k)]), fit$k,
      format_decimal(next_best$support), next_best$k
    ),
    if (identical(fit$k, fit$settings$max_k)) " It is at the upper edge, so try a larger k.",
    if (k_range[1] > 2 && fit$k <= k_range[1]) " It is at the lower edge, so try a smaller k."
  )
}

format_best_k <- function(fit) {
  if (!is.null(fit[["selection"]])) return(format_selection(fit))
  criteria <- fit$criteria
  k_range <- range(criteria$k)
  if (k_range[1] == k_range[2]) return(NULL)
  best <- function(score) {
    means <- tapply(score, criteria$k, mean, na.rm = TRUE)
    as.integer(names(which.max(means)))
  }
  stable <- best(criteria$stability)
  advice <- if (max(stable, fit$k) >= k_range[2]) {
    " The best k is at the upper edge of that range, so try a larger k."
  } else if (stable == k_range[1]) {
    paste0(
      " The best k is at the lower edge of that range", if (stable > 2) ", so try a smaller k", "."
    )
  }
  paste0(
    sprintf("Of k = %s to %s, the members are most stable at %s", k_range[1], k_range[2], stable),
    sprintf(" and fit best at %s.", best(criteria$silhouette)), advice
  )
}

# A V of 0.3 is a moderate association by Cohen's convention.
is_confounded <- function(evidence) evidence$v >= 0.3 && evidence$p_value <= significance

format_missingness <- function(fit) {
  evidence <- fit$evidence$missingness
  if (evidence$overall == 0) return("Missing values: none.")
  paste0(
    sprintf(
      "Missing values: %s of cells. Cramer's V against the %ss is %s.",
      format_percent(evidence$overall), get_group_noun(fit), format_decimal(evidence$v)
    ),
    if (is_confounded(evidence)) " Caution: they are tied to how much each patient left unanswered."
  )
}

format_site <- function(fit) {
  evidence <- fit$evidence$site
  if (is.null(evidence)) return(NULL)
  paste0(
    sprintf(
      "Site: Cramer's V against the %ss is %s.", get_group_noun(fit), format_decimal(evidence$v)
    ),
    if (nrow(evidence$left_out) > 0) {
      sprintf(
        " With one site left out, the lowest ARI is %s.", format_decimal(min(evidence$left_out$ari))
      )
    },
    if (is_confounded(evidence)) " Caution: they may reflect the sites rather than the patients."
  )
}

format_truth <- function(fit) {
  evidence <- fit$evidence$truth
  if (is.null(evidence)) return(NULL)
  sprintf(
    "Against %s, known for %s: ARI %s, purity %s.", fit$roles$truth,
    format_count(evidence[["n"]] %||% sum(evidence$counts), "patient"),
    format_decimal(evidence$ari), format_decimal(evidence$purity)
  )
}

format_instruments <- function(fit) {
  instruments <- setdiff(fit$settings$instruments, NA)
  if (length(instruments) > 1) {
    paste0("Instruments, weighted equally: ", format_enumeration(instruments), ".")
  }
}

#' @export
print.phenostrata_ensemble <- function(x, ...) {
  print_lines(format_finding(check_fit(x)), "")
  print_table(build_cluster_display(x))
  print_lines(
    "", format_evidence(x), format_panel(x$panel), format_features(x), format_encoding(x),
    format_instruments(x)
  )
  invisible(x)
}
