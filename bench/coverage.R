# Coverage of the pooled 95% interval of a regression slope, over 500 cohorts of 400 with values
# missing at random. impute_multiple() has its defaults, and mice does the pooling.
simulate_items <- function(trait, item_count, prefix = "q") {
  responses <- vapply(seq_len(item_count), function(j) {
    findInterval(1.8 * trait + stats::rlogis(length(trait)), c(-1, 0.7, 2.3) + (j %% 3 - 1) / 2)
  }, integer(length(trait)))
  stats::setNames(as.data.frame(responses), paste0(prefix, seq_len(item_count)))
}

# TRUE for about two fifths of the rows, with a probability that increases with `predictor`.
draw_missing <- function(predictor) {
  stats::runif(length(predictor)) < stats::plogis(1.2 * scale(predictor)[, 1] - 0.5)
}

simulate_one_trait <- function(n) {
  trait <- stats::rnorm(n)
  data.frame(simulate_items(trait, 8), y = 0.6 * trait + stats::rnorm(n))
}

scenarios <- list(
  "A sum of 8 items, 5 with missing values" = list(
    simulate = simulate_one_trait, model = y ~ I(q1 + q2 + q3 + q4 + q5 + q6 + q7 + q8),
    mask = \(data) replace(data, 1:5, lapply(data[1:5], \(q) replace(q, draw_missing(data$y), NA)))
  ),
  "A sum of 8 items, all missing together" = list(
    simulate = function(n) {
      trait <- stats::rnorm(n)
      auxiliary_items <- simulate_items(0.6 * trait + 0.8 * stats::rnorm(n), 8, "r")
      data.frame(simulate_items(trait, 8), auxiliary_items, y = 0.6 * trait + stats::rnorm(n))
    },
    model = y ~ I(q1 + q2 + q3 + q4 + q5 + q6 + q7 + q8),
    mask = \(data) replace(data, outer(draw_missing(data$y), seq_along(data) <= 8, "&"), NA)
  ),
  "One item's direct effect" = list(
    simulate = \(n) within(simulate_one_trait(n), y <- y + 0.3 * q1), model = y ~ q1 + q2 + q3,
    mask = \(data) within(data, q1[draw_missing(y)] <- NA)
  ),
  "A treatment, with missing values in the outcome" = list(
    simulate = function(n) {
      within(data.frame(simulate_one_trait(n), arm = stats::rbinom(n, 1, 0.5)), y <- y + 0.4 * arm)
    },
    model = y ~ arm + q1, mask = \(data) within(data, y[draw_missing(q1 + arm)] <- NA)
  ),
  "Three continuous columns" = list(
    simulate = function(n) {
      z <- stats::rnorm(n)
      x <- 0.5 * z + stats::rnorm(n)
      data.frame(x, z, y = 0.5 * x + 0.3 * z + stats::rnorm(n))
    },
    model = y ~ x + z, mask = \(data) within(data, x[draw_missing(y)] <- NA)
  )
)

# The first slope and its standard error.
estimate_slope <- function(model, data) stats::coef(summary(stats::lm(model, data)))[2, 1:2]

run_replicate <- function(seed, scenario, true_slope, n = 400) {
  set.seed(seed)
  data <- scenario$simulate(n)
  complete <- estimate_slope(scenario$model, data)
  stacked <- impute_multiple(scenario$mask(data), threads = 1)
  imputations <- split(stacked, stacked$.imp)[-1]
  slopes <- vapply(imputations, estimate_slope, double(2), model = scenario$model)
  pooled <- mice::pool.scalar(slopes[1, ], slopes[2, ]^2, n, length(all.vars(scenario$model)))
  c(
    complete = abs(complete[[1]] - true_slope) < stats::qt(0.975, n - 2) * complete[[2]],
    pooled = abs(pooled$qbar - true_slope) < stats::qt(0.975, pooled$df) * sqrt(pooled$t),
    bias = (pooled$qbar - complete[[1]]) / true_slope
  )
}

list("Coverage of multiple imputation" = map_rows(names(scenarios), function(name) {
  scenario <- scenarios[[name]]
  set.seed(1)
  true_slope <- estimate_slope(scenario$model, scenario$simulate(1e6))[[1]]
  replicates <- parallel::mclapply(1:500, run_replicate, scenario, true_slope, mc.cores = 2)
  percentages <- format_decimal(100 * rowMeans(simplify2array(replicates)), 1)
  new_table(
    Slope = name, "Complete data (%)" = percentages[["complete"]],
    "Pooled (%)" = percentages[["pooled"]], "Bias (%)" = percentages[["bias"]]
  )
}))
