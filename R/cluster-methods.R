#' Use a fitted clustering
#'
#' Methods for the fits of [cluster_kmeans()], [cluster_hclust()], [cluster_gmm()], [cluster_pam()],
#' [cluster_kmodes()] and [consensus_clusters()]. Prediction matches columns by name and levels by
#' label, and gives a row the same answer alone as in any batch. A fit to a `dist` cannot predict.
#' @param object,x A fit of class `phenostrata_clusters`.
#' @param new_data A data frame or matrix with the fit's features, or the path of a delimited file.
#'   `NULL` means the training data.
#' @param type A string. For `predict()`, `"cluster"`, or for a mixture `"prob"`. For `tidy()`,
#'   `"clusters"`, `"profile"` ([profile_subtypes()]) or `"map"`, and also `"criteria"` for a
#'   mixture, and `"modes"` or `"prototypes"` for k-modes. For `autoplot()`, `"profile"`, `"map"` or
#'   `"sizes"`.
#' @param ... Must be empty.
#' @inheritParams gower_distance
#' @returns `predict()` gives a tibble of `.cluster` and `.n_observed`, and `augment()` adds these
#'   to the data. `glance()` gives one row with `k` and `cost`.
#' @examples
#' fit <- cluster_pam(iris[1:4], k = 3)
#' glance(fit)
#' predict(fit, iris[c(1, 51, 101), ])
#' autoplot(fit, type = "map")
#' @export
predict.phenostrata_clusters <- function(object, new_data = NULL, type = c("cluster", "prob"), ...,
                                         threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  type <- check_choice(type, c("cluster", "prob"))
  rule <- check_fit(object)$rule %||% get_training_data(object)
  if (type == "prob" && rule$type == "nearest") {
    signal_error("argument", "Only a mixture or an ensemble gives membership probabilities.")
  }
  predict_clusters(object, prepare_prediction(object, new_data), type, threads)
}

#' @param fit A fit with a rule.
#' @param input A list from `prepare_prediction()`.
#' @param type A string: `"cluster"` or `"prob"`.
#' @param threads A whole number.
#' @noRd
predict_clusters <- function(fit, input, type, threads) {
  table <- input$table
  rule <- fit$rule
  table$schema <- rule$schema %||% table$schema
  result <- apply_rule(rule, table, threads, build_design(fit[["covariates"]], input$data))
  if (type == "prob") return(split_matrix(result$probabilities, ".prob_", fit$names))
  columns <- list(.cluster = as_cluster(fit, result$cluster))
  if (rule$type != "nearest") {
    columns$.confidence <- result$probabilities[cbind(seq_len(table$rows), result$cluster)]
  }
  columns$.n_observed <- result$n_observed
  if (!is.null(rule$surprise_limit)) {
    columns$.atypical <- replace(result$surprise > rule$surprise_limit, is.na(result$cluster), NA)
  }
  tibble::new_tibble(columns, nrow = table$rows)
}

#' @rdname predict.phenostrata_clusters
#' @export
augment.phenostrata_clusters <- function(x, new_data = NULL, ...,
                                         threads = getOption("phenostrata.threads", 2)) {
  check_no_dots(...)
  if (is.null(check_fit(x)$rule) && is.null(new_data)) {
    return(tibble::tibble(.cluster = get_training_clusters(x)))
  }
  if (is.null(x$rule)) get_training_data(x)
  input <- prepare_prediction(x, new_data)
  # The tree's rule compares all pairs, so its stored labels are much quicker.
  if (x$method == "hclust" && is.null(new_data)) {
    added <- tibble::tibble(
      .cluster = get_training_clusters(x), .n_observed = count_observed(input$table)
    )
    return(add_columns(input$data, added))
  }
  add_columns(input$data, predict_clusters(x, input, "cluster", threads))
}

get_training_clusters <- function(fit) {
  check_not_stripped(fit)
  as_cluster(fit, fit$cluster)
}

#' @rdname predict.phenostrata_clusters
#' @export
tidy.phenostrata_clusters <- function(x, type = "clusters", ...) {
  method_types <- switch(check_fit(x)$method,
    gmm = "criteria",
    kmodes = ,
    consensus = c("modes", "prototypes")
  )
  switch(check_choice(type, c("clusters", "sizes", "profile", "map", method_types)),
    sizes = ,
    clusters = build_size_table(x),
    profile = profile_subtypes(x),
    map = build_map_table(x),
    criteria = x$criteria,
    modes = build_mode_table(x),
    prototypes = build_prototype_table(encode_training_data(x), get_training_clusters(x))
  )
}

# A report's copy of a fit has `NA` for the sizes that it may not show.
get_shown_sizes <- function(fit) fit[["shown_sizes"]] %||% fit$sizes

build_size_table <- function(fit) {
  size <- get_shown_sizes(fit)
  sizes <- tibble::tibble(
    .cluster = as_cluster(fit, seq_len(fit$k)), size = size, share = size / sum(fit$sizes)
  )
  sizes$medoid <- fit$medoids
  sizes
}

build_mode_table <- function(fit) {
  codes <- fit$rule$prototypes[, order(fit$rule$clusters), drop = FALSE]
  modes <- decode_table(list(schema = fit$schema, cells = asplit(codes, 1), rows = fit$k))
  add_columns(build_size_table(fit)[".cluster"], modes[names(modes) != ".cluster"])
}

#' @rdname predict.phenostrata_clusters
#' @export
glance.phenostrata_clusters <- function(x, ...) {
  overall <- tibble::tibble(method = check_fit(x)$method, n = x$n, k = x$k, cost = x$cost)
  overall$bic <- x$bic
  overall
}

method_titles <- c(
  kmeans = "k-means", hclust = "Hierarchical clustering", gmm = "Gaussian mixture", pam = "PAM",
  lca = "Latent classes", tied_gmm = "Tied covariance", full_gmm = "Full covariances",
  kmodes = "k-modes", consensus = "Consensus by k-modes"
)

format_clusters <- function(fit) {
  title <- method_titles[[if (identical(fit$rule$family, "latent_class")) "lca" else fit$method]]
  c(
    sprintf(
      "%s: %s of %s rows, at a cost of %s.", title, format_count(fit$k, "cluster"),
      format_enumeration(format_thousands(get_shown_sizes(fit)), max_count = 12),
      format_thousands(signif(fit$cost, 5))
    ),
    format_unassigned(fit)
  )
}

format_unassigned <- function(fit) {
  unassigned <- fit$n - sum(fit$sizes)
  if (unassigned > 0) paste(format_count(unassigned, "row"), "had too few answers to be assigned.")
}

#' @export
print.phenostrata_clusters <- function(x, ...) {
  print_lines(format_clusters(check_fit(x)), format_features(x))
  invisible(x)
}
