# The account of a reading: in counts that a report can show, and in messages.

# A file with fewer subjects than this may be named after one.
min_named_subjects <- 5

#' Counts and missing codes only: nothing here identifies a patient or holds an answer
#' @param data A tibble: the cohort.
#' @param metadata A list: its metadata so far.
#' @param columns A list from `decode_columns()`.
#' @param tables,diagnostics Lists.
#' @param skipped A tibble from `new_skipped_rows()`.
#' @noRd
summarise_quality <- function(data, metadata, columns, tables, skipped, diagnostics) {
  problems <- metadata$problems
  sources <- vapply(tables, `[[`, "", "source")
  subjects <- vapply(tables, function(raw_table) {
    if (is.null(metadata$id)) length(raw_table$rows) else vctrs::vec_unique_count(raw_table$ids)
  }, 1L)
  counts <- cbind(
    rows = vapply(tables, function(raw_table) length(raw_table$rows), 1L),
    problems = tabulate(match(problems$source, sources), length(sources))
  )
  counts <- rowsum(
    counts, ifelse(subjects < min_named_subjects, "Smaller files", sources), FALSE
  )
  coded <- function(column) {
    if (any(column$absent)) sum(column$absent[column$index], na.rm = TRUE) else 0
  }
  items <- metadata$codebook$item
  keys <- c(metadata$id, metadata$visit)
  quality <- list(
    files = length(tables), rows = nrow(data),
    sources = tibble::new_tibble(list(
      source = as.character(rownames(counts)), rows = unname(counts[, "rows"]),
      problems = unname(counts[, "problems"])
    )),
    problems = vctrs::vec_count(problems[c("item", "problem")], "location"),
    missing_codes = sum(vapply(unlist(unname(columns), recursive = FALSE), coded, 1)),
    unknown = if (!is.null(items)) setdiff(drop_hidden_names(names(data)), c(items, keys)),
    unfound = setdiff(items[metadata$codebook$role == "feature"], names(data)),
    skipped = skipped$what, doubts = vapply(diagnostics, `[[`, "", "summary")
  )
  quality$missing_values <- list_missing_values(columns)
  quality
}

#' Every code and word that was read as a missing value, but for a blank and `NA`
#' @inheritParams summarise_quality
#' @returns A character vector named by item, or `NULL`.
#' @noRd
list_missing_values <- function(columns) {
  codes <- lapply(columns, function(item_columns) {
    unique(unlist(lapply(item_columns, function(column) {
      index <- which(is.na(column$value))
      index <- index[is.na(column$problem[index] %||% NA)]
      if (all(is.na(get_distinct_values(column)[index]), is.na(column$labels[index]))) return(NULL)
      code <- get_column_text(column, index)
      spec <- column$rule
      label <- column$labels[index] %||% as.character(spec$label)[match_codes(code, spec$code)]
      setdiff(format_codes(code, label), c(NA, "NA"))
    })))
  })
  unlist_by_name(codes)
}

format_problems <- function(counts) {
  if (nrow(counts) == 0) return("No value was rejected or in conflict.")
  kinds <- tapply(counts$count, counts$key$problem, sum)
  names <- sub("conflict", "in conflict", sub("no id", "blank id", names(kinds)))
  sprintf(
    "%s %s not accepted: %s.", format_count(sum(kinds), "value"),
    if (sum(kinds) == 1) "was" else "were",
    format_enumeration(paste(format_thousands(as.vector(kinds)), names))
  )
}

#' Say what was read, and signal each diagnostic
#' @inheritParams summarise_quality
#' @param options A list from `new_import_options()`.
#' @noRd
report_import <- function(metadata, columns, skipped, diagnostics, options) {
  collect <- function(get_field) unlist_by_name(lapply(columns, \(x) unlist(lapply(x, get_field))))
  ambiguous <- collect(function(column) column$value_labels$ambiguous[is.null(column$rule)])
  warn_ambiguous_codes(ambiguous[!duplicated(names(ambiguous))], ambiguous_label_remedy)
  unified_columns <- unique(names(Filter(isTRUE, collect(function(column) column$is_unified))))
  for (diagnostic in diagnostics) signal_diagnostic(diagnostic, options$strict)
  for (rows in split(skipped, factor(skipped$what, unique(skipped$what)))) {
    signal_message(
      "skipped_row",
      c(i = "Skipped the {rows$what[1]} in {format_enumeration(unique(rows$source))}.")
    )
  }
  quality <- metadata$quality
  has_problems <- nrow(metadata$problems) > 0
  changes <- c(
    format_missing_codes(quality$missing_values), format_unified_spellings(unified_columns)
  )
  if (options$strict && !has_problems && length(c(quality$unknown, changes)) == 0) {
    return(invisible())
  }
  signal_plain_message("read", c(
    sprintf(
      "Read %s from %s. %s", format_count(quality$rows, "row"),
      format_count(quality$files, "table"), format_problems(quality$problems)
    ),
    i = if (has_problems) "`cohort_problems()` lists them, with their files and rows.",
    rlang::set_names(as.character(changes), "i"),
    i = if (length(quality$unknown) > 0) {
      sprintf(
        "Not in the codebook, so neither checked nor features: %s.",
        format_enumeration(quality$unknown)
      )
    },
    i = if (length(quality$unfound) > 0) {
      sprintf("Features that no file has: %s.", format_enumeration(quality$unfound))
    }
  ))
}
