test_that("it gives cluster::pam()'s medoids and clusters, ties included", {
  skip_if_not_installed("cluster")
  for (seed in 1:12) {
    data <- if (seed %% 2 == 0) {
      simulate_mixed_table(70, 0.05, seed)[1:5]
    } else {
      simulate_questionnaire(70, 4, seed)
    }
    distances <- cluster::daisy(data, "gower")
    for (k in c(1, 2, 5)) {
      expected <- cluster::pam(distances, k)
      for (source in list(data, distances)) {
        fit <- cluster_pam(source, k)
        expect_setequal(tidy(fit)$medoid, expected$id.med)
        expect_equal(adjusted_rand(augment(fit)$.cluster, expected$clustering), 1)
        expect_equal(glance(fit)$cost, 70 * expected$objective[["swap"]])
      }
    }
  }
})

test_that("BUILD's updated prices give cluster::pam()'s medoids on a longer table", {
  skip_if_not_installed("cluster")
  questionnaires <- list(simulate_questionnaire(600, 4, 1), simulate_questionnaire(530, 9, 2))
  for (data in c(questionnaires, list(simulate_mixed_table(600)[1:5]))) {
    distances <- cluster::daisy(data, "gower")
    expect_setequal(tidy(cluster_pam(distances, 9))$medoid, cluster::pam(distances, 9)$id.med)
  }
})

test_that("each medoid is listed with its own cluster", {
  data <- simulate_blobs()$data
  for (fit in list(cluster_pam(data, 3), cluster_pam(dist(data), 3))) {
    expect_equal(augment(fit)$.cluster[tidy(fit)$medoid], tidy(fit)$.cluster)
  }
})

test_that("FasterPAM ends where no swap helps", {
  withr::local_seed(1)
  distances <- dist(simulate_blobs(c(400, 150, 80), spread = 2)$data)
  fit <- cluster_pam(distances, 4, algorithm = "faster")
  square <- as.matrix(distances)
  medoids <- tidy(fit)$medoid
  best_swap <- min(
    sapply(1:4, function(i) colSums(pmin(square, apply(square[, medoids[-i]], 1, min))))
  )
  expect_equal(glance(fit)$cost, best_swap, tolerance = 1e-5)
  expect_lte(glance(fit)$cost, glance(cluster_pam(distances, 4))$cost * 1.01)
})
