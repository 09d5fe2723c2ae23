# The clustering methods, and the forest that replicates them.
suppressPackageStartupMessages(library(mclust))

compare_kmeans <- function(size) {
  x <- simulate_score_matrix(size)
  compare_with_peers("cluster_kmeans()", format_dimensions(x), \() cluster_kmeans(x, 5), list(
    "stats::kmeans" = \() stats::kmeans(x, 5, iter.max = 100, nstart = 10)$tot.withinss,
    "ClusterR::KMeans_rcpp" = \() sum(ClusterR::KMeans_rcpp(x, 5, 10)$WCSS_per_cluster)
  ), identity)
}

# The within-cluster sum of squares at k = 5.
compute_ward_cost <- function(tree) sum(utils::head(tree$height, -4)^2) / 2

compare_ward <- function(size) {
  x <- simulate_score_matrix(size)
  compare_with_peers("cluster_hclust()", format_dimensions(x), \() cluster_hclust(x, 5), list(
    "fastcluster::hclust" = \() fastcluster::hclust(stats::dist(x), "ward.D2"),
    "fastcluster::hclust.vector" = \() fastcluster::hclust.vector(x, "ward")
  ), compute_ward_cost)
}

compare_hclust_on_dist <- function(n, linkage) {
  distances <- stats::dist(simulate_score_matrix(c(n, 10)))
  method <- if (linkage == "ward") "ward.D2" else linkage
  compare_with_peers(
    "cluster_hclust()", paste0("dist of ", format_count(n), ", ", linkage),
    \() cluster_hclust(distances, 5, linkage),
    list("fastcluster::hclust" = \() fastcluster::hclust(distances, method)),
    \(tree) sum(tree$height), \(fit) sum(as.hclust(fit)$height)
  )
}

compare_gmm <- function(size) {
  x <- simulate_score_matrix(size)
  # A negative log-likelihood can have either sign, so the cost is the inverse likelihood per cell.
  compute_cell_cost <- function(cost) exp(cost / length(x))
  compare_with_peers(
    "cluster_gmm()", format_dimensions(x), \() cluster_gmm(x, 4),
    list("mclust::Mclust" = \() mclust::Mclust(x, 4, "VVI", verbose = FALSE)),
    \(fit) compute_cell_cost(-fit$loglik), \(fit) compute_cell_cost(glance(fit)$cost)
  )
}

compute_peer_pam_cost <- function(distances, k, variant) {
  fit <- cluster::pam(distances, k, variant = variant, keep.diss = FALSE)
  attr(distances, "Size") * fit$objective[["swap"]]
}

# The Rust crate kmedoids, through the Python that PHENOSTRATA_PYTHON names. NULL without it.
make_rust_pam_peer <- function(distances, k) {
  python <- Sys.getenv("PHENOSTRATA_PYTHON", "python3")
  has_kmedoids <- nzchar(Sys.which(python)) &&
    system2(python, c("-c", shQuote("import kmedoids")), stderr = FALSE) == 0
  if (!has_kmedoids) return(message("Skipping a peer that is not installed: kmedoids"))
  list("Rust kmedoids" = function() {
    path <- tempfile()
    on.exit(unlink(path))
    writeBin(as.vector(distances), path)
    output <- system2(python, c("bench/rust_pam.py", path, attr(distances, "Size"), k), TRUE)
    do.call(new_external_measurement, as.list(scan(text = output, quiet = TRUE)))
  })
}

compare_pam_on_dist <- function(n, k) {
  distances <- gower_distance(simulate_mixed_table(c(n, 30)))
  peers <- list(
    "cluster::pam (faster)" = \() compute_peer_pam_cost(distances, k, "faster"),
    "cluster::pam (f_5)" = \() compute_peer_pam_cost(distances, k, "f_5")
  )
  compare_with_peers(
    "cluster_pam()", sprintf("dist of %s, k = %d", format_count(n), k),
    \() cluster_pam(distances, k), c(peers, make_rust_pam_peer(distances, k)), identity
  )
}

compare_pam <- function(size) {
  data <- simulate_mixed_table(size, missing_proportion = 0.1)
  input <- paste(format_dimensions(data), "mixed, incomplete")
  compare_with_peers("cluster_pam()", input, \() cluster_pam(data, 5), list(
    "cluster::daisy + pam" = \() compute_peer_pam_cost(cluster::daisy(data, "gower"), 5, "faster")
  ), identity)
}

compare_kmodes <- function(size) {
  data <- simulate_latent_classes(size[1], size[2], 4, 1, seed = 31)$data
  compare_with_peers(
    "cluster_kmodes()", format_dimensions(data), \() cluster_kmodes(data, 4),
    list("klaR::kmodes" = \() klaR::kmodes(data, 4)), \(fit) sum(fit$withindiff)
  )
}

compare_predictions <- function(n) {
  x <- simulate_score_matrix(c(n, 20))
  training_data <- x[1:1000, ]
  centres <- stats::kmeans(training_data, 5, iter.max = 100)$centers
  peer_gmm_fit <- mclust::Mclust(training_data, 4, "VVI", verbose = FALSE)
  kmeans_fit <- cluster_kmeans(training_data, 5)
  gmm_fit <- cluster_gmm(training_data, 4)
  data_frame <- as.data.frame(x)
  compare_kmeans_predictions <- function(label, data) {
    compare_with_peers(
      "predict(), k-means", paste(format_dimensions(x), label), \() predict(kmeans_fit, data),
      list("ClusterR::predict_KMeans" = \() ClusterR::predict_KMeans(data, centres, threads = 2))
    )
  }
  rbind(
    compare_kmeans_predictions("matrix", x), compare_kmeans_predictions("data frame", data_frame),
    compare_with_peers("predict(), mixture", format_dimensions(x), \() predict(gmm_fit, x), list(
      "mclust::predict.Mclust" = \() predict(peer_gmm_fit, x)
    ))
  )
}

compare_forest <- function(size) {
  internals <- asNamespace("phenostrata")
  x <- simulate_score_matrix(size)
  labels <- stats::kmeans(x, 5, iter.max = 100)$cluster
  run_ranger <- function() {
    fit <- ranger::ranger(
      x = x, y = factor(labels), num.trees = 100, num.threads = 1, oob.error = FALSE
    )
    stats::predict(fit, x, num.threads = 1)
  }
  compare_with_peers(
    "forest (internal, 1 thread)", format_dimensions(x),
    \() internals$run_core(internals$forest_cpp, t(x), labels, x, 100, 1, threads = 1),
    list("ranger::ranger" = run_ranger)
  )
}

# The local optimum on one table depends on the random starts, so this takes `table_count` tables.
summarise_cost_ratios <- function(name, table_count, compute_ratio) {
  set.seed(1)
  ratios <- suppressWarnings(vapply(1000 + seq_len(table_count), compute_ratio, 1))
  new_table(
    Function = name, Tables = table_count, "Mean cost ratio" = format_decimal(mean(ratios), 4),
    Lower = sum(ratios <= 0.99995), Higher = sum(ratios >= 1.00005)
  )
}

cost_ratios <- rbind(
  summarise_cost_ratios("cluster_kmeans() / stats::kmeans", 120, function(seed) {
    x <- simulate_score_matrix(list(c(300, 10), c(1000, 20), c(2000, 50))[[seed %% 3 + 1]], seed)
    k <- c(3, 5, 6, 8)[seed %% 4 + 1]
    glance(cluster_kmeans(x, k))$cost / stats::kmeans(x, k, 100, nstart = 10)$tot.withinss
  }),
  summarise_cost_ratios("cluster_pam() / cluster::pam (faster)", 60, function(seed) {
    distances <- gower_distance(simulate_mixed_table(c(1000, 30), 0.1, seed))
    k <- c(3, 5, 6, 8)[seed %% 4 + 1]
    glance(cluster_pam(distances, k))$cost / compute_peer_pam_cost(distances, k, "faster")
  })
)

list("Costs over many tables" = cost_ratios, Clustering = rbind(
  map_rows(list(c(100, 10), c(1000, 20), c(150, 3000), c(2000, 300)), compare_kmeans),
  map_rows(list(c(1e5, 4), c(1e5, 20)), compare_kmeans),
  map_rows(list(c(1000, 20), c(1500, 4), c(150, 3000), c(8000, 3), c(8000, 20)), compare_ward),
  map_rows(c(2000, 4000, 8000), function(n) {
    map_rows(c("ward", "average", "single"), \(linkage) compare_hclust_on_dist(n, linkage))
  }),
  map_rows(list(c(500, 20), c(200, 1000), c(20000, 20)), compare_gmm),
  compare_pam_on_dist(500, 5), compare_pam_on_dist(2500, 5), compare_pam_on_dist(2500, 30),
  compare_pam_on_dist(3000, 100), compare_pam_on_dist(8000, 5), compare_pam_on_dist(8000, 30),
  map_rows(list(c(150, 1000), c(3000, 30)), compare_pam),
  map_rows(list(c(100, 10), c(500, 15), c(200, 500), c(5000, 30)), compare_kmodes),
  compare_predictions(1e6),
  map_rows(list(c(180, 22), c(2000, 50)), compare_forest)
))
