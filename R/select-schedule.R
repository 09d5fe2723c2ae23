max_schedule_moves <- 1e6

#' The cooling schedule of quenching simulated annealing
#'
#' The temperatures that each search of [qsa_sweep()] passes through, in three phases:
#' 1. **Quenching** repeats `tau <- tau^2` and `T <- alpha_quench * (1 - tau) * T`, until `tau` is
#'    under `epsilon`.
#' 2. **Annealing** repeats `T <- alpha * T`, down to `very_low`.
#' 3. At **very low** temperatures it repeats `T <- alpha_very_low * T`, down to `final`.
#'
#' The temperatures and the shares in `replaced` are the study's. The other defaults are
#' reconstructed, and give its figure of about 1,000 evaluations a search.
#'
#' @section Calibration:
#' The study's equations 5 and 6 set each end of the schedule to `-deterioration / log(acceptance)`.
#' With `calibrate = TRUE`, [qsa_sweep()] first runs 30 searches on your data, and takes the means
#' of their largest and of their smallest falls in purity.
#' @param initial,final Positive numbers: the first temperature and the lowest.
#' @param evaluations A whole number: about how many subsets a search tries. Every temperature gets
#'   the same number of them, and at least one.
#' @param alpha_quench,tau,epsilon,alpha,alpha_very_low Numbers between 0 and 1: see above.
#' @param very_low A positive number: the temperature at which the last phase starts.
#' @param replaced Two numbers from 0 to 1: the largest share of a subset that a move replaces at
#'   `initial` and at `final`. In between, it follows the logarithm of the temperature.
#' @param calibrate `FALSE` to use `initial` and `final`, `TRUE` to calibrate them on the data, or
#'   two positive numbers to calibrate them from: the largest and the smallest deterioration.
#' @param acceptance Two probabilities: that of accepting the largest deterioration at the start,
#'   and the smallest at the end.
#' @param x,object A schedule.
#' @param ... Not used.
#' @returns A list of class `phenostrata_schedule`. `tidy()` gives each `move`'s `phase`,
#'   `temperature` and `replaced` share, and `autoplot()` draws them.
#' @family feature selection
#' @examples
#' qsa_schedule()
#' autoplot(qsa_schedule())
#'
#' # The study's calibration.
#' qsa_schedule(calibrate = c(0.1372, 0.0088))
#' @export
qsa_schedule <- function(initial = 1e6, final = 1e-5, evaluations = 1000, alpha_quench = 0.85,
                         tau = 0.99, epsilon = 0.001, alpha = 0.95, very_low = 1e-3,
                         alpha_very_low = 0.98, replaced = c(0.8, 0.2), calibrate = FALSE,
                         acceptance = c(1 - 1e-7, 3.5e-6)) {
  schedule <- structure(class = "phenostrata_schedule", list(
    initial = check_between(initial, 1e100), final = check_between(final, 1e100),
    evaluations = check_count(evaluations, max = max_schedule_moves),
    alpha_quench = check_between(alpha_quench), tau = check_between(tau),
    epsilon = check_between(epsilon), alpha = check_between(alpha),
    very_low = check_between(very_low, 1e100), alpha_very_low = check_between(alpha_very_low),
    replaced = check_proportions(replaced), acceptance = check_between(acceptance, count = 2),
    calibrate = isTRUE(calibrate)
  ))
  if (!rlang::is_bool(calibrate)) {
    schedule <- calibrate_schedule(schedule, check_between(calibrate, 1e100, count = 2))
  }
  expand_schedule(schedule)
  schedule
}

#' Check an argument that lies above 0 and below `limit`
#' @param x The argument.
#' @param limit A number.
#' @param count 1 or 2: how many numbers it should have.
#' @param arg A string: the argument's name.
#' @noRd
check_between <- function(x, limit = 1, count = 1, arg = rlang::caller_arg(x)) {
  if (!is.numeric(x) || length(x) != count || !isTRUE(all(x > 0 & x < limit))) {
    signal_error("argument", "{.arg {arg}} must be {count} number{?s} above 0 and below {limit}.")
  }
  as.double(x)
}

check_proportions <- function(x, arg = rlang::caller_arg(x)) {
  if (length(x) != 2) signal_error("argument", "{.arg {arg}} must be two numbers from 0 to 1.")
  c(
    check_number_range(x[1], arg = paste0(arg, "[1]")),
    check_number_range(x[2], arg = paste0(arg, "[2]"))
  )
}

#' Equations 5 and 6
#' @param schedule A schedule.
#' @param deterioration Two numbers: the largest and the smallest.
#' @noRd
calibrate_schedule <- function(schedule, deterioration) {
  schedule[c("initial", "final")] <- as.list(-deterioration / log(schedule$acceptance))
  schedule$deterioration <- deterioration
  schedule$calibrate <- FALSE
  schedule
}

#' A tibble of each temperature, and its phase
#' @param schedule A schedule.
#' @noRd
expand_schedule <- function(schedule) {
  if (schedule$final >= schedule$initial) {
    signal_error("argument", "The {.arg final} temperature must be below the {.arg initial} one.")
  }
  quenched <- schedule$initial
  tau <- schedule$tau
  while (tau >= schedule$epsilon) {
    tau <- tau^2
    quenched <- c(quenched, schedule$alpha_quench * (1 - tau) * quenched[length(quenched)])
  }
  annealed <- make_cooling_steps(
    min(quenched), max(schedule$very_low, schedule$final), schedule$alpha
  )
  min_temperature <- make_cooling_steps(
    min(quenched, annealed), schedule$final, schedule$alpha_very_low
  )
  phases <- list(quenching = quenched, annealing = annealed, "very low" = min_temperature)
  steps <- tibble::tibble(
    phase = factor(rep(names(phases), lengths(phases)), names(phases)),
    temperature = unlist(phases, use.names = FALSE)
  )
  steps[steps$temperature >= schedule$final, ]
}

# The temperatures after `from`, up to the first that is no higher than `to`.
make_cooling_steps <- function(from, to, rate) {
  steps <- max(0, ceiling((log(to) - log(from)) / log(rate)))
  if (steps > max_schedule_moves) {
    signal_error("too_large", c(
      "Cooling at a rate of {rate} would take {format_thousands(steps)} steps.",
      i = "The limit is {format_thousands(max_schedule_moves)}. Cool faster."
    ))
  }
  from * rate^seq_len(steps)
}

#' @rdname qsa_schedule
#' @export
tidy.phenostrata_schedule <- function(x, ...) {
  steps <- expand_schedule(x)
  moves <- vctrs::vec_rep_each(steps, max(1, round(x$evaluations / nrow(steps))))
  cooling_progress <- (log(x$initial) - log(moves$temperature)) / (log(x$initial) - log(x$final))
  tibble::tibble(
    move = seq_len(nrow(moves)), moves,
    replaced = x$replaced[1] + cooling_progress * diff(x$replaced)
  )
}

format_schedule <- function(schedule) {
  moves <- table(tidy(schedule)$phase)
  paste0(
    sprintf(
      "Schedule: %s from temperature %s to %s (%s).", format_count(sum(moves), "move"),
      signif(schedule$initial, 4), signif(schedule$final, 4),
      format_enumeration(paste(format_thousands(as.vector(moves)), names(moves)))
    ),
    if (schedule$calibrate) " The temperatures will be calibrated on the data.",
    if (!is.null(schedule$deterioration)) {
      paste0(
        " Calibrated on falls in purity of ", format_enumeration(signif(schedule$deterioration, 4)),
        "."
      )
    }
  )
}

#' @export
print.phenostrata_schedule <- function(x, ...) {
  print_lines(format_schedule(x))
  invisible(x)
}
