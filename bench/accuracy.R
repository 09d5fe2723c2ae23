# ARI against known classes, with k not given.
suppressPackageStartupMessages(library(mclust))
peer_timeout_seconds <- 120

clean_columns <- function(data) {
  data <- droplevels(data[vapply(data, \(x) length(unique(stats::na.omit(x))) > 1, NA)])
  data[] <- lapply(data, \(x) if (is.numeric(x)) as.double(x) else factor(x, ordered = FALSE))
  data
}

# Peers that need numbers get columns from 0 to 1, with indicators for categories.
build_peer_matrix <- function(data) {
  x <- stats::model.matrix(~., impute_medians(data))[, -1]
  x <- apply(x, 2, \(column) (column - min(column)) / diff(range(column)))
  dimnames(x) <- list(paste0("r", seq_len(nrow(x))), paste0("c", seq_len(ncol(x))))
  x
}

select_by_silhouette <- function(partitions, distances) {
  widths <- vapply(partitions, \(labels) mean(cluster::silhouette(labels, distances)[, 3]), 1)
  partitions[[which.max(widths)]]
}

# Each is named by its package. The consensus methods choose the k with the lowest proportion of
# ambiguous clustering (PAC).
peers <- list(
  mclust = \(data) mclust::Mclust(build_peer_matrix(data), verbose = FALSE)$classification,
  stats = function(data) {
    x <- build_peer_matrix(data)
    select_by_silhouette(lapply(2:8, \(k) stats::kmeans(x, k, 100, 10)$cluster), stats::dist(x))
  },
  cluster = function(data) {
    distances <- cluster::daisy(impute_medians(data), "gower")
    select_by_silhouette(lapply(2:8, cluster::pam, x = distances, cluster.only = TRUE), distances)
  },
  VarSelLCM = function(data) {
    VarSelLCM::fitted(VarSelLCM::VarSelCluster(data, 1:8, crit.varsel = "BIC", nbcores = 1))
  },
  ConsensusClusterPlus = function(data) {
    grDevices::pdf(NULL)
    on.exit(grDevices::dev.off())
    runs <- ConsensusClusterPlus::ConsensusClusterPlus(
      t(build_peer_matrix(data)),
      maxK = 8, reps = 50, clusterAlg = "km", distance = "euclidean", seed = 1
    )[-1]
    pac <- vapply(runs, function(run) mean(abs(run$consensusMatrix - 0.5) < 0.4), 1)
    runs[[which.min(pac)]]$consensusClass
  },
  # The steps of dice(), without its tables of validity indices, which take minutes a cohort.
  diceR = function(data) {
    runs <- diceR::consensus_cluster(
      build_peer_matrix(data),
      nk = 2:8, reps = 10, algorithms = c("km", "hc", "pam"), prep.data = "none", progress = FALSE
    )
    by_k <- diceR::consensus_combine(runs, element = "matrix")
    pac <- vapply(by_k, function(matrices) mean(vapply(matrices, diceR::PAC, 1)), 1)
    diceR::CSPA(runs, as.integer(names(which.min(pac))))
  }
)
peers <- peers[vapply(names(peers), is_peer_installed, NA)]
titles <- c(stats = "k-means", cluster = "PAM")
names(peers) <- ifelse(names(peers) %in% names(titles), titles[names(peers)], names(peers))

# NA if the peer fails, or exceeds `peer_timeout_seconds`.
score_peer <- function(peer, cohort) {
  job <- parallel::mcparallel({
    set.seed(1)
    labels <- suppress_conditions(peer(clean_columns(cohort$data)))
    adjusted_rand(labels, cohort$truth)
  }, silent = TRUE)
  ari <- parallel::mccollect(job, wait = FALSE, timeout = peer_timeout_seconds)[[1]]
  if (is.null(ari)) tools::pskill(job$pid, tools::SIGKILL)
  if (is.numeric(ari)) ari else NA_real_
}

compare_methods <- function(loaders, peers = list()) {
  cohorts <- load_cohorts(loaders)
  rows <- map_in_parallel(cohorts, function(cohort) {
    fit <- fit_seeded_ensemble(cohort$data)
    peer_ari <- vapply(peers, score_peer, 1, cohort)
    ari <- c(phenostrata = adjusted_rand(fit$cluster, cohort$truth), peer_ari)
    list(ari = ari, text = c(
      Size = format_dimensions(cohort$data), Classes = nlevels(cohort$truth), k = fit$k,
      Verdict = fit$verdict
    ))
  })
  ari <- do.call(rbind, lapply(rows, `[[`, "ari"))
  summaries <- rbind(Mean = colMeans(ari, na.rm = TRUE))
  if (anyNA(ari)) {
    paired_means <- apply(ari, 2, function(x) mean(ari[!is.na(x), 1]))
    summaries <- rbind(summaries, "phenostrata's mean on the same cohorts" = paired_means)
  }
  text <- rbind(do.call(rbind, lapply(rows, `[[`, "text")), matrix("", nrow(summaries), 4))
  scores <- rbind(format_decimal(ari), format_decimal(summaries, 3))
  new_table(Cohort = rownames(scores), `rownames<-`(text, NULL), scores)
}

list(
  "Development cohorts" = compare_methods(development_cohorts),
  "Tuning cohorts" = compare_methods(tuning_cohorts),
  "Held-out cohorts" = compare_methods(held_out_cohorts, peers)
)
