# From the user's data and selection to the encoded features.

#' The names that a tidyselect expression picks
#' @param data A tibble.
#' @param selection A quosure.
#' @param arg A string: the argument's name.
#' @returns A character vector, or `NULL` if the expression is `NULL`.
#' @noRd
select_names <- function(data, selection, arg = "features") {
  if (rlang::quo_is_null(selection)) return(NULL)
  if (rlang::quo_is_symbol(selection) && !rlang::as_name(selection) %in% names(data)) {
    # A variable that holds names, or NULL, needs no all_of().
    value <- rlang::env_get(rlang::quo_get_env(selection), rlang::as_name(selection), NA, TRUE)
    if (is.null(value)) return(NULL)
    if (is.character(value)) selection <- rlang::quo(tidyselect::all_of(!!value))
  }
  withCallingHandlers(
    names(tidyselect::eval_select(selection, data, allow_rename = FALSE, error_call = NULL)),
    error = function(error) {
      signal_error("missing_column", "Can't select {.arg {arg}}.", parent = error)
    }
  )
}

#' The columns that a selection names one by one, and does not reach by a range, a pattern or `-`
#' @inheritParams select_names
#' @noRd
find_named_columns <- function(data, selection) {
  expression <- rlang::quo_get_expr(selection)
  if (rlang::is_call(expression, c("c", "(", "|"))) {
    return(unlist(lapply(as.list(expression)[-1], function(part) {
      find_named_columns(data, rlang::as_quosure(part, rlang::quo_get_env(selection)))
    })))
  }
  if (rlang::is_call(expression) && !rlang::is_call(expression, c("all_of", "any_of"))) return(NULL)
  names <- suppressWarnings(select_names(data, selection))
  # A vector of names is often all the columns but a few.
  if (length(names) > 1) names[!nzchar(classify_identifier_names(names))] else names
}

# A selection that only removes columns, which it removes from the default features.
is_negation <- function(expression) {
  parts <- if (rlang::is_call(expression, c("c", "(", "&"))) as.list(expression)[-1]
  rlang::is_call(expression, c("-", "!"), n = 1) ||
    (length(parts) > 0 && all(vapply(parts, is_negation, NA)))
}

#' The default features of a table that was made from a cohort, and lost its codebook on the way
#' @param names A character vector: the table's columns.
#' @noRd
drop_covariate_names <- function(names) {
  is_covariate <- is_covariate_name(names, NA) & !is_id_name(names)
  if (any(is_covariate)) {
    signal_warning("no_codebook", c(
      "{.arg data} comes from a cohort but has no codebook, so these columns are taken for
       covariates by their names: {format_enumeration(names[is_covariate])}.",
      i = "Name the columns in {.arg features}, or restore the codebook with {.fn as_cohort}."
    ))
  }
  names[!is_covariate]
}

#' Everything that a fit needs to know about its input
#' @param data A data frame or matrix.
#' @param features A quosure: a tidyselect expression, or `NULL` for the default.
#' @param roles A named list of quosures, as for `resolve_roles()`.
#' @param keep_constant A flag.
#' @param min_rows A whole number.
#' @param covariates A flag: by default, take the columns that a codebook does not call features
#'   too.
#' @param adjusted A quosure: a tidyselect expression for the role `covariates`, or `NULL`.
#' @param included,excluded Character vectors: columns that are features, and that are not,
#'   whatever `features` says.
#' @returns A list: `data`, `roles`, the results of `infer_schema()`, and R's `random_state` before
#'   the fit.
#' @noRd
prepare_input <- function(data, features, roles = list(), keep_constant = FALSE, min_rows = 2,
                          covariates = FALSE, adjusted = rlang::quo(NULL), included = NULL,
                          excluded = NULL) {
  state <- get_random_state()
  data <- as_input(data, min_rows)
  roles <- resolve_roles(data, roles)
  roles$covariates <- select_names(data, adjusted, "covariates")
  selected <- select_names(data, features)
  metadata <- get_cohort_metadata(data)
  defaults <- get_default_features(
    names(data), if (covariates) metadata[c("id", "visit")] else metadata
  )
  named <- c(find_named_columns(data, features), included)
  sources <- names(data)[startsWith(names(data), ".source")]
  excluded <- c(unlist(roles), excluded, setdiff(sources, named))
  if (is.null(selected) || is_negation(rlang::quo_get_expr(features))) {
    selected <- setdiff(intersect(selected %||% defaults, defaults), excluded)
    if (is.null(metadata) && length(sources) > 0 && !covariates) {
      selected <- drop_covariate_names(selected)
    }
  }
  if (length(included) > 0) selected <- intersect(names(data), c(selected, included))
  candidates <- setdiff(selected, excluded)
  inferred <- infer_schema(data, candidates, keep_constant, named)
  inferred$table <- mark_inapplicable(inferred$table, data)
  c(list(data = data, roles = roles, random_state = state), inferred)
}
