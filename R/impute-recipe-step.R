#' Impute missing values inside a recipe
#'
#' A recipes step that fits [fit_imputer()] to the training data, and imputes the missing values of
#' any data with that fit. In a resampled workflow it is refitted for each resample, so the
#' assessment set tells the imputer nothing. The trained step holds what [strip_data()] leaves of
#' that fit, and nothing of the columns that it did not select. `rank` and `iterations` can be
#' tuned.
#' @param recipe A recipe.
#' @param ... Selectors for the columns to model and impute, such as `all_predictors()`. Leave out
#'   the outcome, which new data lack.
#' @param role,trained,skip,id As for any step: see [recipes::step_impute_median()].
#' @inheritParams fit_imputer
#' @param min_cell A whole number. The step does not store a category that fewer patients have, and
#'   so never imputes it.
#' @param x A step.
#' @returns The recipe with the step added. `tidy()` of the step gives its `terms` and `id`.
#' @examplesIf requireNamespace("recipes", quietly = TRUE)
#' steps <- recipes::recipe(Temp ~ ., airquality) |>
#'   step_impute_lowrank(recipes::all_predictors())
#' recipes::bake(recipes::prep(steps), airquality[5:6, ])
#' @export
step_impute_lowrank <- function(recipe, ..., role = NA, trained = FALSE, rank = 24, iterations = 30,
                                threads = getOption("phenostrata.threads", 2), skip = FALSE,
                                id = recipes::rand_id("impute_lowrank"), min_cell = 5) {
  check_installed("recipes", "for a recipe step")
  if (!inherits(recipe, "recipe")) {
    signal_error("argument", "{.arg recipe} must be a recipe, not {.obj_type_friendly {recipe}}.")
  }
  recipes::add_step(recipe, recipes::step(
    subclass = "impute_lowrank", terms = rlang::enquos(...), role = role, trained = trained,
    rank = if (is.call(rank)) rank else check_count(rank, max = 64),
    iterations = if (is.call(iterations)) iterations else check_count(iterations, max = 10000),
    threads = check_count(threads, max = 1024), fit = NULL, skip = skip, id = id,
    min_cell = check_count(min_cell), sound = find_validated_ranges(recipe$template)
  ))
}

#' The range of each measurement that has no undeclared missing code
#'
#' In one fold a real value can stand apart like a code, so the question is decided on all the data.
#' @param data A data frame.
#' @noRd
find_validated_ranges <- function(data) {
  Filter(length, Map(function(x, name) {
    column <- if (rlang::is_bare_numeric(x)) {
      tryCatch(
        infer_column(x, name, FALSE),
        phenostrata_error = function(error) NULL, phenostrata_warning = function(warning) NULL
      )
    }
    c(column$lower, column$upper)
  }, data, names(data)))
}

#' The step's columns, with `I()` around those that stay within a sound range
#' @param data A tibble.
#' @param columns A character vector.
#' @param validated_ranges A list from `find_validated_ranges()`.
#' @noRd
mark_trusted_columns <- function(data, columns, validated_ranges) {
  data <- data[intersect(columns, names(data))]
  for (name in intersect(names(Filter(is.numeric, data)), names(validated_ranges))) {
    values <- get_column_values(data[[name]], name)
    if (all(is_between(values, validated_ranges[[name]]), na.rm = TRUE)) {
      data[[name]] <- I(data[[name]])
    }
  }
  data
}

#' @exportS3Method recipes::prep
prep.step_impute_lowrank <- function(x, training, info = NULL, ...) { # nolint: object_name_linter.
  columns <- unname(recipes::recipes_eval_select(x$terms, training, info))
  if (length(columns) > 0) {
    fit <- fit_imputer(
      mark_trusted_columns(training, columns, x$sound), tidyselect::everything(), x$rank,
      x$iterations, threads = x$threads
    )
    x$fit <- keep_shareable_fields(suppress_rare_levels(fit, x[["min_cell"]] %||% 5))
  }
  x$sound <- x$sound[names(x$sound) %in% x$fit$schema$name]
  x$trained <- TRUE
  x
}

#' @exportS3Method recipes::bake
bake.step_impute_lowrank <- function(object, new_data, ...) { # nolint: object_name_linter.
  if (is.null(object$fit)) return(new_data)
  trusted_data <- mark_trusted_columns(new_data, object$fit$schema$name, object$sound)
  # The step can't tell a new level from one that it did not store.
  expected <- if (!is.null(object$fit$schema[["fallback"]])) "phenostrata_warning_new_level"
  table <- suppressWarnings(
    prepare_prediction(object$fit, trusted_data)$table, as.character(expected)
  )
  input <- list(data = as_input(new_data, 0), table = table)
  imputed_values <- predict_missing_values(input$table, object$fit$model, object$threads)
  insert_imputed_values(new_data, input, constrain_predictions(input, object$fit, imputed_values))
}

#' @export
print.step_impute_lowrank <- function(x, width = max(20, getOption("width") - 30), ...) {
  recipes::print_step(x$fit$schema$name, x$terms, x$trained, "Low-rank imputation for ", width)
  invisible(x)
}

#' @rdname step_impute_lowrank
#' @export
tidy.step_impute_lowrank <- function(x, ...) {
  terms <- if (x$trained) x$fit$schema$name else recipes::sel2char(x$terms)
  tibble::tibble(terms = as.character(terms), id = x$id)
}

#' @exportS3Method generics::required_pkgs
required_pkgs.step_impute_lowrank <- function(x, ...) "phenostrata" # nolint: object_name_linter.

#' @exportS3Method generics::tunable
tunable.step_impute_lowrank <- function(x, ...) { # nolint: object_name_linter.
  tibble::tibble(
    name = c("rank", "iterations"),
    call_info = list(
      list(pkg = "dials", fun = "num_comp", range = c(1L, 64L)),
      list(pkg = "dials", fun = "epochs", range = c(5L, 100L))
    ),
    source = "recipe", component = "step_impute_lowrank", component_id = x$id
  )
}
