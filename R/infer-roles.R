# What a column's name and wording say about its role.

visit_pattern <- paste0(
  "^(redcap |study )?(visit|event|wave|time ?point|session|occasion|repeat instance)",
  "( ?(name|no|nr|num|number|id|code))?$"
)
site_pattern <- "^(study )?(site|centre|center|clinic|redcap data access group)( (name|id|code))?$"

is_total_name <- function(name) {
  totals <- "total|tot|sum|subtotal|subscale|subscore|tscore|composite|percentile"
  matches_pattern(split_name_words(name), sprintf("\\b(%s)\\b", totals), "total$")
}

#' Demographics, diagnoses, totals, and the bookkeeping of visits
#' @param item,label Character vectors: names, and wordings or `NA`.
#' @noRd
is_covariate_name <- function(item, label) {
  words <- split_name_words(item)
  is_grouping(item, label) | is_total_name(item) | is_date_name(item) |
    matches_pattern(words, "\\b(age|yob|educ\\w*|income|ses)\\b", visit_pattern) |
    matches_pattern(words, "\\b(birth ?year|year of birth|id)$") |
    matches_pattern(
      normalise_case(label), "^(\\w+('s)? )?age(( in| at| of the) |\\W*\\(|\\W*$)",
      "\\b(total|sum|summary|raw|t|z|standard|scaled|composite)[- ]score", "\\bsubscore\\b",
      "\\btotal\\W*$", "^(sum|mean) of\\b", "^(highest )?(level of )?education\\b"
    )
}

is_code_name <- function(name) {
  is_grouping(name, NA) | is_identifier_name(name) |
    matches_pattern(split_name_words(name), "\\b(icd|code|dsm)")
}
