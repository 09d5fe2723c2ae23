# Normalising and matching text, and numbers as text.

#' Text in UTF-8. In the C locale, R leaves the UTF-8 that it reads from a file unmarked.
#' @param text A character vector.
#' @noRd
as_utf8 <- function(text) {
  if (!l10n_info()[["UTF-8"]]) {
    is_unmarked <- Encoding(text) == "unknown" & validUTF8(text)
    text[is_unmarked] <- iconv(text[is_unmarked], "UTF-8", "UTF-8")
  }
  enc2utf8(text)
}

blank_to_na <- function(text) {
  text <- as.character(text)
  # Most cells are printable ASCII without a space, and need no work.
  to_normalise <- grep("[^!-~]", text, perl = TRUE, useBytes = TRUE)
  if (length(to_normalise) > 0) {
    trimmed <- stringi::stri_trim_both(as_utf8(text[to_normalise]), "[^\\p{Wspace}\u200b\ufeff]")
    # macOS stores an accent apart from its letter.
    text[to_normalise] <- stringi::stri_trans_nfc(trimmed)
  }
  replace(text, !nzchar(text), NA)
}

normalise_newlines <- function(text) {
  if (!any(stringi::stri_detect_fixed(text, "\r"), na.rm = TRUE)) return(text)
  stringi::stri_replace_all_fixed(text, c("\r\n", "\r"), "\n", vectorize_all = FALSE)
}

#' Whether text matches any of some regular expressions
#' @param text A character vector.
#' @param ... Strings.
#' @noRd
matches_pattern <- function(text, ...) {
  # PCRE compiles a pattern ten times as fast as ICU, and most calls are on one name.
  grepl(paste0("(*UCP)", paste(c(...), collapse = "|")), text, perl = TRUE)
}

normalise_case <- function(x) stringi::stri_trans_tolower(stringi::stri_trim_both(x), "en")

normalise_name <- function(x) {
  words <- gsub("(*UCP)[\\s._]+", " ", stringi::stri_trans_nfkc_casefold(x), perl = TRUE)
  stringi::stri_trim_both(words)
}

split_name_words <- function(name) {
  normalise_name(stringi::stri_replace_all_regex(name, "(?<=[a-z])(?=[A-Z])|-", " "))
}

#' Text without what people vary: letter case, accents, and the spaces between words
#' @param text A character vector.
#' @noRd
normalise_text <- function(text) {
  accented <- which(!stringi::stri_enc_isascii(text))
  if (length(accented) > 0) {
    text[accented] <- stringi::stri_trans_general(text[accented], "Latin-ASCII")
  }
  stringi::stri_replace_all_regex(
    normalise_name(text),
    c("(?<=\\p{L})[ -]+(?=\\w)|(?<=\\d)[ -]+(?=\\p{L})|['\"]", " ?(\\p{P}) ?"),
    c("", "$1"), vectorize_all = FALSE
  )
}

#' Match text exactly, or failing that ever more loosely
#' @param text,table Character vectors.
#' @param values A vector: what each entry of `table` stands for.
#' @param keys A list of functions: the ways to simplify text, in order.
#' @returns Elements of `values`, with `NA` where there is none, or entries that disagree.
#' @noRd
match_text <- function(text, table, values = seq_along(table),
                       keys = list(identity, normalise_case, normalise_text)) {
  matches <- values[rep(NA_integer_, length(text))]
  unmatched <- which(!is.na(text))
  for (key in keys) {
    if (length(unmatched) == 0 || length(table) == 0) break
    entries <- key(table)
    indices <- match(key(text[unmatched]), entries)
    is_conflicting <- entries %in% entries[values != values[match(entries, entries)]]
    matches[unmatched] <- values[replace(indices, is_conflicting[indices], NA)]
    unmatched <- unmatched[is.na(indices)]
  }
  matches
}

#' Match names exactly, or failing that whatever their letter case and word separators
#' @param requested,available Character vectors.
#' @returns Positions in `available`, with `NA` where there is none or several.
#' @noRd
match_normalised_names <- function(requested, available) {
  matches <- match(requested, available)
  if (anyNA(matches)) {
    normalised <- normalise_name(available)
    normalised[normalised %in% normalised[duplicated(normalised)] | available %in% requested] <- NA
    matches[is.na(matches)] <- match(
      normalise_name(requested[is.na(matches)]), normalised, incomparables = NA
    )
  }
  matches
}

normalise_digits <- function(text) {
  typeset <- intToUtf8(c(0x2212, 0xff0d, 0xff0e, 0xff10:0xff19))
  stringi::stri_trans_char(text, typeset, "--.0123456789")
}

as_number <- function(text) {
  number <- suppressWarnings(as.double(text))
  if (!is.character(text) || !anyNA(number)) return(number)
  typeset <- which(is.na(number) & !stringi::stri_enc_isascii(text))
  replace(number, typeset, suppressWarnings(as.double(normalise_digits(text[typeset]))))
}

#' Numbers as the shortest text that holds them, and whole ones without an exponent
#' @param x A numeric vector.
#' @noRd
format_number <- function(x) {
  x <- as.double(x) + 0
  text <- rep(NA_character_, length(x))
  observed <- which(!is.na(x))
  text[observed] <- sprintf("%.15g", x[observed])
  inexact <- observed[as.double(text[observed]) != x[observed]]
  text[inexact] <- sprintf("%.17g", x[inexact])
  text
}

#' Codes in one spelling for each number, so that `"01"` and `"1.0"` match `"1"`
#' @param code A vector.
#' @param is_textual A flag: the codes are strings, such as `"410.1"` and `"410.10"`.
#' @noRd
normalise_codes <- function(code, is_textual = FALSE) {
  if (is_textual) return(as.character(code))
  number <- as_number(code)
  replace(as.character(code), !is.na(number), format_number(number[!is.na(number)]))
}

#' Match codes exactly, or failing that as numbers
#' @param code,table Character vectors.
#' @noRd
match_codes <- function(code, table) match_text(code, table, keys = list(identity, normalise_codes))

has_textual_codes <- function(code) anyDuplicated(normalise_codes(unique(code))) > 0
