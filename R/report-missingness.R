# What the report says about a fit's missing values, and how well they can be imputed.

max_tested_rows <- 4000

#' @param fit A fit that still has its data.
#' @returns A list: the counts by `instruments`, and the `accuracy` of imputed values for masked
#'   answers. It is `NULL` if there are no missing values.
#' @noRd
summarise_missingness <- function(fit) {
  table <- encode_training_data(fit)
  if (sum(count_missing(table)) == 0) return(NULL)
  instruments <- get_item_instruments(fit$settings$instruments, table$schema)
  sample <- slice_rows(table, sample_evenly(seq_len(table$rows), max_tested_rows))
  # Every tenth answer, staggered, so that writing a report draws no random numbers.
  masked <- Map(function(cells, j) {
    observed <- which(!is.na(cells))[-1]
    observed[(seq_along(observed) + 7 * j + j %/% 10) %% 10 == 0]
  }, sample$cells, seq_along(sample$cells))
  usable <- which(lengths(masked) > 0)
  accuracy <- if (length(usable) > 0) {
    sample <- slice_columns(sample, usable)
    lapply(c(lowrank = "lowrank", median = "median"), function(method) {
      imputed_values <- run_builtin_imputer(method, sample, masked[usable], get_default_threads())
      score_imputations(sample, masked[usable], imputed_values)[c("kappa", "mae", "n")]
    })
  }
  list(instruments = build_missingness_table(table, instruments), accuracy = accuracy)
}

build_missingness_section <- function(fit) {
  summary <- fit[["summaries"]]$gaps
  if (is.null(summary)) return(NULL)
  counts <- utils::head(summary$instruments, 30)
  scores <- summary$accuracy
  render_section(
    "Missing values and imputation accuracy",
    render_figure(autoplot(counts), get_heatmap_height(nrow(counts), 0.3)),
    if (!is.null(scores)) {
      list(
        render_paragraphs(sprintf(paste(
          "To test the imputer, %s were masked and then imputed. The error is in",
          "levels for an ordinal item and in standard deviations for a continuous one, and a wrong",
          "category counts 1. Whole instruments are harder: evaluate_imputation() tests those."
        ), format_count(scores$lowrank$n, "known answer"))),
        render_table(tibble::tibble(
          Method = c("Low-rank model", "The column's median"),
          `Mean error` = c(scores$lowrank$mae, scores$median$mae),
          `Weighted kappa` = c(scores$lowrank$kappa, scores$median$kappa)
        )[c(TRUE, TRUE, !is.na(scores$lowrank$kappa))])
      )
    }
  )
}
