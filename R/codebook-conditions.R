# Parses REDCap's branching logic and NDA's conditions. They are never run as R code.

condition_token <- paste(
  "'[^']*'", "\"[^\"]*\"", "\\[[^\\]]*\\]", "[0-9]*\\.?[0-9]+(?![\\w.])",
  "(?i:and|or|not)\\b", "#?\\w[\\w.]*(\\([\\w.-]+\\))?", "[<>!=]=|<>|&&|\\|\\||\\S",
  sep = "|"
)
condition_spellings <- c(
  "=" = "==", "<>" = "!=", and = "&", "&&" = "&", or = "|", "||" = "|", not = "!"
)
condition_precedence <- c(
  "|" = 1, "&" = 2, "!" = 3, "==" = 4, "!=" = 4, "<" = 4, "<=" = 4, ">" = 4, ">=" = 4,
  "+" = 5, "-" = 5, "*" = 6, "/" = 6, negate = 7
)
prefix_operators <- c("!", "negate")

#' A condition as steps in postfix order, or `NULL` if it cannot be read
#' @param text A string.
#' @returns A list of steps, each a list with an `operator`, a `constant` or a `column`.
#' @noRd
parse_condition <- function(text) {
  tokens <- tokenise_condition(text)
  if (is.null(tokens)) return(NULL)
  # Dijkstra's shunting yard, which needs no recursion however deep the brackets go.
  output <- operator_stack <- character()
  top <- 0
  for (token in c(tokens, ")")) {
    rank <- get_closing_precedence(token)
    while (top > 0 && isTRUE(condition_precedence[operator_stack[top]] >= rank)) {
      output[length(output) + 1] <- operator_stack[top]
      top <- top - 1
    }
    if (token == ")") {
      top <- top - 1
    } else if (token %in% c(names(condition_precedence), "(")) {
      top <- top + 1
      operator_stack[top] <- token
    } else {
      output[length(output) + 1] <- token
    }
  }
  lapply(output, parse_condition_step)
}

# A token completes the waiting operators that bind at least this tightly. `NA` completes none.
get_closing_precedence <- function(token) {
  if (token == ")") 0 else if (token %in% prefix_operators) NA else condition_precedence[token]
}

#' The tokens in our own spelling, or `NULL` unless values, operators and brackets take turns
#' @inheritParams parse_condition
#' @noRd
tokenise_condition <- function(text) {
  text <- stringi::stri_trans_char(text, "\u2018\u2019\u201c\u201d", "''\"\"")
  tokens <- stringi::stri_extract_all_regex(text, condition_token)[[1]]
  canonical <- condition_spellings[tolower(tokens)]
  tokens[!is.na(canonical)] <- canonical[!is.na(canonical)]
  operand <- matches_pattern(tokens, "^('.*'|\".*\"|\\[[\\w.-]+(\\([\\w.-]+\\))?\\]|[#.]?\\w.*)$")
  after_value <- c(FALSE, operand | tokens == ")")
  follows_value <- after_value[seq_along(tokens)]
  tokens[tokens == "-" & !follows_value] <- "negate"
  starts <- operand | tokens %in% c("(", prefix_operators)
  depth <- cumsum((tokens == "(") - (tokens == ")"))
  is_valid <- starts | tokens %in% c(names(condition_precedence), ")")
  last <- length(tokens)
  is_balanced <- all(is_valid & starts != follows_value & depth >= 0) && depth[last] == 0
  if (is_balanced && after_value[last + 1]) {
    tokens
  }
}

parse_condition_step <- function(token) {
  if (token %in% names(condition_precedence)) return(list(operator = token))
  if (grepl("^['\"]", token)) return(list(constant = trimws(substr(token, 2, nchar(token) - 1))))
  if (!is.na(as_number(token))) return(list(constant = token))
  truth <- match(tolower(token), c("false", "true"))
  if (!is.na(truth)) return(list(constant = as.character(truth - 1)))
  parts <- stringi::stri_match_first_regex(token, "([\\w.-]+)(?:\\((.+)\\))?")
  name <- if (is.na(parts[3])) parts[2] else make_checkbox_name(parts[2], parts[3])
  list(column = if (name == "event-name") "redcap_event_name" else name)
}

#' Name the conditions that cannot be read
#' @param codebook A codebook.
#' @noRd
warn_unreadable_conditions <- function(codebook) {
  distinct <- unique(codebook$applies[!is.na(codebook$applies)])
  unreadable <- distinct[vapply(distinct, function(text) is.null(tokenise_condition(text)), NA)]
  if (length(unreadable) == 0) return(invisible())
  signal_warning("condition", c(
    "Can't read when {format_enumeration(codebook$item[codebook$applies %in% unreadable])} should be
     asked, as in {.val {unreadable[1]}}.",
    i = "Blanks there will never be imputed. Rewrite or clear the codebook's {.field applies}."
  ))
}
