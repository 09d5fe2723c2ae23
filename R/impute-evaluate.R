#' Compare imputation methods on your data
#'
#' Masks observed values, has each method impute them, and scores the results, as Paskov and
#' Wall (2018) did. Every method sees the same masked cells.
#'
#' The task `"entries"` hides a tenth of each feature's answers. The task `"instruments"` hides one
#' whole instrument for 15% of the subjects, taken from those who answered every instrument, but
#' never for more than four fifths of those.
#' @inheritParams missingness
#' @inheritParams gower_distance
#' @param methods A character vector of [impute_missing()]'s methods, a function, or a list of
#'   either, whose names label them. A function gets a data frame of the features, with missing
#'   values, and returns it completed. `"mice"` is not among the defaults, as it can take hours.
#' @param task A character vector: `"entries"`, `"instruments"` or both. `NULL` runs those that the
#'   data allow.
#' @param x,object A result of `evaluate_imputation()`.
#' @param type A string: `"scores"`, or `"confusion"` for the counts of each actual and imputed
#'   answer.
#' @returns A tibble with one row for each `method` and `task`:
#'   * `kappa`: linearly weighted, over the masked ordinal and binary cells. Each answer is counted
#'     from its item's lowest level.
#'   * `mae`: the mean absolute error over all `n` masked cells. It is in levels for an ordinal item
#'     and in standard deviations for a continuous one. A wrong category counts 1.
#'   * `confusion`: a list of matrices behind `kappa`, with the actual answers as rows.
#' @references Paskov KM, Wall DP (2018). A low rank model for phenotype imputation in autism
#'   spectrum disorder. *AMIA Joint Summits on Translational Science Proceedings*.
#' @examples
#' set.seed(1)
#' answers <- data.frame(mood = MASS::biopsy[2:6], sleep = MASS::biopsy[7:10])
#' five <- function(data) impute_missing(data, "knn", k = 5)
#' scores <- evaluate_imputation(answers, list("lowrank", "median", knn_5 = five))
#' scores
#' autoplot(scores)
#' @export
evaluate_imputation <- function(data, methods = c("lowrank", "archetypes", "median", "knn"),
                                task = NULL, instrument = NULL, features = NULL,
                                threads = getOption("phenostrata.threads", 2)) {
  methods <- resolve_methods(methods)
  input <- prepare_input(data, rlang::enquo(features), keep_constant = TRUE)
  # Hiding comes first, so that a method's use of random numbers changes no other task's cells.
  tests <- lapply(make_task_maskers(task, input$table, instrument), function(mask) mask()[[1]])
  grid <- vctrs::vec_expand_grid(task = names(tests), method = names(methods))
  scores <- Map(function(task, name) {
    method <- methods[[name]]
    imputed_values <- if (is.function(method)) {
      run_custom_imputer(method, name, input, tests[[task]])
    } else {
      run_builtin_imputer(method, input$table, tests[[task]], threads)
    }
    score_imputations(input$table, tests[[task]], imputed_values)
  }, grid$task, grid$method, USE.NAMES = FALSE)
  field <- function(name) lapply(scores, `[[`, name)
  tibble::new_tibble(class = "phenostrata_evaluation", list(
    method = grid$method, task = grid$task, kappa = unlist(field("kappa")),
    mae = unlist(field("mae")), n = unlist(field("n")), confusion = field("confusion")
  ))
}

resolve_methods <- function(methods) {
  methods <- if (is.function(methods)) list(methods) else as.list(methods)
  if (length(methods) == 0) {
    signal_error("argument", "{.arg methods} must name at least one method.")
  }
  default_names <- vapply(methods, function(method) {
    if (is.function(method)) "custom" else check_choice(method, imputation_methods, arg = "methods")
  }, "")
  method_names <- rlang::names2(methods)
  rlang::set_names(
    methods, make.unique(ifelse(nzchar(method_names), method_names, default_names), "_")
  )
}

run_builtin_imputer <- function(method, table, masked, threads) {
  incomplete <- mask_cells(table, masked)
  imputed_values <- get_imputation_method(method)(incomplete, threads = threads)
  Map(
    function(imputed, missing_rows, rows) imputed[match(rows, missing_rows)], imputed_values,
    find_missing_rows(incomplete), masked
  )
}

#' The imputed values of a user's function for the masked cells
#' @param method A function.
#' @param name A string: its label.
#' @param input A list from `prepare_input()`.
#' @param masked A list of rows.
#' @noRd
run_custom_imputer <- function(method, name, input, masked) {
  schema <- input$table$schema
  columns <- Map(replace, unclass(input$data)[schema$name], masked, NA)
  completed <- withCallingHandlers(
    method(vctrs::new_data_frame(columns)),
    error = function(error) signal_error("method", "Method {.val {name}} failed.", parent = error)
  )
  if (!identical(dim(completed), c(input$table$rows, nrow(schema)))) {
    signal_error(
      "method", "Method {.val {name}} must return the rows and columns that it was given."
    )
  }
  completed <- as_input(completed)
  if (anyNA(match_normalised_names(schema$name, names(completed)))) names(completed) <- schema$name
  imputed_values <- Map(`[`, encode_table(completed, schema, trusted = TRUE)$cells, masked)
  unimputed <- schema$name[!vapply(imputed_values, function(imputed) all(is.finite(imputed)), NA)]
  if (length(unimputed) > 0) {
    signal_error("method", "Method {.val {name}} left missing values in {.val {unimputed}}.")
  }
  imputed_values
}

#' @rdname evaluate_imputation
#' @export
tidy.phenostrata_evaluation <- function(x, type = c("scores", "confusion"), ...) {
  x <- tibble::as_tibble(unclass(x))
  if (check_choice(type, c("scores", "confusion")) == "scores") return(x[names(x) != "confusion"])
  vctrs::vec_rbind(!!!Map(function(method, task, counts) {
    levels <- as.double(rownames(counts))
    tibble::tibble(
      method, task,
      actual = levels[row(counts)], imputed = levels[col(counts)], n = as.vector(counts),
      share = as.vector(counts / pmax(rowSums(counts), 1))
    )
  }, x$method, x$task, x$confusion, USE.NAMES = FALSE))
}
