# Low-rank models, and the simpler imputation methods.

# H2O is a Java server, which this starts on the loopback interface. NULL without it.
make_h2o_peer <- function(x, k, ...) {
  if (!is_peer_installed("h2o")) return(NULL)
  utils::capture.output({
    suppressWarnings(h2o::h2o.init(nthreads = 2, max_mem_size = "4g", bind_to_localhost = TRUE))
    h2o::h2o.no_progress()
    frame <- h2o::as.h2o(x)
  })
  list("h2o::h2o.glrm" = function() h2o::h2o.glrm(frame, k = k, seed = 1, ...)@model$objective)
}

get_objective <- function(fit) glance(fit)$objective

describe_incomplete_input <- function(x) paste(format_dimensions(x), "with missing values")

compare_pca <- function(size) {
  x <- simulate_score_matrix(size)
  total_ss <- sum(scale(x, scale = FALSE)^2)
  compute_residual_ss <- function(fit) total_ss - sum(fit$sdev[1:5]^2) * (nrow(x) - 1)
  peers <- list(
    "stats::prcomp" = \() compute_residual_ss(stats::prcomp(x, rank. = 5)),
    "irlba::prcomp_irlba" = \() compute_residual_ss(irlba::prcomp_irlba(x, 5))
  )
  compare_with_peers(
    "glrm(), PCA", format_dimensions(x), \() glrm(x, 5, "quadratic", "none", "none"),
    c(peers, make_h2o_peer(x, 5, transform = "DEMEAN")), identity, get_objective
  )
}

# The quadratic loss with a ridge on both sides has the same minimum as softImpute's nuclear norm.
compare_matrix_completion <- function(n) {
  if (!is_peer_installed("softImpute")) return(NULL)
  x <- scale(as.matrix(simulate_questionnaire_cohort(n, seed = 31)$data), scale = FALSE)
  lambda <- softImpute::lambda0(x) / 10
  ridge <- glrm_penalty("ridge", lambda)
  run_soft_impute <- function() softImpute::softImpute(x, rank.max = 10, lambda = lambda)
  compute_peer_objective <- function(fit) {
    if (is.numeric(fit)) return(fit)
    with(fit, sum((x - u %*% (d * t(v)))^2, na.rm = TRUE) + 2 * lambda * sum(d))
  }
  # At the larger size H2O takes minutes.
  h2o_peer <- if (n <= 1000) make_h2o_peer(
    x, 10, regularization_x = "Quadratic", regularization_y = "Quadratic", gamma_x = lambda,
    gamma_y = lambda
  )
  compare_with_peers(
    "glrm(), ridge", describe_incomplete_input(x),
    \() glrm(x, 10, "quadratic", ridge, ridge, offset = FALSE),
    c(list("softImpute::softImpute" = run_soft_impute), h2o_peer),
    compute_peer_objective, get_objective
  )
}

# H2O stops far from the minimum. The second row stops glrm() early too, at a lower objective.
compare_simplex_model <- function(n) {
  x <- as.matrix(simulate_questionnaire_cohort(n, seed = 31)$data)
  peer <- make_h2o_peer(x, 3, loss = "Huber", regularization_x = "Simplex", gamma_x = 1)
  compare_settings <- function(name, ...) {
    run <- function() glrm(x, 3, "huber", "simplex", "none", offset = FALSE, ...)
    compare_with_peers(name, describe_incomplete_input(x), run, peer, identity, get_objective)
  }
  rbind(
    compare_settings("glrm(), Huber and simplex"),
    compare_settings("the same, tolerance = 1e-4", tolerance = 1e-4)
  )
}

compare_simple_imputers <- function(n) {
  data <- simulate_questionnaire_cohort(n, seed = 31)$data
  input <- describe_incomplete_input(data)
  run_medians <- function() lapply(data, \(x) replace(x, is.na(x), median(x, na.rm = TRUE)))
  run_knn <- function() {
    utils::capture.output(completed <- impute::impute.knn(as.matrix(data), 3, 1, 1, maxp = n))
    completed
  }
  rbind(
    compare_with_peers("impute_missing(), median", input, \() impute_missing(data, "median"), list(
      "stats::median" = run_medians
    )),
    compare_with_peers("impute_missing(), knn", input, \() impute_missing(data, "knn"), list(
      "impute::impute.knn" = run_knn
    )),
    compare_with_peers("missingness()", input, \() missingness(data), list(
      "mice::md.pattern" = \() mice::md.pattern(data, plot = FALSE)
    ))
  )
}

pca_sizes <- list(c(300, 20), c(200, 2000), c(1000, 1000), c(16000, 250), c(50000, 50))
comparisons <- rbind(
  map_rows(pca_sizes, compare_pca), map_rows(c(1000, 16291), compare_matrix_completion),
  compare_simplex_model(2000), map_rows(c(500, 5000), compare_simple_imputers)
)
if (isNamespaceLoaded("h2o")) h2o::h2o.shutdown(prompt = FALSE)
list("Low-rank models and missing values" = comparisons)
