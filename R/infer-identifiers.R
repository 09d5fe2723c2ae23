# Which columns are identifiers, dates or free text, and so are no measurements.

max_nominal_levels <- 100
max_family_size <- 5
# A column named ID with fewer values than this may be a diagnosis of intellectual disability.
min_subject_count <- 5

#' Whether a column's name says that it identifies the subject
#' @param name A character vector.
#' @noRd
is_id_name <- function(name) {
  subject_words <- "u?subject|u?subj|patient|pat|pt|participant|record|case|person|respondent"
  matches_pattern(
    split_name_words(name), "^(id|identifier|guid|mrn|pid|seqn|subject|subj|participant|patient)$",
    sprintf("^(src )?(%s|child|study) ?id$", subject_words),
    sprintf("^(%s) ?(key|no|nr|num|number|code)$", subject_words)
  )
}

#' Whether a name says that the column identifies anything: a subject, a sample or an address
#' @inheritParams is_id_name
#' @noRd
is_identifier_name <- function(name) {
  is_id_name(name) | matches_pattern(
    split_name_words(name), "^id\\b", "^(record|case)$",
    "\\b(id|identifier|mrn|guid|uuid|ssn|name|surname|initials|barcode|accession)$",
    "\\b(e ?mail|(zip|post|postal) ?code|zip)$",
    "\\b(nhs|hospital|chart|record|account|sample|specimen|serial|(tele)?phone) ?(no|nr|number)$"
  )
}

# Names that are as often a subscale's or a substance's, so the values have to agree.
is_cluster_name <- function(name) {
  words <- split_name_words(name)
  matches_pattern(
    words, "^(family|fam|household|dyad|couple|pair|twin pair|pedigree)( ?(no|nr|code))?$"
  ) |
    (matches_pattern(words, "id$") &
       !matches_pattern(words, "(oid|acid|lipid|fluid|covid|valid|paid|\\baid|\\bmid)$"))
}

#' What each name says that its column identifies
#' @inheritParams is_id_name
#' @returns A character vector of `"subject"`, `"other"`, `"cluster"` or `""`.
#' @noRd
classify_identifier_names <- function(name) {
  kinds <- c("", "cluster")[1 + is_cluster_name(name)]
  is_identifier <- is_identifier_name(name)
  replace(kinds, is_identifier, c("other", "subject")[1 + is_id_name(name[is_identifier])])
}

is_measurement_name <- function(name) {
  is_total_name(name) | matches_pattern(split_name_words(name), paste0(
    "\\b(age|income|salary|cost|price|usd|eur|gbp|count|volume|vol|weight|height|score|steps|",
    "days|years|time|duration|dose|load|level|kcal)\\b"
  ))
}

# Leading zeros, or more digits than a double holds.
has_id_digits <- function(text) any(grepl("^(0[0-9]+|[0-9]{16,})$", text))

#' Why a column is not a feature, or `NULL` if it can be one
#' @param values A vector from `get_column_values()`, with at least one observed value.
#' @param name A string.
#' @param is_named A flag: the user named the column, so only what no model can use is excluded.
#' @param name_kind A string from `classify_identifier_names()`.
#' @param distinct A list from `distinct_values_cpp()`, for numbers.
#' @returns `"date"`, `"identifier"`, `"free text"` or `NULL`.
#' @noRd
infer_exclusion <- function(values, name, is_named = FALSE,
                            name_kind = classify_identifier_names(name),
                            distinct = distinct_values_cpp(values)) {
  if (is.character(values)) {
    return(infer_text_exclusion(values[!is.na(values)], name, is_named, name_kind))
  }
  if (is_named) return(NULL)
  if (is_numeric_date(distinct$values, name)) return("date")
  is_identifier <- distinct$whole && is_numeric_identifier(values, distinct$values, name, name_kind)
  if (is_identifier) "identifier"
}

#' @param extremes A double vector: the lowest and highest distinct values, ascending.
#' @inheritParams infer_exclusion
#' @noRd
is_numeric_identifier <- function(values, extremes, name, name_kind) {
  if (has_identifier_name(name_kind, length(extremes), length(values))) return(TRUE)
  if (length(extremes) < 20) return(FALSE)
  endpoints <- range(extremes)
  # Record numbers share their leading digits, as no measurement does.
  is_numbering <- all(endpoints[1] >= 1e5, diff(endpoints) < 0.15 * endpoints[1]) ||
    is_serial(values, endpoints) ||
    (name_kind == "cluster" && has_small_groups(values[!is.na(values)], 25))
  is_numbering && !is_measurement_name(name)
}

#' Whether a column has an identifier's name, and enough distinct values to be one
#' @inheritParams infer_exclusion
#' @param distinct_count,row_count Whole numbers.
#' @noRd
has_identifier_name <- function(name_kind, distinct_count, row_count) {
  min_count <- switch(name_kind, subject = min_subject_count, other = max_ordinal_span + 1, NA)
  isTRUE(distinct_count >= min(min_count, row_count))
}

has_small_groups <- function(values, min_count) {
  count <- vctrs::vec_unique_count(values)
  count >= min_count && length(values) <= max_family_size * count
}

#' Whether whole numbers number the rows, or blocks of rows
#' @param values A double vector.
#' @param endpoints A double vector: its range.
#' @noRd
is_serial <- function(values, endpoints) {
  if (anyNA(values)) return(FALSE)
  if (diff(endpoints) < 1.5 * length(values) && !anyDuplicated(values)) return(TRUE)
  if (is.unsorted(values)) return(FALSE)
  sizes <- rle(values)$lengths
  if (all(sizes == 1)) return(endpoints[1] >= 1000)
  all(sizes == sizes[1]) || (length(sizes) >= 50 && length(sizes) == diff(endpoints) + 1)
}

#' @param observed A character vector without missing values.
#' @inheritParams infer_exclusion
#' @noRd
infer_text_exclusion <- function(observed, name, is_named, name_kind) {
  counts <- count_values(observed)
  sample <- utils::head(counts$key, 1000)
  if (mean(is_date_text(sample)) > 0.8) return("date")
  level_count <- length(counts$key)
  is_unique <- level_count == length(observed)
  has_many_levels <- level_count > max_ordinal_span
  if (!is_named && has_identifier_name(name_kind, level_count, length(observed))) {
    return("identifier")
  }
  is_scattered <- any(
    level_count > max_nominal_levels, is_unique && level_count >= 10,
    has_many_levels && level_count > length(observed) / 2,
    !is_named && has_many_levels && has_small_groups(observed, 0),
    !is_named && is_free_text(counts$key, counts$count, name)
  )
  if (is_scattered) if (any(grepl(" ", sample, fixed = TRUE))) "free text" else "identifier"
}

#' Notes of which many are the same, such as "none", and the others each belong to one patient
#' @param text,counts Vectors: the distinct values, and how many rows have each.
#' @inheritParams infer_exclusion
#' @noRd
is_free_text <- function(text, counts, name) {
  is_rare <- counts < max_family_size
  is_sentence <- stringi::stri_count_fixed(text, " ") >= 2
  notes <- "\\b(notes?|comments?|remarks?|narrative|specify|(free ?)?text|address)\\b"
  sum(counts == 1 & is_sentence) > length(text) / 2 ||
    (any(is_rare | is_sentence) && matches_pattern(split_name_words(name), notes))
}

#' The column whose repeating values tell which rows belong together, or `NULL`
#' @param data A data frame.
#' @param subject_only A flag: a family's identifier does not count.
#' @noRd
infer_group_column <- function(data, subject_only = FALSE) {
  names <- names(data)
  is_subject <- is_id_name(names)
  others <- if (!subject_only) names[!is_subject & nzchar(classify_identifier_names(names))]
  Find(function(name) {
    if (!is_atomic_column(data[[name]])) return(FALSE)
    values <- get_column_values(data[[name]], name)
    observed <- values[!is.na(values)]
    # The id of a site or a doctor repeats too, but in larger groups, whose patients all count.
    anyDuplicated(observed) > 0 && identical(infer_exclusion(values, name), "identifier") &&
      (is_id_name(name) || has_small_groups(observed, 0))
  }, c(
    names[is_subject], others[!matches_pattern(split_name_words(others), "name|initials|zip|code$")]
  ))
}
