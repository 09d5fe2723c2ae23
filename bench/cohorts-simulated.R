# Simulated cohorts. The first three have the dimensions of the published studies, whose data are
# private. The same `seed` gives the same cohort.

# Features in [0, 1], each a sum of a few ordinal items, in four overlapping subtypes.
# Shen et al. (2007) have 358 patients and 22 features.
simulate_ensemble_cohort <- function(n = 358, p = 22, separation = 1, seed = 1) {
  set.seed(seed)
  truth <- sample(4, n, replace = TRUE, prob = c(0.39, 0.31, 0.16, 0.14))
  shift <- matrix(rnorm(4 * p, sd = 0.7 * separation), 4)
  latent <- shift[truth, ] + 0.4 * rnorm(n) + matrix(rnorm(n * p, sd = 0.8), n)
  max_scores <- 3 * sample(1:5, p, replace = TRUE)
  x <- vapply(seq_len(p), function(j) {
    rbinom(n, max_scores[j], plogis(latent[, j])) / max_scores[j]
  }, double(n))
  colnames(x) <- sprintf("f%02d", seq_len(p))
  list(data = as.data.frame(x), truth = factor(truth))
}

# Numeric and categorical features, of which `informative_count` differ between four subtypes.
# Canul-Reich et al. (2015) have 129 patients and 156 features, 28 of them categorical.
simulate_selection_cohort <- function(n = 129, p = 156, informative_count = 16, seed = 1) {
  set.seed(seed)
  categorical_indices <- sample(p, round(p * 28 / 156))
  informative_indices <- sample(p, informative_count)
  shift <- matrix(0, 4, p)
  shift[, informative_indices] <- rnorm(4 * informative_count, sd = 1.1)
  truth <- sample(rep_len(sample(rep(1:4, c(20, 37, 59, 13))), n))
  block_effects <- 0.5 * matrix(rnorm(n * 12), n)[, rep_len(1:12, p)]
  latent <- shift[truth, ] + block_effects + matrix(rnorm(n * p, sd = 0.85), n)
  data <- as.data.frame(exp(0.35 * latent))
  data[categorical_indices] <- lapply(categorical_indices, function(j) {
    if (j %% 2 == 0) return(cut(latent[, j], c(-Inf, 0, Inf), c("no", "yes")))
    cut(latent[, j], c(-Inf, -0.6, 0.6, Inf), c("a", "b", "c"))
  })
  names(data) <- sprintf("v%03d", seq_len(p))
  list(data = data, truth = factor(truth), informative = names(data)[sort(informative_indices)])
}

# Ordinal instruments from a graded-response model with three general traits, and three specific
# traits for each instrument. Paskov and Wall (2018) have 16,291 subjects and 250 items, and three
# quarters of their missing values are entire instruments.
simulate_questionnaire_cohort <- function(
  n = 16291, item_counts = c(interview = 139, observation = 46, scale = 65), seed = 1
) {
  set.seed(seed)
  p <- sum(item_counts)
  instrument_count <- length(item_counts)
  instrument_indices <- rep(seq_len(instrument_count), item_counts)
  max_levels <- ifelse(instrument_indices == 1, 4L, 3L)
  general_loadings <- matrix(runif(3 * p, -0.2, 0.9), 3)
  specific_loadings <- matrix(0, 3 * instrument_count, p)
  # The loadings are drawn before the traits that they belong to.
  loadings <- runif(p, 0.5, 1.2)
  trait_indices <- 3 * (instrument_indices - 1) + sample(3, p, TRUE)
  specific_loadings[cbind(trait_indices, seq_len(p))] <- loadings
  thresholds <- lapply(max_levels, \(m) cumsum(c(rnorm(1, -1, 0.6), runif(m - 1, 0.7, 1.8))))
  truth <- sample(3, n, replace = TRUE, prob = c(0.15, 0.3, 0.55))
  centres <- rbind(c(-2, -2, -2), c(0.9, -0.9, 0), c(0, 1, 0.6))
  general_traits <- centres[truth, ] + matrix(rnorm(n * 3, sd = 0.7), n)
  specific_traits <- matrix(rnorm(n * 3 * instrument_count), n)
  latent <- general_traits %*% general_loadings + specific_traits %*% specific_loadings +
    matrix(rlogis(n * p, scale = 0.7), n)
  complete <- vapply(seq_len(p), \(j) findInterval(latent[, j], thresholds[[j]]), integer(n))
  instrument <- names(item_counts)[instrument_indices]
  colnames(complete) <- names(instrument) <- paste0(instrument, "_", sequence(item_counts))

  missing_rates <- rep(rep_len(c(0.25, 0.3, 0.5), instrument_count), each = n)
  is_instrument_missing <- matrix(runif(n * instrument_count) < missing_rates, n)
  is_instrument_missing[rowSums(!is_instrument_missing) == 0, 1] <- FALSE
  is_missing <- is_instrument_missing[, instrument_indices] | runif(n * p) < 0.14
  list(
    data = as.data.frame(replace(complete, is_missing, NA)), complete = as.data.frame(complete),
    instrument = instrument, truth = factor(truth)
  )
}

# Ordinal and nominal responses that are independent within each of `k` classes.
simulate_latent_classes <- function(n, p, k, effect_sd, seed) {
  set.seed(seed)
  truth <- sample(k, n, replace = TRUE, prob = k:1 + 1)
  columns <- lapply(seq_len(p), function(j) {
    level_count <- sample(2:4, 1)
    odds <- matrix(exp(rnorm(level_count) + rnorm(level_count * k, sd = effect_sd)), level_count)
    responses <- vapply(truth, function(class) sample(level_count, 1, prob = odds[, class]), 1L)
    if (j %% 2 == 1) factor(letters[responses]) else responses
  })
  list(data = as.data.frame(columns, col.names = paste0("q", seq_len(p))), truth = factor(truth))
}

continuum_kinds <- c(
  "Gaussian", "log-normal", "ordinal", "ordinal, skewed trait", "summed scores",
  "continuous, skewed trait", "continuous, uniform trait", "counts", "binary", "nominal"
)

# One to three traits and no subtypes. `seed` determines the dimensions too.
simulate_continuum <- function(kind, seed) {
  set.seed(seed)
  n <- sample(c(150, 358, 600), 1)
  p <- sample(c(8, 22, 40), 1)
  trait_count <- sample(3, 1)
  loadings <- matrix(runif(trait_count * p) * (runif(trait_count * p) < 0.7), trait_count)
  latent <- matrix(rnorm(n * trait_count), n) %*% loadings + rnorm(n * p, sd = 0.7)
  skewed <- 1.5 * matrix(scale(rgamma(n * trait_count, 3)), n) %*% loadings + rlogis(n * p)
  discretise <- function(x, centre) apply(x, 2, \(v) findInterval(v, sort(rnorm(3, centre))))
  as.data.frame(switch(match(kind, continuum_kinds),
    latent,
    exp(0.6 * latent),
    discretise(latent, 0.5),
    discretise(skewed, 1),
    simulate_ensemble_cohort(n, p, separation = 0, seed = seed)$data,
    matrix(rexp(n * trait_count), n) %*% loadings + rnorm(n * p, sd = 0.7),
    matrix(runif(n * trait_count, 0, 3.5), n) %*% loadings + rnorm(n * p, sd = 0.7),
    lapply(as.data.frame(latent), function(v) I(rpois(n, exp(1 + 0.5 * v)))),
    skewed > rep(rnorm(p), each = n),
    apply(latent, 2, function(v) letters[max.col(outer(v, rnorm(4)) - log(rexp(4 * n)))])
  ))
}

insert_missing_values <- function(data, proportion) {
  replace(data, matrix(runif(prod(dim(data))) < proportion, nrow(data)), NA)
}

# Continuous scores from 0 to 1, in four overlapping groups. `size` is c(rows, columns).
simulate_score_matrix <- function(size, seed = 31) {
  data <- simulate_ensemble_cohort(size[1], size[2], seed = seed)$data
  x <- as.matrix(data) + runif(prod(size), 0, 0.05)
  apply(x, 2, function(v) (v - min(v)) / diff(range(v)))
}

simulate_mixed_table <- function(size, missing_proportion = 0, seed = 31) {
  data <- simulate_selection_cohort(size[1], size[2], informative_count = 10, seed = seed)$data
  insert_missing_values(data, missing_proportion)
}
