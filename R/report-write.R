#' Write a report
#'
#' Writes one HTML file with its figures inside. It needs neither pandoc nor a network, and holds no
#' patient's id or record. It opens with the finding, and ends with a methods paragraph for a
#' manuscript, its references, and the settings and steps that reproduce the fit.
#'
#' For subtypes, the parts between are the flow of participants, data quality, how well the missing
#' values can be imputed, the evidence for the subtypes and their number, their profiles, outside
#' variables, and any panel. Outside variables are the data's other columns, but for ids, dates,
#' free text, and categories with over 12 levels.
#' @inheritSection strip_data Small cells
#' @inheritParams strip_data
#' @param fit A fit from this package, such as from [find_subtypes()].
#' @param path A string: the file to write, ending in `.html`. An existing file is replaced only
#'   once the new report is whole, and keeps its permissions and links.
#' @param title A string: the heading. `NULL` takes one that suits the fit.
#' @returns `path`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- find_subtypes(MASS::biopsy, truth = class, splits = 10, nulls = 39)
#' write_report(fit, tempfile(fileext = ".html"))
#' @export
write_report <- function(fit, path, title = NULL, min_cell = 5) {
  check_fit(fit)
  check_output_path(if (!missing(path)) path, c("html", "htm"))
  if (!is.null(title) && !rlang::is_string(title)) {
    signal_error("argument", "{.arg title} must be a string.")
  }
  min_cell <- check_count(min_cell)
  fit <- suppress_small_groups(control_disclosure(fit, min_cell), min_cell)
  content <- report_content(fit)
  closing_sections <- list(
    build_methods_section(fit, content$methods), build_reproduction_section(fit, content$settings)
  )
  if (fit$min_cell > 1) {
    closing_sections <- c(closing_sections, render_paragraphs(sprintf(paste(
      "Categories of under %s are pooled or not named. %s marks a count below that, or one from",
      "which it could be derived."
    ), format_count(fit$min_cell, "patient"), suppressed_mark)))
  }
  write_file_safely(
    render_page(title %||% content$title, list(content$body, closing_sections)), path
  )
}
