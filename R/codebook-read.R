#' Read a codebook
#'
#' A codebook says what each item is, which values it allows and how to recode them. It is a tibble
#' that you can edit, and printing it shows what was inferred.
#'
#' @section Formats:
#' * **JSON Schema**, as subject, instrument and item. `$ref` may point within the file or at a
#'   local file, and the network is never used. `type`, `enum`, `const`, ranges, `oneOf`, `anyOf`,
#'   `allOf` and `not` are applied. Any other keyword that restricts values is named in a warning.
#'   If a name repeats across instruments, every nested item is called `<instrument>_<name>`.
#' * **NIMH Data Archive** dictionaries. The file's name gives the instrument.
#' * **REDCap** dictionaries, from the web page or the API. A checkbox gives an item a choice.
#' * **A table of the columns below**, as [write_codebook()] writes it. Only `item` is needed.
#'
#' A dictionary may be in any format that [read_cohort()] reads.
#'
#' @section Columns:
#' Lists are text such as `"0 = Never | 1 = Often | 9"`, where `0::3` stands for 0, 1, 2 and 3.
#'
#' | Column | Holds |
#' | --- | --- |
#' | `item`, `instrument`, `label` | The name, the form that it is on, and its wording |
#' | `type` | `ordinal`, `binary`, `nominal`, `continuous`, `date` or `text` |
#' | `role` | `feature`, `covariate` or `id`, or `alias` if it is folded into another item |
#' | `levels` | A list of codes, with any labels. Without a range, nothing else is allowed |
#' | `lower`, `upper`, `whole` | A range of allowed numbers, and whether they must be whole |
#' | `excluded` | A list of what the range does not allow, such as `"4"` or `"between 10 and 20"` |
#' | `missing` | A list of the codes that stand for no answer |
#' | `recode` | A list such as `"3 = 2"`. See below |
#' | `reverse` | `TRUE` to reverse the scale, after any recode |
#' | `aliases` | A list of other names. An item that is named here is merged into this one |
#' | `applies` | When the item is asked, such as `"speech = 1 and age >= 4"`, in raw codes |
#' | `checkbox` | `TRUE` if it is exported as 0 even from a form that was never opened |
#' | `date_order` | `dmy`, `mdy` or `ymd`, for dates that could be read in two ways |
#' | `note` | What the source asked for that is not applied |
#' | `decimal_mark` | `point` or `comma`, for numbers such as `1,125` that have two readings |
#'
#' In `recode`, `"N/A = 0"` scores every missing code, `"skipped = 0"` scores the blanks where the
#' item is known not to apply, and `"4 = NA"` drops an answer.
#'
#' @section What is inferred:
#' Missing codes are decided from the item's whole scale. A code is missing if its label is a
#' phrase such as "Not applicable" or "No answer", or if it is negative or such as 9 or 998 and does
#' not continue the scale. "Declined" after "Improved" and "Stable" is an answer, and so is 8 in
#' `0; 2; 4; 6; 8`. A warning names any code that could be either.
#'
#' Numbered answers are ordinal if they start at 0, are graded in words or are shared between items,
#' and otherwise nominal. Diagnoses, dates, demographics, totals and free text are covariates. Set
#' `type` or `role` to `NA` to have it inferred again.
#' @param paths A character vector of files, or a data frame that holds one dictionary. Files may
#'   define the same item only in the same way.
#' @inheritParams read_cohort
#' @returns A tibble of class `phenostrata_codebook`, one row an item.
#' @seealso [read_cohort()], [write_codebook()] and [draft_codebook()].
#' @examples
#' codebook <- read_codebook(system.file("extdata", "dictionary.csv", package = "phenostrata"))
#' codebook
#'
#' codebook$reverse[codebook$item == "sleep_rested"] <- TRUE
#' codebook$recode[codebook$instrument == "talk"] <- "3 = 2"
#' @export
read_codebook <- function(paths, encoding = "UTF-8") {
  if (missing(paths)) check_paths(NULL)
  if (is.data.frame(paths)) {
    items <- parse_dictionary(as_raw_table(paths, "paths"), NA_character_)
    return(warn_unapplied_rules(as_codebook(items)))
  }
  read_codebook_files(paths, check_encoding(encoding, check_paths(paths)))
}

read_codebook_files <- function(paths, encoding) {
  files <- lapply(check_paths(paths), read_file_items, encoding)
  warn_unapplied_rules(as_codebook(combine_items(files, paths)))
}

warn_unapplied_rules <- function(codebook) {
  unapplied <- startsWith(codebook$note, "Not applied") %in% TRUE
  if (any(unapplied)) {
    signal_warning("unapplied", c(
      "The codebook has rules that are not applied, so values that break them are accepted.",
      i = "{format_unapplied_rules(codebook[unapplied, ])}"
    ))
  }
  warn_unreadable_conditions(codebook)
  codebook
}

format_unapplied_note <- function(rules) sprintf("Not applied: %s.", paste(rules, collapse = ", "))

#' @param declared,limits Vectors: an item's limits as text, and as numbers where they are applied.
#' @noRd
format_unapplied_limits <- function(declared, limits) {
  unapplied <- declared[!is.na(declared) & is.na(limits)]
  if (length(unapplied) > 0) format_unapplied_note(paste("the limit", unapplied)) else NA_character_
}

# Each rule is named once, however many items have it.
format_unapplied_rules <- function(items) {
  rules <- stringi::stri_split_regex(
    sub("[.]$", "", items$note), "(^|[.] )Not applied: |, ", omit_empty = TRUE
  )
  item_names <- rep(items$item, lengths(rules))
  rules <- unlist(rules)
  assignment <- grepl(" on ", rules, fixed = TRUE)
  item_names[assignment] <- sub(".*? on ", "", rules[assignment], perl = TRUE)
  by_rule <- vapply(
    split(item_names, sub(" on .*", "", rules)), format_enumeration, "", max_count = 4
  )
  paste0(paste0(names(by_rule), " (", by_rule, ")", collapse = "; "), ".")
}

normalise_header <- function(names) gsub("[^a-z0-9]", "", normalise_case(names))

native_fields <- list(
  item = c("item", "variable", "variablename", "name"), lower = c("lower", "min", "minimum"),
  upper = c("upper", "max", "maximum"), levels = c("levels", "values", "range"),
  missing = c("missing", "missingcodes", "missingvalues", "nacodes"),
  reverse = c("reverse", "reversed", "reversekeyed", "reversescored"),
  recode = c("recode", "recodes"), aliases = c("aliases", "alias"),
  instrument = c("instrument", "form"), label = c("label", "description")
)

is_item_header <- function(header) {
  normalise_header(header) %in% c(nda_fields$item, redcap_fields$item, native_fields$item)
}

codebook_layout <- list(
  names_key = is_item_header, margins = FALSE, allows_numbers = \(header) logical(length(header))
)

read_file_items <- function(path, encoding) {
  stem <- get_file_stem(path)
  content <- read_file(path, encoding)
  if (is_object(content$json)) return(parse_schema_items(content$json, path))
  tables <- extract_raw_tables(content, path, codebook_layout)$tables
  vctrs::vec_rbind(!!!lapply(tables, function(raw_table) {
    parse_dictionary(raw_table, if (length(tables) > 1) raw_table$prefix else stem)
  }))
}

#' The rows of a codebook, from a table in any of the formats
#' @param raw_table A raw table.
#' @param instrument A string: the name to use where the format gives none.
#' @noRd
parse_dictionary <- function(raw_table, instrument) {
  keys <- normalise_header(raw_table$names)
  check_unique_names(raw_table$names[nzchar(keys)], raw_table$source, keys[nzchar(keys)])
  cells <- lapply(raw_table$columns, function(column) {
    text <- get_column_text(column)[column$index]
    replace(text, text %in% "NA", NA)
  })
  rows <- length(raw_table$rows)
  if (rows == 0) signal_error("codebook", "{.file {raw_table$source}} has no items.")
  fields <- function(field_names) {
    tibble::new_tibble(nrow = rows, lapply(field_names, function(names) {
      if (any(keys %in% names)) cells[[which(keys %in% names)[1]]] else rep(NA_character_, rows)
    }))
  }
  has_fields <- function(field_names) {
    all(vapply(field_names, function(names) any(keys %in% names), NA))
  }
  if (has_fields(redcap_fields[c("item", "kind")])) {
    return(parse_redcap_items(fields(redcap_fields)))
  }
  if (has_fields(nda_fields[c("item", "kind")])) {
    return(parse_nda_items(fields(nda_fields), instrument))
  }
  if (has_fields(native_fields["item"])) {
    return(parse_native_codebook(cells, raw_table$names, raw_table$source))
  }
  signal_error("codebook", c(
    "{.file {raw_table$source}} is not a codebook: its columns are
     {format_enumeration(raw_table$names, 5)}.",
    i = "It needs {.field item}, NDA's {.field ElementName} and {.field DataType}, or REDCap's
         {.field Variable / Field Name} and {.field Field Type}.",
    i = "{.fn draft_codebook} makes a codebook from data."
  ))
}

#' @param cells A list of character vectors: the columns of a table in our own format.
#' @param names A character vector: their names.
#' @param source A string.
#' @noRd
parse_native_codebook <- function(cells, names, source) {
  keys <- normalise_header(names)
  for (name in c(names(codebook_defaults), "codebook_format")) {
    indices <- stats::na.omit(match(native_fields[[name]] %||% normalise_header(name), keys))[1]
    if (!is.na(indices)) names[indices] <- name
  }
  cells <- rlang::set_names(lapply(cells, strip_formula_guard), strip_formula_guard(names))
  check_codebook_format(cells[["codebook_format"]], source)
  cells <- cells[!grepl("^(codebook_format|[.]{3}[0-9]+)$", names)]
  coerce_items(cells)
}

check_codebook_format <- function(format, source) {
  if (any(as_number(format) > codebook_format, na.rm = TRUE)) {
    signal_error("format", c(
      "{.file {source}} was written by a later version of phenostrata.",
      i = "Update phenostrata to open it."
    ))
  }
}

#' One set of rows from those of several files
#' @param files A list of tibbles.
#' @param paths A character vector.
#' @noRd
combine_items <- function(files, paths) {
  schemas <- vapply(files, function(items) ".written" %in% names(items), NA)
  # Of several schemas without instruments, each is an instrument.
  for (i in which(schemas & sum(schemas) > 1)) {
    if (!all(is.na(files[[i]]$instrument)) || any(files[[i]]$.written)) next
    is_feature <- infer_item_roles(infer_item_types(files[[i]]))$role %in% c("feature", "alias")
    files[[i]]$instrument[is_feature] <- get_file_stem(paths[i])
  }
  origin <- rep(seq_along(files), vapply(files, nrow, 1L))
  items <- vctrs::vec_rbind(!!!files)
  if (any(schemas)) {
    items[schemas[origin], ] <- add_instrument_prefixes(items[schemas[origin], ])
    items$.written <- NULL
  }
  if (nrow(items) == 0) signal_error("codebook", "{.file {paths}} ha{?s/ve} no items.")
  first <- match(normalise_case(items$item), normalise_case(items$item))
  is_repeat <- origin != origin[first]
  check_same_definitions(items, first, is_repeat, paths[origin])
  for (row in unique(first[is_repeat & !is.na(items$aliases)])) {
    items$aliases[row] <- format_list(unique(unlist(list_codes(items$aliases[first == row]))))
  }
  items[!is_repeat, ]
}

check_same_definitions <- function(items, first, is_repeat, paths) {
  definition <- items[c(value_columns, "recode", "reverse")]
  for (name in c("levels", "missing")) definition[[name]] <- normalise_case(definition[[name]])
  is_equal <- vctrs::vec_equal(definition, definition[first, ], na_equal = TRUE)
  row <- which(is_repeat & !is_equal & !is_id_name(items$item))[1]
  if (!is.na(row)) {
    signal_error("codebook", item = items$item[row], c(
      "{.file {paths[first[row]]}} and {.file {paths[row]}} give the item {.val {items$item[row]}}
       different values.",
      i = "Read the files one at a time, then drop or rename one of the two rows and bind them."
    ))
  }
}
