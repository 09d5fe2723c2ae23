# Totals: columns that are an exact sum or mean of others, and have to stay so after imputation.

max_total_columns <- 2000
max_total_rows <- 2000
max_total_items <- 150
max_unnamed_totals <- 12

#' The numbers that a total could be or could sum: the features, and the data's other numbers
#' @param input A list with the `data` and its encoded `table`.
#' @returns A named list of double vectors.
#' @noRd
get_summable_columns <- function(input) {
  schema <- input$table$schema
  features <- rlang::set_names(input$table$cells, schema$name)
  is_other <- !seq_along(input$data) %in% match_normalised_names(schema$name, names(input$data))
  others <- Filter(function(x) is.numeric(x) && is_atomic_column(x), unclass(input$data)[is_other])
  c(features[schema$type != "nominal"], Map(get_column_values, others, names(others)))
}

#' @inheritParams get_summable_columns
#' @returns A list of relations, shortest first. Each has the `total`'s name, an `intercept`, the
#'   `coefficients` named by item, and whether it `is_partial`: computed despite missing items.
#' @noRd
find_total_relations <- function(input) {
  columns <- get_summable_columns(input)
  if (!length(columns) %in% 2:max_total_columns) return(list())
  statistics <- summarise_columns_cpp(columns)
  is_usable <- statistics$count > 1 & pmax(-statistics$lower, statistics$upper) <= max_magnitude
  columns <- columns[is_usable]
  counts <- statistics$count[is_usable]
  # A sum has more distinct values than its items.
  schema <- input$table$schema
  is_candidate <- counts >= min(2 * min(counts, Inf) - 1, max_ordinal_span + 1) &
    !names(columns) %in% schema$name[lengths(schema$labels) > 0]
  if (!any(is_candidate) || input$table$rows < 15) return(list())
  rows <- utils::head(order(-count_observed_cpp(columns, input$table$rows)), max_total_rows)
  x <- vapply(columns, `[`, double(length(rows)), rows)
  by_size <- order(counts, column_moments_cpp(columns)$deviation)
  x <- x[, by_size, drop = FALSE]
  centred <- x - rep(colMeans(x, na.rm = TRUE), each = nrow(x))
  centred[is.na(centred)] <- 0
  relations <- list()
  for (j in select_total_candidates(x, centred, is_candidate[by_size])) {
    relation <- fit_total_relation(x, centred, j)
    if (!is.null(relation)) relations[[relation$total]] <- expand_relation(relation, relations)
  }
  is_relevant <- function(candidate) {
    any(c(candidate$total, names(candidate$coefficients)) %in% schema$name)
  }
  relations <- lapply(Filter(is_relevant, unname(relations)), mark_partial_total, columns)
  relations[order(lengths(lapply(relations, `[[`, "coefficients")))]
}

#' The columns that are named like totals, and those that the columns before them explain best
#' @inheritParams fit_total_relation
#' @param is_candidate A logical vector: the columns with enough distinct values.
#' @noRd
select_total_candidates <- function(x, centred, is_candidate) {
  candidates <- rev(setdiff(which(is_candidate), 1))
  names <- colnames(x)[candidates]
  is_named <- is_total_name(names) | matches_pattern(split_name_words(names), "score|mean")
  unnamed <- candidates[!is_named]
  rows <- seq_len(min(nrow(x), 3 * ncol(x) + 200))
  if (ncol(x) <= min(max_total_items, length(rows) - 10)) {
    sample <- centred[rows, , drop = FALSE]
    residuals <- diag(qr(sample, tol = 0)$qr)
    # A column's missing rows are 0 here, which caps how much of it can be explained.
    explained <- (1 - residuals^2 / colSums(sample^2)) / colMeans(!is.na(x[rows, , drop = FALSE]))
    unnamed <- intersect(order(-explained), unnamed[which(explained[unnamed] > 0.65)])
  }
  sort(c(utils::head(candidates[is_named], 50), utils::head(unnamed, max_unnamed_totals)))
}

#' Regress a column on those before it to find its items, and then on those alone in complete rows
#' @param x,centred Numeric matrices: the columns, and the same with their mean for missing values.
#' @param j A whole number: the candidate.
#' @returns A relation, or `NULL` unless the second regression is exact.
#' @noRd
fit_total_relation <- function(x, centred, j) {
  observed <- which(!is.na(x[, j]))
  rows <- utils::head(observed, 3 * min(j, max_total_items) + 200)
  if (length(rows) < 15 || all(x[rows, j] == x[rows[1], j])) return(NULL)
  y <- x[rows, j] - mean(x[rows, j])
  design <- centred[rows, seq_len(j - 1), drop = FALSE]
  strength <- abs(crossprod(design, y)) / sqrt(colSums(design^2))
  items <- sort(utils::head(order(-strength), min(max_total_items, (length(rows) - 10) %/% 2)))
  fit <- stats::.lm.fit(cbind(1, design[, items, drop = FALSE]), y)
  unexplained <- sum(fit$residuals^2)
  if (unexplained > sum(y^2) / 3) return(NULL)
  kept <- seq_len(fit$rank)
  variance <- max(unexplained / (length(rows) - fit$rank), 1e-14 * mean(y^2))
  errors <- sqrt(variance * diag(chol2inv(fit$qr[kept, kept, drop = FALSE])))
  items <- items[sort(fit$pivot[kept][abs(fit$coefficients[kept]) > 1.5 * errors]) - 1]
  rows <- observed[stats::complete.cases(x[observed, c(items, j), drop = FALSE])]
  if (length(items) == 0 || length(rows) < length(items) + 10) return(NULL)
  fit_exact_relation(x[rows, items, drop = FALSE], x[rows, j], colnames(x)[j])
}

#' @param items A numeric matrix without missing values.
#' @param y A double vector.
#' @param name A string: the name of `y`.
#' @noRd
fit_exact_relation <- function(items, y, name) {
  fit <- stats::lm.fit(cbind(1, items), y)
  tolerance <- 1e-7 * diff(range(y))
  # A column with one dominant value can match others by chance.
  if (sum(y != stats::median(y)) < 5 || max(abs(fit$residuals)) > tolerance) return(NULL)
  coefficients <- fit$coefficients[-1]
  is_used <- abs(coefficients) * apply(items, 2, function(x) diff(range(x))) > 10 * tolerance
  round_if_close <- function(x) ifelse(abs(x - round(x)) < 1e-7, round(x), x)
  coefficients <- coefficients[which(is_used)]
  coefficients <- ifelse(
    abs(coefficients) < 0.9, 1 / round_if_close(1 / coefficients), round_if_close(coefficients)
  )
  list(total = name, intercept = round_if_close(fit$coefficients[[1]]), coefficients = coefficients)
}

# A total of subtotals becomes a total of their items.
expand_relation <- function(relation, earlier) {
  for (name in intersect(names(relation$coefficients), names(earlier))) {
    weight <- relation$coefficients[[name]]
    terms <- c(
      relation$coefficients[names(relation$coefficients) != name],
      weight * earlier[[name]]$coefficients
    )
    relation$coefficients <- rowsum(terms, names(terms), reorder = FALSE)[, 1]
    relation$intercept <- relation$intercept + weight * earlier[[name]]$intercept
  }
  relation$coefficients <- relation$coefficients[abs(relation$coefficients) > 1e-12]
  relation
}

# A total that left out or prorated its missing items says nothing about them.
mark_partial_total <- function(relation, columns) {
  terms <- do.call(cbind, Map(`*`, columns[names(relation$coefficients)], relation$coefficients))
  total <- columns[[relation$total]] - relation$intercept
  observed_counts <- rowSums(!is.na(terms))
  rows <- which(!is.na(total) & observed_counts %in% seq_len(ncol(terms) - 1))
  sums <- rowSums(terms[rows, , drop = FALSE], na.rm = TRUE)
  is_equal <- function(x) isTRUE(all.equal(x, total[rows], check.attributes = FALSE))
  relation$is_partial <- length(rows) >= 3 && any(sums != 0) &&
    (is_equal(sums) || is_equal(sums * ncol(terms) / observed_counts[rows]))
  relation
}

evaluate_relation <- function(relation, columns) {
  terms <- Map(`*`, columns[names(relation$coefficients)], relation$coefficients)
  Reduce(`+`, terms) + relation$intercept
}

#' Move the imputed items until they add up to each observed total
#' @param columns A named list of double vectors, with their imputed values.
#' @param is_imputed A named list of logical vectors, for the features that may be moved.
#' @param relations A list from `find_total_relations()`.
#' @param schema A tibble.
#' @returns `columns`.
#' @noRd
match_observed_totals <- function(columns, is_imputed, relations, schema) {
  for (relation in Filter(function(candidate) !candidate$is_partial, relations)) {
    is_observed <- !is.na(columns[[relation$total]]) & !is_imputed[[relation$total]] %||% FALSE
    residual <- columns[[relation$total]] - evaluate_relation(relation, columns)
    residual[!is_observed | is.na(residual)] <- 0
    items <- intersect(names(relation$coefficients), names(is_imputed))
    remaining <- Reduce(`+`, is_imputed[items], 0)
    # Each item takes an equal part. The second pass places what the scales' ends refused.
    for (is_last_pass in c(FALSE, TRUE)) for (item in items) {
      rows <- which(is_imputed[[item]] & abs(residual) > 1e-9)
      weight <- relation$coefficients[[item]]
      part <- residual[rows] / weight / if (is_last_pass) 1 else remaining[rows]
      column <- get_schema_row(schema, match(item, schema$name))
      adjusted <- round_to_scale(columns[[item]][rows] + part, column, is_last_pass)
      residual[rows] <- residual[rows] - weight * (adjusted - columns[[item]][rows])
      columns[[item]][rows] <- adjusted
      remaining <- remaining - is_imputed[[item]]
    }
    is_imputed[items] <- lapply(is_imputed[items], `&`, !is_observed)
  }
  columns
}

#' @param values A double vector.
#' @param column A list: a row of the schema.
#' @param may_exceed A flag: a measurement may leave the range that was observed.
#' @noRd
round_to_scale <- function(values, column, may_exceed) {
  if (column$type != "continuous") return(round_to_levels(values, column$levels))
  if (may_exceed) return(if (column$lower >= 0) pmax(values, 0) else values)
  values <- pmin(pmax(values, column$lower), column$upper)
  step <- if (column$resolution > 0) {
    column$resolution
  } else {
    is_integer_valued(c(column$lower, column$upper))
  }
  if (step > 0) column$lower + step * round((values - column$lower) / step) else values
}

format_total_relations <- function(relations) {
  vapply(relations, function(relation) {
    sprintf(
      if (relation$is_partial) {
        "%s was computed from %s despite missing values, so it will not match the imputed ones."
      } else {
        "%s is computed from %s, and the imputed values agree with that."
      },
      relation$total, format_enumeration(names(relation$coefficients), 4)
    )
  }, "")
}
