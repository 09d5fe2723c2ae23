#' Gower distance between rows of mixed types
#'
#' The mean difference between two rows, over the features that both have (Gower 1971). A number or
#' an ordered factor's code differs by its difference over the column's range, and a category by 0
#' or 1.
#'
#' The result equals [cluster::daisy()]'s, with two exceptions. A logical column counts like any
#' yes/no factor unless it is named in `asymmetric`. Two rows that share no feature are 0.5 apart,
#' where `daisy()` gives `NA`.
#' @param data A data frame or matrix, with one row a subject. See [phenostrata-package] for how
#'   its columns are read.
#' @param features A [tidyselect][tidyselect::language] expression: the columns to use. `NULL`
#'   takes every usable column that has no other role and does not start with a dot, and
#'   `-age` takes all of those but `age`. A column that looks like an identifier or a date is used
#'   only if it is named.
#' @param asymmetric A tidyselect expression: logical or 0/1 columns for which shared absence says
#'   nothing, so two rows that both have `FALSE` or 0 are not compared on it.
#' @param threads A whole number: how many threads to use. It never changes the result.
#' @returns A [dist][stats::dist].
#' @examples
#' patients <- data.frame(age = c(30, 50, 70), smokes = c("yes", "no", NA))
#' gower_distance(patients)
#' @export
gower_distance <- function(data, features = NULL, asymmetric = NULL,
                           threads = getOption("phenostrata.threads", 2)) {
  input <- prepare_input(data, rlang::enquo(features), keep_constant = TRUE)
  table <- mark_asymmetric(input$table, input$data, rlang::enquo(asymmetric))
  labels <- if (is.matrix(data) || .row_names_info(data) > 0) rownames(data)
  compute_distances(table, threads, labels)
}

#' @param table An encoded table.
#' @param threads A whole number.
#' @param labels A character vector that names the rows, or `NULL`.
#' @param metric A string.
#' @noRd
compute_distances <- function(table, threads, labels = NULL, metric = "gower") {
  check_memory(4 * table$rows^2, table$rows)
  shape <- list(
    Size = table$rows, Labels = labels, Diag = FALSE, Upper = FALSE, method = metric,
    class = "dist"
  )
  run_core(distances_cpp, table, metric, shape, threads = threads, label = "Measuring distances")
}

#' Mark presence/absence columns, so that absence always scales to 0 and presence to 1
#' @param table An encoded table.
#' @param data A tibble.
#' @param selection A quosure.
#' @noRd
mark_asymmetric <- function(table, data, selection) {
  for (j in which(table$schema$name %in% select_names(data, selection, "asymmetric"))) {
    name <- table$schema$name[j]
    values <- if (is.logical(data[[name]])) as.double(data[[name]]) else table$cells[[j]]
    if (!(is.logical(data[[name]]) || is.numeric(data[[name]])) || !all(values %in% c(0, 1, NA))) {
      signal_error(
        "argument", "Column {.val {name}} must be logical or 0/1 to be {.arg asymmetric}."
      )
    }
    table$cells[[j]] <- values
    table$schema[j, c("lower", "upper", "asymmetric", "labels")] <- list(0, 1, TRUE, list(NULL))
  }
  table
}
