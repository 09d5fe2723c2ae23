test_that("each linkage gives stats::hclust()'s tree", {
  data <- simulate_blobs(c(70, 50, 31), spread = 1.5)$data
  distances <- dist(scale_to_unit(data))
  for (linkage in c("ward", "average", "complete", "single")) {
    expected <- hclust(distances, sub("ward", "ward.D2", linkage))
    for (source in list(data, distances)) {
      fit <- cluster_hclust(source, 5, linkage)
      tree <- as.hclust(fit)
      expect_equal(tree$height, expected$height)
      expect_equal(c(cophenetic(tree)), c(cophenetic(expected)))
      expect_equal(tree$order, order.dendrogram(as.dendrogram(tree)))
      expect_equal(adjusted_rand(augment(fit)$.cluster, cutree(expected, 5)), 1)
    }
  }
})

test_that("the cost is the same from data and from distances", {
  data <- scale_to_unit(USArrests)
  fit <- cluster_hclust(data, 4)
  expect_equal(glance(fit)$cost, sum(head(as.hclust(fit)$height, -3)^2) / 2)
  expect_equal(glance(cluster_hclust(dist(data), 4))$cost, glance(fit)$cost)
})

test_that("heavy ties still give a valid tree", {
  data <- simulate_questionnaire(400, 3)
  for (linkage in c("ward", "average", "complete", "single")) {
    fit <- cluster_hclust(data, 6, linkage)
    expect_false(is.unsorted(as.hclust(fit)$height))
    expect_equal(predict(fit, data)$.cluster, augment(fit)$.cluster)
  }
  expect_equal(
    as.hclust(cluster_hclust(dist(data), 2, "single"))$height, hclust(dist(data), "single")$height
  )
})

test_that("single linkage from distances is right at every small size, ties included", {
  withr::local_seed(1)
  for (n in c(2:20, 65, 300)) {
    distances <- dist(matrix(sample(6, 3 * n, TRUE), n) + c(9, double(n - 1)), "manhattan")
    tree <- as.hclust(cluster_hclust(distances, 2, "single"))
    expect_equal(c(cophenetic(tree)), c(cophenetic(hclust(distances, "single"))))
    expect_identical(as.hclust(cluster_hclust(distances, 2, "single", threads = 1)), tree)
  }
})
