# The steps from raw tables to a cohort, in order.

#' The options of an import
#' @inheritParams read_cohort
#' @param id,visit Character vectors or `NULL`.
#' @param ... Flags for the package's own callers. `strict`: nobody sees the cohort before it is
#'   analysed, so fatal diagnostics are errors. `id_optional`, and `merge`. `maybe_recoded`: the
#'   data could have come from a cohort. Also the files' `encoding`, and the `units` that durations
#'   had when a fit's own cohort was read.
#' @noRd
new_import_options <- function(codebook, id, visit, labels = TRUE, recode = NULL, ...) {
  index <- build_name_index(codebook)
  ids <- if (is.null(id)) index$item[codebook$role == "id"] else canonicalise_names(id, index)
  utils::modifyList(list(
    codebook = codebook, index = index, rules = if (!is.null(codebook)) parse_item_specs(codebook),
    ids = ids, visit = canonicalise_names(as.character(visit), index), labels = check_flag(labels),
    recode = if (!is.null(recode)) check_flag(recode),
    strict = FALSE, id_optional = FALSE, merge = TRUE, maybe_recoded = FALSE,
    encoding = "UTF-8"
  ), list(...))
}

read_raw_tables <- function(paths, options) {
  layout <- make_id_layout(options)
  files <- Map(function(path, source) {
    extract_raw_tables(read_file(path, options$encoding), source, layout)
  }, check_paths(paths), make_source_names(paths), USE.NAMES = FALSE)
  list(
    tables = unlist(lapply(files, `[[`, "tables"), recursive = FALSE),
    skipped = vctrs::vec_rbind(new_skipped_rows(), !!!lapply(files, `[[`, "skipped"))
  )
}

#' @param read A list: the `tables`, and what was `skipped`.
#' @param options A list from `new_import_options()`.
#' @noRd
build_cohort <- function(read, options) {
  tables <- harmonise_names(lapply(read$tables, assign_item_names, options$index))
  id <- find_id(tables, options)
  visit <- find_visits(tables, options)
  merge <- should_merge(tables, id, options)
  tables <- lapply(
    tables,
    function(raw_table) parse_raw_numbers(assign_item_specs(add_ids(raw_table, id), options))
  )
  columns <- decode_columns(tables, id, options)
  tables <- add_visits(tables, columns[setdiff(visit, ".source")], ".source" %in% visit)
  assignment <- assign_row_indices(tables, merge)
  merged <- merge_all_columns(columns, assignment, options)
  unidentified <- if (merge) Map(list_missing_ids, tables, seq_along(tables), id)
  problems <- build_problem_table(c(merged$problems, unidentified), assignment$tables)
  data <- build_cohort_frame(merged$values, assignment, id, visit, problems, options)
  keys <- list(id = id, visit = visit, merge = merge)
  diagnostics <- run_diagnostics(data, columns, assignment$tables, problems, keys, options)
  earlier <- lapply(tables, function(raw_table) raw_table$earlier$problems)
  metadata <- list(
    codebook = options$codebook, id = id, visit = visit, labels = options$labels, merged = merge,
    problems = vctrs::vec_rbind(!!!earlier, problems[names(problems) != "to"])
  )
  metadata <- c(metadata, collect_declarations(columns, tables, options))
  metadata$quality <- summarise_quality(data, metadata, columns, tables, read$skipped, diagnostics)
  report_import(metadata, columns, read$skipped, diagnostics, options)
  new_cohort(data, metadata)
}

#' Every raw table's columns, decoded, in a list for each name
#' @param tables A list of raw tables.
#' @param id A string or `NULL`.
#' @inheritParams build_cohort
#' @noRd
decode_columns <- function(tables, id, options) {
  columns <- unlist(recursive = FALSE, Map(function(raw_table, i) {
    lapply(raw_table$columns, function(column) c(column, list(table_index = i)))
  }, tables, seq_along(tables)))
  names <- unlist(lapply(tables, `[[`, "names"))
  order <- setdiff(c(intersect(options$index$item, names), names), c(id, ".source"))
  decode_declared <- function(item_columns) {
    spec <- item_columns[[1]]$rule
    item_columns <- lapply(
      item_columns, function(column) decode_item(column, tables[[column$table_index]]$by_label)
    )
    if (spec$type != "nominal" || spec$closed || spec$numeric) return(item_columns)
    unify_labels(lapply(item_columns, `[[`, "value"), item_columns)
  }
  columns <- split(columns, factor(names, order))
  columns <- Map(align_units, columns, order, MoreArgs = list(units = options[["units"]]))
  has_spec <- vapply(columns, function(item_columns) !is.null(item_columns[[1]]$rule), NA)
  rows <- sum(lengths(lapply(tables, `[[`, "rows")))
  columns[has_spec] <- map_columns(decode_declared, columns[has_spec], rows)
  columns[!has_spec] <- Map(
    decode_undeclared, columns[!has_spec], order[!has_spec], is_date_name(order[!has_spec]),
    MoreArgs = list(labels = options$labels)
  )
  columns
}

#' Put an item's durations in one unit: a fit's, or else the first raw table's
#' @param columns A list of the item's columns.
#' @param name A string.
#' @param units A list of strings, named by item, or `NULL`.
#' @noRd
align_units <- function(columns, name, units) {
  unit <- units[[name]] %||% unlist(lapply(columns, `[[`, "unit"))[1]
  if (is.null(unit)) return(columns)
  lapply(columns, function(column) {
    if (is.null(column$unit) || is.null(column[["number"]])) return(column)
    column[c("number", "unit")] <- list(convert_unit(column$number, column$unit, unit, name), unit)
    column
  })
}

#' What the files declared and the cohort's plain columns can't hold
#' @param columns A list from `decode_columns()`.
#' @inheritParams decode_columns
#' @returns A list: the labelled `ranges` and the `units` by column, and the text `encoding`.
#' @noRd
collect_declarations <- function(columns, tables, options) {
  ranges <- lapply(columns, function(item_columns) {
    endpoints <- unlist(
      lapply(item_columns, function(column) get_labelled_range(column$value_labels))
    )
    if (is.null(item_columns[[1]]$rule) && !is.null(endpoints)) range(endpoints)
  })
  ranges <- Filter(length, c(ranges, tables[[1]]$earlier$ranges))
  Filter(length, list(
    ranges = ranges[!duplicated(names(ranges))],
    units = Filter(length, lapply(columns, function(item_columns) item_columns[[1]]$unit)),
    encoding = if (is.null(names(options$encoding))) setdiff(options$encoding, "UTF-8")
  ))
}

#' @param columns A list from `decode_columns()`.
#' @param assignment A list from `assign_row_indices()`.
#' @inheritParams build_cohort
#' @returns A list: the `values` of each column, and the `problems` for `build_problem_table()`.
#' @noRd
merge_all_columns <- function(columns, assignment, options) {
  merged <- Map(function(item_columns, name) {
    merged <- merge_columns(item_columns, assignment$tables, length(assignment$ids))
    checked <- if (is.null(options$codebook)) {
      !startsWith(name, ".")
    } else {
      !is.null(item_columns[[1]]$rule)
    }
    if (checked) {
      merged$problems <- list_item_problems(merged, item_columns, name)
    } else if (!is.null(merged$conflicts)) {
      merged$values <- join_conflicts(merged, item_columns)
    }
    merged
  }, columns, names(columns))
  list(
    values = lapply(merged, `[[`, "values"),
    problems = unlist(lapply(unname(merged), `[[`, "problems"), recursive = FALSE)
  )
}

#' The cohort's columns in their final types and order
#' @param values A named list of merged columns.
#' @param id,visit Character vectors.
#' @param problems A tibble.
#' @inheritParams merge_all_columns
#' @noRd
build_cohort_frame <- function(values, assignment, id, visit, problems, options) {
  size <- length(assignment$ids)
  sources <- unlist(
    lapply(assignment$tables, function(raw_table) get_row_sources(raw_table)[raw_table$take])
  )
  to <- unlist(lapply(assignment$tables, `[[`, "to"))
  values$.source <- join_by_row(as.character(sources), to, size)
  if (!is.null(id)) values[[id]] <- assignment$ids
  order <- unique(c(id, setdiff(visit, ".source"), names(values)))
  data <- tibble::new_tibble(values[order], nrow = size)
  if (is.null(options$codebook)) return(data)
  if (!isFALSE(options$recode)) {
    data <- score_skipped(data, options$codebook, options$rules, split(problems$to, problems$item))
  }
  values <- unclass(data)
  rows <- match(names(data), options$codebook$item)
  for (j in which(!is.na(rows) & !names(data) %in% id)) {
    values[[j]] <- as_cohort_column(values[[j]], options$rules[[rows[j]]], options$labels)
  }
  tibble::new_tibble(values, nrow = size)
}
