get_factors <- function(fit) {
  list(x = unname(as.matrix(predict(fit))), y = fit$model$y[seq_len(fit$k), , drop = FALSE])
}

test_that("the quadratic loss without penalties is PCA", {
  noisy <- simulate_low_rank(300, 40, noise = 2)
  for (x in list(simulate_low_rank(), noisy, as.matrix(USArrests))) {
    for (scale in c(FALSE, TRUE)) {
      pca <- prcomp(x, scale. = scale, rank. = 3)
      fit <- run_seeded(glrm(x, 3, "quadratic", "none", "none", scale = scale))
      expect_equal(glance(fit)$objective, sum(pca$sdev[-(1:3)]^2) * (nrow(x) - 1))
      rebuilt <- t(tcrossprod(pca$rotation, pca$x) * (if (scale) pca$scale else 1) + pca$center)
      expect_equal(as.matrix(fitted(fit)), rebuilt, tolerance = 1e-5, ignore_attr = TRUE)
      expect_equal(abs(get_factors(fit)$x), abs(pca$x), tolerance = 1e-3, ignore_attr = TRUE)
    }
  }
})

test_that("plain PCA is solved directly at any shape, whatever the threads", {
  withr::local_seed(1)
  for (size in list(c(30, 90), c(300, 70), c(70, 300), c(720, 705))) {
    x <- matrix(rnorm(prod(size)), size[1]) + outer(rnorm(size[1]), rnorm(size[2]))
    pca <- eigen(cov(x), symmetric = TRUE)
    fit <- glrm(x, 4, "quadratic", tolerance = 1e-14)
    expect_equal(glance(fit)$iterations, 1)
    expect_equal(glance(fit)$objective, sum(pca$values[-(1:4)]) * (size[1] - 1))
    expect_equal(abs(t(get_factors(fit)$y)), abs(pca$vectors[, 1:4]), tolerance = 1e-6)
    expect_identical(glrm(x, 4, "quadratic", tolerance = 1e-14, threads = 1)$model, fit$model)
  }
})

test_that("PCA finds equal components, faint ones, and those of weighted columns", {
  withr::local_seed(1)
  axes <- qr.Q(qr(scale(matrix(rnorm(200 * 80), 200))))
  make_rotation <- function(sizes) axes %*% (sizes * qr.Q(qr(matrix(rnorm(80^2), 80))))
  fit <- glrm(make_rotation(rep(c(3, 1), c(6, 74))), 6, "quadratic")
  expect_equal(glance(fit)$objective, 74)
  expect_lt(glance(glrm(make_rotation(rep(c(3, 0), c(2, 78))), 4, "quadratic"))$objective, 1e-12)
  graded <- axes[, 1:4] * rep(c(1e5, 1, 0.5, 0.1), each = 200)
  expect_equal(glance(glrm(graded, 2, "quadratic"))$objective, 0.26, tolerance = 1e-5)

  x <- simulate_low_rank()
  weights <- seq_len(ncol(x))
  fit <- glrm(x, 2, lapply(weights, glrm_loss, name = "quadratic"))
  expect_equal(glance(fit)$objective, sum(svd(scale(x, scale = 1 / sqrt(weights)))$d[-(1:2)]^2))
  expect_equal(glance(fit)$objective, sum(weights * t(x - as.matrix(fitted(fit)))^2))
  expect_equal(cor(predict(fit))[1, 2], 0)
})

test_that("without offsets it is the SVD, and a ridge shrinks each singular value", {
  x <- simulate_low_rank()
  parts <- svd(x, 2, 2)
  for (strength in c(0, 3)) {
    ridge <- glrm_penalty("ridge", strength)
    fit <- run_seeded(glrm(x, 2, "quadratic", ridge, ridge, offset = FALSE, tolerance = 1e-12))
    expected <- parts$u %*% ((parts$d[1:2] - strength) * t(parts$v))
    expect_equal(as.matrix(fitted(fit)), expected, tolerance = 1e-5, ignore_attr = TRUE)
  }
})

test_that("unit one-sparse scores are k-means", {
  for (x in list(iris[1:4], simulate_blobs(p = 12, spread = 1)$data)) {
    oracle <- run_seeded(kmeans(x, 3, nstart = 30))
    for (offset in c(FALSE, TRUE)) {
      fit <- run_seeded(glrm(x, 3, "quadratic", "unit_one_sparse", offset = offset, starts = 10))
      expect_equal(glance(fit)$objective, oracle$tot.withinss)
      expect_equal(as.matrix(fitted(fit)), fitted(oracle), ignore_attr = TRUE)
    }
  }
})

test_that("every penalty holds on either side, and the objective never rises", {
  x <- as.matrix(insert_missing_values(as.data.frame(simulate_low_rank()), 0.1))
  constraints <- list(
    nonnegative = function(m) all(m >= 0),
    one_sparse = function(m) all(rowSums(m != 0) <= 1),
    unit_one_sparse = function(m) all(m %in% 0:1, rowSums(m) == 1),
    simplex = function(m) all(m >= 0, abs(rowSums(m) - 1) < 1e-9),
    lasso = function(m) any(m == 0) && any(m != 0)
  )
  for (name in names(constraints)) {
    penalty <- glrm_penalty(name, 2)
    on_x <- run_seeded(glrm(x, 3, "quadratic", penalty, "ridge", tolerance = 1e-4))
    on_y <- run_seeded(glrm(x, 3, "quadratic", "ridge", penalty, tolerance = 1e-4))
    expect_true(constraints[[name]](get_factors(on_x)$x), label = name)
    expect_true(constraints[[name]](t(get_factors(on_y)$y)), label = name)
    for (record in lapply(list(on_x, on_y), tidy, "convergence")) {
      expect_true(all(diff(record$objective)[diff(record$start) == 0] <= 0), label = name)
    }
  }
})

test_that("a lasso's solution meets its optimality conditions, and its objective is as stated", {
  x <- scale(simulate_low_rank())
  fit <- run_seeded(glrm(x, 2, "quadratic", "ridge", glrm_penalty("lasso", 4), tolerance = 1e-13))
  parts <- get_factors(fit)
  residuals <- x - as.matrix(fitted(fit))
  gradient <- unname(2 * crossprod(parts$x, residuals))
  expect_equal(gradient[parts$y != 0], 4 * sign(parts$y[parts$y != 0]), tolerance = 1e-3)
  expect_true(all(abs(gradient[parts$y == 0]) <= 4))
  expect_equal(glance(fit)$objective, sum(residuals^2, parts$x^2, 4 * abs(parts$y)))
})

test_that("Poisson and logistic fits solve their penalised score equations", {
  withr::local_seed(1)
  link <- outer(rnorm(300), runif(10, 0.3, 0.8))
  tables <- list(
    poisson = matrix(rpois(3000, exp(3 + link)), 300),
    logistic = matrix(rbinom(3000, 1, plogis(2 * link)), 300)
  )
  for (loss in names(tables)) {
    fit <- glrm(tables[[loss]], 1, loss, glrm_penalty("ridge", 5), glrm_penalty("ridge", 0.5))
    scores <- get_factors(fit)$x
    mean <- if (loss == "poisson") exp else plogis
    residuals <- tables[[loss]] - mean(as.matrix(predict(fit, type = "link")))
    expect_equal(unname(crossprod(scores, residuals)), get_factors(fit)$y, tolerance = 0.02)
    expect_lt(max(abs(colMeans(residuals))), 0.002)
    expect_gt(abs(cor(scores, link[, 1])), 0.7)
  }
})

test_that("the robust losses see through outliers", {
  clean <- simulate_low_rank(150, 20, noise = 0.05)
  contaminated <- clean + run_seeded(rbinom(3000, 1, 0.04) * rnorm(3000, sd = 6))
  error <- function(loss) {
    fit <- run_seeded(suppressWarnings(glrm(contaminated, 2, loss, "none", "none", starts = 1)))
    median(abs(as.matrix(fitted(fit)) - clean))
  }
  expect_lt(max(error("absolute"), error(glrm_loss("huber", delta = 0.1))), error("quadratic") / 3)
})

test_that("every loss on levels imputes missing values better than the median does", {
  complete <- simulate_instruments(items = c(a = 14))
  for (loss in c("ordinal", "ordinal_hinge", "multinomial", "logistic", "hinge")) {
    data <- if (loss %in% c("logistic", "hinge")) as.data.frame(1 * (complete > 1)) else complete
    incomplete <- insert_missing_values(data, 0.15)
    error <- function(completed) sum(abs(completed - data))
    completed <- predict(
      run_seeded(glrm(incomplete, 1, loss, starts = 1, tolerance = 1e-6)), type = "data"
    )
    expect_lt(error(completed), 0.9 * error(impute_missing(incomplete, "median")), label = loss)
  }
})

test_that("a new row is the least-squares fit to its answers, alone or in a batch", {
  x <- as.data.frame(simulate_low_rank(300))
  fit <- run_seeded(glrm(x[1:30, ], 2, "quadratic"))
  new <- insert_missing_values(x, 0.2)
  new[2, ] <- NA
  scores <- predict(fit, new)
  distinct_values <- !is.na(new[1, ])
  centred <- (unlist(new[1, ]) - colMeans(x[1:30, ]))[distinct_values]
  expect_equal(
    unlist(scores[1, ]), qr.solve(t(get_factors(fit)$y)[distinct_values, ], centred),
    ignore_attr = TRUE
  )
  expect_equal(unlist(predict(fit, new[2, ], "fitted")), colMeans(x[1:30, ]))
  for (i in c(1, 2, 270)) expect_identical(predict(fit, rev(new[i, ])), scores[i, ])
  expect_equal(nrow(predict(fit, new[0, ], "fitted")), 0)
})

test_that("a fit that stops early says so", {
  expect_warning(
    fit <- run_seeded(glrm(simulate_instruments(), 2, iterations = 2)),
    class = "phenostrata_warning_not_converged"
  )
  expect_output(print(fit), "had not converged after 2")
  expect_equal(nrow(tidy(fit, "convergence")), 6)
})
