archetype_types <- c(
  "profile", "archetypes", "auc", "roc", "ternary", "memberships", "loadings", "convergence"
)
membership_bins <- 24

#' @rdname fit_archetypes
#' @export
tidy.phenostrata_archetypes <- function(x, type = "profile", ...) {
  check_fit(x)
  switch(check_choice(type, archetype_types),
    profile = compute_archetype_profile(x$model, x$schema),
    archetypes = x$archetypes,
    auc = x$auc %||% stop_without_truth(),
    roc = build_roc_table(
      get_memberships(x), get_role_factor(x, "truth", 100) %||% stop_without_truth()
    ),
    ternary = build_ternary_table(x),
    memberships = build_membership_table(x),
    tidy.phenostrata_glrm(x, type)
  )
}

stop_without_truth <- function() {
  signal_error("argument", "This needs a fit that was given {.arg truth}.")
}

as_archetype <- function(index, k) factor(index, seq_len(k))

build_archetype_table <- function(memberships) {
  k <- ncol(memberships)
  tibble::tibble(
    archetype = as_archetype(seq_len(k), k), membership = colMeans(memberships, na.rm = TRUE),
    nearest = tabulate(max.col(memberships, "first"), k)
  )
}

#' @param model A list from `fit_glrm_model()`.
#' @param schema A tibble.
#' @noRd
compute_archetype_profile <- function(model, schema) {
  k <- length(model$typical)
  links <- cbind(diag(k), 1) %*% model$y
  expected <- Map(function(term, columns) {
    compute_expected_values(term, links[, columns, drop = FALSE])
  }, model$terms, get_term_columns(model))
  levels <- Map(function(term, labels) {
    if (term$name == "multinomial") labels[term$values] else NA
  }, model$terms, schema$labels)
  feature <- rep(seq_along(levels), k * lengths(levels))
  level <- rep(as.character(unlist(levels)), each = k)
  expected <- unlist(expected)
  span <- (schema$upper - schema$lower)[feature]
  scaled <- (expected - schema$lower[feature]) / ifelse(span > 0, span, 1)
  tibble::tibble(
    feature = schema$name[feature], level = level,
    archetype = as_archetype(rep_len(seq_len(k), length(feature)), k), expected = expected,
    scaled = ifelse(is.na(level), scaled, expected)
  )
}

compute_expected_values <- function(term, u) {
  if (term$name == "multinomial") return(proportions(exp(u - apply(u, 1, max)), 1))
  if (term$kernel != "ordinal") return(decode_term(term, u))
  term$values[1] + (1 / (1 + exp(-u))) %*% diff(term$values)
}

#' Bind one tibble for each diagnosis
#' @param fit A fit from `fit_archetypes()`.
#' @param describe A function of a matrix of memberships that gives a tibble.
#' @noRd
map_diagnoses <- function(fit, describe) {
  memberships <- get_memberships(fit)
  truth <- get_role_factor(fit, "truth", 100) %||% factor(rep("All patients", fit$n))
  if (anyNA(truth)) {
    unknown <- utils::tail(make.unique(c(levels(truth), "Not known")), 1)
    truth <- replace(factor(truth, c(levels(truth), unknown)), is.na(truth), unknown)
  }
  rows <- split(which(!is.na(memberships[, 1])), truth[!is.na(memberships[, 1])], drop = TRUE)
  parts <- lapply(rows, function(indices) describe(memberships[indices, , drop = FALSE]))
  table <- vctrs::vec_rbind(!!!parts, .names_to = "truth")
  table$truth <- factor(table$truth, names(rows))
  table
}

# Drawn a hair towards the centre, a subject on an edge falls in a bin.
bin_memberships <- function(memberships) {
  floor(membership_bins * (memberships * (1 - 1e-6) + 1e-6 / pi))
}

build_ternary_table <- function(fit) {
  if (fit$k != 3) {
    signal_error("argument", "A ternary plot needs three archetypes, and this fit has {fit$k}.")
  }
  map_diagnoses(fit, function(memberships) {
    tiles <- vctrs::vec_count(bin_memberships(memberships), "key")
    centres <- (tiles$key + (membership_bins - rowSums(tiles$key)) / 3) / membership_bins
    tibble::tibble(
      split_matrix(centres, ".archetype_"),
      upright = rowSums(tiles$key) == membership_bins - 1, n = tiles$count,
      share = tiles$count / nrow(memberships)
    )
  })
}

build_membership_table <- function(fit) {
  map_diagnoses(fit, function(memberships) {
    counts <- apply(bin_memberships(memberships) + 1, 2, tabulate, membership_bins)
    tibble::tibble(
      archetype = as_archetype(col(counts), fit$k),
      membership = (as.vector(row(counts)) - 0.5) / membership_bins, n = as.vector(counts),
      share = as.vector(counts) / nrow(memberships)
    )
  })
}

format_archetypes <- function(fit) {
  sprintf("%s, %s.", format_count(fit$k, "archetype"), format_fitted_rows(fit))
}

#' The archetypes' table, with the features that mark each and the diagnosis that it tells best
#' @param fit A fit from `fit_archetypes()`.
#' @noRd
build_archetype_display <- function(fit) {
  profile <- tidy(fit)
  excess <- profile$scaled - stats::ave(profile$scaled, label_measures(profile))
  display <- fit$archetypes
  marks <- split(order(-abs(excess)), profile$archetype[order(-abs(excess))])
  display$marked_by <- vapply(marks, USE.NAMES = FALSE, FUN.VALUE = "", function(rows) {
    rows <- utils::head(rows[excess[rows] != 0], 2)
    toString(
      paste(
        ifelse(excess[rows] > 0, "high", "low"), truncate_text(label_measures(profile[rows, ]), 20)
      )
    )
  })
  if (is.null(fit$auc)) return(display)
  best <- fit$auc[order(fit$auc$archetype, -fit$auc$auc), ]
  vctrs::vec_cbind(display, best[!duplicated(best$archetype), c("truth", "auc")])
}

#' @export
print.phenostrata_archetypes <- function(x, ...) {
  print_lines(format_archetypes(x), "")
  print_table(build_archetype_display(x))
  print_lines("", format_convergence(x), format_features(x))
  invisible(x)
}
