make_term <- function(name, cells, ...) {
  table <- list(schema = list(name = "x", type = "ordinal"), cells = list(as.double(cells)))
  phenostrata:::new_terms(unclass(glrm_loss(name, ...)), table, offset = FALSE, scale = FALSE)[[1]]
}

# Each loss as Udell et al. (2016) write it, for the answer `a` at level `level` of `d`.
reference_losses <- list(
  quadratic = function(u, a, ...) (u - a)^2,
  absolute = function(u, a, ...) abs(u - a),
  huber = function(u, a, ...) if (abs(u - a) < 1.5) (u - a)^2 / 2 else 1.5 * (abs(u - a) - 0.75),
  poisson = function(u, a, ...) exp(u) - a * u + (if (a > 0) a * log(a) else 0) - a,
  logistic = function(u, a, level, d) log1p(exp(-(2 * level - 3) * u)),
  hinge = function(u, a, level, d) max(0, 1 - (2 * level - 3) * u),
  multinomial = function(u, a, level, d) log(sum(exp(u))) - u[level],
  ordinal_hinge = function(u, a, level, d) {
    sum(pmax(0, 1 - u + seq_len(level - 1)), pmax(0, 1 + u - setdiff(1:d, 1:level)))
  },
  ordinal = function(u, a, level, d) sum(log1p(exp(-ifelse(level > seq_along(u), 1, -1) * u)))
)

for (name in names(reference_losses)) {
  test_that(paste("the", name, "loss has its formula's value, gradient and minimiser"), {
    withr::local_seed(1)
    values <- if (name %in% c("logistic", "hinge")) c(2, 5) else c(0, 1, 3, 4)
    cells <- c(rep(values, 10), NA)
    term <- make_term(name, cells, weight = 2, delta = 1.5)
    u <- matrix(rnorm(length(cells) * length(term$offsets), 1, 3), length(cells))
    compute_reference <- function(u, a) {
      2 * reference_losses[[name]](u, a, match(a, values), length(values))
    }
    result <- phenostrata:::glrm_loss_cpp(term, cells, u)
    for (i in seq_len(length(cells) - 1)) {
      expect_equal(result$loss[i], compute_reference(u[i, ], cells[i]), tolerance = 1e-10)
      slopes <- apply(1e-5 * diag(ncol(u)), 1, function(h) {
        (compute_reference(u[i, ] + h, cells[i]) - compute_reference(u[i, ] - h, cells[i])) / 2e-5
      })
      expect_equal(result$slopes[i, ], slopes, tolerance = 1e-5)
    }
    expect_equal(c(result$loss[length(cells)], result$slopes[length(cells), ]), double(1 + ncol(u)))
    if (length(term$values) > 0) {
      best <- apply(
        u, 1, function(row) values[which.min(sapply(values, compute_reference, u = row))]
      )
      expect_equal(phenostrata:::decode_term(term, u), best)
    }
  })
}

test_that("an item with more steps than one logarithm covers has the right loss", {
  u <- matrix(run_seeded(rnorm(100 * 99, sd = 0.1)), 100)
  result <- phenostrata:::glrm_loss_cpp(make_term("ordinal", 1:100), 1:100, u)
  expect_equal(result$loss[, 1], sapply(1:100, function(i) reference_losses$ordinal(u[i, ], i, i)))
})

test_that("losses go by column, and one that does not suit its column is refused", {
  data <- simulate_mixed_table(missing_rate = 0.1)
  fit <- run_seeded(glrm(data, 2, list(age = "Poisson", weight = glrm_loss("huber"))))
  losses <- unique(tidy(fit)[c("feature", "loss")])
  expect_equal(
    losses$loss,
    c("huber", "poisson", "ordinal", "ordinal", "multinomial", "logistic", "logistic")
  )
  expect_failure_kind(glrm(data, 2, "quadratic"), "loss", "region")
  expect_failure_kind(glrm(data, 2, c(score = "logistic")), "loss", "score")
  expect_failure_kind(glrm(-faithful, 1, "poisson"), "loss", "eruptions")
  expect_failure_kind(glrm(data, 2, c(height = "huber")), "missing_column", "height")
  expect_failure_kind(glrm(data, 2, c("huber", "huber")), "size")
  expect_failure_kind(glrm(data, 2, "cubic"), "argument", "cubic")
  expect_failure_kind(glrm(data, 2, x_penalty = 3), "argument")
  expect_failure_kind(glrm_loss("huber", delta = 0), "argument", "delta")
  expect_failure_kind(glrm(data[1:3, ], 4), "too_few_rows")
  expect_output(print(glrm_penalty("Non-negative")), "nonnegative")
  expect_output(print(glrm_loss("huber", 2, 3)), "weight 2 and delta 3")
})
