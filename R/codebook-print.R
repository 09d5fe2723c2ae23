# Shows a codebook by what was inferred, so that it can be checked at a glance.

#' @export
print.phenostrata_codebook <- function(x, n = 30, ...) {
  is_whole_codebook <- all(setdiff(names(codebook_defaults), "decimal_mark") %in% names(x))
  if (!is_whole_codebook || nrow(x) == 0) return(NextMethod())
  shown <- x[seq_len(min(nrow(x), n)), ]
  print_lines(format_codebook_summary(x))
  view <- list(
    item = shown$item, instrument = shown$instrument, type = shown$type, role = shown$role,
    values = format_allowed_values(shown), missing = format_code_lists(shown$missing),
    rules = format_item_rules(shown)
  )
  view <- lapply(view, function(text) ifelse(is.na(text), "", encodeString(as.character(text))))
  cat("\n")
  print(vctrs::new_data_frame(view), right = FALSE, row.names = FALSE)
  if (nrow(x) > n) print_lines(sprintf("... and %s more: use print(n = Inf).", nrow(x) - n))
  invisible(x)
}

format_codebook_summary <- function(x) {
  features <- x$role %in% "feature"
  types <- table(x$type[features])
  sentence <- function(start, items) {
    if (length(items) > 0) sprintf("%s: %s.", start, format_enumeration(items))
  }
  instruments <- length(unique(stats::na.omit(x$instrument)))
  c(
    sprintf(
      "A codebook of %s in %s.", format_count(nrow(x), "item"),
      format_count(instruments, "instrument")
    ),
    sentence("Id", x$item[x$role %in% "id"]),
    sentence("Features", paste(types, names(types))),
    sentence("Nominal features", x$item[features & x$type %in% "nominal"]),
    sentence("Covariates", x$item[x$role %in% "covariate"]),
    sentence("Missing (N/A) codes", unique(unlist(lapply(parse_lists(x$missing), `[[`, "code")))),
    sentence("With a note", x$item[!is.na(x$note)]),
    sentence("Columns that are kept but not used", setdiff(names(x), names(codebook_defaults)))
  )
}

format_code_lists <- function(lists) {
  vapply(parse_lists(as.character(lists)), function(entries) {
    codes <- entries$code
    run <- length(codes) > 2 && isTRUE(all(diff(as_number(codes)) == 1))
    if (run) return(paste(codes[1], "to", codes[length(codes)]))
    cli::ansi_strtrim(paste(codes, collapse = ", "), 16)
  }, "")
}

format_allowed_values <- function(x) {
  bounded <- is.finite(x$lower) + 2 * is.finite(x$upper)
  texts <- cbind(
    format_code_lists(x$levels), paste("from", x$lower), paste("up to", x$upper),
    paste(x$lower, "to", x$upper)
  )
  texts[cbind(seq_len(nrow(x)), bounded + 1)]
}

format_item_rules <- function(x) {
  has_field <- cbind(
    recode = !is.na(x$recode), reverse = x$reverse %in% TRUE, aliases = !is.na(x$aliases),
    applies = !is.na(x$applies)
  )
  apply(has_field, 1, function(row) paste(colnames(has_field)[row], collapse = ", "))
}
