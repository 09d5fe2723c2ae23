# What dictionaries leave unsaid: each item's type and role.

infer_item_types <- function(codebook) {
  blank <- is.na(codebook$type)
  if (!any(blank)) return(codebook)
  items <- codebook[blank, ]
  has_range <- !is.na(items$lower) | !is.na(items$upper)
  is_short <- items$upper - items$lower < max_ordinal_span
  type <- ifelse(has_range | items$whole, "continuous", "text")
  type[which(items$whole & is_short)] <- "ordinal"
  coded <- !is.na(items$levels) & !has_range
  distinct <- unique(items$levels[coded])
  shared <- distinct %in% codebook$levels[duplicated(codebook$levels)]
  types <- as.character(Map(infer_level_type, parse_lists(distinct), shared))
  type[coded] <- types[match(items$levels[coded], distinct)]
  type[coded & !items$checkbox & is_grouping(items$item, items$label)] <- "nominal"
  codebook$type[blank] <- type
  codebook
}

infer_item_roles <- function(codebook) {
  is_alias <- find_target_rows(codebook) != seq_len(nrow(codebook))
  codebook$role[codebook$role %in% "alias"] <- NA
  codebook$role[is_alias] <- "alias"
  blank <- is.na(codebook$role)
  if (!any(blank)) return(codebook)
  items <- codebook[blank, ]
  codebook$role[blank] <- ifelse(
    is_id_name(items$item) & is.na(items$levels), "id",
    ifelse(is_covariate(items), "covariate", "feature")
  )
  codebook
}

is_covariate <- function(items) {
  items$type %in% c("date", "text") | is_covariate_name(items$item, items$label) |
    (items$type == "continuous" & matches_pattern(split_name_words(items$item), "\\bscore\\b")) |
    (items$type == "continuous" & is_identifier_name(items$item)) |
    matches_pattern(split_name_words(items$instrument), "\\bdemo(g\\w*)?\\b")
}
