# Describes each column for the encoded table, by the codebook or by the `infer-` rules.

#' Infer a schema from candidate columns, and encode them
#' @param data A tibble. If it is a cohort, its codebook gives the types.
#' @param candidates A character vector of its columns.
#' @param keep_constant A flag.
#' @param named A character vector: the columns that the user named, which are no identifiers.
#' @returns A list: the encoded `table`, a tibble of the columns `set_aside` with the `reason`, and
#'   the `missing_codes` that were inferred, named by column.
#' @noRd
infer_schema <- function(data, candidates = names(data), keep_constant = FALSE, named = NULL) {
  metadata <- get_cohort_metadata(data)
  is_shared <- have_shared_labels(data)[match(candidates, names(data))]
  data <- data[candidates]
  declared <- get_declared_items(data)
  columns <- unclass(data)[seq_along(data)]
  is_undeclared <- is.null(declared) & !candidates %in% c(metadata$id, names(metadata$ranges))
  numeric_fields <- describe_unclassed_numbers(columns[is_undeclared], nrow(data))
  others <- which(!candidates %in% numeric_fields$name)
  name_kinds <- if (length(others) > 0) classify_identifier_names(candidates[others])
  columns <- Map(function(x, name, j, is_named, name_kind) {
    spec <- declared$rules[[j]]
    if (!is_named && name %in% metadata$id) return(list(reason = "identifier"))
    if (!is_named && identical(spec$type, "text")) return(list(reason = "free text"))
    describe_declared(x, name, spec) %||%
      infer_column(x, name, is_named, is_shared[[j]], metadata$ranges[[name]], name_kind)
  }, columns[others], candidates[others], others, candidates[others] %in% named, name_kinds)
  reasons <- vapply(columns, function(column) column$reason %||% "", "", USE.NAMES = FALSE)
  kept <- reasons == "" | (keep_constant & reasons == "constant")
  set_aside <- tibble::new_tibble(list(column = names(columns)[!kept], reason = reasons[!kept]))
  check_any_features(set_aside, length(data), has_codebook = !is.null(declared))
  columns <- columns[kept]
  table <- build_table(join_fields(numeric_fields, transpose_columns(columns), candidates), columns)
  if (!is.null(declared)) table <- add_declarations(table, columns, declared, kept)
  list(table = table, set_aside = set_aside, missing_codes = report_inferences(columns))
}

check_any_features <- function(set_aside, candidate_count, has_codebook) {
  if (nrow(set_aside) == candidate_count) {
    signal_error("no_features", c(
      "There is no usable column to serve as a feature.",
      x = if (candidate_count > 0) "{format_excluded_columns(set_aside)}",
      i = "Features are numbers, factors, text labels or logicals that vary between rows.",
      i = if (has_codebook) "By default they are the items whose {.field role} says so."
    ))
  }
  if (nrow(set_aside) > 0) {
    signal_message("set_aside", c(i = "{format_excluded_columns(set_aside)}"))
  }
}

#' List the inferences that changed a value
#' @param columns A named list from `infer_column()`.
#' @returns The missing codes, named by column, or `NULL`.
#' @noRd
report_inferences <- function(columns) {
  collect <- function(field) unlist_by_name(lapply(columns, `[[`, field))
  warn_ambiguous_codes(collect("ambiguous"), ambiguous_label_remedy)
  codes <- collect("missing_codes")
  changes <- c(format_missing_codes(codes), format_unified_spellings(names(collect("is_unified"))))
  for (text in changes) signal_plain_message("inferred", c(i = text))
  codes
}

#' What `infer_column()` would say of the columns that raise none of its diagnostics, all at once
#'
#' They are unbroken runs of scores, and fractions that end at no missing code. A table can have
#' 100,000 of them.
#' @param columns A named list.
#' @param rows A whole number.
#' @returns A list, as from `transpose_columns()`.
#' @noRd
describe_unclassed_numbers <- function(columns, rows) {
  columns <- columns[are_unclassed_numbers(columns)]
  cells <- lapply(unname(columns), as.double)
  statistics <- summarise_columns_cpp(cells)
  scores <- statistics$whole & statistics$count <= min(max_ordinal_span, rows - 1) &
    statistics$count == statistics$upper - statistics$lower + 1
  may_be_id <- which(scores & statistics$count >= min_subject_count)
  if (length(may_be_id) > 0) scores[may_be_id] <- !is_id_name(names(columns)[may_be_id])
  fractions <- !statistics$whole & statistics$lower < earliest_date_number &
    !is_common_sentinel(statistics$lower) & !is_common_sentinel(statistics$upper) &
    pmax(-statistics$lower, statistics$upper) <= max_magnitude
  described <- which(statistics$count > 1 & (scores | fractions))
  levels <- rep(list(double()), length(cells))
  runs <- intersect(described, which(scores))
  levels[runs] <- lapply(Map(`:`, statistics$lower[runs], statistics$upper[runs]), as.double)
  fields <- c(statistics[c("lower", "upper", "resolution")], list(
    name = names(columns), cells = cells, type = c("continuous", "ordinal")[scores + 1],
    labels = vector("list", length(cells)), levels = levels, distinct = statistics$count
  ))
  lapply(fields, `[`, described)
}

format_excluded_columns <- function(set_aside) {
  if (nrow(set_aside) == 0) return(NULL)
  by_reason <- vapply(
    split(set_aside$column, set_aside$reason), format_enumeration, "", max_count = 5
  )
  paste0("Set aside: ", paste0(by_reason, " (", names(by_reason), ")", collapse = "; "), ".")
}

#' One column's description and cells, or the `reason` that it cannot be a feature
#' @param x The column.
#' @param name A string.
#' @param is_named,is_shared Flags: the user named it, and another column has its value labels.
#' @param valid_range A double vector: the ends of its scale, if its file declared them.
#' @inheritParams infer_exclusion
#' @noRd
infer_column <- function(x, name, is_named, is_shared = FALSE, valid_range = NULL,
                         name_kind = classify_identifier_names(name)) {
  if (inherits(x, c("Date", "POSIXt", "hms"))) return(list(reason = "date"))
  if (!is_atomic_column(x)) return(list(reason = "not one value a row"))
  values <- get_column_values(x, name)
  labels <- get_value_labels(x)
  categories <- get_category_labels(labels, name, is_shared)
  codes <- if (!is.null(labels)) labels$value[!labels$is_missing]
  is_named <- is_named || inherits(x, "AsIs")
  column <- if (!is.null(categories) && all(values %in% c(codes, NA))) {
    column <- infer_label_column(factor(values, codes, categories), name, is_named, name_kind)
    c(column, list(synonyms = names(categories)[match(column$labels, categories)]))
  } else if (is.numeric(values)) {
    valid_range <- c(if (inherits(x, "AsIs")) c(-Inf, Inf), get_labelled_range(labels), valid_range)
    c(infer_numeric_column(values, name, is_named, name_kind, valid_range), unit = get_unit(x))
  } else {
    infer_label_column(if (is.character(x)) values else x, name, is_named, name_kind)
  }
  if (is.null(labels)) return(column)
  is_listed <- labels$is_inferred & labels$value %in% unclass(x)
  column$missing_codes <- format_codes(labels$code[is_listed], labels$label[is_listed])
  c(column, ambiguous = labels$ambiguous)
}

#' @param x A factor, or a character or logical vector.
#' @inheritParams infer_column
#' @noRd
infer_label_column <- function(x, name, is_named, name_kind) {
  values <- get_column_values(x, name)
  changes <- NULL
  if (is.character(x)) {
    distinct <- index_distinct(values)
    spellings <- unify_spellings(distinct$values, tabulate(distinct$index))
    values <- spellings[distinct$index]
    changes <- list(
      missing_codes = setdiff(distinct$values[is.na(spellings)], NA),
      is_unified = if (any(spellings != distinct$values, na.rm = TRUE)) TRUE
    )
  }
  distinct_values <- sort_distinct(values)
  if (length(distinct_values) == 0) return(list(reason = "empty"))
  if (is.factor(x)) changes$factor_levels <- get_factor_levels(x)
  if (is.ordered(x)) return(c(describe_labels(values, get_factor_levels(x), "ordinal"), changes))
  if (is.character(x)) check_not_numbers(values, name)
  reason <- infer_exclusion(values, name, is_named, name_kind)
  if (!is.null(reason)) return(list(reason = reason))
  c(
    describe_labels(
      values, distinct_values, if (length(distinct_values) > 2) "nominal" else "binary"
    ), changes
  )
}

#' @param values A double vector.
#' @inheritParams infer_column
#' @noRd
infer_numeric_column <- function(values, name, is_named, name_kind, valid_range) {
  distinct <- distinct_values_cpp(values)
  distinct_values <- distinct$values
  if (length(distinct_values) == 0) return(list(reason = "empty"))
  check_magnitudes(values, name, distinct_values)
  reason <- infer_exclusion(values, name, is_named, name_kind, distinct)
  if (!is.null(reason)) return(list(reason = reason))
  if (is.null(valid_range) || !all(is_between(distinct_values, valid_range))) {
    check_sentinels(values, distinct_values, name)
  }
  type <- if (is_ordinal_run(distinct_values)) "ordinal" else "continuous"
  column <- describe_column(values, type, distinct = distinct)
  if (all(is.finite(valid_range))) column$valid_range <- valid_range[1:2]
  column
}

#' @param cells A double vector: the encoded column.
#' @param type A string.
#' @param labels A vector that the cells index, or `NULL` for numbers.
#' @param distinct A list from `distinct_values_cpp()`. It counts no higher than 128.
#' @noRd
describe_column <- function(cells, type, labels = NULL, distinct = distinct_values_cpp(cells)) {
  distinct_values <- distinct$values
  if (!distinct$complete && type != "continuous") distinct_values <- sort(unique(cells))
  count <- length(distinct_values)
  list(
    reason = if (count == 1) "constant",
    cells = cells, type = type, labels = labels,
    levels = if (type == "continuous") double() else distinct_values,
    lower = distinct_values[1], upper = distinct_values[count], distinct = count,
    resolution = distinct$resolution
  )
}

describe_labels <- function(values, labels, type) {
  describe_column(as.double(match(values, labels, incomparables = NA)), type, labels)
}
