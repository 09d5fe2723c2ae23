test_that("the consensus reproduces Table 3 of Shen et al.", {
  labels <- shen_labels()
  for (seed in 1:5) {
    fit <- withr::with_seed(seed, consensus_clusters(labels))
    expect_equal(c(glance(fit)$k, glance(fit)$cost), c(4, 102))
    expect_equal(tidy(fit)$size, c(139, 115, 55, 49))
    expect_equal(tidy(fit, "modes")[-1], tibble::as_tibble(unique(labels)[1:4, ]))
  }
  prototypes <- tidy(fit, "prototypes")
  expect_equal(nrow(prototypes), 19)
  expect_equal(prototypes$.n[1:4], c(123, 90, 52, 32))
})

test_that("k-modes finds the optimum of a small problem", {
  withr::local_seed(1)
  data <- matrix(sample(c("a", "b", "c"), 90, TRUE, prob = 3:1), 30)
  modes <- as.matrix(expand.grid(rep(list(c("a", "b", "c")), 3)))
  hamming <- apply(modes, 1, function(mode) colSums(t(data) != mode))
  optimum <- min(combn(27, 2, function(pair) sum(pmin(hamming[, pair[1]], hamming[, pair[2]]))))
  expect_equal(glance(cluster_kmodes(data, 2, starts = 30))$cost, optimum)
})

test_that("labels are only labels, whatever they look like", {
  withr::local_seed(1)
  labels <- data.frame(id = rep(c(1, 2, 999), 10), .cluster = rep(c("x", "y", NA), 10))
  fit <- consensus_clusters(labels, 3)
  expect_equal(adjusted_rand(augment(fit)$.cluster, labels$id), 1)
})

test_that("continuous columns are refused by name", {
  expect_failure_kind(cluster_kmodes(simulate_mixed_table(), 2), "column_type", "weight")
})
