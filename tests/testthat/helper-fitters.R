# A quick call for each kind of fit that predicts, on the columns of `simulate_mixed_table()`.
all_fitters <- list(
  kmeans = function(data) cluster_kmeans(data, 3),
  hclust = function(data) cluster_hclust(data, 3),
  gmm = function(data) cluster_gmm(data, 3),
  pam = function(data) cluster_pam(data, 3),
  kmodes = function(data) cluster_kmodes(data[3:7], 3),
  subtypes = function(data) find_subtypes(data, splits = 3, trees = 10, nulls = 19),
  imputer = fit_imputer,
  glrm = function(data) glrm(data, 2, starts = 1),
  archetypes = function(data) fit_archetypes(data, starts = 1),
  panel = function(data) qsa_pam(data, "smoker", 3, moves = 50),
  sweep = function(data) qsa_sweep(data, "smoker", 2:3, runs = 1, refine = 0)
)
