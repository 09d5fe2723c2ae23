# Signs that valid values still make a wrong cohort: repeat visits, split ids and undeclared codes.

#' @param kind A string: the end of the condition's class.
#' @param text,remedy Strings for the user, which may name ids, values and files.
#' @param summary A string for reports, which names none of those.
#' @param is_fatal,is_lossless Flags: an analysis would be wrong, or nothing was lost.
#' @noRd
new_diagnostic <- function(kind, text, remedy, summary = text, is_fatal = FALSE,
                           is_lossless = FALSE) {
  list(
    kind = kind, text = text, remedy = remedy, summary = summary, is_fatal = is_fatal,
    is_lossless = is_lossless
  )
}

signal_diagnostic <- function(diagnostic, strict) {
  if (diagnostic$is_fatal && strict) {
    signal_error(diagnostic$kind, c(
      "{diagnostic$text}", i = "{diagnostic$remedy}",
      i = "To go on as things are, call {.fn read_cohort} first and pass its result."
    ))
  }
  # Rows that were kept apart may be just what the analysis wants, with `group`.
  signal <- if (strict && diagnostic$is_lossless) signal_message else signal_warning
  signal(diagnostic$kind, c("{diagnostic$text}", i = "{diagnostic$remedy}"))
}

#' @param data A tibble: the cohort.
#' @param columns A list from `decode_columns()`.
#' @param tables A list from `assign_row_indices()`.
#' @param problems A tibble.
#' @param keys A list: the `id` and `visit` columns, and whether rows `merge`.
#' @param options A list from `new_import_options()`.
#' @noRd
run_diagnostics <- function(data, columns, tables, problems, keys, options) {
  ids <- if (!is.null(keys$id)) data[[keys$id]]
  features <- get_default_features(names(data), c(keys, list(codebook = options$codebook)))
  undeclared <- setdiff(features, options$index$item)
  # REDCap's dictionaries give few fields a range, and list none of a project's missing codes.
  unbounded <- Filter(function(name) {
    spec <- columns[[name]][[1]]$rule
    identical(spec$type, "continuous") && anyNA(get_recoded_range(spec))
  }, intersect(features, names(columns)))
  Filter(Negate(is.null), list(
    if (keys$merge) {
      diagnose_repeat_visits(columns, tables, problems, features, nrow(data))
    } else if (options$merge) {
      diagnose_repeated_ids(ids, keys$id)
    },
    if (keys$merge) diagnose_similar_ids(ids),
    diagnose_shifted_scales(columns[features], tables),
    diagnose_sentinels(data[c(if (!options$strict) undeclared, unbounded)], columns),
    if (!options$strict) diagnose_untyped_columns(data[undeclared])
  ))
}

diagnose_repeat_visits <- function(columns, tables, problems, features, size) {
  if (!anyDuplicated(unlist(lapply(tables, `[[`, "to")))) return(NULL)
  conflicts <- problems[problems$problem == "conflict", ]
  subjects <- length(unique(conflicts$to[conflicts$item %in% features]))
  words <- split_name_words(names(columns))
  named <- matches_pattern(words, visit_pattern)
  is_date <- vapply(columns, function(item_columns) inherits(item_columns[[1]]$value, "Date"), NA)
  is_date <- (is_date | is_date_name(names(columns))) &
    !matches_pattern(words, "\\b(birth|dob|born)")
  # Instruments are often given on different days, so dates count only within a file.
  differs <- function(item_columns) !is.null(merge_columns(item_columns, tables, size)$conflicts)
  marker <- Find(function(j) {
    any(vapply(if (named[j]) columns[j] else lapply(columns[[j]], list), differs, NA))
  }, c(which(named), which(is_date)))
  is_frequent <- subjects >= max(2, size / 5)
  if (is.null(marker) && !is_frequent) return(NULL)
  marker <- names(columns)[marker]
  text <- sprintf(
    "The data seem to hold repeat visits%s. Merging them left conflicts for %s.",
    if (length(marker) > 0) sprintf(", as %s varies within a subject", marker) else "",
    format_count(length(unique(conflicts$to)), "subject")
  )
  remedy <- if (length(marker) > 0) {
    sprintf("To keep the visits apart, add %s to `visit`.", encodeString(marker, quote = "\""))
  } else {
    paste(
      "Name the visit's column in `visit`, or \".source\" if each file is one.",
      "If sites reuse ids, make them distinct."
    )
  }
  new_diagnostic("repeat_visits", text, remedy, is_fatal = is_frequent || subjects > 1)
}

diagnose_repeated_ids <- function(ids, id) {
  repeats <- sum(duplicated(ids, incomparables = NA))
  if (repeats == 0) return(NULL)
  text <- sprintf(
    "%s repeats in %s, as it would with repeat visits. They were kept as separate rows.",
    id, format_count(repeats, "row")
  )
  remedy <- "Give `id` to merge them, and `visit` to tell visits apart."
  new_diagnostic("repeat_visits", text, remedy, is_lossless = TRUE)
}

diagnose_similar_ids <- function(ids) {
  ids <- unique(ids[!is.na(ids)])
  keys <- stringi::stri_replace_all_regex(
    stringi::stri_trans_tolower(ids, "en"), "(?<![0-9])0+(?=[0-9])|[.,]0+$|\\s+", ""
  )
  duplicate_index <- anyDuplicated(keys)
  if (duplicate_index == 0) return(NULL)
  summary <- sprintf(
    "%s differed from another only in leading zeros, letter case or spaces, and stayed apart.",
    format_count(sum(duplicated(keys)), "id")
  )
  example <- encodeString(ids[c(match(keys[duplicate_index], keys), duplicate_index)], quote = "\"")
  new_diagnostic(
    "similar_ids", sprintf("%s One pair is %s.", summary, format_enumeration(example)),
    "If they are the same people, spell the ids alike. Spreadsheets drop leading zeros.", summary,
    is_fatal = sum(duplicated(keys)) > 1
  )
}

diagnose_sentinels <- function(data, columns) {
  data <- Filter(rlang::is_bare_numeric, unclass(data))
  descriptions <- unlist(Map(function(x, item_columns) {
    x <- as.double(x)
    distinct_values <- distinct_values_cpp(x)$values
    distinct_values <- distinct_values[is.finite(distinct_values)]
    values <- if (length(distinct_values) > 1) {
      outliers <- find_isolated_outliers(x, distinct_values)$values
      union(find_sentinel_codes(x, distinct_values), outliers)
    }
    endpoints <- if (is.null(item_columns[[1]]$rule)) {
      c(NA, NA)
    } else {
      get_recoded_range(item_columns[[1]]$rule)
    }
    values <- values[is.na(endpoints[1 + (values > stats::median(distinct_values))])]
    values <- setdiff(
      values, unlist(lapply(item_columns, function(column) column$value_labels$value))
    )
    if (length(values) > 0) format_enumeration(format_number(values))
  }, data, columns[names(data)]))
  if (length(descriptions) == 0) return(NULL)
  new_diagnostic(
    "lone_value",
    sprintf(
      "Some values stand apart from their column's scores: %s.",
      format_enumeration(paste(descriptions, "in", names(descriptions)))
    ),
    "They were kept. List any missing code in a codebook, which `draft_codebook()` starts.",
    sprintf("Values stood apart from the scores in %s.", format_enumeration(names(descriptions)))
  )
}

# Numbers that a few words have kept as text, and dates that could be several days.
diagnose_untyped_columns <- function(data) {
  examples <- unlist(Map(find_untyped_value, data, names(data), is_date_name(names(data))))
  if (length(examples) == 0) return(NULL)
  new_diagnostic(
    "untyped_column",
    sprintf(
      "Some columns could not be read as numbers or dates, and were kept as typed: %s.",
      format_enumeration(
        sprintf("%s (as in %s)", names(examples), encodeString(examples, quote = "\""))
      )
    ),
    "Correct those cells, or give the item's `type` and any `date_order` in a codebook.",
    sprintf("Not read as numbers or dates: %s.", format_enumeration(names(examples)))
  )
}

find_untyped_value <- function(x, name, has_date_name) {
  if (rlang::is_bare_numeric(x) && has_date_name) {
    distinct_values <- distinct_values_cpp(as.double(x))$values
    return(if (is_numeric_date(distinct_values, name)) format_number(distinct_values[1]))
  }
  if (!is.character(x) || is_code_name(name)) return(NULL)
  counts <- count_values(x)
  sample <- utils::head(counts$key, 20)
  if (sum(is_date_text(sample) & !matches_pattern(sample, ":")) > length(sample) / 2) {
    return(sample[1])
  }
  utils::head(counts$key[is_word_among_numbers(counts$key, counts$count)], 1)
}
