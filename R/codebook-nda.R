# Data dictionaries of the NIMH Data Archive.

nda_fields <- list(
  item = "elementname", kind = "datatype", label = "elementdescription", range = "valuerange",
  notes = "notes", aliases = "aliases", applies = "condition"
)

#' @param fields A tibble of text, with the columns of `nda_fields`.
#' @param instrument A string: the structure's name.
#' @noRd
parse_nda_items <- function(fields, instrument) {
  check_named_items(fields$item)
  fields$kind <- normalise_case(fields$kind)
  untyped <- fields$item[is.na(fields$kind)]
  if (length(untyped) > 0) stop_item(untyped[1], "has no DataType")
  values <- map_distinct_rows(fields[c("kind", "range", "notes")], parse_nda_values)
  aliases <- stringi::stri_split_regex(fields$aliases, "\\s*[,;]\\s*", omit_empty = TRUE)
  new_items(
    fields$item, values,
    instrument = sub("[_ -]*definitions?$", "", instrument, ignore.case = TRUE),
    label = fields$label, applies = fields$applies,
    aliases = vapply(aliases, function(names) format_list(names[!is.na(names)]), ""),
    date_order = ifelse(fields$kind %in% "date", "mdy", NA_character_)
  )
}

parse_nda_values <- function(kind, range, notes) {
  entries <- blank_to_na(strsplit(range, ";", fixed = TRUE)[[1]])
  entries <- entries[!is.na(entries)]
  endpoints <- stringi::stri_match_first_regex(
    entries, "^(\\S*?)\\s*(?:::\\s*(\\S*)|(?<=\\d)\\s*\\+)$"
  )
  is_span <- !is.na(endpoints[, 1])
  declared <- blank_to_na(endpoints[is_span, 2:3])
  limits <- matrix(read_numbers(declared, "ValueRange", "the dictionary"), ncol = 2)
  note <- format_unapplied_limits(declared, limits)
  spans <- list(
    from = pmax(limits[, 1], -Inf, na.rm = TRUE), to = pmin(limits[, 2], Inf, na.rm = TRUE)
  )
  spans <- list(from = pmin(spans$from, spans$to), to = pmax(spans$from, spans$to))
  codes <- entries[!is_span]
  labels <- parse_nda_labels(notes, codes)
  is_number <- kind %in% c("integer", "float")
  # An entry such as NDAR* is a pattern, which any text may match.
  if (!is_number && (length(entries) == 0 || any(endsWith(codes, "*")))) {
    type <- if (kind %in% "date") "date" else "text"
    return(c(describe_values(labels = labels), type = type, note = note))
  }
  if (length(entries) == 0) spans <- list(from = -Inf, to = Inf)
  values <- describe_values(codes, labels, spans, is_integer = !kind %in% "float")
  c(values, type = NA_character_, note = note)
}

#' The `code = label` pairs in a note, as labels named by code
#' @param notes A string.
#' @param codes A character vector: the codes that the item lists, which need not be numbers.
#' @noRd
parse_nda_labels <- function(notes, codes) {
  if (is.na(notes)) return(character())
  words <- sprintf("\\Q%s\\E", codes[is.na(as_number(codes)) & !grepl("\\", codes, fixed = TRUE)])
  code <- paste(c("-?\\d+(?:\\.\\d+)?", words), collapse = "|")
  pairs <- stringi::stri_match_all_regex(notes, omit_no_match = TRUE, sprintf(
    "(?s)(?:^|[;,:.|/]\\s|[;,\\n])\\s*(%1$s)\\s*=(?!=)(.*?)(?=[;\\n]|,\\s*(?:%1$s)\\s*=|$)", code
  ))[[1]]
  # Branching logic or prose often follows the last label.
  tail <- "(?s)(\\s\\(*\\[[\\w()-]+\\]|\\s\\||//|/[\\s(]*\\w+\\s*[=!]=).*"
  labels <- blank_to_na(stringi::stri_replace_first_regex(pairs[, 3], tail, ""))
  rlang::set_names(labels, pairs[, 2])[!is.na(labels)]
}
