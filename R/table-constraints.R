# Keeps imputed values from contradicting their row: its totals, its gates and its patient.

#' @param input A list with the `data` and its encoded `table`.
#' @param totals A list from `find_total_relations()`.
#' @param subject A string: the column that says whose visit each row is, or `NULL`.
#' @returns A list of the constraints. Its `table` is the one to impute: in it, a patient's
#'   `constant` features are copied between visits.
#' @noRd
find_constraints <- function(input, totals, subject = NULL) {
  table <- input$table
  columns <- if (length(totals) > 0) get_summable_columns(input)
  is_present <- function(entry) all(c(entry$total, names(entry$coefficients)) %in% names(columns))
  subjects <- index_groups(input$data, subject)
  constant <- if (anyDuplicated(subjects) > 0) find_constant_features(table, subjects)
  table$cells[constant] <- Map(
    copy_first_value, table$cells[constant], find_missing_rows(input$table)[constant],
    list(subjects)
  )
  list(
    input = input, table = table, totals = Filter(is_present, totals), columns = columns,
    subjects = subjects, constant = constant, gates = find_gates(input)
  )
}

#' The constraints of data that are being fitted, which a message lists
#' @param input A list from `prepare_input()`.
#' @noRd
infer_constraints <- function(input) {
  if (!has_missing_values(input$table)) return(find_constraints(input, list()))
  subject <- input$roles$group %||% find_subject_column(input$data)
  constraints <- find_constraints(input, find_total_relations(input), subject)
  constant <- input$table$schema$name[constraints$constant]
  sentences <- c(
    utils::head(format_total_relations(constraints$totals), 8),
    if (length(constant) > 0) {
      sprintf("Constant within each %s: %s.", subject, format_enumeration(constant))
    }
  )
  for (text in sentences) signal_plain_message("constraint", c(i = text))
  constraints
}

#' @param constraints A list from `find_constraints()`.
#' @param imputed_values A list: the imputed values for its `table`.
#' @returns The imputed values for the input's own table.
#' @noRd
apply_constraints <- function(constraints, imputed_values) {
  if (all(lengths(constraints[c("totals", "constant", "gates")]) == 0)) return(imputed_values)
  table <- constraints$table
  rows <- find_missing_rows(table)
  cells <- rlang::set_names(Map(replace, table$cells, rows, imputed_values), table$schema$name)
  is_imputed <- lapply(rlang::set_names(rows, names(cells)), \(x) seq_len(table$rows) %in% x)
  cells <- match_gates(cells, is_imputed, constraints)
  columns <- replace(as.list(constraints$columns), names(cells), cells)
  is_adjustable <- is_imputed[!names(cells) %in% names(constraints$gates)]
  columns <- match_observed_totals(columns, is_adjustable, constraints$totals, table$schema)
  for (name in names(cells)[constraints$constant]) {
    columns[[name]] <-
      copy_first_value(columns[[name]], which(is_imputed[[name]]), constraints$subjects)
  }
  for (relation in constraints$totals) {
    total <- evaluate_relation(relation, columns)
    unresolved <- which(is_imputed[[relation$total]] & !is.na(total))
    columns[[relation$total]][unresolved] <- total[unresolved]
  }
  unname(Map(`[`, columns[names(cells)], find_missing_rows(constraints$input$table)))
}

#' Impute new data within the constraints that a row has on its own
#' @param input A list from `prepare_prediction()`.
#' @param fit A fit.
#' @param imputed_values A list.
#' @noRd
constrain_predictions <- function(input, fit, imputed_values) {
  apply_constraints(find_constraints(input, fit[["totals"]]), imputed_values)
}

#' The features with missing values that do not change between a patient's visits
#' @param table An encoded table.
#' @param subjects An integer vector: each row's patient.
#' @noRd
find_constant_features <- function(table, subjects) {
  names <- table$schema$name
  is_fixed_trait <- matches_pattern(split_name_words(names), "\\b(birth|yob|baseline)") |
    (is_grouping(names, NA) & !matches_pattern(split_name_words(names), "diag|dx|marital"))
  Filter(function(j) {
    observed <- which(!is.na(table$cells[[j]]))
    x <- table$cells[[j]][observed]
    first <- match(subjects[observed], subjects[observed])
    pair_count <- sum(first != seq_along(first))
    change_count <- sum(x != x[first])
    # One change in a hundred is taken for an entry error.
    if (change_count > 0.01 * pair_count) return(FALSE)
    change_chance <- 1 - sum(proportions(count_values(x)$count)^2)
    is_fixed_trait[j] || stats::pbinom(change_count, pair_count, change_chance) < 0.001
  }, which(count_missing(table) > 0))
}

# Gives `rows` the first value that their patient has.
copy_first_value <- function(x, rows, subjects) {
  observed <- which(!is.na(x))
  replace(x, rows, x[observed][match(subjects[rows], subjects[observed])])
}

#' The features that a codebook's conditions test
#' @inheritParams find_constraints
#' @returns A list, named by gate, of its follow-ups: each has the `steps` of its condition, and
#'   whether each row `is_answered`.
#' @noRd
find_gates <- function(input) {
  declared <- get_declared_items(input$data)
  if (all(is.na(declared$codebook$applies))) return(list())
  items <- which(!is.na(declared$rows))
  conditions <- parse_item_conditions(declared$codebook, declared$all_rules, declared$rows[items])
  follow_ups <- Map(function(steps, j) {
    values <- get_column_values(input$data[[j]], names(input$data)[j])
    # A hidden checkbox is exported as 0, and a recode may have scored a skipped item.
    is_checkbox <- declared$codebook$checkbox[declared$rows[j]]
    defaults <- c(NA, if (is_checkbox) 0, declared$rules[[j]]$if_skipped)
    list(steps = steps, is_answered = !values %in% defaults)
  }, conditions[lengths(conditions) > 0], items[lengths(conditions) > 0])
  tested <- lapply(follow_ups, function(entry) unique(unlist(lapply(entry$steps, `[[`, "column"))))
  gates <- split(rep(follow_ups, lengths(tested)), as.character(unlist(tested)))
  gates[names(gates) %in% input$table$schema$name[count_missing(input$table) > 0]]
}

#' Move each imputed gate to the nearest value under which its answered follow-ups were asked
#' @param cells A named list of double vectors, with their imputed values.
#' @param is_imputed A named list of logical vectors.
#' @inheritParams apply_constraints
#' @noRd
match_gates <- function(cells, is_imputed, constraints) {
  data <- constraints$input$data
  schema <- constraints$table$schema
  for (name in names(constraints$gates)) {
    column <- get_schema_row(schema, match(name, schema$name))
    decode <- function(x) {
      values <- decode_cells(x, column$labels)
      if (is.character(values)) factor(values) else values
    }
    rows <- which(is_imputed[[name]])
    count_contradictions <- function(value) {
      trial <- vctrs::vec_slice(data, rows)
      trial[[name]] <- decode(rep_len(value, length(rows)))
      Reduce(`+`, lapply(constraints$gates[[name]], function(entry) {
        entry$is_answered[rows] & evaluate_condition(entry$steps, trial) %in% FALSE
      }))
    }
    rows <- rows[count_contradictions(cells[[name]][rows]) > 0]
    if (length(rows) > 0) {
      options <- column$levels
      if (length(options) == 0) options <- seq(column$lower, column$upper, length.out = 101)
      options <- unique(round_to_scale(options, column, FALSE))
      distances <- abs(outer(cells[[name]][rows], options, "-")) / (2 * diff(range(options)) + 1)
      costs <- distances + vapply(options, count_contradictions, double(length(rows)))
      cells[[name]][rows] <- options[max.col(-costs, "first")]
    }
    # A later gate in the same condition is tested with this one decided.
    data[[name]] <- decode(cells[[name]])
  }
  cells
}
