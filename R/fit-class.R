# What every fit has in common.

# Every earlier format has to open too. Format 2 adds the ensemble's scores, factor mixture rule,
# trough test and selection, which a fit of format 1 lacks.
fit_format <- 2L

#' @param input A list from `prepare_input()`, or `NULL` for a fit to distances.
#' @param fields A named list: the fit's own fields.
#' @param class A character vector of classes, without their `phenostrata_` prefix.
#' @noRd
new_fit <- function(input, fields, class) {
  shared <- list(
    format = fit_format, data = input$data, roles = input$roles, schema = input$table$schema,
    set_aside = input$set_aside, n = input$table$rows
  )
  shared$missing_codes <- input[["missing_codes"]]
  shared$reading <- get_shareable_metadata(input$data)
  shared$provenance <- new_provenance(input)
  shared[names(fields)] <- fields
  structure(shared, class = paste0("phenostrata_", c(class, "fit")))
}

#' @param fit The argument.
#' @param class A string: the class that it needs, without its prefix.
#' @param from A string: where such a fit comes from.
#' @noRd
check_fit <- function(fit, class = "fit", from = "phenostrata") {
  if (!inherits(fit, paste0("phenostrata_", class))) {
    signal_error(
      "argument", "{.arg fit} must be a fit from {from}, not {.obj_type_friendly {fit}}."
    )
  }
  if (!isTRUE(fit$format %in% seq_len(fit_format))) {
    signal_error("format", c(
      "This fit is stored in format {fit$format}, and this version reads up to {fit_format}.",
      i = "Update phenostrata to open it."
    ))
  }
  invisible(fit)
}

#' Stop unless the fit still has what it held about each patient
#' @param fit A fit.
#' @noRd
check_not_stripped <- function(fit) {
  if (isTRUE(fit$stripped)) {
    signal_error("stripped", c(
      "This needs the patients' records, which {.fn strip_data} removed from the fit.",
      i = "Use the original fit, or give {.arg new_data} where the function takes it."
    ))
  }
}

get_training_data <- function(fit) {
  check_not_stripped(fit)
  fit$data %||%
    signal_error("no_data", "This needs features, and the fit was made from distances alone.")
}

encode_training_data <- function(fit) {
  encode_table(get_training_data(fit), fit$schema, trusted = TRUE)
}
