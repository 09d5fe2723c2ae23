# docs/ is the manual's source, so the site is built elsewhere.
destination: site
template:
  bootstrap: 5

reference:
  - title: The whole job
    contents: [find_subtypes, write_report, strip_data, phenostrata-package]
  - title: Cohorts
    contents:
      - read_cohort
      - cohort_problems
      - read_codebook
      - draft_codebook
      - write_codebook
      - score_features
      - adir_features
  - title: Missing values
    contents:
      - missingness
      - impute_missing
      - impute_multiple
      - fit_imputer
      - predict.phenostrata_imputer
      - evaluate_imputation
      - step_impute_lowrank
  - title: Low-rank models
    contents: [fit_archetypes, tune_rank, glrm, glrm_loss, predict.phenostrata_glrm]
  - title: Subtypes
    contents:
      - cluster_ensemble
      - ends_with("phenostrata_ensemble")
      - replicate_clusters
      - consensus_clusters
      - profile_subtypes
      - compare_subtypes
      - validate_subtypes
      - name_subtypes
  - title: Short panels
    contents:
      - starts_with("qsa_")
      - subset_purity
      - predict.phenostrata_selection
      - tidy.phenostrata_panel
      - tidy.phenostrata_sweep
  - title: Building blocks
    contents:
      - cluster_kmeans
      - cluster_hclust
      - cluster_gmm
      - cluster_pam
      - cluster_kmodes
      - predict.phenostrata_clusters
      - gower_distance
      - silhouette_width
      - adjusted_rand
      - cluster_purity
      - weighted_kappa

articles:
  - title: Guides
    navbar: ~
    contents: [phenostrata, site-exports, gaps-in-models, large-cohorts]
  - title: The three studies
    navbar: The three studies
    contents: [cluster-ensemble, low-rank, qsa-pam]
