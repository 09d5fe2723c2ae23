#' Sum items into features
#'
#' Each feature is the sum of its items, scaled so that the lowest possible total is 0 and the
#' highest 1. A partly answered feature is scaled over the items that were answered.
#'
#' An item's range comes from the map's `lower` and `upper`, then from `codebook`, then from its
#' levels or value labels, and then from `range`. It never comes from the observed answers unless
#' you ask, so a patient gets the same score in any batch.
#' @inheritParams gower_distance
#' @param map A data frame with one row for each `feature` and `item` (a column of `data`), such as
#'   [adir_features]. It may also have `reverse`, which is `TRUE` for a reverse-keyed item, and
#'   `lower` and `upper`. Or a named list that gives each feature's items, where `"-name"` is
#'   reverse-keyed.
#' @param min_answered A number from 0 to 1: the share of a feature's items that must be answered.
#'   With fewer, it is `NA`.
#' @param codebook A data frame from [read_codebook()], or one of each `item`'s `lower` and `upper`.
#'   `NULL` takes the cohort's own, if `data` is one.
#' @param range Two numbers: the lowest and highest score of the items that have no other range.
#'   `"observed"` takes each one's range in `data`. `NULL` takes the map's `default_lower` and
#'   `default_upper`, and otherwise makes an unknown range an error.
#' @returns A tibble with the same rows as `data`: its columns that are not in `map`, and then the
#'   features.
#' @examples
#' answers <- data.frame(id = c("a", "b"), sad = c(3, 1), happy = c(0, NA), tense = c(2, 0))
#' ranges <- data.frame(item = c("sad", "happy", "tense"), lower = 0, upper = 3)
#' score_features(answers, list(mood = c("sad", "-happy"), anxiety = "tense"), codebook = ranges)
#' @export
score_features <- function(data, map, min_answered = 0.5, codebook = NULL, range = NULL) {
  data <- as_input(data, min_rows = 1)
  min_answered <- check_number_range(min_answered)
  map <- add_item_ranges(
    as_feature_map(map, names(data)), codebook %||% get_cohort_metadata(data)$codebook
  )
  columns <- match_normalised_names(map$item, names(data))
  if (anyNA(columns)) {
    signal_error("missing_column", c(
      "{.arg data} lacks the item{?s} {.val {unique(map$item[is.na(columns)])}}.",
      i = "Rename the columns, or edit the {.field item} column of {.arg map}."
    ))
  }
  conflicts <- intersect(map$feature, names(data)[-columns])
  if (length(conflicts) > 0) {
    signal_error(
      "duplicate_names",
      "{.arg data} has a column named {.val {conflicts}}, as {.arg map} has a feature."
    )
  }
  defaults <- resolve_default_ranges(
    range, map, get_cohort_metadata(data)$ranges[names(data)[columns]]
  )
  items <- Map(
    check_item, unclass(data)[columns], map$item, map$lower, map$upper, map$reverse, defaults
  )
  features <- lapply(split(items, factor(map$feature, unique(map$feature))), function(members) {
    field <- function(name) vapply(members, `[[`, 1, name)
    sums <- sum_items_cpp(
      lapply(members, `[[`, "values"), field("worst"), field("span"), nrow(data)
    )
    is_scorable <- sums$answered >= min_answered * length(members) & sums$possible > 0
    replace(sums$points / sums$possible, !is_scorable, NA)
  })
  scored <- add_columns(data[-columns], tibble::new_tibble(features, nrow = nrow(data)))
  new_cohort(scored, add_scored_features(get_cohort_metadata(data), names(features)))
}

#' Each item's range of last resort: two numbers, `NA`s if there is none, or `NULL` for the observed
#' @param range The user's argument.
#' @param map A tibble from `as_feature_map()`.
#' @param labelled A list: the ranges of the value labels that the cohort's files had, or `NULL`.
#' @noRd
resolve_default_ranges <- function(range, map, labelled) {
  is_pair <- is.numeric(range) && length(range) == 2 && all(is.finite(range)) && range[1] < range[2]
  if (!is.null(range) && !is_pair && !identical(range, "observed")) {
    signal_error(
      "argument", "{.arg range} must be two ascending numbers, {.val observed} or {.code NULL}."
    )
  }
  lapply(seq_len(nrow(map)), function(i) {
    default <- range %||% as.double(c(map$default_lower[i], map$default_upper[i]))
    labelled[[i]] %||% if (is.numeric(default)) default
  })
}

#' A cohort's metadata, whose codebook now has these features too
#' @param metadata A list or `NULL`.
#' @param features A character vector.
#' @noRd
add_scored_features <- function(metadata, features) {
  codebook <- metadata$codebook
  if (is.null(codebook)) return(metadata)
  scores <- new_items(features, type = "continuous", role = "feature", lower = 0, upper = 1)
  metadata$codebook <- as_codebook(
    vctrs::vec_rbind(
      codebook[!normalise_case(codebook$item) %in% normalise_case(features), ], scores
    )
  )
  metadata$derived <- union(metadata$derived, features)
  metadata
}

#' @param map The user's argument.
#' @param columns A character vector: the data's names, which may themselves start with a minus.
#' @returns A tibble of `feature`, `item`, `reverse`, and the stated and default ranges.
#' @noRd
as_feature_map <- function(map, columns) {
  if (missing(map)) map <- NULL
  if (rlang::is_bare_list(map) && rlang::is_named(map)) {
    items <- as.character(unlist(map))
    reverse <- startsWith(items, "-") & !items %in% columns
    map <- tibble::tibble(
      feature = rep(names(map), lengths(map)), item = substring(items, 1 + reverse), reverse
    )
  }
  if (!is.data.frame(map) || !all(c("feature", "item") %in% names(map)) || nrow(map) == 0) {
    signal_error(
      "argument",
      "{.arg map} must be a named list, or have columns {.field feature} and {.field item}."
    )
  }
  check_feature_map(tibble::tibble(
    feature = as.character(map$feature), item = as.character(map$item),
    reverse = map[["reverse"]] %||% FALSE,
    lower = map[["lower"]] %||% NA_real_, upper = map[["upper"]] %||% NA_real_,
    default_lower = map[["default_lower"]] %||% NA, default_upper = map[["default_upper"]] %||% NA
  ))
}

check_feature_map <- function(map) {
  if (!is.logical(map$reverse) || anyNA(map[c("feature", "item", "reverse")])) {
    signal_error(
      "argument",
      "Each row of {.arg map} needs a feature and an item, and a logical {.field reverse}."
    )
  }
  repeated <- map$item[vctrs::vec_duplicate_detect(map[c("feature", "item")])]
  if (length(repeated) > 0) {
    signal_error("argument", "{.arg map} lists {.val {unique(repeated)}} twice for one feature.")
  }
  map
}

list_recoded_ranges <- function(codebook) {
  endpoints <- vapply(parse_item_specs(codebook), get_recoded_range, double(2))
  tibble::tibble(item = codebook$item, lower = endpoints[1, ], upper = endpoints[2, ])
}

add_item_ranges <- function(map, codebook) {
  if (inherits(codebook, "phenostrata_codebook")) {
    codebook <- list_recoded_ranges(as_codebook(codebook))
  }
  if (!is.null(codebook)) {
    if (!is.data.frame(codebook) || !all(c("item", "lower", "upper") %in% names(codebook))) {
      signal_error(
        "argument", "{.arg codebook} must have columns {.field {c('item', 'lower', 'upper')}}."
      )
    }
    rows <- match_normalised_names(map$item, as.character(codebook$item))
    map$lower <- ifelse(is.na(map$lower), codebook$lower[rows], map$lower)
    map$upper <- ifelse(is.na(map$upper), codebook$upper[rows], map$upper)
  }
  endpoints <- c(map$lower, map$upper)
  usable <- is.numeric(endpoints) &&
    !any(is.infinite(endpoints), map$lower >= map$upper, na.rm = TRUE)
  if (!all(is.na(endpoints)) && !usable) {
    signal_error(
      "argument", "An item's {.field lower} and {.field upper} must be finite numbers, in order."
    )
  }
  map
}

#' One item's checked `values`, the `worst` score that it can have, and its `span`
#' @param x The column.
#' @param name A string.
#' @param lower,upper Numbers, or `NA` where they are not stated.
#' @param reverse A flag.
#' @param default An element of `resolve_default_ranges()`.
#' @noRd
check_item <- function(x, name, lower, upper, reverse, default) {
  item <- get_item_scores(x, name)
  values <- item$values
  distinct_values <- distinct_values_cpp(values)$values
  check_magnitudes(values, name, distinct_values)
  declared <- c(lower, upper)
  endpoints <- ifelse(is.na(declared), item$range %||% default %||% NA, declared)
  if (anyNA(endpoints) && length(distinct_values) > 0) {
    if (!inherits(x, "AsIs")) check_sentinels(values, distinct_values, name)
    if (is.null(default)) endpoints <- ifelse(is.na(endpoints), range(distinct_values), endpoints)
    if (anyNA(endpoints)) stop_unknown_range(name)
  }
  if (any(distinct_values < endpoints[1] | distinct_values > endpoints[2])) {
    row <- which(values < endpoints[1] | values > endpoints[2])[1]
    signal_error("value", column = name, row = row, c(
      "Item {.val {name}} has {values[row]} in row {row}, outside {endpoints[1]} to
       {endpoints[2]}.",
      i = "Recode it, or set it to {.code NA} if it stands for a missing answer."
    ))
  }
  if (isTRUE(endpoints[1] == endpoints[2])) stop_unknown_range(name)
  list(
    values = values, worst = as.double(endpoints[1 + reverse]),
    span = as.double(endpoints[2] - endpoints[1])
  )
}

stop_unknown_range <- function(name) {
  signal_error("value", c(
    "Item {.val {name}} can't be scaled, as its range is unknown.",
    i = "Give the items' {.arg range}, as in {.code range = c(0, 3)}, or its {.field lower} and
         {.field upper} in {.arg map} or {.arg codebook}."
  ))
}

#' An item's `values` as numbers, and the `range` that its type implies, if any
#' @inheritParams check_item
#' @noRd
get_item_scores <- function(x, name) {
  if (is.logical(x)) return(list(values = as.double(x), range = c(0, 1)))
  if (is.ordered(x)) {
    levels <- get_factor_levels(x)
    scores <- as_number(levels)
    if (anyNA(scores)) scores <- seq_along(scores) - 1
    return(list(values = scores[match(get_column_values(x, name), levels)], range = range(scores)))
  }
  if (!is.numeric(x) || !is_atomic_column(x)) {
    signal_error(
      "column_type",
      "Item {.val {name}} must be numbers, logical or an ordered factor to be summed."
    )
  }
  list(values = get_column_values(x, name), range = get_labelled_range(get_value_labels(x)))
}
