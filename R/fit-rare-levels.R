# Takes the categories of few patients out of a fit's schema and codebook.

min_subject_groups <- 10

#' Each row's patient. A patient's visits count once towards `min_cell`.
#' @param fit A fit that still has its data.
#' @noRd
index_subjects <- function(fit) {
  groups <- get_group_indices(fit)
  subjects <- index_groups(fit$data, find_subject_column(fit$data))
  # A few large groups are sites, and not patients.
  is_grouped <- !anyDuplicated(subjects) && vctrs::vec_unique_count(groups) >= min_subject_groups
  if (is_grouped) groups else subjects
}

count_subjects <- function(codes, subjects, level_count) {
  tabulate(codes[!duplicated(vctrs::vec_group_id(cbind(codes, subjects)))], level_count)
}

#' Replace the rare categories of the features, the covariates and the codebook
#' @inheritParams control_disclosure
#' @noRd
suppress_rare_levels <- function(fit, min_cell) {
  if (is.null(fit$schema)) return(fit)
  subjects <- if (!is.null(fit$data)) index_subjects(fit)
  suppress <- function(schema) {
    for (j in which(schema$type != "ordinal" & vapply(schema$labels, is.character, NA))) {
      counts <- count_level_subjects(fit, schema[j, ], subjects)
      schema <- suppress_labels(schema, j, counts, min_cell)
    }
    schema
  }
  if (!is.null(fit[["covariates"]])) fit$covariates$schema <- suppress(fit$covariates$schema)
  if (!is.null(fit[["reading"]]$codebook) && !is.null(fit$data)) {
    codebook <- suppress_codebook_levels(fit$reading$codebook, fit$data, subjects, min_cell)
    fit$reading$codebook <- codebook
    rows <- match(fit$schema$name, codebook$item)
    fit$schema$applies <- parse_item_conditions(codebook, parse_item_specs(codebook), rows)
  }
  fit$schema <- suppress(fit$schema)
  if (!is.null(fit[["rule"]]$schema)) {
    fields <- intersect(c("labels", "synonyms", "factor_levels", "applies"), names(fit$schema))
    fit$rule$schema[fields] <- fit$schema[fields]
  }
  fit
}

#' How many patients have each of a feature's labels, or `NA` where a stripped fit can't tell
#' @param schema A tibble with one row.
#' @param subjects An integer vector from `index_subjects()`, or `NULL`.
#' @inheritParams control_disclosure
#' @noRd
count_level_subjects <- function(fit, schema, subjects) {
  labels <- schema$labels[[1]]
  if (!is.null(subjects)) {
    codes <- encode_labels(fit$data[[schema$name]], get_schema_row(schema, 1), trusted = TRUE)
    return(count_subjects(codes, subjects, length(labels)))
  }
  profile <- fit[["profile"]][fit[["profile"]]$feature == schema$name, ]
  if (NROW(profile) == 0) return(rep(NA, length(labels)))
  round(as.double(tapply(profile$n * profile$mean, factor(profile$level, labels), sum)))
}

#' Give a feature's rare labels placeholders, and a `fallback` level to impute in their place
#' @param schema A tibble.
#' @param j A whole number: the feature.
#' @param counts A numeric vector: the patients with each label.
#' @inheritParams control_disclosure
#' @noRd
suppress_labels <- function(schema, j, counts, min_cell) {
  labels <- schema$labels[[j]]
  is_rare <- counts < min_cell & !is.na(counts) & !are_yes_no_labels(labels)
  levels <- schema[["factor_levels"]][[j]]
  if (min_cell > 1 && !is.null(levels) && !are_yes_no_labels(levels)) {
    schema$factor_levels[[j]] <- intersect(levels, labels[!is_rare])
  }
  if (!any(is_rare)) return(schema)
  schema$labels[[j]][is_rare] <- sprintf("(rare level %d)", which(is_rare))
  if (!is.null(schema[["synonyms"]][[j]])) schema$synonyms[[j]][is_rare] <- NA
  if (is.null(schema[["fallback"]])) schema$fallback <- vector("list", nrow(schema))
  modal <- c(which.max(replace(counts, is_rare, NA)), NA)[1]
  schema$fallback[[j]] <- replace(seq_along(labels), is_rare, modal)
  schema
}

are_yes_no_labels <- function(labels) {
  all(normalise_case(labels) %in% c(setdiff(names(yes_no_words), c("f", "t")), "absent", "present"))
}

#' A codebook without the names of rare categories, which a drafted one took from the data
#' @param codebook A codebook.
#' @param data A tibble.
#' @inheritParams count_level_subjects
#' @noRd
suppress_codebook_levels <- function(codebook, data, subjects, min_cell) {
  specs <- parse_item_specs(codebook)
  for (row in which(codebook$type == "nominal" & !is.na(codebook$levels) & min_cell > 1)) {
    spec <- specs[[row]]
    levels <- parse_lists(codebook$levels[row])[[1]]
    x <- data[[codebook$item[row]]]
    if (codebook$role[row] == "alias" || are_yes_no_labels(levels$label)) next
    values <- if (is_atomic_column(x) && !is.null(x)) {
      get_column_values(x, "")
    } else {
      rep(NA, nrow(data))
    }
    codes <- match_codes(
      as.character(restore_raw_codes(values, is.factor(x), spec, 1)), levels$code
    )
    counts <- count_subjects(codes, subjects, length(levels$code))
    if (all(counts >= min_cell)) next
    # A number is kept, so that the item's type, recodes and conditions stay valid.
    is_common <- counts >= min_cell | (!is.null(spec$recoded) & !spec$numeric)
    is_kept <- is_common | spec$numeric
    labels <- replace(levels$label, !is_common, NA)
    codebook$levels[row] <- format_list(levels$code[is_kept], labels[is_kept])
  }
  codebook
}
