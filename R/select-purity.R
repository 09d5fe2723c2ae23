max_classes <- 100

#' Purity of PAM on subsets of features
#'
#' The energy that [qsa_sweep()] maximises, by the same kernel. For each subset it takes the
#' [Gower distance][gower_distance] on those columns, runs [PAM][cluster_pam] with as many clusters
#' as there are classes, and gives the [purity][cluster_purity] of the clusters.
#'
#' A subset takes microseconds, far less than reading `data` does, so give many in one call. The
#' purity is in-sample: the best of many subsets is optimistic. [qsa_pam()] gives a held-out figure.
#' @inheritParams gower_distance
#' @param truth A column name, bare or quoted: the known class. Rows where it is missing are
#'   clustered, but not counted.
#' @param subsets A list of character vectors of column names. One vector is one subset.
#' @returns A double vector with one purity for each subset, and the list's names.
#' @family feature selection
#' @examples
#' subset_purity(iris, Species, list(
#'   sepals = c("Sepal.Length", "Sepal.Width"), petals = c("Petal.Length", "Petal.Width")
#' ))
#' @export
subset_purity <- function(data, truth, subsets, asymmetric = NULL,
                          threads = getOption("phenostrata.threads", 2)) {
  data <- as_input(data)
  input <- list(data = data, roles = resolve_roles(data, make_truth_role(rlang::enquo(truth))))
  classes <- get_known_classes(input)
  subsets <- check_subsets(subsets)
  if (length(subsets) == 0) return(double())
  named <- unlist(subsets, use.names = FALSE)
  table <- encode_subsets(input, unique(named))
  table <- mark_asymmetric(table, data, rlang::enquo(asymmetric))
  columns <- match(named, table$schema$name)
  sizes <- lengths(subsets)
  if (anyNA(columns)) {
    sizes <- tabulate(rep(seq_along(sizes), sizes)[!is.na(columns)], length(sizes))
  }
  if (any(sizes == 0)) {
    signal_error("no_features", "Subset {which.min(sizes)} has no column with a value.")
  }
  purities <- compute_purities(table, classes, columns[!is.na(columns)], sizes, threads)
  rlang::set_names(purities, names(subsets))
}

#' @param table An encoded table.
#' @param classes A factor.
#' @param columns,sizes Integer vectors: the subsets' columns end to end, and their lengths.
#' @param threads A whole number.
#' @noRd
compute_purities <- function(table, classes, columns, sizes, threads) {
  check_search_memory(table$rows, length(sizes), threads)
  run_core(
    subset_purity_cpp, table, classes, columns, sizes,
    threads = threads, label = "Clustering subsets"
  )
}

# Each worker has the distances in single and double precision, and four triangles of sums.
check_search_memory <- function(rows, tasks, threads) {
  check_memory(20 * rows^2 * min(tasks, check_count(threads, max = 1024)), rows)
}

check_subsets <- function(subsets) {
  if (missing(subsets)) subsets <- NULL
  if (is.character(subsets)) subsets <- list(subsets)
  if (!is.list(subsets) || !all(vapply(subsets, is.character, NA)) || any(lengths(subsets) == 0)) {
    signal_error(
      "argument", "{.arg subsets} must be a list of character vectors, none of them empty."
    )
  }
  subsets
}

#' The encoded columns that the subsets name, without any that are empty
#' @param input A list of `data` and `roles`.
#' @param names A character vector.
#' @noRd
encode_subsets <- function(input, names) {
  absent_names <- setdiff(names, names(input$data))
  if (length(absent_names) > 0) {
    signal_error(
      "missing_column", "{.arg data} lacks the column{?s} {.val {absent_names}}.",
      columns = absent_names
    )
  }
  if (input$roles$truth %in% names) {
    signal_error(
      "argument", "Column {.val {input$roles$truth}} is {.arg truth}, so it can't be a feature."
    )
  }
  inferred <- infer_schema(input$data, names, keep_constant = TRUE, named = names)
  unusable <- inferred$set_aside[inferred$set_aside$reason != "empty", ]
  if (nrow(unusable) > 0) {
    signal_error("value", c(
      "Column {.val {unusable$column[1]}} can't be a feature ({unusable$reason[1]}).",
      i = "Leave it out of {.arg subsets}."
    ))
  }
  inferred$table
}

#' The `truth` role, which selection cannot do without
#' @param truth A quosure.
#' @noRd
make_truth_role <- function(truth) if (rlang::quo_is_missing(truth)) list() else list(truth = truth)

#' The classes that features are selected for
#' @param input A list with `data` and `roles`.
#' @returns A factor, with `NA` where the class is unknown.
#' @noRd
get_known_classes <- function(input) {
  classes <- get_role_factor(input, "truth", max_classes) %||%
    signal_error(
      "argument", "{.arg truth} is needed: name the column that holds the known classes."
    )
  if (nlevels(classes) < 2) {
    signal_error("one_class", c(
      "Column {.val {input$roles$truth}} has only one class, {.val {levels(classes)}}.",
      i = "Features are chosen to tell classes apart, so {.arg truth} needs at least two."
    ))
  }
  classes
}
