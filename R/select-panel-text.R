# A panel's findings in words. The printout and the report both use these.

# Subtypes that were found in the same data are no diagnosis, so matching them is only agreement.
get_metric_noun <- function(fit) if (is.null(fit$settings$noun)) "accuracy" else "agreement"

get_class_noun <- function(fit) fit$settings$noun %||% "class"

format_panel_finding <- function(fit) {
  overall <- glance(fit)
  panel <- sprintf(
    "%s of %s", format_thousands(overall$n_features), format_count(nrow(fit$candidates), "feature")
  )
  baseline <- sprintf(
    "the largest %s gives %s", get_class_noun(fit), format_percent(overall$baseline)
  )
  if (is.null(fit$heldout)) {
    return(sprintf(
      "A panel of %s, with no held-out %s, as folds = 0. Always naming %s.", panel,
      get_metric_noun(fit), baseline
    ))
  }
  paste0(
    sprintf(
      "Held-out %s %s (95%% interval %s to %s), with a panel of %s. Always naming %s.",
      get_metric_noun(fit), format_percent(overall$heldout_accuracy),
      format_percent(overall$conf_low), format_percent(overall$conf_high), panel, baseline
    ),
    if (overall$conf_low <= overall$baseline) " The panel is not clearly better than that."
  )
}

format_panel_evidence <- function(fit) {
  overall <- glance(fit)
  labelled_count <- sum(fit$class_sizes)
  unlabelled <- if (is.null(fit$heldout)) 0 else labelled_count - sum(fit$heldout$confusion)
  c(
    if (!is.null(fit$heldout)) {
      sprintf(
        "The whole search was repeated inside each of %s stratified folds%s.", overall$folds,
        if (is.null(fit$roles$group)) "" else paste(", keeping together each", fit$roles$group)
      )
    },
    if (!is.na(overall$p_value)) {
      sprintf(
        "Against %s of the labels: %s.", format_count(fit$settings$permutations, "shuffle"),
        format_p_value(overall$p_value)
      )
    },
    sprintf(
      "Purity is %s in the training data, where it is optimistic.",
      format_percent(overall$purity)
    ),
    if (!is.null(fit$settings$noun)) {
      sprintf(
        "The %ss were found in these same patients, so agreement does not show that they are real.",
        get_class_noun(fit)
      )
    },
    if (unlabelled > 0) {
      paste(format_count(unlabelled, "held-out row"), "had too few answers, and counted as wrong.")
    },
    format_unknown_classes(fit)
  )
}

format_unknown_classes <- function(fit) {
  unknown <- fit$n - sum(fit$class_sizes)
  if (unknown > 0) {
    sprintf(
      "%s had no known %s, and did not count.", format_count(unknown, "row"), get_class_noun(fit)
    )
  }
}

build_class_display <- function(fit) {
  classes <- tidy(fit, "classes")
  display <- tibble::tibble(
    classes$class,
    Patients = format_thousands(classes$n), Sensitivity = format_percent(classes$sensitivity),
    "95% interval" = paste(
      format_percent(classes$conf_low), "to", format_percent(classes$conf_high)
    )
  )
  names(display)[1] <- capitalise(get_class_noun(fit))
  display
}

build_panel_display <- function(fit) {
  features <- tidy(fit)
  features <- features[features$selected, ]
  searches <- fit$settings$folds + 1
  forced <- features$feature %in% fit$candidates$name[fit$settings$forced]
  display <- tibble::tibble(
    Feature = features$feature, Weight = format_percent(features$weight),
    "Searches that chose it" = ifelse(
      forced, "included", paste(round(features$frequency * searches), "of", searches)
    )
  )
  if (searches > 1) display else display[1:2]
}

#' @export
print.phenostrata_panel <- function(x, ...) {
  print_lines(format_panel_finding(check_fit(x)), "")
  if (!is.null(x$heldout)) {
    print_table(build_class_display(x))
    cat("\n")
  }
  print_table(build_panel_display(x))
  print_lines("", format_panel_evidence(x), format_features(use_candidate_schema(x)))
  invisible(x)
}

#' The line about its panel in the printout of `find_subtypes()`
#' @param panel A fit, or `NULL`.
#' @noRd
format_panel <- function(panel) {
  if (is.null(panel)) return(NULL)
  paste0(
    "Panel: ", format_enumeration(panel$schema$name, max_count = 20), ". ",
    format_panel_finding(panel)
  )
}
