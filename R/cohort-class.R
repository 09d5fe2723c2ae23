# A cohort is a tibble with metadata of its reading: its codebook, keys, problems and quality.

drop_hidden_names <- function(names) names[!startsWith(names, ".")]

#' @param names A character vector of column names.
#' @param metadata A cohort's metadata, or `NULL`.
#' @noRd
get_default_features <- function(names, metadata) {
  codebook <- metadata$codebook
  features <- if (is.null(codebook)) {
    drop_hidden_names(names)
  } else {
    names[names %in% codebook$item[codebook$role == "feature"]]
  }
  setdiff(features, c(metadata$id, metadata$visit))
}

#' @importFrom tibble tbl_sum
#' @export
tbl_sum.phenostrata_cohort <- function(x, ...) {
  metadata <- get_cohort_metadata(x)
  if (is.null(metadata)) return(NextMethod())
  features <- format_count(length(get_default_features(names(x), metadata)), "feature")
  c(NextMethod(), Cohort = sprintf(
    "%s, %s at reading", if (is.null(metadata$codebook)) "no codebook" else features,
    format_count(nrow(metadata$problems), "problem")
  ))
}

# Grouped and rowwise tibbles are rebuilt at every step, so each step has to restore the metadata.
restore_metadata <- function(x, ...) new_cohort(NextMethod(), get_cohort_metadata(x))

#' @export
`[.phenostrata_cohort` <- restore_metadata

#' @export
`[<-.phenostrata_cohort` <- function(x, ..., value) new_cohort(NextMethod(), get_cohort_metadata(x))

#' @export
`[[<-.phenostrata_cohort` <- `[<-.phenostrata_cohort`

#' @export
`$<-.phenostrata_cohort` <- function(x, name, value) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(x))
}

#' @export
`names<-.phenostrata_cohort` <- function(x, value) {
  metadata <- get_cohort_metadata(x)
  distinct <- is.character(value) && !anyNA(value) && !anyDuplicated(value)
  if (distinct && length(value) == length(names(x)) && !is.null(metadata)) {
    metadata <- rename_in_metadata(metadata, names(x), value)
  }
  new_cohort(NextMethod(), metadata)
}

#' Follow renamed columns. An item's old name becomes an alias, so that raw exports still match it.
#' @param metadata A cohort's metadata.
#' @param old_names,new_names Character vectors.
#' @noRd
rename_in_metadata <- function(metadata, old_names, new_names) {
  map_names <- function(names) c(new_names, names)[match(names, c(old_names, names))]
  for (key in c("id", "visit", "derived")) {
    if (!is.null(metadata[[key]])) metadata[[key]] <- map_names(metadata[[key]])
  }
  for (key in intersect(c("ranges", "units"), names(metadata))) {
    names(metadata[[key]]) <- map_names(names(metadata[[key]]))
  }
  codebook <- metadata$codebook
  if (is.null(codebook) || identical(old_names, new_names)) return(metadata)
  codebook <- codebook[codebook$item %in% old_names | !codebook$item %in% new_names, ]
  items <- map_names(codebook$item)
  changed <- which(items != codebook$item)
  # After names are swapped, a raw export's columns would match the wrong items.
  reused <- items[changed] %in% metadata$codebook$item
  metadata$derived <- c(metadata$derived, items[changed][reused])
  for (row in changed[!codebook$item[changed] %in% items]) {
    codebook$aliases[row] <- format_list(
      c(list_codes(codebook$aliases[row])[[1]], codebook$item[row])
    )
  }
  codebook$item <- items
  metadata$codebook <- codebook
  metadata
}

#' The record of the first cohort, whose codebook also has the items that the others bring
#' @param tables A list of the tables that were combined.
#' @noRd
combine_metadata <- function(tables) {
  records <- Filter(length, lapply(tables, get_cohort_metadata))
  metadata <- if (length(records) > 0) records[[1]]
  for (other in records[-1]) {
    metadata$ranges <- c(metadata$ranges, other$ranges)
    if (is.null(metadata$codebook) || is.null(other$codebook)) next
    known <- normalise_case(c(metadata$codebook$item, list_aliases(metadata$codebook)$name))
    added <- other$codebook[!normalise_case(other$codebook$item) %in% known, ]
    metadata$codebook <- as_codebook(vctrs::vec_rbind(metadata$codebook, added))
    metadata$derived <- union(metadata$derived, other$derived)
  }
  metadata
}

#' @export
merge.phenostrata_cohort <- function(x, y, ...) {
  new_cohort(NextMethod(), combine_metadata(list(x, y)))
}

#' @export
cbind.phenostrata_cohort <- function(...) {
  new_cohort(cbind.data.frame(...), combine_metadata(list(...)))
}

#' @export
transform.phenostrata_cohort <- function(`_data`, ...) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(`_data`))
}

# nolint start: object_name_linter.
#' @exportS3Method dplyr::left_join
left_join.phenostrata_cohort <- merge.phenostrata_cohort

#' @exportS3Method dplyr::right_join
right_join.phenostrata_cohort <- merge.phenostrata_cohort

#' @exportS3Method dplyr::inner_join
inner_join.phenostrata_cohort <- merge.phenostrata_cohort

#' @exportS3Method dplyr::full_join
full_join.phenostrata_cohort <- merge.phenostrata_cohort
# nolint end

#' @exportS3Method dplyr::ungroup
ungroup.phenostrata_cohort <- restore_metadata # nolint: object_name_linter.

#' @exportS3Method dplyr::group_by
group_by.phenostrata_cohort <- function(.data, ...) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(.data))
}

restore_data_metadata <- function(data, ...) new_cohort(NextMethod(), get_cohort_metadata(data))

#' @exportS3Method dplyr::rowwise
rowwise.phenostrata_cohort <- restore_data_metadata # nolint: object_name_linter.

#' @exportS3Method dplyr::dplyr_row_slice
dplyr_row_slice.phenostrata_cohort <- function(data, i, ...) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(data))
}

#' @exportS3Method dplyr::dplyr_col_modify
dplyr_col_modify.phenostrata_cohort <- function(data, cols) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(data))
}

#' @exportS3Method dplyr::dplyr_reconstruct
dplyr_reconstruct.phenostrata_cohort <- function(data, template) { # nolint: object_name_linter.
  new_cohort(NextMethod(), get_cohort_metadata(template))
}
