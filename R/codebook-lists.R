# The lists in a codebook's cells, such as "0 = Never | 1 = Often | 9".

max_span_length <- 10000
span_pattern <- "^(-?\\d+)\\s*(?:::?|\\.\\.|-|\u2013|to)\\s*(-?\\d+)$"
comma_pair_pattern <- "^(-?\\d+)\\s*[,:]\\s*([^=]*)$"
# While a list is split, its escaped characters hide as ones from Unicode's private use area.
list_escapes <- c("\\" = "\ue000", "|" = "\ue001", "=" = "\ue002")

#' Split lists into their entries
#' @param text A character vector, with `NA` for an empty list.
#' @param spans A flag: an entry such as `0::3` stands for the whole numbers that it covers.
#' @returns A list with, for each of `text`, a list of the entries' `code` and `label`.
#' @noRd
parse_lists <- function(text, spans = TRUE) {
  distinct <- unique(text)
  escaped <- stringi::stri_replace_all_fixed(
    distinct, paste0("\\", names(list_escapes)), list_escapes, vectorize_all = FALSE
  )
  entries <- stringi::stri_split_fixed(normalise_separators(escaped), "|")
  entry_index <- rep(seq_along(entries), lengths(entries))
  entries <- blank_to_na(as.character(unlist(entries)))
  entry_index <- entry_index[!is.na(entries)]
  entries <- entries[!is.na(entries)]

  endpoints <- stringi::stri_match_first_regex(entries, span_pattern)
  is_span <- spans & !is.na(endpoints[, 1])
  pairs <- stringi::stri_replace_first_regex(entries, comma_pair_pattern, "$1=$2")
  parts <- stringi::stri_split_fixed(pairs, "=", n = 2, simplify = NA)
  restored <- function(x) {
    blank_to_na(
      stringi::stri_replace_all_fixed(x, list_escapes, names(list_escapes), vectorize_all = FALSE)
    )
  }
  codes <- as.list(restored(parts[, 1]))
  codes[is_span] <- Map(
    expand_span, as.double(endpoints[is_span, 2]), as.double(endpoints[is_span, 3])
  )
  labels <- rep(replace(restored(parts[, 2]), is_span, NA), lengths(codes))
  entry_index <- factor(rep(entry_index, lengths(codes)), seq_along(distinct))
  lists <- Map(
    list, code = split(as.character(unlist(codes)), entry_index), label = split(labels, entry_index)
  )
  unname(lists)[match(text, distinct)]
}

# A list without bars may be typed with semicolons or commas.
normalise_separators <- function(text) {
  has_mark <- function(mark) stringi::stri_detect_fixed(text, mark)
  separator <- ifelse(has_mark(";"), ";", ifelse(has_mark("="), ",(?=\\s*-?\\w+\\s*=)", ","))
  ifelse(has_mark("|"), text, stringi::stri_replace_all_regex(text, separator, "|"))
}

expand_span <- function(from, to) {
  if (abs(to - from) >= max_span_length) {
    signal_error("too_large", c(
      "The span from {from} to {to} has over the limit of {format_thousands(max_span_length)}
       codes.",
      i = "Give a wide range as {.field lower} and {.field upper}."
    ))
  }
  format_number(seq(from, to))
}

#' One list as text that `parse_lists()` reads back, or `NA` if it is empty
#' @param code,label Character vectors. A label may be `NA`.
#' @noRd
format_list <- function(code, label = NA) {
  if (length(code) == 0) return(NA_character_)
  escaped <- function(x) stringi::stri_replace_all_regex(x, "([\\\\|=])", "\\\\$1")
  label <- rep_len(label, length(code))
  misleading <- stringi::stri_detect_regex(code, paste0(span_pattern, "|", comma_pair_pattern))
  suffix <- ifelse(is.na(label), ifelse(misleading, " =", ""), paste(" =", escaped(label)))
  text <- paste0(escaped(code), suffix, collapse = " | ")
  if (length(code) == 1 && grepl("[;,]", text)) paste(text, "|") else text
}

list_codes <- function(text) lapply(parse_lists(text, spans = FALSE), `[[`, "code")
