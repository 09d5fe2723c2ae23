# Rows that are no independent patients: copied rows, straight-lined forms and repeat visits.

min_form_items <- 8
max_compared_rows <- 5000

#' Rows that repeat an earlier row more often than the rows around it explain
#'
#' Short questionnaires repeat by chance, but then rows that differ in one or two answers are
#' common too.
#' @param table An encoded table.
#' @param threads A whole number.
#' @returns An integer vector.
#' @noRd
find_duplicate_rows <- function(table, threads) {
  pattern <- as.vector(vctrs::vec_group_id(as_table_frame(table)))
  counts <- tabulate(pattern)
  if (all(counts == 1)) return(integer())
  is_repeat <- duplicated(pattern)
  # A table that was appended to itself has every pattern the same multiple of times.
  if (length(counts) >= 20 && min(counts) > 1 && all(counts %% min(counts) == 0)) {
    rank_in_pattern <- stats::ave(pattern, pattern, FUN = seq_along)
    return(which(rank_in_pattern > counts[pattern] / min(counts)))
  }
  repeated <- utils::head(order(-counts), min(sum(counts > 1), max_compared_rows))
  first_rows <- match(repeated, pattern)
  compared <- sample_evenly(seq_len(table$rows), max_compared_rows)
  neighbours <- run_core(count_neighbours_cpp, table, first_rows, compared, threads = threads)
  neighbour_score <- 10 * neighbours$one_apart + 2 * neighbours$two_apart
  expected <- table$rows * (neighbour_score / length(compared) + exp(-neighbours$surprisal / 2))
  p_values <- stats::ppois(counts[repeated] - 2, expected, lower.tail = FALSE)
  which(is_repeat & pattern %in% repeated[p_values < 0.01 / max(1, sum(expected > 0.01))])
}

#' Rows with one answer to every item of a form, where few rows come close to that
#'
#' Patients at a real floor or ceiling have many neighbours who differ in a few items.
#' @inheritParams find_duplicate_rows
#' @returns An integer vector.
#' @noRd
find_straight_lined_rows <- function(table) {
  schema <- table$schema
  items <- which(schema$type == "ordinal" & schema$distinct > 2)
  forms <- c(list(items), split(items, addNA(infer_instruments(schema$name)[items])))
  forms <- unique(unname(forms[lengths(forms) >= min_form_items]))
  sort(unique(unlist(lapply(forms, function(form) {
    observed_count <- count_observed(slice_columns(table, form))
    levels <- Reduce(intersect, schema$levels[form])
    lapply(utils::head(levels, max_ordinal_span), function(level) {
      match_count <- Reduce(`+`, lapply(table$cells[form], `%in%`, level))
      is_complete <- observed_count >= max(min_form_items, 0.8 * length(form))
      uniform_rows <- which(is_complete & match_count == observed_count)
      near_count <- sum(is_complete & match_count >= 0.75 * observed_count) - length(uniform_rows)
      if (length(uniform_rows) > 3 * near_count) uniform_rows
    })
  }))))
}

#' @inheritParams find_duplicate_rows
#' @returns A tibble of each `.row` and its `problem`.
#' @noRd
find_repeated_rows <- function(table, threads) {
  straight_lined <- as.integer(find_straight_lined_rows(table))
  duplicates <- setdiff(find_duplicate_rows(table, threads), straight_lined)
  tibble::tibble(
    .row = c(straight_lined, duplicates),
    problem = rep(
      c("straight-lined form", "duplicate row"), lengths(list(straight_lined, duplicates))
    )
  )
}

#' Take an identifier column that repeats as the `group`, unless there is one
#' @param input A list from `prepare_input()`.
#' @noRd
add_identifier_group <- function(input) {
  if (!is.null(input$roles$group)) return(input)
  names <- setdiff(names(input$data), c(input$table$schema$name, unlist(input$roles)))
  input$roles$group <- infer_group_column(input$data[names])
  if (!is.null(input$roles$group)) {
    signal_message(
      "group", c(i = "{.val {input$roles$group}} repeats, so it is used as {.arg group}.")
    )
  }
  input
}
