# The published procedures and their usual alternatives, built from other R packages.

compute_daisy_gower <- function(data) suppressWarnings(cluster::daisy(data, metric = "gower"))

# One energy evaluation of QSA-PAM. The published protocol makes about 4.7 million of them.
compute_peer_purity <- function(data, truth, features, k = nlevels(truth)) {
  clusters <- cluster::pam(compute_daisy_gower(data[features]), k, diss = TRUE, cluster.only = TRUE)
  sum(apply(table(clusters, truth), 1, max)) / length(truth)
}

# One column of labels for each of `ks`. k-means takes 10 starts, the tree is Ward's, and mixtures
# are diagonal. A mixture that fails gives NA.
fit_peer_partitions <- function(x, method, ks) {
  switch(method,
    kmeans = vapply(ks, function(k) {
      stats::kmeans(x, k, nstart = 10, iter.max = 100)$cluster
    }, integer(nrow(x))),
    hclust = matrix(stats::cutree(fastcluster::hclust(stats::dist(x), "ward.D2"), ks), nrow(x)),
    gmm = {
      suppressPackageStartupMessages(library(mclust))
      initialization <- list(hcPairs = mclust::hc(x, "VVV", use = "SVD"))
      vapply(ks, function(k) {
        fit <- mclust::Mclust(x, k, "VVI", initialization = initialization, verbose = FALSE)
        if (is.null(fit)) rep(NA_integer_, nrow(x)) else as.integer(fit$classification)
      }, integer(nrow(x)))
    }
  )
}

# For each split, method and k, the adjusted Rand index between the test half's clusters and those
# predicted by a forest that was trained on the other half.
run_peer_replication <- function(data, ks = 3:7, splits = 200, tree_count = 100, core_count = 2) {
  x <- as.matrix(data)
  replicate_split <- function(split) {
    set.seed(split)
    training_rows <- sample(nrow(x), nrow(x) %/% 2)
    map_rows(c("kmeans", "hclust", "gmm"), function(method) {
      training_labels <- fit_peer_partitions(x[training_rows, ], method, ks)
      test_labels <- fit_peer_partitions(x[-training_rows, ], method, ks)
      ari <- vapply(seq_along(ks), function(i) {
        if (anyNA(training_labels[, i]) || anyNA(test_labels[, i])) return(NA_real_)
        forest <- ranger::ranger(
          x = x[training_rows, ], y = factor(training_labels[, i]),
          num.trees = tree_count, num.threads = 1, oob.error = FALSE, verbose = FALSE
        )
        predicted <- predict(forest, x[-training_rows, ], num.threads = 1)$predictions
        mclust::adjustedRandIndex(predicted, test_labels[, i])
      }, 1)
      data.frame(split, method, k = ks, ari)
    })
  }
  do.call(rbind, parallel::mclapply(seq_len(splits), replicate_split, mc.cores = core_count))
}

# The penalty is the best of five on a validation set of a tenth of the observed cells.
impute_with_soft_impute <- function(x) {
  centred <- scale(x, scale = FALSE)
  max_rank <- min(30, ncol(x) - 1)
  complete_matrix <- function(z, lambda) {
    softImpute::complete(z, softImpute::softImpute(z, rank.max = max_rank, lambda = lambda))
  }
  is_validation <- !is.na(x) & stats::runif(length(x)) < 0.1
  lambdas <- softImpute::lambda0(centred) / 2^(2:6)
  errors <- vapply(lambdas, function(lambda) {
    mean((complete_matrix(replace(centred, is_validation, NA), lambda) - centred)[is_validation]^2)
  }, 1)
  completed <- complete_matrix(centred, lambdas[which.min(errors)])
  sweep(completed, 2, attr(centred, "scaled:center"), "+")
}

# Imputes ordinal items with the package that `method` names, and rounds to each item's scale.
# mice's point prediction is the median of 15 imputations.
impute_items_with_peer <- function(data, method) {
  x <- as.matrix(data)
  completed <- switch(method,
    mice = {
      fit <- mice::mice(data, m = 15, maxit = 5, printFlag = FALSE, remove.collinear = FALSE)
      apply(simplify2array(lapply(mice::complete(fit, "all"), as.matrix)), 1:2, stats::median)
    },
    missForest = suppressWarnings(missForest::missForest(x)$ximp),
    softImpute = impute_with_soft_impute(x)
  )
  limits <- apply(x, 2, range, na.rm = TRUE)
  as.data.frame(t(pmin(pmax(t(round(completed)), limits[1, ]), limits[2, ])))
}

# Replaces missing values in `data` with the lower median of the same column in `reference`.
impute_medians <- function(data, reference = data) {
  medians <- lapply(reference[names(data)], \(x) sort(x)[ceiling(sum(!is.na(x)) / 2)])
  list2DF(Map(\(x, median) replace(x, is.na(x), median), data, medians))
}

# A `train` function for cross_validate_panel(). It keeps a forest's `feature_count` most important
# features, and classifies by the nearest PAM medoid ("pam") or by a second forest ("forest").
make_peer_panel_trainer <- function(classifier = c("pam", "forest"), feature_count = 16) {
  classifier <- match.arg(classifier)
  function(data, truth) {
    fit_forest <- function(x) {
      ranger::ranger(x = impute_medians(x), y = truth, importance = "permutation", num.threads = 1)
    }
    panel <- utils::head(names(sort(-fit_forest(data)$variable.importance)), feature_count)
    if (classifier == "forest") {
      forest <- fit_forest(data[panel])
      return(function(new_data) {
        stats::predict(forest, impute_medians(new_data[panel], data), num.threads = 1)$predictions
      })
    }
    fit <- cluster::pam(compute_daisy_gower(data[panel]), nlevels(truth), diss = TRUE)
    majority_classes <- tapply(truth, fit$clustering, \(classes) names(which.max(table(classes))))
    function(new_data) {
      distances <- as.matrix(compute_daisy_gower(rbind(data[panel], new_data[panel])))
      distances <- distances[-seq_len(nrow(data)), fit$id.med, drop = FALSE]
      majority_classes[max.col(-replace(distances, is.na(distances), Inf), "first")]
    }
  }
}
