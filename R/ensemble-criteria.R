# Stability and fitness of each method at each k, and the best k by each.

#' @param grid A list from `new_grid()`.
#' @param ari A matrix from `replicate_pool()`.
#' @param overlap A number: how much of the variance between splits their shared subjects add to
#'   that of the mean (Nadeau and Bengio 2003). 0 gives the uncorrected test.
#' @returns A tibble, one row a cell. `p_value` tests it against the method's most stable k.
#' @noRd
build_stability_table <- function(grid, ari, overlap) {
  criteria <- list_grid_cells(grid)
  criteria$failed <- as.integer(rowSums(is.na(ari)))
  # A member that cannot be fitted to a half has not replicated in it.
  ari[is.na(ari)] <- 0
  std_error <- function(x) sqrt(stats::var(x) * (1 / length(x) + overlap))
  criteria$stability <- rowMeans(ari)
  criteria$std_error <- apply(ari, 1, std_error)
  criteria$p_value <- vapply(seq_len(nrow(criteria)), function(cell) {
    competitors <- which(criteria$method == criteria$method[cell])
    best <- competitors[which.max(criteria$stability[competitors])]
    differences <- ari[best, ] - ari[cell, ]
    if (best == cell || length(differences) < 2) return(NA_real_)
    if (all(differences == 0)) {
      1
    } else {
      2 * stats::pt(-mean(differences) / std_error(differences), length(differences) - 1)
    }
  }, 1)
  criteria
}

#' Add each cell's mean silhouette and, for a mixture, its BIC
#' @param criteria A tibble from `build_stability_table()`.
#' @param solutions A list: each cell's `labels` and `cost` on `table`.
#' @param table An encoded table.
#' @param distances A `dist` between its rows.
#' @param threads A whole number.
#' @noRd
add_fitness <- function(criteria, solutions, table, distances, threads) {
  criteria$silhouette <- vapply(solutions$labels, function(labels) {
    if (is.null(labels)) NA_real_ else mean(compute_silhouettes(labels, distances, threads))
  }, 1)
  criteria$bic <- NA_real_
  for (method in intersect(c("gmm", "lca"), criteria$method)) {
    cells <- which(criteria$method == method & lengths(solutions$labels) > 0)
    family <- if (method == "gmm") "gaussian" else "latent_class"
    criteria$bic[cells] <- compute_mixture_bic(
      solutions$cost[cells], criteria$k[cells], table, family
    )
  }
  criteria[c("method", "k", "stability", "std_error", "p_value", "silhouette", "bic", "failed")]
}

#' Each method's fittest and most stable k: Table 2 of Shen et al. (2007)
#' @param criteria A tibble from `add_fitness()`.
#' @returns A tibble. `p_value` is the largest among the tests against the other values of k.
#' @noRd
build_best_k_table <- function(criteria) {
  fitness <- ifelse(criteria$method %in% c("gmm", "lca"), -criteria$bic, criteria$silhouette)
  stability <- replace(criteria$stability, is.na(fitness), NA)
  vctrs::vec_rbind(!!!lapply(unique(criteria$method), function(method) {
    cells <- which(criteria$method == method)
    k <- criteria$k[cells[c(which.max(fitness[cells]), which.max(stability[cells]))]]
    if (length(k) == 0) return(NULL)
    tests <- stats::na.omit(criteria$p_value[cells])
    tibble::tibble(
      method = method, criterion = c("fitness", "stability"), k = k,
      p_value = c(NA, if (length(tests) > 0) max(tests) else NA_real_),
      at_edge = k %in% range(criteria$k)
    )
  }))
}
