# REDCap data dictionaries. The web page heads their columns in prose, and the API in snake case.

redcap_fields <- list(
  item = c("variablefieldname", "fieldname"), form = "formname", kind = "fieldtype",
  label = "fieldlabel",
  choices = c("choicescalculationsorsliderlabels", "selectchoicesorcalculations"),
  validation = "textvalidationtypeorshowslidernumber", min = "textvalidationmin",
  max = "textvalidationmax", identifier = "identifier",
  applies = c("branchinglogicshowfieldonlyif", "branchinglogic"), annotation = "fieldannotation"
)
redcap_choices <- c(yesno = "1, Yes | 0, No", truefalse = "1, True | 0, False")
redcap_kinds <- c(
  "radio", "dropdown", "checkbox", "yesno", "truefalse", "slider", "calc", "text", "notes", "file",
  "sql", "descriptive"
)

#' @param fields A tibble of text, with the columns of `redcap_fields`.
#' @noRd
parse_redcap_items <- function(fields) {
  check_named_items(fields$item)
  fields$kind <- sub(
    "^select$", "dropdown", sub("^textarea$", "notes", normalise_name(fields$kind))
  )
  unknown <- which(!fields$kind %in% redcap_kinds)[1]
  if (!is.na(unknown)) {
    problem_text <- sprintf("has the field type \"%s\"", fields$kind[unknown])
    stop_item(
      fields$item[unknown], problem_text,
      sprintf("REDCap's are %s.", format_enumeration(redcap_kinds, 12))
    )
  }
  fields$label <- strip_markup(fields$label)
  fields <- expand_checkbox_rows(fields[fields$kind != "descriptive", ])
  if (nrow(fields) == 0) return(new_items(character()))
  fields$validation <- normalise_case(fields$validation)
  marks <- ifelse(matches_pattern(fields$validation, "comma_decimal"), "comma", "point")
  marks[!matches_pattern(fields$validation, "^(number|float)") & fields$kind != "calc"] <- NA
  limits <- read_numbers(c(fields$min, fields$max), "Text Validation", "the dictionary", marks)
  fields[c("lower", "upper")] <- split(limits, rep(1:2, each = nrow(fields)))
  items <- new_items(
    fields$item, map_distinct_rows(
      fields[names(formals(parse_redcap_values))], parse_redcap_values
    ),
    instrument = fields$form, label = fields$label, applies = fields$applies,
    checkbox = fields$kind == "checkbox",
    aliases = stringi::stri_match_first_regex(
      fields$annotation, "(?i)@ALIASES\\s*=\\s*['\"\u2018\u201c]?([\\w, .-]*)"
    )[, 2],
    date_order = stringi::stri_match_first_regex(fields$validation, "^date_(dmy|mdy|ymd)$")[, 2],
    decimal_mark = marks
  )
  choices <- ifelse(items$checkbox, stringi::stri_extract_last_regex(items$item, "___.*"), "")
  items$aliases <- unlist(Map(function(names, choice) {
    format_list(paste0(names, choice, recycle0 = TRUE))
  }, list_codes(items$aliases), choices))
  derived <- fields$kind == "calc" | matches_pattern(fields$annotation, "@CALC(TEXT|DATE)")
  items$role[derived | normalise_case(fields$identifier) %in% c("y", "yes", "1")] <- "covariate"
  if (starts_with_record_id(fields)) {
    items[1, c("type", "role", value_columns)] <- c(
      list("text", "id"), codebook_defaults[value_columns]
    )
  }
  items
}

# A project's first field is the record's id. In a single instrument's it can be anything.
starts_with_record_id <- function(fields) {
  first <- fields[1, ]
  if (first$kind != "text" || matches_pattern(first$validation, "^(date|time)")) return(FALSE)
  names <- c(first$item, first$label)
  if (any(is_id_name(names), matches_pattern(split_name_words(names), "\\b(id|identifier)$"))) {
    return(TRUE)
  }
  is_number <- any(matches_pattern(split_name_words(names), "\\b(no|nr|number|code|record)$"))
  is_project <- length(unique(fields$form)) > 1
  (is_number || is_project) && is.na(first$max) && !matches_pattern(first$validation, "^number")
}

#' REDCap's unique event name, from an event's label or from that name
#' @param text A character vector, such as `"Month 6 (Arm 2: Drug)"`.
#' @noRd
make_event_name <- function(text) {
  parts <- stringi::stri_match_first_regex(
    normalise_case(text), "^(.*?)(?: \\(arm (\\d+):.*\\)|_arm_(\\d+[a-z]?))?$"
  )
  name <- substr(gsub("[^a-z0-9_]", "", chartr(" ", "_", parts[, 2])), 1, 18)
  arm <- ifelse(is.na(parts[, 3]), ifelse(is.na(parts[, 4]), "1", parts[, 4]), parts[, 3])
  replace(paste0(gsub("_+", "_", sub("_+$", "", name)), "_arm_", arm), is.na(text), NA)
}

strip_markup <- function(text) {
  text <- stringi::stri_replace_all_regex(text, "</?[a-zA-Z][^<>]*>|&nbsp;", " ")
  entities <- c("&lt;" = "<", "&gt;" = ">", "&quot;" = "\"", "&#39;" = "'", "&amp;" = "&")
  text <- stringi::stri_replace_all_fixed(text, names(entities), entities, vectorize_all = FALSE)
  blank_to_na(stringi::stri_replace_all_regex(text, "\\s+", " "))
}

#' @param choices A string, such as `"1, Yes | 0, No"`.
#' @returns The labels, named by code.
#' @noRd
parse_redcap_labels <- function(choices) {
  entries <- blank_to_na(stringi::stri_split_regex(choices, "\\||\\\\n|\\n")[[1]])
  parts <- stringi::stri_split_fixed(entries[!is.na(entries)], ",", n = 2, simplify = NA)
  rlang::set_names(strip_markup(parts[, 2]), stringi::stri_trim_both(parts[, 1]))
}

make_checkbox_name <- function(field, code) {
  paste0(field, "___", gsub("[^a-z0-9]", "_", normalise_case(code)), recycle0 = TRUE)
}

# A checkbox is exported as a column for each choice.
expand_checkbox_rows <- function(fields) {
  boxes <- fields$kind == "checkbox"
  if (!any(boxes)) return(fields)
  choices <- lapply(fields$choices[boxes], parse_redcap_labels)
  rows <- rep(seq_along(boxes), replace(rep(1, length(boxes)), boxes, lengths(choices)))
  fields <- fields[rows, ]
  boxes <- boxes[rows]
  choices <- unlist(choices)
  fields$item[boxes] <- make_checkbox_name(fields$item[boxes], names(choices))
  fields$label[boxes] <- sprintf("%s (choice=%s)", fields$label[boxes], choices)
  fields$choices[boxes] <- "0, Unchecked | 1, Checked"
  fields
}

parse_redcap_values <- function(kind, choices, validation, min, max, lower, upper) {
  if (kind %in% names(redcap_choices)) choices <- redcap_choices[[kind]]
  if (kind %in% c("radio", "dropdown", "checkbox", names(redcap_choices))) {
    labels <- parse_redcap_labels(choices)
    type <- if (length(labels) == 0) "nominal" else NA_character_
    return(c(describe_values(names(labels), labels), type = type, note = NA_character_))
  }
  is_number <- kind %in% c("slider", "calc") ||
    (kind == "text" && matches_pattern(validation, "^(int|number|float)"))
  endpoints <- if (is_number) c(lower, upper) else c(NA, NA)
  note <- format_unapplied_limits(c(min, max), endpoints)
  if (!is_number) {
    type <- if (matches_pattern(validation, "^date(_|$)")) "date" else "text"
    return(c(describe_values(), type = type, note = note))
  }
  endpoints <- ifelse(
    is.na(endpoints), if (kind == "slider") c(0, 100) else c(-Inf, Inf), endpoints
  )
  is_integer <- kind == "slider" || matches_pattern(validation, "^int")
  values <- describe_values(
    spans = list(from = endpoints[1], to = endpoints[2]), is_integer = is_integer
  )
  c(values, type = NA_character_, note = note)
}
