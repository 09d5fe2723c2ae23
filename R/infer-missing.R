# Which words and codes stand for a missing value. Nothing else in the package decides that.

missing_words <- c(
  "na", "n/a", "#n/a", "n.a.", "nan", "null", ".", "unk", "nask", "asku", "navu",
  "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"
)
# REDCap's predefined missing data codes, which are HL7's null flavours. No dictionary lists them.
redcap_missing_codes <- c(
  "NI", "INV", "UNK", "NASK", "ASKU", "NAV", "MSK", "NA", "NAVU", "NP", "QS", "QI", "TRC", "UNC",
  "DER", "PINF", "NINF", "OTH"
)

nonresponse_phrases <- paste0(
  "n/a|na|dk|unknown|inapplicable|(don.?t|do not|does not|doesn.t) know|",
  "no (answer|data|information)|(system|user) missing|missing (data|value|answer|response)s?|",
  "not (applicable|known|asked|answered|reported|recorded|collected|available|assessed|",
  "administered|ascertained|stated|evaluated|measured|tested|rated)|",
  "(refus\\w+|declin\\w+|prefer\\w* not|rather not)( to)? (answer|say|respond|state|disclose)"
)
# These are non-response on most scales, and answers on a few.
polysemous_words <- "missing|refused|refusal|declined"
# These are answers unless their code is apart from the scale, as "No response" to a treatment is.
nonresponse_hints <- paste0(
  "\\b(refus|declin|missing|unknown|skip|omit|unsure|unable|can.?not|can.t|invalid|blank|",
  "unavailable|undetermined|unanswered|uncod|not (sure|done|in universe|specified|determined)|",
  "no (response|opinion)|(does|did)( not|n.t) apply|", nonresponse_phrases, "\\b)"
)
# Scales of change, uptake and dentition, on which the polysemous words are answers.
outcome_words <- paste0(
  "\\b(improv|stable|unchanged|no change|same|better|worse|increas|accept|consent|agreed|enrolled|",
  "approved|took|taken|given|attended|completed|complied|received|ate\\b|eaten|decayed|intact)"
)
intensity_words <- paste0(
  "\\d|\\b(never|rarely|seldom|sometimes|often|always|mild\\w*|moderate\\w*|severe\\w*|slight\\w*|",
  "little|somewhat|very|extreme\\w*|(dis)?agree|poor|fair|good|low|high|less|more|worse|worst|",
  "better|best|daily|weekly|absent)\\b"
)

is_missing_word <- function(text) normalise_case(text) %in% missing_words

#' Text that is a missing value among numbers or dates, but could be a category elsewhere
#' @param text A character vector.
#' @noRd
is_missing_marker <- function(text) {
  normalised <- normalise_case(text)
  normalised %in% c(missing_words, "-", "--", "?", "\u2013", "\u2014") |
    text %in% redcap_missing_codes |
    matches_pattern(
      normalised, sprintf("^(%s|%s|not done)$", nonresponse_phrases, polysemous_words)
    )
}

#' Whether labels are one of `phrases`, alone or before a qualifier such as "(no speech)"
#' @param label A character vector.
#' @param phrases A string: a regular expression.
#' @noRd
matches_phrase <- function(label, phrases) {
  suffix <- "\\s*$|\\s*[/(\\[,;:.)]|\\s+([-\u2013]|or\\b)"
  matches_pattern(normalise_case(label), sprintf("^\\W*(%s)(%s)", phrases, suffix))
}

is_nonresponse_label <- function(label) {
  matches_phrase(label, nonresponse_phrases) |
    matches_pattern(
      normalise_case(label), "^(not applicable|n/a|not asked|(don.?t|do not) know)\\b"
    )
}

#' Whether numbers have the form of a sentinel: negative, or such as 8, 97, 666 and 998
#' @param x A double vector.
#' @noRd
is_sentinel_number <- function(x) {
  !is.na(x) & (x < 0 | grepl("^([789]+|9+[56]|555+|666+)$", format_number(x)))
}

#' Which candidates neither lie within the scale nor continue its spacing
#' @param values A double vector of distinct codes, with `NA` for any that is not a number.
#' @param is_candidate A logical vector: the codes that could be sentinels.
#' @param spans A list of double vectors `from` and `to`: ranges of other valid values.
#' @noRd
is_isolated_code <- function(values, is_candidate, spans = NULL) {
  is_candidate <- is_candidate & !is.na(values)
  in_span <- vapply(values, function(value) any(value >= spans$from & value <= spans$to), NA)
  candidates <- values[is_candidate & !in_span]
  scale <- sort(c(setdiff(values, candidates), spans$from, spans$to))
  if (length(scale) == 0) {
    scale <- if (any(candidates >= 0)) min(candidates[candidates >= 0]) else max(candidates, -Inf)
  }
  is_discrete <- length(spans$from) == 0
  for (value in sort(candidates[candidates > scale[1]])) {
    is_enclosed <- any(scale > value & scale <= 3 * abs(value))
    if (is_enclosed || continues_scale(scale[scale < value], value, is_discrete)) {
      scale <- sort(c(scale, value))
    }
  }
  below <- sort(candidates[candidates < scale[1]], decreasing = TRUE)
  if (all(-scale[scale > 0] %in% below)) scale <- sort(c(scale, intersect(below, -scale)))
  for (value in setdiff(below, scale)) {
    if (continues_scale(rev(-scale), -value, is_discrete)) scale <- c(value, scale)
  }
  values %in% setdiff(candidates, scale)
}

#' @param scale A double vector, ascending.
#' @param value A number above them.
#' @param is_discrete A flag: `scale` lists every valid value, so its spacing has a meaning.
#' @noRd
continues_scale <- function(scale, value, is_discrete) {
  step <- value - scale[length(scale)]
  previous_steps <- if (is_discrete) rev(diff(scale))
  step <= 1 || sum(previous_steps == step) >= min(2, max(1, length(previous_steps))) ||
    identical(previous_steps[1:2], step / c(2, 4))
}

#' Decide from an item's whole scale which of its codes are missing codes
#' @param code,label Character vectors. A label may be `NA`.
#' @inheritParams is_isolated_code
#' @param categorical A flag: no unlabelled code is a missing code.
#' @returns A list of logical vectors: `is_missing`, and whether that decision `is_ambiguous`.
#' @noRd
infer_missing_codes <- function(code, label, spans = NULL, categorical = FALSE) {
  number <- as_number(code)
  # Among numbers, a code that is a word is its own label.
  is_word <- is.na(number) & (any(!is.na(number)) || length(spans$from) > 0)
  is_missing <- is_nonresponse_label(label) | (is_word & is.na(label) & is_missing_marker(code))
  text <- normalise_case(label)
  is_sentinel <- is_sentinel_number(number)
  has_hint <- matches_pattern(text, nonresponse_hints)
  is_candidate <- has_hint | (is_sentinel & !(categorical & is.na(label)))
  is_isolated <- is_isolated_code(replace(number, is_missing, NA), is_candidate, spans)
  is_response <- !is_missing & !is_isolated & !has_hint
  # A measurement may have labels for its sentinels alone.
  if (!any(is_response) && length(spans$from) == 0) is_isolated <- is_isolated | is_sentinel
  is_isolated <- is_isolated & !is_missing
  # Without a label, a code such as 555 is only suspected.
  is_suspected <- is_isolated & is.na(label) & number > 0 & !matches_pattern(code, "^[789]+$")
  is_missing <- is_missing | (is_isolated & !is_suspected & (is.na(label) | has_hint))
  is_response <- is_response & !is_isolated
  is_undecided <- is_isolated & !is_missing & !is_suspected
  unknown <- classify_sentinel_labels(number, text, is_undecided, is_response, spans)
  polysemous <- classify_polysemous_labels(number, text, has_hint & !is_missing, is_response)
  Map(
    function(...) Reduce(`|`, list(...)),
    list(is_missing = is_missing, is_ambiguous = is_suspected), unknown, polysemous
  )
}

#' Isolated sentinels whose label has no known word, such as `999 = Equipment failure`
#' @param number,text Vectors: every code's number, and its label in lower case.
#' @param is_undecided,is_response Logical vectors: the codes to decide, and the valid responses.
#' @inheritParams is_isolated_code
#' @noRd
classify_sentinel_labels <- function(number, text, is_undecided, is_response, spans) {
  responses <- text[is_response & !is.na(text)]
  is_scale_end <- matches_pattern(text, intensity_words, "^others?\\b") |
    (length(responses) == 1 & (number %in% 7:9 | -number %in% number[is_response & !is.na(text)]))
  is_undecided <- is_undecided & !is_scale_end
  is_missing <- is_undecided & (number < 0 | length(spans$from) > 0 | length(responses) < 2)
  is_graded <- sum(matches_pattern(responses, intensity_words)) > length(responses) / 2
  list(is_missing = is_missing, is_ambiguous = is_missing | (is_undecided & is_graded))
}

#' Labels such as "Declined" and "Refused food", whose codes continue the scale
#' @inheritParams classify_sentinel_labels
#' @noRd
classify_polysemous_labels <- function(number, text, is_undecided, is_response) {
  responses <- text[is_response]
  codes <- number[is_response & !is.na(number)]
  is_interior <- !is.na(number) & number > min(codes, Inf) & number < max(codes, -Inf)
  is_binary <- length(number) == 2 && sum(!is.na(responses)) == 1 && isTRUE(abs(diff(number)) == 1)
  is_undecided <- is_undecided & !any(matches_pattern(responses, outcome_words)) & !is_binary
  is_whole_label <- matches_phrase(text, polysemous_words)
  is_negative <- !is.na(number) & number < 0 & all(codes >= 0)
  is_missing <- is_undecided & (is_negative | (is_whole_label & !is_interior))
  is_questionnaire <- all(is.na(responses)) ||
    any(matches_pattern(responses, intensity_words, "^(yes|no|true|false|male|female)$"))
  is_ambiguous <- ifelse(
    is_missing, !is_questionnaire & !is_negative & !startsWith(text, "missing"),
    is_whole_label |
      (!is_interior & matches_pattern(text, sprintf("^(%s|unknown)\\b", polysemous_words)))
  )
  list(is_missing = is_missing, is_ambiguous = is_undecided & is_ambiguous)
}

#' Codes as messages and reports show them, such as `9 (Refused)`
#' @param code,label Character vectors. Either may be `NA`.
#' @noRd
format_codes <- function(code, label) {
  as.character(ifelse(
    is.na(label), code, ifelse(is.na(code) | code == label, label, sprintf("%s (%s)", code, label))
  ))
}

#' The ambiguous decisions about one item as a string, or `NA`
#' @inheritParams infer_missing_codes
#' @param decisions A list from `infer_missing_codes()`.
#' @noRd
format_ambiguous_codes <- function(code, label, decisions) {
  if (!any(decisions$is_ambiguous)) return(NA_character_)
  meaning <- ifelse(decisions$is_missing, "as missing", "as an answer")
  toString(paste(format_codes(code, label), meaning)[decisions$is_ambiguous])
}

#' @param ambiguous A character vector from `format_ambiguous_codes()`, named by item.
#' @param remedy A string.
#' @noRd
warn_ambiguous_codes <- function(ambiguous, remedy) {
  ambiguous <- ambiguous[!is.na(ambiguous)]
  if (length(ambiguous) == 0) return(invisible())
  signal_warning("ambiguous_code", c(
    "Some codes could be answers or missing codes. Read {format_by_code(ambiguous)}.",
    i = "{remedy}"
  ))
}

#' Each distinct code once, with the items that have it
#' @param codes A character vector, named by item.
#' @noRd
format_by_code <- function(codes) {
  items <- split(names(codes), factor(codes, unique(codes)))
  phrases <- paste(names(items), "in", vapply(items, format_enumeration, "", max_count = 4))
  if (length(phrases) > 100) phrases <- c(phrases[1:100], paste(length(phrases) - 100, "more"))
  paste(gsub("[[:cntrl:]]", " ", phrases), collapse = "; ")
}

format_missing_codes <- function(codes) {
  if (length(codes) > 0) paste0("Read as missing: ", format_by_code(codes), ".")
}
