# Losses and penalties as users name them.

number_losses <- c("quadratic", "absolute", "huber", "poisson")
two_level_losses <- c("logistic", "hinge")
loss_names <- c(number_losses, two_level_losses, "multinomial", "ordinal_hinge", "ordinal")
penalty_names <- c(
  "none", "ridge", "lasso", "nonnegative", "one_sparse", "unit_one_sparse", "simplex"
)

#' Losses and penalties for a low-rank model
#'
#' These give [glrm()] a loss or a penalty with settings other than its defaults. Below, `a` is an
#' answer and `u` is the model's number for it.
#'
#' | Loss | For | Value |
#' | --- | --- | --- |
#' | `"quadratic"` | Numbers | `(u - a)^2` |
#' | `"absolute"` | Numbers | `abs(u - a)` |
#' | `"huber"` | Numbers | Half the square up to `delta`, and linear beyond |
#' | `"poisson"` | Counts | `exp(u) - a * u + a * log(a) - a` |
#' | `"logistic"` | Two values | `log(1 + exp(-s * u))`, with `s` -1 or 1 |
#' | `"hinge"` | Two values | `max(0, 1 - s * u)` |
#' | `"multinomial"` | Categories | Minus the log of a softmax, with a column for each level |
#' | `"ordinal_hinge"` | Ordered levels | A hinge at each level that lies between `u` and `a` |
#' | `"ordinal"` | Ordered levels | A logistic loss, and a column, for each step between levels |
#'
#' | Penalty | On each subject's scores, or each column's loadings |
#' | --- | --- |
#' | `"none"` | Nothing |
#' | `"ridge"` | `strength` times the sum of squares |
#' | `"lasso"` | `strength` times the sum of absolute values |
#' | `"nonnegative"` | None is below 0 |
#' | `"one_sparse"` | All but one are 0 |
#' | `"unit_one_sparse"` | One is 1, and the rest are 0 |
#' | `"simplex"` | None is below 0, and they sum to 1 |
#' @param name A string from the tables below.
#' @param weight A positive number that multiplies the loss.
#' @param delta A positive number: where the Huber loss turns linear.
#' @param strength A number, at least 0. Only the ridge and the lasso use it.
#' @returns A list of class `phenostrata_loss` or `phenostrata_penalty`.
#' @examples
#' glrm(USArrests, k = 2, loss = glrm_loss("huber", delta = 0.5), scale = TRUE,
#'      y_penalty = glrm_penalty("lasso", 2))
#' @export
glrm_loss <- function(name, weight = 1, delta = 1) {
  loss <- list(
    name = match_choice(name, loss_names, "loss"), weight = check_size(weight),
    delta = check_size(delta)
  )
  structure(loss, class = "phenostrata_loss")
}

#' @rdname glrm_loss
#' @export
glrm_penalty <- function(name, strength = 1) {
  name <- match_choice(name, penalty_names, "penalty")
  strength <- check_number_range(strength, max = 1e12) * name %in% c("ridge", "lasso")
  structure(list(name = name, strength = strength), class = "phenostrata_penalty")
}

#' @export
print.phenostrata_loss <- function(x, ...) {
  delta <- if (x$name == "huber") paste(" and delta", x$delta) else ""
  print_lines(sprintf("The %s loss, with weight %s%s.", x$name, x$weight, delta))
  invisible(x)
}

#' @export
print.phenostrata_penalty <- function(x, ...) {
  print_lines(sprintf("Penalty: %s.", format_penalty(x)))
  invisible(x)
}

format_penalty <- function(penalty) {
  paste(c(penalty$name, if (penalty$strength > 0) signif(penalty$strength, 3)), collapse = " ")
}

#' A choice, whatever its letter case and hyphens
#' @param x The argument.
#' @param choices A character vector.
#' @param arg A string.
#' @noRd
match_choice <- function(x, choices, arg) {
  if (missing(x)) signal_error("argument", "Name the {arg}: one of {.val {choices}}.")
  normalise <- function(text) gsub("[^a-z]", "", tolower(text))
  result <- if (rlang::is_string(x)) match(normalise(x), normalise(choices)) else NA
  if (is.na(result)) check_choice(x, choices, arg = arg) else choices[result]
}

check_size <- function(x, arg = rlang::caller_arg(x)) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(x >= 1e-12 && x <= 1e12)) {
    signal_error("argument", "{.arg {arg}} must be one positive number, from 1e-12 to 1e12.")
  }
  as.double(x)
}

as_loss <- function(x) if (inherits(x, "phenostrata_loss")) x else glrm_loss(x)

as_penalty <- function(x) if (inherits(x, "phenostrata_penalty")) x else glrm_penalty(x)

#' Each feature's loss, as a data frame of `name`, `weight` and `delta`
#' @param loss The user's argument.
#' @param schema A tibble.
#' @noRd
resolve_losses <- function(loss, schema) {
  # Halved, the quadratic loss is a log-likelihood like the others.
  by_type <- list(
    continuous = glrm_loss("quadratic", 0.5), ordinal = glrm_loss("ordinal"),
    binary = glrm_loss("logistic"), nominal = glrm_loss("multinomial")
  )
  losses <- select_loss_rows(by_type, match(schema$type, names(by_type)))
  if (is.null(loss)) return(losses)
  supplied <- if (inherits(loss, "phenostrata_loss")) list(loss) else lapply(loss, as_loss)
  if (!any(nzchar(names(supplied)))) {
    if (!length(supplied) %in% c(1, nrow(schema))) {
      signal_error("size", c(
        "{.arg loss} has {length(supplied)} entries, for {format_count(nrow(schema), 'feature')}.",
        i = "Give one for all, one for each, or name them by column."
      ))
    }
    return(select_loss_rows(supplied, rep_len(seq_along(supplied), nrow(schema))))
  }
  result <- match_normalised_names(names(supplied), schema$name)
  if (anyNA(result)) {
    signal_error(
      "missing_column", "{.arg loss} names {.val {names(supplied)[is.na(result)]}}: not a feature."
    )
  }
  vctrs::vec_assign(losses, result, select_loss_rows(supplied, seq_along(supplied)))
}

select_loss_rows <- function(losses, rows) {
  field <- function(name) unlist(lapply(losses, `[[`, name), use.names = FALSE)[rows]
  vctrs::new_data_frame(lapply(rlang::set_names(c("name", "weight", "delta")), field))
}
