# What the report says about how a cohort was read. It has counts and missing codes, and no id.

#' @param fit A fit.
#' @returns A section, or `NULL` if the fit was not made from a cohort.
#' @noRd
build_quality_section <- function(fit) {
  import <- fit[["reading"]]
  if (is.null(import)) return(NULL)
  quality <- import$quality
  sources <- utils::head(quality$sources, 40)
  render_section(
    "Data quality",
    render_paragraphs(format_import(import, fit$n)),
    render_table(tibble::tibble(
      File = sources$source, Rows = format_thousands(sources$rows),
      `Not accepted` = format_thousands(sources$problems)
    )),
    render_paragraphs(format_value_checks(import)),
    if (nrow(quality$problems) > 0) render_table(build_problem_display(quality$problems)),
    render_paragraphs(
      sprintf("Check: %s", quality$doubts), format_applied_rules(import$codebook, fit$schema$name)
    )
  )
}

format_import <- function(import, used) {
  quality <- import$quality
  unit <- if (!import$merged) "row" else if (length(import$visit) > 0) "visit" else "subject"
  skipped <- table(quality$skipped)
  skipped <- sprintf("%s (%d)", names(skipped), skipped)
  paste(collapse = " ", c(
    sprintf(
      "%s with %s gave %s.", format_count(quality$files, "table"),
      format_count(sum(quality$sources$rows), "row"),
      format_count(quality$rows, unit)
    ),
    if (used != quality$rows) sprintf("The analysis had %s.", format_count(used, "row")),
    if (length(skipped) > 0) sprintf("Skipped: %s.", format_enumeration(skipped)),
    if (nrow(quality$sources) > 40) "The first 40 files are shown."
  ))
}

format_value_checks <- function(import) {
  quality <- import$quality
  paste(collapse = " ", c(
    if (is.null(import$codebook)) {
      "There was no codebook, so values were not checked against one."
    } else {
      sprintf(
        "Values were checked against a codebook of %s.",
        format_count(nrow(import$codebook), "item")
      )
    },
    if (quality$missing_codes > 0) {
      sprintf("%s held a code for no answer.", format_count(quality$missing_codes, "cell"))
    },
    format_missing_codes(quality[["missing_values"]]), format_problems(quality$problems),
    if (nrow(quality$problems) > 0) "Unless another row had the answer, each left a missing value.",
    if (length(quality$unknown) > 0) {
      sprintf("Not in the codebook: %s.", format_enumeration(quality$unknown))
    },
    if (length(quality$unfound) > 0) sprintf("In no file: %s.", format_enumeration(quality$unfound))
  ))
}

#' The items with the most problems, by kind
#' @param counts A data frame from `vctrs::vec_count()`.
#' @param max_count A whole number.
#' @noRd
build_problem_display <- function(counts, max_count = 15) {
  totals <- sort(tapply(counts$count, factor(counts$key$item, unique(counts$key$item)), sum), TRUE)
  remainder <- sprintf("%s more", length(totals) - max_count)
  items <- factor(counts$key$item, utils::head(names(totals), max_count))
  if (anyNA(items)) {
    items <- replace(factor(items, c(levels(items), remainder)), is.na(items), remainder)
  }
  cells <- tapply(counts$count, list(items, counts$key$problem), sum, default = 0)
  colnames(cells) <- sub("^(.)", "\\U\\1", colnames(cells), perl = TRUE)
  tibble::as_tibble(format_thousands(cells), rownames = "Item")
}

format_applied_rules <- function(codebook, features) {
  if (is.null(codebook)) return(NULL)
  items <- codebook[codebook$item %in% features, ]
  sentence <- function(start, is_listed) {
    if (any(is_listed)) sprintf("%s: %s.", start, format_enumeration(items$item[is_listed]))
  }
  sentences <- c(
    sentence("Recoded", !is.na(items$recode)), sentence("Reversed", items$reverse),
    sentence("Asked only of some", !is.na(items$applies)),
    sentence("With a rule that was not applied", matches_pattern(items$note, "^Not applied"))
  )
  if (length(sentences) > 0) paste(sentences, collapse = " ")
}
