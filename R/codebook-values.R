# Sorts the values that a dictionary allows into levels, missing codes and a range.

#' An item's allowed values, as the codebook's `value_columns`, and its `.ambiguous` codes
#' @param code A character vector: the single values that are allowed.
#' @param labels A character vector, named by code. It may label values within `spans`.
#' @param spans A list of double vectors `from` and `to`, or `NULL`.
#' @param is_integer A flag: the spans hold only whole numbers.
#' @param excluded A double vector: values in the spans that are not allowed.
#' @param categorical A flag: no unlabelled code is a missing code.
#' @noRd
describe_values <- function(code = character(), labels = character(), spans = NULL,
                            is_integer = FALSE, excluded = double(), categorical = FALSE) {
  spans <- merge_spans(spans)
  label_codes <- as_number(names(labels))
  is_in_span <- outer(label_codes, spans$from, `>=`) & outer(label_codes, spans$to, `<=`)
  labelled <- colSums(is_in_span, na.rm = TRUE)
  short <- is_integer & spans$to - spans$from < pmax(max_ordinal_span, labelled)
  list_integers <- function(from, to) if (ceiling(from) <= to) ceiling(from):floor(to)
  enumerated <- setdiff(unlist(Map(list_integers, spans$from[short], spans$to[short])), excluded)
  spans <- lapply(spans, `[`, !short)
  in_span <- rowSums(is_in_span[, !short, drop = FALSE], na.rm = TRUE) > 0
  is_textual <- has_textual_codes(code)
  allowed <- normalise_codes(c(format_number(enumerated), code, names(labels)[in_span]), is_textual)
  code <- union(allowed, normalise_codes(as.character(names(labels)), is_textual))
  number <- as_number(code)
  if (!anyNA(number)) code <- code[order(number)]
  label <- unname(labels[match(code, normalise_codes(names(labels), is_textual))])
  decisions <- infer_missing_codes(code, label, spans, categorical)
  is_missing_code <- decisions$is_missing
  # A note may label a code that the item does not allow, which counts only as a missing code.
  is_level <- !is_missing_code & code %in% allowed
  c(
    list(
      levels = format_list(code[is_level], label[is_level]),
      missing = format_list(code[is_missing_code], label[is_missing_code]),
      .ambiguous = format_ambiguous_codes(code, label, decisions)
    ),
    describe_range(spans, is_integer, excluded)
  )
}

merge_spans <- function(spans) {
  if (length(spans$from) == 0) return(list(from = double(), to = double()))
  from <- sort(spans$from)
  to <- cummax(spans$to[order(spans$from)])
  starts <- c(TRUE, from[-1] > to[-length(to)])
  list(from = from[starts], to = to[c(starts[-1], TRUE)])
}

describe_range <- function(spans, is_integer, excluded) {
  last <- length(spans$from)
  if (last == 0) {
    return(list(lower = NA_real_, upper = NA_real_, whole = FALSE, excluded = NA_character_))
  }
  between <- sprintf(
    "between %s and %s", format_number(spans$to[-last]), format_number(spans$from[-1])
  )
  excluded <- excluded[excluded >= spans$from[1] & excluded <= spans$to[last]]
  list(
    lower = spans$from[1], upper = spans$to[last], whole = is_integer,
    excluded = format_list(c(format_number(excluded), between))
  )
}
