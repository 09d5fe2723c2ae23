# The columns that have a role, such as `truth` or `group`, and so are no features.

#' The columns that the role arguments name
#' @param data A tibble.
#' @param roles A named list of quosures: each `NULL`, or a column name, bare or quoted.
#' @returns A named list of column names, without the roles that were not given.
#' @noRd
resolve_roles <- function(data, roles) {
  resolve <- function(quosure, role) {
    symbol_name <- if (rlang::quo_is_symbol(quosure)) rlang::as_name(quosure)
    if (isTRUE(symbol_name %in% names(data))) return(symbol_name)
    name <- if (is.null(symbol_name)) {
      rlang::eval_tidy(quosure)
    } else {
      tryCatch(rlang::eval_tidy(quosure), error = function(error) symbol_name)
    }
    if (is.null(name)) return(NULL)
    if (is.function(name)) name <- symbol_name
    if (!rlang::is_string(name)) {
      signal_error("argument", "{.arg {role}} must be the name of one column, bare or in quotes.")
    }
    index <- match_normalised_names(name, names(data))
    if (is.na(index)) {
      signal_error("missing_column", c(
        "{.arg {role}} is {.val {name}}, but there is no such column.",
        i = "The columns are {format_enumeration(names(data))}."
      ))
    }
    if (!is_atomic_column(data[[index]])) {
      signal_error(
        "argument", "Column {.val {name}} must hold one label a row to be {.arg {role}}."
      )
    }
    names(data)[index]
  }
  add_default_group(Filter(Negate(is.null), Map(resolve, roles, names(roles))), names(roles), data)
}

# A subject's visits must stay on one side of every split.
add_default_group <- function(roles, role_names, data) {
  metadata <- get_cohort_metadata(data)
  has_visits <- length(metadata$visit) > 0 && isTRUE(metadata$id %in% names(data))
  if (has_visits && "group" %in% role_names) roles$group <- roles$group %||% metadata$id
  roles
}

#' Each row's group as an integer. A row with no group is a group of its own.
#' @param data A tibble.
#' @param name A string: the column of groups, or `NULL`.
#' @noRd
index_groups <- function(data, name) {
  if (is.null(name)) return(seq_len(nrow(data)))
  codes <- encode_label_vector(data[[name]], "group")
  replace(codes, is.na(codes), -seq_len(sum(is.na(codes))))
}

get_group_indices <- function(input) index_groups(input$data, input$roles$group)

#' The column that says whose visit each row is, or `NULL`
#' @inheritParams index_groups
#' @noRd
find_subject_column <- function(data) {
  id <- intersect(get_cohort_metadata(data)$id, names(data))
  if (length(id) > 0) id else infer_group_column(data, subject_only = TRUE)
}

#' A role's column as a factor of its labels
#' @param input A list from `prepare_input()`.
#' @param role A string.
#' @param max_count A whole number: how many levels it may have.
#' @noRd
get_role_factor <- function(input, role, max_count) {
  name <- input$roles[[role]]
  if (is.null(name)) return(NULL)
  labels <- as_label_factor(input$data[[name]], name)
  if (nlevels(labels) == 0) {
    signal_error("value", "Column {.val {name}}, the {.arg {role}}, is empty.")
  }
  if (nlevels(labels) > min(max_count, max(max_ordinal_span, length(labels) / 2))) {
    signal_error("value", c(
      "Column {.val {name}} has {nlevels(labels)} different values, too many to be {.arg {role}}.",
      i = "It should hold categories that several patients share."
    ))
  }
  labels
}
