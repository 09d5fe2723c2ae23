# What one item of a JSON Schema allows. Its keywords can combine in any way, so they are tried on
# probes: each value that they mention, and a value from each stretch between two of those.

schema_bounds <- c("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
schema_annotations <- c("description", "title", "aliases", "x-phenostrata")
schema_types <- c(
  ordinal = "ordinal", categorical = "nominal", nominal = "nominal", binary = "binary",
  interval = "continuous", continuous = "continuous", score = "continuous"
)

#' An item's `value_columns`, `type`, `date_order`, `role` and `note`
#' @param node A schema.
#' @noRd
parse_schema_values <- function(node) {
  parts <- flatten_schema(node, c(schema_branches, "not"))
  probes <- make_schema_probes(parts)
  probes$accepted <- !evaluate_schema(node, probes) %in% FALSE
  declared <- get_annotation(flatten_schema(node), "data-type")[1]
  is_date <- "date" %in% get_annotation(parts, "format")
  result <- collect_accepted_values(probes, "boolean" %in% unlist(lapply(parts, `[[`, "type")))
  values <- describe_values(
    result$code, collect_schema_titles(node), result$spans, result$is_integer, result$excluded,
    categorical = declared %in% c("categorical", "nominal")
  )
  type <- unname(schema_types[declared])
  if (result$any_text) {
    values[c("levels", "lower", "upper")] <- codebook_defaults[c("levels", "lower", "upper")]
    type <- if (is_date) "date" else if (type %in% "nominal") type else "text"
  }
  unapplied <- c(unique(unlist(lapply(parts, find_unapplied_on_item))), result$unapplied)
  c(values, list(
    type = type, date_order = if (is_date) "ymd" else NA_character_,
    role = if (declared %in% "score") "covariate" else NA_character_,
    note = if (length(unapplied) > 0) format_unapplied_note(unapplied) else NA_character_
  ))
}

find_unapplied_on_item <- function(node) {
  setdiff(intersect(names(node), unapplied_keywords), c(
    if (identical(node[["format"]], "date")) "format",
    if (isTRUE(node[["multipleOf"]] == 1)) "multipleOf"
  ))
}

get_listed_values <- function(node) {
  Filter(function(x) is.atomic(x) && length(x) == 1, c(node[["enum"]], node["const"]))
}

#' @param parts A list of schemas.
#' @returns A list of vectors. A probe has a `kind` and a `number` or `text`. One that stands for a
#'   stretch has its ends in `from` and `to`.
#' @noRd
make_schema_probes <- function(parts) {
  listed_values <- unlist(lapply(parts, get_listed_values), recursive = FALSE, use.names = FALSE)
  bounds <- unlist(lapply(parts, function(part) Filter(is.numeric, part[schema_bounds])))
  listed <- as.double(Filter(is.numeric, listed_values))
  points <- sort(unique(c(listed, bounds)))
  from <- c(-Inf, points)
  to <- c(points, Inf)
  first_integer <- ifelse(is.finite(from), floor(from) + 1, pmin(ceiling(to) - 1, 0))
  start <- ifelse(is.finite(from), from, first_integer - 1)
  fraction <- (start + pmin(first_integer, to)) / 2
  has_integer <- first_integer < to
  texts <- c(unique(as.character(Filter(is.character, listed_values))), NA)
  probes <- vctrs::vec_rbind(
    vctrs::data_frame(kind = "number", number = points, listed = points %in% listed),
    vctrs::data_frame(kind = "number", number = first_integer, from = from, to = to)[has_integer, ],
    vctrs::data_frame(kind = "number", number = fraction, from = from, to = to),
    vctrs::data_frame(kind = "string", text = texts),
    vctrs::data_frame(
      kind = "boolean", number = 0:1, listed = 0:1 %in% unlist(Filter(is.logical, listed_values))
    )
  )
  unclass(probes)
}

#' Whether a schema accepts each probe, with `NA` where that hangs on a keyword that is not applied
#' @param node A schema.
#' @param probes A list from `make_schema_probes()`.
#' @noRd
evaluate_schema <- function(node, probes) {
  all_pass <- rep(TRUE, length(probes$kind))
  if (!is_object(node)) return(all_pass & !isFALSE(node))
  results <- function(keyword) lapply(node[[keyword]], evaluate_schema, probes)
  passes <- Reduce(
    `&`, results("allOf"), has_schema_type(node, probes) & is_within_bounds(node, probes)
  )
  for (keyword in intersect(c("enum", "const"), names(node))) {
    passes <- passes & is_listed_value(probes, get_listed_values(node[keyword]))
  }
  if (!is.null(node[["anyOf"]])) passes <- passes & Reduce(`|`, results("anyOf"), FALSE)
  if (!is.null(node[["oneOf"]])) {
    branches <- matrix(as.logical(unlist(results("oneOf"))), length(all_pass))
    pass_counts <- rowSums(branches, na.rm = TRUE)
    passes <- passes & ifelse(pass_counts < 2 & rowSums(is.na(branches)) > 0, NA, pass_counts == 1)
  }
  if (!is.null(node[["not"]])) passes <- passes & !evaluate_schema(node[["not"]], probes)
  if (length(find_unapplied_on_item(node)) > 0) passes & NA else passes
}

is_listed_value <- function(probes, values) {
  match_probes <- function(kind, x, is) probes$kind == kind & x %in% unlist(Filter(is, values))
  match_probes("number", probes$number, is.numeric) |
    match_probes("string", probes$text, is.character) |
    match_probes("boolean", probes$number, is.logical)
}

has_schema_type <- function(node, probes) {
  types <- unlist(node[["type"]])
  unknown <- setdiff(types, c("null", "boolean", "object", "array", "number", "integer", "string"))
  if (length(unknown) > 0) {
    signal_error("codebook", "The schema has the unknown type {.val {unknown}}.")
  }
  # Arrays and objects that are items are kept as their text.
  if (is.null(types) || any(c("array", "object") %in% types)) return(TRUE)
  is_integer <- probes$kind == "number" & probes$number == round(probes$number)
  probes$kind %in% types | ("integer" %in% types & is_integer)
}

is_within_bounds <- function(node, probes) {
  x <- probes$number
  for (keyword in c("minimum", "maximum")) {
    if (!is.numeric(node[[keyword]] %||% 0)) {
      signal_error("codebook", "The schema has a {.field {keyword}} that is not a number.")
    }
  }
  # Draft 4 makes a bound exclusive with a flag, and later drafts give the bound itself.
  strict <- function(flag, inclusive, default) {
    if (is.numeric(node[[flag]])) node[[flag]] else if (isTRUE(node[[flag]])) inclusive else default
  }
  lower <- node[["minimum"]] %||% -Inf
  upper <- node[["maximum"]] %||% Inf
  is_inside <- x >= lower & x <= upper & x > strict("exclusiveMinimum", lower, -Inf) &
    x < strict("exclusiveMaximum", upper, Inf)
  if (isTRUE(node[["multipleOf"]] == 1)) is_inside <- is_inside & x == round(x)
  probes$kind != "number" | is_inside
}

#' The accepted probes, as arguments for `describe_values()`
#' @param probes A list from `make_schema_probes()`, with `accepted`.
#' @param boolean A flag: the schema names that type.
#' @noRd
collect_accepted_values <- function(probes, boolean) {
  accepted <- probes$accepted
  is_text <- probes$kind == "string"
  is_interval <- !is.na(probes$from)
  point <- probes$kind == "number" & !is_interval
  # Bounds say nothing of text, but an item that has them is meant for numbers.
  any_text <- any(accepted[is_text & is.na(probes$text)]) && !any(point & !probes$listed)
  is_in_span <- accepted & is_interval & !any_text
  spans <- list(from = probes$from[is_in_span], to = probes$to[is_in_span])
  is_integer <- is_integer_valued(probes$number[is_in_span])
  covered <- probes$number %in% unlist(spans)
  single <- (point & !(covered & !probes$listed)) |
    (probes$kind == "boolean" & (boolean | probes$listed))
  single <- single & accepted
  list(
    code = c(format_number(probes$number[single]), stats::na.omit(probes$text[is_text & accepted])),
    spans = spans, is_integer = is_integer, excluded = probes$number[point & !accepted],
    any_text = any_text,
    unapplied = c(
      if (!any(accepted)) "a schema that allows no value",
      if (any_text && !all(accepted[is_text])) "not",
      if (!is_integer && any(is_interval & !accepted & probes$from %in% spans$from)) "type"
    )
  )
}

#' The titles of single values, named by code
#' @param node A schema.
#' @noRd
collect_schema_titles <- function(node) {
  alternatives <- lapply(flatten_schema(node), function(part) c(part[["oneOf"]], part[["anyOf"]]))
  titles <- lapply(unlist(alternatives, recursive = FALSE), function(branch) {
    parts <- flatten_schema(branch, "allOf")
    values <- unlist(lapply(parts, get_listed_values), recursive = FALSE)
    title <- c(get_annotation(parts, "title"), get_annotation(parts, "description"))[1]
    is_missing <- is_nonresponse_label(title) || matches_phrase(title, polysemous_words)
    if (!is.na(title) && length(values) > 0 && (length(values) == 1 || is_missing)) {
      codes <- format_scalars(rapply(values, as.double, "logical", how = "replace"))
      rlang::set_names(rep(title, length(values)), codes)
    }
  })
  unlist(unname(titles)) %||% character()
}
