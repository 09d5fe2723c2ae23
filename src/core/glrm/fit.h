// Fits a generalised low-rank model by alternating minimisation, and scores subjects under it.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "glrm/model.h"

namespace phenostrata {

struct GlrmOptions {
  std::size_t start_count, max_iterations;
  double tolerance;  // On an iteration's relative fall in the objective.
  Seed seed;
};

struct GlrmRun {
  std::vector<double> objectives;  // After each iteration.
  bool converged = false;
};

struct GlrmFit {
  Glrm model;  // From the start with the lowest objective.
  std::vector<GlrmRun> runs;
  // Where the scores are known to be centred and orthogonal, each dimension's length.
  std::vector<double> score_norms;
};

// `initial_model` has loadings of 0, and its starting offsets.
GlrmFit fit_glrm(const Glrm& initial_model, const Table& table, const GlrmOptions& options,
                 const Executor& executor);

// One row per dimension, and one column per subject.
Matrix<double> compute_glrm_scores(const Glrm& model, const Table& table, const Executor& executor);

}  // namespace phenostrata
