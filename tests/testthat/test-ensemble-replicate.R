test_that("the true k replicates, and one too many does not", {
  withr::local_seed(1)
  result <- replicate_clusters(simulate_blobs()$data, 3:4, member_methods, splits = 8)
  expect_named(result, c("split", "method", "k", "ari"))
  expect_equal(nrow(unique(result[1:3])), 8 * 7 * 2)
  expect_gt(min(result$ari[result$k == 3]), 0.9)
  expect_lt(mean(result$ari[result$k == 4]), 0.9)
})

test_that("it agrees with the procedure assembled from kmeans(), hclust() and ranger", {
  skip_if_not_installed("ranger")
  withr::local_seed(1)
  x <- scale_to_unit(simulate_blobs(c(80, 60, 40), p = 6, spread = 1.3)$data)
  peers <- list(
    hclust = function(x) cutree(hclust(dist(x), "ward.D2"), 3),
    kmeans = function(x) kmeans(x, 3, nstart = 10)$cluster
  )
  expected <- sapply(peers, function(cluster) {
    mean(replicate(60, {
      half <- sample(180, 90)
      forest <- ranger::ranger(
        x = x[half, ], y = factor(cluster(x[half, ])), num.trees = 100, num.threads = 1
      )
      adjusted_rand(predict(forest, x[-half, ], num.threads = 1)$predictions, cluster(x[-half, ]))
    }))
  })
  result <- replicate_clusters(x, 3, names(peers))
  expect_lt(max(abs(tapply(result$ari, result$method, mean) - expected)), 0.05)
})

test_that("a method's results do not depend on the others", {
  run <- function(methods) {
    withr::with_seed(1, replicate_clusters(faithful, 2:3, methods, splits = 4))
  }
  all <- run(member_methods)
  expect_equal(run("lca"), all[all$method == "lca", ])
})

test_that("halves are disjoint, balanced, capped, and keep groups whole", {
  groups <- rep(1:40, rep(1:4, 10))
  halves <- halves_cpp(groups, 1000, 20, 1)
  for (split in 1:20) {
    pair <- halves[2 * split - 0:1]
    expect_equal(sort(unlist(pair)), seq_along(groups))
    expect_length(intersect(groups[pair[[1]]], groups[pair[[2]]]), 0)
    expect_lte(abs(diff(lengths(pair))), 4)
  }
  expect_equal(lengths(halves_cpp(groups, 30, 2, 1)), rep(30, 4))
})

test_that("group stops repeat visits from passing as stability", {
  withr::local_seed(1)
  visits <- simulate_blobs(30, p = 8)$data[rep(1:30, 8), ]
  stability <- function(data, ...) mean(replicate_clusters(data, 5, "hclust", splits = 20, ...)$ari)
  expect_gt(stability(visits), stability(cbind(visits, who = 1:30), group = who) + 0.2)
})

test_that("a member that fails is recorded and stops nothing", {
  withr::local_seed(1)
  data <- data.frame(a = c(rep(0:1, 20), 2), b = c(rep(0:1, 20), 1))
  result <- replicate_clusters(data, 2:3, member_methods, splits = 5)
  expect_equal(is.na(result$ari), result$k == 3)
})
