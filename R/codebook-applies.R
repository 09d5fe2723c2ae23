# Tests a codebook's conditions on a cohort. An unanswered question leaves a condition unknown.

#' Each item's condition, ready to be tested on a cohort's columns
#' @param codebook A codebook.
#' @param specs Its specs.
#' @param rows An integer vector: the items wanted.
#' @returns A list with, for each of `rows`, `NULL` if it always applies, or else its steps. There
#'   are none if the condition cannot be read.
#' @noRd
parse_item_conditions <- function(codebook, specs, rows) {
  declared <- which(!is.na(codebook$applies))
  conditions <- vector("list", length(rows))
  if (length(declared) == 0) return(conditions)
  index <- build_name_index(codebook)
  # An item that merges modules applies when any of them does.
  join_alternatives <- function(text) paste0("(", unique(text), ")", collapse = " or ")
  texts <- vapply(split(codebook$applies[declared], index$target[declared]), join_alternatives, "")
  texts <- unname(texts[as.character(rows)])
  distinct <- unique(texts[!is.na(texts)])
  parsed <- lapply(distinct, parse_condition)
  columns <- unique(as.character(unlist(lapply(unlist(parsed, FALSE), `[[`, "column"))))
  gates <- index$target[match_items(columns, index)]
  steps <- lapply(parsed, lapply, function(step) {
    gate <- gates[match(step$column %||% NA, columns)]
    if (is.na(gate)) step else list(column = codebook$item[gate], rule = specs[[gate]])
  })
  conditions[!is.na(texts)] <- steps[match(texts[!is.na(texts)], distinct)]
  conditions
}

#' Whether a condition holds in each row, with `NA` where the answers do not say
#' @param steps A list from `parse_item_conditions()`.
#' @param data A tibble.
#' @param skipped A named list of logical vectors: where columns are known not to apply.
#' @noRd
evaluate_condition <- function(steps, data, skipped = list()) {
  if (length(steps) == 0) return(rep(NA, nrow(data)))
  # A recode can merge codes that the condition tells apart, so each of them is tried.
  merged <- function(step) max(1, tabulate(match(step$rule$result, step$rule$result, NA, NA)))
  results <- lapply(seq_len(max(vapply(steps, merged, 1))), function(choice) {
    stack <- list()
    for (step in steps) {
      arity <- if (is.null(step$operator)) 0 else 2 - step$operator %in% prefix_operators
      stack <- c(utils::head(stack, length(stack) - arity), list(
        if (arity == 0) {
          evaluate_operand(step, data, skipped, choice)
        } else {
          list(value = apply_operator(step$operator, utils::tail(stack, arity)))
        }
      ))
    }
    rep_len(as_number(stack[[1]]$value) != 0, nrow(data))
  })
  Reduce(function(a, b) ifelse(a == b, a, NA), results)
}

evaluate_operand <- function(step, data, skipped, choice) {
  if (is.null(step$column)) return(list(value = step$constant, blank = step$constant == ""))
  indices <- match_normalised_names(step$column, names(data))
  if (is.na(indices) || !is_atomic_column(data[[indices]])) return(list(value = NA, unknown = TRUE))
  x <- data[[indices]]
  values <- if (is.logical(x)) as.double(x) else get_column_values(x, step$column)
  if (inherits(x, "Date")) values <- format(x)
  if (!is.null(step$rule)) values <- restore_raw_codes(values, is.factor(x), step$rule, choice)
  list(
    value = values, skipped = skipped[[names(data)[indices]]],
    is_event = step$column == "redcap_event_name", is_textual = has_textual_codes(step$rule$code)
  )
}

#' A cohort's values as the codes that were typed, before any recode
#' @param values A vector.
#' @param labelled A flag: they are labels.
#' @param spec A spec.
#' @param choice A whole number: which to take, of several codes that were merged.
#' @noRd
restore_raw_codes <- function(values, labelled, spec, choice) {
  distinct <- unique(values)
  recoded <- distinct
  if (labelled) {
    levels <- get_recoded_levels(spec)
    indices <- match(distinct, levels$labels)
    recoded <- ifelse(is.na(indices), distinct, levels$values[indices])
  }
  if (spec$numeric) recoded <- as_number(recoded)
  codes <- if (spec$numeric) reverse_score(recoded, spec) else recoded
  for (i in which(!is.na(recoded) & recoded %in% spec$result)) {
    sources <- (if (spec$numeric) spec$number else spec$code)[which(spec$result == recoded[i])]
    codes[i] <- sources[min(choice, length(sources))]
  }
  codes[match(values, distinct)]
}

apply_operator <- function(operator, operands) {
  if (condition_precedence[[operator]] == 4) return(compare_operands(operator, operands))
  numbers <- lapply(operands, function(operand) as_number(operand$value))
  do.call(if (operator == "negate") "-" else operator, numbers, envir = baseenv())
}

compare_operands <- function(operator, operands) {
  values <- lapply(operands, `[[`, "value")
  blank <- vapply(operands, function(operand) isTRUE(operand$blank), NA)
  if (any(blank) && operator %in% c("==", "!=")) {
    other <- operands[[3 - which(blank)[1]]]
    return(if (isTRUE(other$unknown)) NA else is.na(other$value) == (operator == "=="))
  }
  if (any(unlist(lapply(operands, `[[`, "is_event")))) values <- lapply(values, make_event_name)
  numbers <- lapply(values, as_number)
  as_text <- !identical(lapply(numbers, is.na), lapply(values, is.na)) ||
    any(unlist(lapply(operands, `[[`, "is_textual")))
  compared <- if (as_text) lapply(values, normalise_case) else numbers
  result <- do.call(operator, compared, envir = baseenv())
  # A question that was rightly skipped equals nothing.
  for (operand in operands) result[which(operand$skipped %||% FALSE)] <- operator == "!="
  result
}

#' Give the items that have a recode for `skipped` that value, where they are known not to apply
#' @param data A tibble: the cohort.
#' @param codebook A codebook.
#' @param specs Its specs.
#' @param rejected A named list of integer vectors: rows whose answer was given but not accepted.
#' @noRd
score_skipped <- function(data, codebook, specs, rejected) {
  rows <- which(codebook$item %in% names(data))
  scored <- rows[lengths(lapply(specs[rows], `[[`, "if_skipped")) > 0]
  if (length(scored) == 0) return(data)
  conditions <- rlang::set_names(parse_item_conditions(codebook, specs, rows), codebook$item[rows])
  skipped <- list()
  for (item in names(Filter(Negate(is.null), conditions))) {
    is_applicable <- evaluate_condition(conditions[[item]], data, skipped)
    skipped[[item]] <- is.na(data[[item]]) & is_applicable %in% FALSE
  }
  for (row in scored) {
    item <- codebook$item[row]
    data[[item]][setdiff(which(skipped[[item]] %||% FALSE), rejected[[item]])] <-
      specs[[row]]$if_skipped
  }
  data
}
