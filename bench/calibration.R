# Mean `.confidence` against the proportion correctly assigned, and the power that a fit states.

# Each class in `g` has its own block of the `p` columns.
encode_classes <- function(g, p) diag(max(g))[g, rep(seq_len(max(g)), each = p / max(g))]

correlated_cohorts <- list(
  "Along one trait" = \(n = 400, g = draw_classes(n, 2)) {
    new_cohort(simulate_trait(n, 8) + 2.2 * g, truth = g)
  },
  "Across one trait" = \(n = 600, g = draw_classes(n, 3)) {
    new_cohort(1.5 * rnorm(n) + 1.2 * encode_classes(g, 12) + simulate_noise(n, 12), truth = g)
  },
  "Likert items" = \(n = 500, g = draw_classes(n, 2)) {
    shift <- outer(g - 1.5, rep(c(0.7, -0.7), 8))
    new_cohort(cut_likert(simulate_trait(n, 16) + shift), truth = g)
  },
  "Autoregressive" = \(n = 300, g = draw_classes(n, 3)) {
    noise <- simulate_noise(n, 12) %*% chol(0.7^abs(outer(1:12, 1:12, "-")))
    new_cohort(noise + 1.5 * encode_classes(g, 12), truth = g)
  },
  "Three correlated blocks" = \(n = 500, g = draw_classes(n, 3)) {
    noise <- 0.75 * simulate_noise(n, 3)[, rep(1:3, each = 4)] + simulate_noise(n, 12, 0.66)
    new_cohort(noise + 2 * encode_classes(g, 12), truth = g)
  },
  "A fifth missing" = \(n = 500, g = draw_classes(n, 3)) {
    x <- 1.5 * rnorm(n) + 1.7 * encode_classes(g, 12) + simulate_noise(n, 12)
    new_cohort(replace(x, runif(n * 12) < 0.2, NA), truth = g)
  }
)

confidence <- map_rows(names(correlated_cohorts), function(name) {
  results <- simplify2array(map_in_parallel(101:106, function(seed) {
    set.seed(seed)
    cohort <- correlated_cohorts[[name]]()
    fit <- fit_seeded_ensemble(cohort$data, seed)
    counts <- table(fit$cluster, cohort$truth)
    # Each class is matched by one cluster at most.
    accuracy <- sum(tapply(apply(counts, 1, max), max.col(counts, "first"), max)) / sum(counts)
    c(accuracy, mean(predict(fit)$.confidence, na.rm = TRUE), fit$k == max(cohort$truth))
  }))
  new_table(
    Subtypes = name, Drawn = ncol(results), "Correct k" = sum(results[3, ]),
    Accuracy = format_decimal(mean(results[1, ]), 3),
    Confidence = format_decimal(mean(results[2, ]), 3)
  )
})

# Two equal subtypes at the stated separation, which one or six of eight features carry.
power <- map_rows(c(100, 400), function(n) {
  null_fit <- fit_seeded_ensemble(simulate_noise(n, 2), splits = 2)
  separation <- glance(null_fit)$detectable_separation
  count_distinct <- function(p) {
    sum(unlist(map_in_parallel(1:10, function(seed) {
      set.seed(seed)
      shift <- outer(draw_classes(n, 2), (1:8 <= p) * separation / sqrt(p))
      fit_seeded_ensemble(simulate_noise(n, 8) + shift, splits = 10)$verdict == "distinct"
    })))
  }
  new_table(
    Patients = n, "Stated separation" = separation, "In one feature" = count_distinct(1),
    "In six features" = count_distinct(6)
  )
})

list("Confidence" = confidence, "Distinct in 10 draws at the stated separation" = power)
