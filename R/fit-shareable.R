# The fields that a fit keeps when it is shared.

# A field that is not listed here is removed, so a new one is private until it is added.
shareable_fields <- list(
  fit = c(
    "format", "roles", "schema", "set_aside", "missing_codes", "n", "reading", "provenance",
    "summaries", "min_cell", "k", "names"
  ),
  clusters = c("method", "rule", "sizes", "cost", "bic", "criteria", "profile"),
  ensemble = c(
    "settings", "verdict", "covariates", "features", "members", "selection", "evidence", "used",
    "panel"
  ),
  imputer = c("model", "unlinked", "gaps", "iterations", "totals"),
  glrm = c("model", "gaps"),
  archetypes = c("archetypes", "auc"),
  selection = c("rule", "sizes", "candidates", "classes", "class_sizes", "counts", "evaluations"),
  panel = c("settings", "chosen", "heldout"),
  sweep = c(
    "searches", "best", "ranking", "schedule", "ranking_purity", "trace", "rows_used", "refine"
  ),
  validation = c("verdict", "counts", "agreement", "clusters", "ari", "new_verdict", "p_value")
)

keep_shareable_fields <- function(fit) {
  allowed <- unlist(shareable_fields[sub("^phenostrata_", "", class(fit))])
  fields <- unclass(fit)[names(fit) %in% allowed]
  if (!is.null(fields[["panel"]])) fields$panel <- keep_shareable_fields(fields$panel)
  # Without this entry, `fit$cluster` would partly match `clusters`.
  structure(c(fields, list(cluster = NULL, stripped = TRUE)), class = class(fit))
}
