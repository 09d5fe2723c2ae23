# Follows a JSON Schema's references, within the file and to local files only.

max_schema_nodes <- 1e6

#' A node with each `$ref` replaced by an `allOf` of its target
#' @param node A schema.
#' @param file A string: the file that it is in, followed by any embedded `$id` that it is under.
#' @param reference_stack A character vector: the references that led here.
#' @param cache An environment of the `documents`, `resources` and `references` that have been read.
#' @param depth A whole number.
#' @returns A list: the `node`, and its `size` and `height` with every reference written out.
#' @noRd
inline_references <- function(node, file, reference_stack, cache, depth) {
  check_nesting(depth, cache$path)
  if (!is_object(node)) {
    check_simple_schema(node, file)
    return(list(node = node, size = 1, height = 1))
  }
  file <- Find(\(key) identical(cache$documents[[key]], node), find_resource(node, cache)) %||% file
  parts <- list()
  for (keyword in intersect(c("properties", schema_branches, "not"), names(node))) {
    children <- get_subschemas(node, keyword, file)
    inlined <- lapply(children, inline_references, file, reference_stack, cache, depth + 1)
    children <- lapply(inlined, `[[`, "node")
    node[[keyword]] <- if (keyword == "not") children[[1]] else children
    parts <- c(parts, inlined)
  }
  if (!is.null(node[["$ref"]])) {
    target <- follow_reference(node[["$ref"]], file, reference_stack, cache, depth + 1)
    node[["allOf"]] <- c(node[["allOf"]], list(target$node))
    parts <- c(parts, list(target))
  }
  size <- 1 + sum(vapply(parts, `[[`, 1, "size"))
  height <- 1 + max(0, vapply(parts, `[[`, 1, "height"))
  check_nesting(depth + height - 1, cache$path)
  if (size > max_schema_nodes) {
    signal_error(
      "too_large", "{.file {cache$path}} expands past {format_thousands(max_schema_nodes)} schemas."
    )
  }
  list(node = node, size = size, height = height)
}

check_simple_schema <- function(node, file) {
  if (!rlang::is_bool(node) && !identical(node, list())) {
    signal_error(
      "codebook", "{.file {file}} has {.obj_type_friendly {node}} where a schema should be."
    )
  }
}

get_subschemas <- function(node, keyword, file) {
  children <- if (keyword == "not") list(node[["not"]]) else node[[keyword]]
  is_well_formed <- length(children) == 0 || is_object(children) == (keyword == "properties")
  if (!is.list(children) || !is_well_formed) {
    signal_error("codebook", "{.file {file}} has a malformed {.field {keyword}}.")
  }
  children
}

follow_reference <- function(reference, file, reference_stack, cache, depth) {
  if (!rlang::is_string(reference)) {
    signal_error("codebook", "{.file {file}} has a {.field $ref} that is not text.")
  }
  parts <- stringi::stri_split_fixed(reference, "#", n = 2, simplify = TRUE)
  file <- resolve_address(parts[1], file, cache)
  key <- paste0(file, "#", parts[2])
  if (key %in% reference_stack) {
    signal_error("codebook", c(
      "{.file {cache$path}} has a circular {.field $ref}: {.val {reference}} leads back to itself.",
      i = "A codebook needs a fixed list of items, so a schema can't contain itself."
    ))
  }
  if (is.null(cache$references[[key]])) {
    if (is.null(cache$documents[[file]])) {
      add_document(parse_json(read_utf8(file), file), file, cache)
    }
    target <- resolve_pointer(cache$documents[[file]], parts[2]) %||%
      signal_error(
        "codebook", "The {.field $ref} {.val {reference}} points at nothing in {.file {file}}."
      )
    cache$references[[key]] <- inline_references(
      target, file, c(reference_stack, key), cache, depth
    )
  }
  cache$references[[key]]
}

get_schema_id <- function(node) {
  id <- if (is_object(node)) node[["$id"]] %||% node[["id"]]
  if (rlang::is_string(id) && grepl("^[^#]", id)) sub("#.*", "", id)
}

#' Resolve a URI reference, as RFC 3986 does for the forms that schemas use
#' @param address,base Strings.
#' @noRd
resolve_uri <- function(address, base) {
  if (grepl("^[[:alpha:]][[:alnum:]+.-]+:", address)) return(address)
  prefix <- if (startsWith(address, "/")) "^(\\w+://[^/]*|).*" else "^(.*/|).*"
  uri <- gsub("(?<![^/])[.]/", "", paste0(sub(prefix, "\\1", base), address), perl = TRUE)
  parent <- "(?<![^/])(?![.][.]/)[^/]+/[.][.]/"
  while (grepl(parent, uri, perl = TRUE)) uri <- sub(parent, "", uri, perl = TRUE)
  uri
}

#' Record a file's document, and each subschema of it that has its own `$id`
#' @param document A list.
#' @inheritParams inline_references
#' @noRd
add_document <- function(document, file, cache) {
  visit <- function(node, base, is_root) {
    id <- get_schema_id(node)
    if (!is.null(id)) base <- resolve_uri(id, base)
    if (is_root || !is.null(id)) {
      key <- if (is_root) file else paste0(file, " (", base, ")")
      cache$documents[[key]] <- node
      cache$resources[[key]] <- list(uri = base, id = id, file = file)
    }
    for (child in Filter(is.list, node)) visit(child, base, FALSE)
  }
  visit(document, file, TRUE)
}

# The keys of the resources that have this node's `$id`.
find_resource <- function(node, cache) {
  id <- get_schema_id(node)
  if (!is.null(id)) names(Filter(function(resource) identical(resource$id, id), cache$resources))
}

#' The key of the resource or the file that a reference's address names
#' @param address A string: the reference without its fragment.
#' @inheritParams inline_references
#' @noRd
resolve_address <- function(address, file, cache) {
  resource <- cache$resources[[file]]
  if (address %in% c("", resource$id)) return(file)
  uris <- vapply(cache$resources, `[[`, "", "uri")
  key <- names(uris)[match(resolve_uri(address, resource$uri), uris)]
  if (is.na(key)) find_referenced_file(address, resource$file) else key
}

find_referenced_file <- function(address, file) {
  local <- sub("^(file|resource):(//(?=/))?", "", decode_url(address), perl = TRUE)
  if (grepl("^([[:alpha:]][[:alnum:]+.-]+:|[/\\\\]{2})", local)) {
    signal_error("codebook", c(
      "{.file {file}} has a {.field $ref} to {.val {address}}, and the network is never used.",
      i = "Save that schema beside this one, and refer to it by its file name."
    ))
  }
  # Some schemas write their references from the folder above.
  paths <- c(
    file.path(dirname(file), c(local, basename(local))), if (grepl("^(/|.:)", local)) local
  )
  existing <- paths[utils::file_test("-f", paths)]
  if (length(existing) == 0) {
    signal_error(
      "file", "{.file {file}} has a {.field $ref} to {.file {local}}, which does not exist."
    )
  }
  normalizePath(existing[1])
}

decode_url <- function(text) {
  if (!grepl("%", text, fixed = TRUE) || grepl("%(?![[:xdigit:]]{2})|%00", text, perl = TRUE)) {
    return(text)
  }
  stringi::stri_enc_toutf8(utils::URLdecode(text), validate = TRUE)
}

#' The node that a JSON Pointer or an anchor names, or `NULL`
#' @param node A list: the document.
#' @param fragment A string: what follows the `#`.
#' @noRd
resolve_pointer <- function(node, fragment) {
  fragment <- decode_url(fragment)
  if (nzchar(fragment) && !startsWith(fragment, "/")) return(find_anchor(node, fragment))
  for (step in strsplit(fragment, "/", fixed = TRUE)[[1]][-1]) {
    step <- gsub("~0", "~", gsub("~1", "/", step, fixed = TRUE), fixed = TRUE)
    indices <- match(step, names(node) %||% (seq_along(node) - 1))
    if (!is.list(node) || is.na(indices)) return(NULL)
    node <- node[[indices]]
  }
  node
}

find_anchor <- function(node, anchor) {
  names <- if (is_object(node)) Filter(rlang::is_string, node[c("$anchor", "$id", "id")])
  if (anchor %in% sub("^#", "", unlist(names))) return(node)
  for (child in Filter(is.list, node)) {
    anchored <- find_anchor(child, anchor)
    if (!is.null(anchored)) return(anchored)
  }
  NULL
}
