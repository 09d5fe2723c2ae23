# Instruments `a`, `b` and so on, of items scored 0-3, whose traits correlate at 0.64.
simulate_instruments <- function(n = 300, items = c(a = 6, b = 5), seed = 1) {
  withr::local_seed(seed)
  general <- rnorm(n)
  parts <- lapply(names(items), function(name) {
    trait <- 0.8 * general + 0.6 * rnorm(n)
    responses <- replicate(items[[name]], findInterval(2 * trait + rlogis(n), c(-1, 1, 3)))
    stats::setNames(as.data.frame(responses), paste0(name, "_", seq_len(items[[name]])))
  })
  do.call(cbind, parts)
}

# Mixtures of three archetypes, under the published model. The diagnosis is the nearest one.
simulate_archetypes <- function(n = 400, p = 36, seed = 1) {
  withr::local_seed(seed)
  memberships <- proportions(matrix(rgamma(3 * n, 0.4), n), 1)
  heights <- rbind(-3, rep_len(c(3, -3), p), rep_len(c(-1, 3, 3, 3), p))
  data <- as.data.frame(apply(memberships %*% heights + rlogis(n * p), 2, findInterval, c(-1, 1)))
  data$diagnosis <- c("control", "mild", "severe")[max.col(memberships, "first")]
  list(data = data, memberships = memberships)
}

simulate_low_rank <- function(n = 60, p = 8, k = 2, noise = 0.3, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(n * k), n) %*% matrix(rnorm(k * p), k) + rnorm(n * p, sd = noise)
  sweep(x, 2, 10 * seq_len(p), "+")
}

run_seeded <- function(code, seed = 1) withr::with_seed(seed, code)
