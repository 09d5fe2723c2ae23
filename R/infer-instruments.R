# Which instrument a column's name puts it in.

#' The prefix of items named like BDI_1 or STAI_calm, where at least three share it, or else `NA`
#' @param names A character vector.
#' @noRd
infer_instruments <- function(names) {
  names <- stringi::stri_enc_toutf8(as_utf8(names), validate = TRUE)
  prefixes <- normalise_case(sub("[_. ].*|[0-9]+[a-z]?$", "", names))
  group <- match(prefixes, prefixes)
  as_typed <- substr(trimws(names[group]), 1, nchar(prefixes))
  replace(as_typed, tabulate(group)[group] < 3 | !nzchar(prefixes), NA)
}
