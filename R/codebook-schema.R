# JSON Schema: walks from the subject through instruments to items.

schema_branches <- c("allOf", "anyOf", "oneOf")
# Keywords that restrict what is valid, and that we cannot apply.
unapplied_keywords <- c(
  "pattern", "minLength", "maxLength", "format", "multipleOf", "divisibleBy", "if", "dependencies",
  "dependentRequired", "dependentSchemas", "patternProperties", "propertyNames", "minProperties",
  "maxProperties", "unevaluatedProperties", "items", "prefixItems", "additionalItems", "contains",
  "minItems", "maxItems", "uniqueItems", "unevaluatedItems", "$dynamicRef", "$recursiveRef",
  "extends", "disallow", "formatMinimum", "formatMaximum"
)

#' The items of a schema, with their names as yet unprefixed
#' @param document A list: the parsed file.
#' @param path A string.
#' @noRd
parse_schema_items <- function(document, path) {
  cache <- rlang::env(
    documents = list(), resources = list(), references = rlang::env(), path = path
  )
  check_codebook_format(unlist(document[["x-phenostrata-format"]]), path)
  file <- normalizePath(path)
  add_document(document, file, cache)
  root <- inline_references(document, file, paste0(file, "#"), cache, depth = 1)$node
  if (is_object(root[["items"]])) {
    root <- inline_references(root[["items"]], file, paste0(file, "#"), cache, depth = 1)$node
  }
  if (length(collect_properties(root)) == 0) {
    signal_error("codebook", c(
      "{.file {path}} describes no items: it has no {.field properties}.",
      i = "A codebook in JSON is a JSON Schema, or a dictionary from REDCap's API."
    ))
  }
  result <- collect_leaves(root, character())
  items <- build_schema_rows(result$leaves)
  # Beside instruments, what a subject has of its own is its demographics and diagnoses.
  is_top_level <- is.na(items$instrument) & is.na(items$role) & !is_id_name(items$item)
  if (any(!is.na(items$instrument))) items$role[is_top_level] <- "covariate"
  if (length(result$unapplied) > 0) {
    row <- c(which(is_id_name(items$item)), 1)[1]
    notes <- c(stats::na.omit(items$note[row]), format_unapplied_note(unique(result$unapplied)))
    items$note[row] <- paste(notes, collapse = " ")
  }
  items
}

#' A node and all the nodes that it combines, but not those that it negates
#' @param node A schema.
#' @param keywords A character vector: the combinations to follow.
#' @noRd
flatten_schema <- function(node, keywords = schema_branches) {
  if (!is_object(node)) return(list())
  children <- c(node[["allOf"]], if ("anyOf" %in% keywords) c(node[["anyOf"]], node[["oneOf"]]))
  if ("not" %in% keywords) children <- c(children, list(node[["not"]]))
  c(list(node), unlist(lapply(unname(children), flatten_schema, keywords), recursive = FALSE))
}

#' An object's properties, with those of the schemas that it combines
#' @param node A schema.
#' @noRd
collect_properties <- function(node) {
  if (!is_object(node)) return(list())
  joined <- function(properties, keyword) {
    if (!anyDuplicated(names(properties))) return(properties)
    by_name <- split(unname(properties), factor(names(properties), unique(names(properties))))
    lapply(by_name, function(nodes) rlang::set_names(list(nodes), keyword))
  }
  collect_from <- function(nodes) {
    unlist(lapply(unname(nodes), collect_properties), recursive = FALSE)
  }
  direct <- node[["properties"]]
  if (anyDuplicated(names(direct))) {
    signal_error(
      "duplicate_names",
      "The schema defines {.val {names(direct)[duplicated(names(direct))]}} twice."
    )
  }
  alternatives <- joined(collect_from(c(node[["anyOf"]], node[["oneOf"]])), "anyOf")
  joined(c(direct, collect_from(node[["allOf"]]), alternatives), "allOf")
}

#' @param node A schema of an object.
#' @param path A character vector: the names that lead to it.
#' @returns A list: the `leaves`, each with its `node` and `path`, and the objects' keywords that
#'   are `unapplied`.
#' @noRd
collect_leaves <- function(node, path) {
  properties <- collect_properties(node)
  if (length(properties) == 0) return(list(leaves = list(list(node = node, path = path))))
  result <- Map(
    function(child, name) collect_leaves(child, c(path, name)), properties, names(properties)
  )
  field <- function(name) unlist(lapply(unname(result), `[[`, name), recursive = FALSE)
  leaves <- field("leaves")
  if (length(leaves) > max_features) {
    signal_error(
      "too_large", "The schema has over the limit of {format_thousands(max_features)} items."
    )
  }
  unapplied <- unique(unlist(lapply(flatten_schema(node), find_unapplied_on_object)))
  location <- if (length(path) == 0) "the subject" else path[length(path)]
  list(leaves = leaves, unapplied = c(sprintf("%s on %s", unapplied, location), field("unapplied")))
}

find_unapplied_on_object <- function(node) {
  restricts <- function(branch) {
    length(setdiff(names(branch), c("type", "title", "description"))) > 0
  }
  alternatives <- Filter(function(x) sum(vapply(node[[x]], restricts, NA)) > 1, c("anyOf", "oneOf"))
  c(
    intersect(names(node), c(unapplied_keywords, "not", "enum", "const")), alternatives,
    if (!all(is_id_name(as.character(unlist(node[["required"]]))))) "required",
    if (is_object(node[["additionalProperties"]])) "additionalProperties"
  )
}

#' Prefix every nested item with its instrument, if any name repeats
#' @param items The rows from one or more schemas.
#' @noRd
add_instrument_prefixes <- function(items) {
  pairs <- vctrs::vec_unique(tibble::tibble(item = normalise_case(items$item), items$instrument))
  nested <- !is.na(items$instrument) & !items$.written
  if (anyDuplicated(pairs$item)) {
    items$item[nested] <- paste(items$instrument[nested], items$item[nested], sep = "_")
  }
  items
}

#' @param leaves A list from `collect_leaves()`.
#' @returns Rows of a codebook. `.written` marks those that [write_codebook()] wrote.
#' @noRd
build_schema_rows <- function(leaves) {
  nodes <- lapply(leaves, `[[`, "node")
  constraints <- lapply(nodes, function(node) node[!names(node) %in% schema_annotations])
  constraints[!vapply(nodes, is_object, NA)] <- nodes[!vapply(nodes, is_object, NA)]
  group <- vctrs::vec_group_id(constraints)
  values <- lapply(constraints[!duplicated(group)], parse_schema_values)[group]
  named <- bind_records(lapply(leaves, get_leaf_names))
  items <- new_items(named$item, named[-1], bind_records(values), .written = FALSE)
  stored <- lapply(nodes, function(node) if (is_object(node)) node[["x-phenostrata"]])
  is_stored <- vapply(stored, is_object, NA)
  if (!any(is_stored)) return(items)
  written <- restore_stored_rows(items[is_stored, ], stored[is_stored])
  items <- vctrs::vec_rbind(written, items[!is_stored, ])
  items[order(as_number(items$.position)), names(items) != ".position"]
}

get_leaf_names <- function(leaf) {
  parts <- flatten_schema(leaf$node, "allOf")
  last <- length(leaf$path)
  aliases <- get_annotation(parts, "aliases")
  in_array <- any(vapply(parts, function(part) is.list(part[["aliases"]]), NA))
  list(
    item = leaf$path[last],
    instrument = if (last > 1) paste(leaf$path[-last], collapse = "_") else NA_character_,
    label = c(get_annotation(parts, "description"), get_annotation(parts, "title"), NA)[1],
    aliases = format_list(if (in_array) aliases else unlist(list_codes(aliases)))
  )
}

get_annotation <- function(parts, keyword) {
  for (part in parts) if (!is.null(part[[keyword]])) return(as.character(unlist(part[[keyword]])))
  character()
}

#' Restore what only our own keyword can say, without overriding edits to the standard ones
#' @param items A tibble: the rows that the standard keywords give.
#' @param stored A list: each row as it was written.
#' @noRd
restore_stored_rows <- function(items, stored) {
  fields <- rlang::set_names(union(unlist(lapply(stored, names)), ".position"))
  columns <- lapply(fields, function(name) {
    cells <- lapply(stored, `[[`, name)
    cells[vapply(cells, is.list, NA)] <- list(NULL)
    coerce_codebook_column(format_scalars(cells), name, items$item)
  })
  columns[c("item", "label", ".written")] <- list(items$item, items$label, TRUE)
  rows <- infer_item_types(do.call(new_items, columns))
  group <- vctrs::vec_group_id(rows[c("type", value_columns, "recode")])
  distinct <- rows[!duplicated(group), ]
  implied <- lapply(
    parse_item_specs(distinct), function(rule) parse_schema_values(build_value_schema(rule))
  )
  implied <- bind_records(implied)[group, value_columns]
  is_modified <- !vctrs::vec_equal(implied, items[value_columns], na_equal = TRUE)
  rows[is_modified, value_columns] <- items[is_modified, value_columns]
  renamed <- !vctrs::vec_equal(list_codes(rows$aliases), list_codes(items$aliases))
  rows$aliases[renamed] <- items$aliases[renamed]
  has_note <- !is.na(items$note)
  rows$note[has_note] <- items$note[has_note]
  rows
}
