# Simulated cohorts of known structure, each with a property that is common in clinical tables.
# Call set.seed(), then a generator. It returns `data`, and `truth` where there are subtypes.

simulate_trait <- function(n, p, loading = 0.7, trait = rnorm(n)) {
  loading * trait + sqrt(1 - loading^2) * simulate_noise(n, p)
}
simulate_noise <- function(n, p, sd = 1) matrix(rnorm(n * p, sd = sd), n)
cut_likert <- function(x, thresholds = c(-1.2, -0.4, 0.4, 1.2)) {
  matrix(findInterval(x, thresholds), nrow(x))
}
draw_binary <- function(prob) matrix(rbinom(length(prob), 1, prob), nrow(prob))
draw_classes <- function(n, k, prob = NULL) sample(k, n, TRUE, prob)
new_cohort <- function(..., truth = NULL) list(data = data.frame(...), truth = truth)

continuum_scenarios <- list(
  noise = \(n = 300) new_cohort(simulate_noise(n, 8)),
  uniform_trait = \(n = 400) new_cohort(simulate_trait(n, 12, 0.85, runif(n, -1.7, 1.7))),
  skewed = \(n = 400) new_cohort(simulate_trait(n, 12, 0.8, rexp(n) - 1)),
  hinge = \(n = 300, z = rnorm(n)) {
    new_cohort(simulate_trait(n, 4, 0.8, z), late = 2 * pmax(z, 0) + simulate_noise(n, 4, 0.6))
  },
  cascade = \(n = 300, z = rnorm(n)) {
    new_cohort(plogis(2 * outer(z, c(-1, -1, 0, 0, 1, 1), "-")) + rnorm(n * 6, 0, 0.1))
  },
  u_shape = \(n = 300, z = rnorm(n)) {
    new_cohort(simulate_trait(n, 7, 0.7, z), u = simulate_trait(n, 2, 0.6, (z^2 - 1) / sqrt(2)))
  },
  heavy_tails = \(n = 450) new_cohort(0.7 * rnorm(n) + 0.7 * matrix(rt(n * 10, 3), n)),
  decimal_errors = \(n = 450) {
    new_cohort((10 + simulate_trait(n, 10)) * ifelse(runif(n * 10) < 0.02, 10, 1))
  },
  proportions = \(n = 300) new_cohort(proportions(matrix(rlnorm(n * 6), n), 1)),
  one_hot = \(n = 300) new_cohort(simulate_trait(n, 8), ward = diag(3)[draw_classes(n, 3), ]),
  straight_liners = \(n = 300, x = cut_likert(simulate_trait(n, 20))) {
    x[, 1:10] <- 4 - x[, 1:10]
    x[seq_len(0.03 * n), ] <- 4
    new_cohort(x)
  },
  checklist = \(n = 500) {
    new_cohort(draw_binary(plogis(outer(1.5 * rnorm(n), seq(-1.5, 1.5, length.out = 12), "-"))))
  }
)

subtype_scenarios <- list(
  beside_sex = \(n = 300, g = draw_classes(n, 2)) {
    new_cohort(3 * g + simulate_noise(n, 4), sex = sample(c("F", "M"), n, TRUE), truth = g)
  },
  beside_history = \(n = 300, g = draw_classes(n, 2)) {
    new_cohort(3 * g + simulate_noise(n, 4), history = draw_binary(matrix(0.45, n, 3)), truth = g)
  },
  beside_severity = \(n = 450, g = draw_classes(n, 2)) {
    new_cohort(4 * g + simulate_noise(n, 3), item = simulate_trait(n, 20, 0.85), truth = g)
  },
  across_severity = \(n = 400, g = draw_classes(n, 3)) {
    new_cohort(2.5 * rnorm(n) + 2 * diag(3)[g, rep(1:3, 4)] + simulate_noise(n, 12), truth = g)
  },
  items_across_severity = \(n = 600, g = draw_classes(n, 2)) {
    shift <- outer(g - 1.5, rep(c(0.8, -0.8), 12))
    new_cohort(cut_likert(simulate_trait(n, 24, 0.8) + shift), truth = g)
  },
  one_marker = \(n = 300, g = draw_classes(n, 2)) {
    new_cohort(marker = 10 * g + rnorm(n), simulate_trait(n, 6), truth = g)
  },
  markers_and_items = \(n = 300, g = draw_classes(n, 2)) {
    new_cohort(marker = 6 * g + simulate_noise(n, 2), cut_likert(simulate_trait(n, 15)), truth = g)
  },
  skewed_labs = \(n = 300, g = draw_classes(n, 3)) {
    new_cohort(exp(0.9 * (2.8 * diag(3)[g, rep(1:3, 3)] + simulate_trait(n, 9, 0.5))), truth = g)
  },
  few_of_many = \(n = 200, g = draw_classes(n, 3)) {
    markers <- 3.2 * diag(3)[g, rep(1:3, 2)] + simulate_noise(n, 6)
    new_cohort(markers, other = simulate_trait(n, 150, 0.4), truth = g)
  },
  rare = \(n = 450, g = 1 + (seq_len(n) <= 0.03 * n)) {
    new_cohort(simulate_trait(n, 10) + outer(g, rep(c(8, 0), 5)), truth = g)
  },
  ten_subtypes = \(n = 450, g = draw_classes(n, 10)) {
    new_cohort(8 * diag(10)[g, ] + simulate_noise(n, 10), truth = g)
  },
  checklist = \(n = 500, g = draw_classes(n, 3)) {
    new_cohort(draw_binary(0.12 + 0.7 * diag(3)[g, rep(1:3, 4)]), truth = g)
  }
)

# Variants of the same scenarios.
variant_continuum_scenarios <- list(
  uniform_plane = \(n = 600, z = matrix(runif(2 * n, -1.7, 1.7), n)) {
    new_cohort(simulate_trait(n, 5, 0.9, z[, 1]), b = simulate_trait(n, 5, 0.9, z[, 2]))
  },
  steep_stages = \(n = 500, z = rnorm(n)) {
    new_cohort(plogis(3 * outer(z, seq(-1, 1, length.out = 8), "-")) + rnorm(n * 8, 0, 0.08))
  },
  arc = \(n = 400, angle = pi * rbeta(n, 2, 2)) {
    new_cohort(cbind(cos(angle), sin(angle))[, rep(1:2, 3)] + simulate_noise(n, 6, 0.2))
  },
  zero_inflated = \(n = 500, z = rnorm(n)) {
    is_nonzero <- draw_binary(matrix(plogis(1.5 * z), n, 8))
    new_cohort(lapply(as.data.frame(is_nonzero * rpois(n * 8, exp(2 + 0.5 * z))), I))
  },
  detection_limit = \(n = 400) new_cohort(pmax(exp(simulate_trait(n, 8, 0.85)), 0.7)),
  floor_items = \(n = 800) new_cohort(cut_likert(simulate_trait(n, 14, 0.9), c(0, 0.6, 1.2))),
  steep_checklist = \(n = 600) new_cohort(simulate_trait(n, 15, 0.9) > 0),
  wrong_units = \(n = 400, x = 5.5 * exp(0.15 * simulate_trait(n, 8))) {
    x[seq_len(0.25 * n), 1] <- 18 * x[seq_len(0.25 * n), 1]
    new_cohort(x)
  },
  imperial_site = \(n = 400, x = 100 + 8 * simulate_trait(n, 7), rows = seq_len(0.15 * n)) {
    x[rows, 1:2] <- x[rows, 1:2] * rep(c(1 / 2.54, 2.2046), each = length(rows))
    new_cohort(x)
  },
  duplicate_rows = \(n = 250) new_cohort(simulate_trait(n, 8)[c(seq_len(n), rep(1:3, 15)), ]),
  nominal_columns = \(n = 400, z = rnorm(n)) {
    stage <- cut(z + rnorm(n), c(-Inf, -1, 1, Inf), c("a", "b", "c"))
    new_cohort(simulate_trait(n, 5, 0.7, z), stage, ward = sample(letters[1:5], n, TRUE))
  },
  correlated_ward = \(n = 1500, ward = draw_classes(n, 3)) {
    new_cohort(simulate_trait(n, 6) + 0.5 * diag(3)[ward, c(1:3, 1:3)], ward = letters[ward])
  },
  uniform = \(n = 1000, z = runif(n, -1.7, 1.7)) new_cohort(simulate_trait(n, 3, 0.99, z)),
  sex_effect = \(n = 400, sex = rbinom(n, 1, 0.5)) {
    new_cohort(simulate_trait(n, 6) + 0.5 * sex, sex)
  },
  total_score = \(n = 400, x = cut_likert(simulate_trait(n, 9))) new_cohort(x, total = rowSums(x)),
  wide = \(n = 80) new_cohort(simulate_trait(n, 200, 0.5)),
  incomplete = \(n = 400, x = simulate_trait(n, 12)) {
    new_cohort(replace(x, runif(n * 12) < 0.25, NA))
  }
)

variant_subtype_scenarios <- list(
  beside_region = \(n = 240, g = draw_classes(n, 3)) {
    markers <- 3.5 * diag(3)[g, rep(1:3, 2)] + simulate_noise(n, 6)
    new_cohort(markers, region = sample(letters[1:4], n, TRUE), smoker = runif(n) < 0.3, truth = g)
  },
  across_two_traits = \(n = 500, g = draw_classes(n, 2, c(2, 1))) {
    traits <- simulate_noise(n, 2, 2)[, rep(1:2, each = 6)]
    new_cohort(traits + outer(g, rep(c(0.9, -0.9), 6)) * 1.8 + simulate_noise(n, 12), truth = g)
  },
  marker_among_items = \(n = 400, g = draw_classes(n, 2, c(3, 1))) {
    new_cohort(marker = 7 * g + rnorm(n), cut_likert(simulate_trait(n, 30)), truth = g)
  },
  skewed_marker = \(n = 300, g = draw_classes(n, 2)) {
    new_cohort(marker = exp(1.6 * g + rnorm(n, sd = 0.25)), exp(simulate_trait(n, 6)), truth = g)
  },
  few_of_noise = \(n = 150, g = draw_classes(n, 2)) {
    new_cohort(3 * g + simulate_noise(n, 4), other = simulate_noise(n, 300), truth = g)
  },
  rare_third = \(n = 600, g = rep(1:3, round(c(0.57, 0.4, 0.03) * n))) {
    new_cohort(5 * diag(3)[g, rep(1:3, 3)] + simulate_trait(n, 9, 0.5), truth = g)
  },
  rare_small = \(n = 300, g = 1 + (seq_len(n) <= 0.03 * n)) {
    new_cohort(20 + simulate_trait(n, 8, 0.5) + outer(g, rep(c(6, 0), 4)), truth = g)
  },
  fourteen_subtypes = \(n = 700, g = draw_classes(n, 14)) {
    new_cohort(simulate_noise(14, 16, 2.5)[g, ] + simulate_noise(n, 16), truth = g)
  },
  twelve_markers = \(n = 600, g = draw_classes(n, 12)) {
    new_cohort(20 + 7 * diag(12)[g, ] + simulate_noise(n, 12), truth = g)
  },
  long_checklist = \(n = 400, g = draw_classes(n, 4)) {
    new_cohort(draw_binary(0.1 + 0.7 * diag(4)[g, rep(1:4, 6)]), truth = g)
  },
  nominal_classes = \(n = 400, g = draw_classes(n, 3)) {
    responses <- replicate(10, letters[ifelse(runif(n) < 0.75, g, draw_classes(n, 3))])
    new_cohort(responses, truth = g)
  },
  unequal_spread = \(n = 400, g = draw_classes(n, 3, c(3, 1, 1))) {
    centres <- 5 * rbind(0, diag(2))[g, rep(1:2, 3)]
    new_cohort(centres + c(0.5, 1, 1.5)[g] * simulate_noise(n, 6), truth = g)
  },
  ordered = \(n = 300, g = draw_classes(n, 4)) {
    new_cohort(2.5 * g + simulate_noise(n, 6), truth = g)
  },
  with_errors = \(n = 400, g = draw_classes(n, 3)) {
    x <- 20 + 3 * diag(3)[g, rep(1:3, 3)] + simulate_trait(n, 9, 0.5)
    new_cohort(x * ifelse(runif(n * 9) < 0.015, 10, 1), truth = g)
  },
  skewed_severity = \(n = 800, g = draw_classes(n, 2)) {
    new_cohort(4 * g + simulate_noise(n, 3), item = simulate_trait(n, 12, 0.85, rexp(n)), truth = g)
  },
  uniform_severity = \(n = 600, g = draw_classes(n, 3)) {
    severity <- runif(n, -4, 4)
    new_cohort(severity + 2.5 * diag(3)[g, rep(1:3, 4)] + simulate_noise(n, 12), truth = g)
  },
  floor_severity = \(n = 1200, g = draw_classes(n, 2)) {
    items <- cut_likert(simulate_trait(n, 20, 0.85), c(0, 0.7, 1.4))
    new_cohort(marker = 4 * g + simulate_noise(n, 3), items, truth = g)
  },
  heavy_tails = \(n = 900, g = draw_classes(n, 3)) {
    centres <- 5 * diag(3)[g, rep(1:3, 3)]
    noise <- simulate_noise(n, 9) / sqrt(rchisq(n, 5) / 5)
    new_cohort(centres + noise, truth = g)
  },
  correlated_history = \(n = 500, g = draw_classes(n, 2), sex = rbinom(n, 1, 0.5)) {
    height <- 1.2 * sex + simulate_noise(n, 2)
    new_cohort(3 * g + simulate_noise(n, 4), sex, height = height, truth = g)
  },
  incomplete = \(n = 400, g = draw_classes(n, 3)) {
    x <- 2.5 * diag(3)[g, rep(1:3, 5)] + simulate_trait(n, 15)
    new_cohort(replace(x, runif(n * 15) < 0.2, NA), truth = g)
  }
)
