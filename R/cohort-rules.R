# Chooses the spec that each column of a raw table is read by.

#' Give each of a raw table's columns the spec to read it by
#' @param raw_table A raw table with its items' names.
#' @inheritParams build_cohort
#' @noRd
assign_item_specs <- function(raw_table, options) {
  if (is.null(options$codebook)) return(raw_table)
  if (is.null(raw_table$earlier$codebook)) {
    raw_table$by_label <- has_label_values(raw_table, options) %||% raw_table$by_label
    raw_table <- mask_unused_checkboxes(
      decode_checkboxes(raw_table, options$codebook), options$codebook
    )
  }
  rows <- raw_table$item_rows
  earlier <- if (!is.null(raw_table$earlier$codebook)) {
    codebook <- raw_table$earlier$codebook
    parse_item_specs(codebook)[match(raw_table$names, codebook$item)]
  }
  for (j in which(!is.na(rows))) {
    target <- options$index$target[rows[j]]
    spec <- options$rules[[rows[j]]]
    if (target != rows[j]) {
      raw_table$columns[[j]]$target <- options$rules[[target]]
      spec <- make_alias_spec(options, rows[j], target)
    }
    was_recoded <- is_recoded(spec, earlier[[j]], raw_table$names[j], raw_table, options)
    raw_table$columns[[j]]$rule <- if (was_recoded) make_identity_spec(spec) else spec
  }
  raw_table
}

#' The spec for an item that is folded into another, whose recodes it takes if it has none
#' @param row,target Whole numbers: rows of the codebook.
#' @inheritParams build_cohort
#' @noRd
make_alias_spec <- function(options, row, target) {
  spec <- options$rules[[row]]
  target_spec <- options$rules[[target]]
  differs_as_date <- (spec$type == "date") != (target_spec$type == "date")
  if (spec$numeric != target_spec$numeric || differs_as_date) {
    stop_item(
      options$index$item[row],
      sprintf("is an alias of %s, but of another type", options$index$item[target])
    )
  }
  if (!is.null(spec$recoded) || is.null(target_spec$recoded)) return(spec)
  indices <- match_codes(spec$code, target_spec$code)
  unlisted <- if (spec$numeric) reverse_score(spec$number, target_spec) else spec$code
  unlisted[spec$absent] <- target_spec$if_absent %||% NA
  spec$result <- ifelse(is.na(indices), unlisted, target_spec$result[indices])
  if (!spec$closed) {
    extra <- setdiff(seq_along(target_spec$code), indices)
    for (field in c("code", "number", "label", "absent", "result")) {
      spec[[field]] <- c(spec[[field]], target_spec[[field]][extra])
    }
  }
  inherited <- c("mirror", "if_absent", "recoded")
  spec[inherited] <- target_spec[inherited]
  spec
}

#' Whether a column has been through its recodes already
#' @param spec,earlier Rules: the codebook's, and any that the column was read by before.
#' @param name A string.
#' @inheritParams assign_item_specs
#' @noRd
is_recoded <- function(spec, earlier, name, raw_table, options) {
  if (!is.null(options$recode)) return(!options$recode)
  if (identical(spec, earlier)) return(TRUE)
  ambiguous <- if (is.null(raw_table$earlier)) {
    (options$maybe_recoded || ".source" %in% raw_table$names) && is_changed_by_second_pass(spec)
  } else {
    !is.null(earlier) && is_changed_by_second_pass(earlier)
  }
  if (ambiguous) {
    signal_error("ambiguous_recode", c(
      "{.val {name}} is recoded or reversed, and {.file {raw_table$source}} may have been through
       that already.",
      i = "For codes as they were typed, use {.code as_cohort(data, codebook, recode = TRUE)}.",
      i = "For values from a cohort, use {.code recode = FALSE}. {.fn read_cohort} takes it too."
    ))
  }
  FALSE
}
