# Distances, agreement and scores.
compare_gower <- function(size, missing_proportion) {
  data <- simulate_mixed_table(size, missing_proportion)
  input <- paste0(format_dimensions(data), " mixed", if (missing_proportion > 0) ", incomplete")
  compare_with_peers("gower_distance()", input, \() gower_distance(data), list(
    "cluster::daisy" = \() cluster::daisy(data, "gower"),
    "gower::gower_dist" = function() {
      lapply(seq_len(nrow(data)), \(i) gower::gower_dist(data[i, ], data, nthread = 2))
    }
  ))
}

compare_silhouette <- function(n) {
  distances <- stats::dist(simulate_score_matrix(c(n, 10)))
  labels <- sample(5, n, replace = TRUE)
  compare_with_peers(
    "silhouette_width()", paste("dist of", format_count(n)),
    \() silhouette_width(labels, distances),
    list("cluster::silhouette" = \() cluster::silhouette(labels, distances))
  )
}

compare_agreement <- function(n) {
  x <- sample(5, n, replace = TRUE)
  y <- pmin(x + sample(0:1, n, replace = TRUE), 5L)
  input <- format_count(n)
  rbind(
    compare_with_peers("adjusted_rand()", input, \() adjusted_rand(x, y), list(
      "mclust::adjustedRandIndex" = \() mclust::adjustedRandIndex(x, y)
    )),
    compare_with_peers("cluster_purity()", input, \() cluster_purity(x, y), list(
      "base::table" = \() sum(apply(table(x, y), 1, max)) / n
    )),
    compare_with_peers("weighted_kappa()", input, \() weighted_kappa(x, y, "quadratic"), list(
      "psych::cohen.kappa" = \() psych::cohen.kappa(table(x, y))
    ))
  )
}

compare_sum_scores <- function(n) {
  cohort <- simulate_questionnaire_cohort(n, seed = 31)
  map <- split(names(cohort$data), cohort$instrument)
  ranges <- data.frame(item = names(cohort$data), lower = 0, upper = 4)
  compare_with_peers(
    "score_features()", paste(format_dimensions(cohort$data), "with missing values"),
    \() score_features(cohort$data, map, codebook = ranges),
    list("psych::scoreFast" = \() psych::scoreFast(map, cohort$data, min = 0, max = 4))
  )
}

list(Measures = rbind(
  compare_gower(c(500, 30), 0), compare_gower(c(150, 2000), 0.1), compare_gower(c(3000, 10), 0.1),
  compare_gower(c(5000, 60), 0), map_rows(c(1000, 3000, 8000), compare_silhouette),
  compare_agreement(1e6), map_rows(c(1000, 50000), compare_sum_scores)
))
