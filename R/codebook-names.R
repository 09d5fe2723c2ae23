# Matches names to a codebook's items.

#' What a codebook's items can be called
#' @param codebook A codebook, or `NULL`.
#' @noRd
build_name_index <- function(codebook) {
  codebook <- codebook %||% new_items(character())
  list(
    item = codebook$item, instrument = codebook$instrument, label = codebook$label,
    aliases = list_aliases(codebook), target = find_target_rows(codebook)
  )
}

#' The codebook's row for each name, or `NA`
#' @param names A character vector.
#' @param index A list from `build_name_index()`.
#' @noRd
match_items <- function(names, index) {
  aliases <- index$aliases
  # An alias that is an item's name is read by that item's own row.
  is_unused <- !normalise_case(aliases$name) %in% normalise_case(index$item)
  item_rows <- c(seq_along(index$item), aliases$row[is_unused])
  rows <- match_text(names, c(index$item, aliases$name[is_unused]), item_rows)
  nested <- which(!is.na(index$instrument))
  rows[is.na(rows)] <- match_text(
    names[is.na(rows)], paste(index$instrument[nested], index$item[nested], sep = "_"), nested
  )
  rows
}
