# Whether coded values are ordinal, nominal or continuous.

max_ordinal_span <- 12
max_magnitude <- 1e100

is_integer_valued <- function(x) all(x == trunc(x))

#' Whether unlabelled numbers are the points of an ordinal scale
#' @param values A double vector of distinct values, ascending.
#' @noRd
is_ordinal_run <- function(values) {
  span <- values[length(values)] - values[1] + 1
  span <= max_ordinal_span && length(values) >= 0.6 * span && is_integer_valued(values)
}

# Diagnoses and demographic groups, whose codes have no order.
is_grouping <- function(item, label) {
  groups <- "sex|gender|race|ethnicity|diagnosis|site|centre|center"
  subject_prefix <- "((sub\\w+|child|patient|pt|participant|dem\\w*|birth|bio\\w*|study|primary) )"
  words <- split_name_words(item)
  named <- matches_pattern(
    words, sprintf("^%s*(%s|group|arm|cohort|clinic|dataset)\\b", subject_prefix, groups),
    "\\b(gender|race|ethnic\\w*|diagnos\\w*|diag|dx|marital|handedness|country|nationality)\\b"
  )
  # These words also start the names of symptoms, such as sex_drive and arm_pain.
  is_symptom <- matches_pattern(words, "^(sex|group|arm|site) (?!at|of|birth|id|name|code|\\d)")
  pattern <- sprintf("^(\\w+('s)? )?(%s)(( (at|of|assigned|recorded) |\\W*\\().*|\\W*)$", groups)
  (named & !is_symptom) | matches_pattern(normalise_case(label), pattern)
}

#' Whether coded answers are points on a scale
#' @inheritParams infer_level_type
#' @noRd
is_scale <- function(levels, is_shared) {
  codes <- as_number(levels$code)
  labels <- normalise_case(levels$label)
  is_graded <- matches_pattern(labels, intensity_words, "\\b(none|not)\\b")
  is_isolated <- is_isolated_code(
    codes, is_sentinel_number(codes) & !matches_pattern(labels, intensity_words)
  )
  if (any(is_isolated & !is.na(labels)) || any(matches_pattern(labels, "^others?\\b"))) {
    return(FALSE)
  }
  is_conventional <- length(codes) <= max_ordinal_span && (is_shared || min(codes) <= 0)
  is_conventional || anyNA(labels) || mean(is_graded) > 1 / 3
}

#' @param levels A list of `code` and `label`: an item's answers, without its missing codes.
#' @param is_shared A flag: other items have the same answers.
#' @noRd
infer_level_type <- function(levels, is_shared) {
  codes <- as_number(levels$code)
  if (anyNA(codes) || anyDuplicated(codes)) return("nominal")
  if (length(codes) <= 2) return(if (all(abs(diff(codes)) == 1)) "binary" else "ordinal")
  if (!is_scale(levels, is_shared)) return("nominal")
  if (length(codes) > max_ordinal_span && anyNA(levels$label)) "continuous" else "ordinal"
}

#' Spell labels that differ only in letter case, spacing or full stops in their modal way
#' @param text A character vector.
#' @param counts A numeric vector: how many rows have each.
#' @returns `text`, with `NA` for the words that stand for a missing value.
#' @noRd
unify_spellings <- function(text, counts) {
  text[is_missing_word(text)] <- NA
  keys <- ifelse(matches_pattern(text, "[0-9]"), normalise_case(text), normalise_name(text))
  # Letter case is the meaning in genotypes such as Aa, and where the alphabet supplies the codes.
  distinct_keys <- unique(keys[!is.na(keys)])
  is_alphabet <- length(distinct_keys) > 10 && all(nchar(distinct_keys) == 1)
  is_genotype <- all(matches_pattern(distinct_keys, "^(\\p{L})[/|]?\\1$"))
  if (is_alphabet || is_genotype) return(text)
  group <- vctrs::vec_group_id(text)
  by_frequency <- order(-rowsum(as.double(counts), group)[group])
  text[by_frequency][match(keys, keys[by_frequency])]
}

#' The changes that `unify_spellings()` made, as a sentence or `NULL`
#' @param columns A character vector: the columns in which it made any.
#' @noRd
format_unified_spellings <- function(columns) {
  if (length(columns) == 0) return(NULL)
  sprintf(
    "Labels that differ only in letter case or spacing were merged in %s.",
    format_enumeration(columns)
  )
}
