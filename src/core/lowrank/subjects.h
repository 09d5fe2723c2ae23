// Updates subjects' posteriors while the items stay fixed: half of the fit, and all of prediction.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "lowrank/factor_model.h"
#include "lowrank/likelihood_terms.h"

namespace phenostrata {

// Small enough that a block's working matrices stay in the cache.
inline constexpr std::size_t subjects_per_block = 64;

struct SubjectBlock {
  Matrix<float> observations;  // One row per item. Missing values and padding are NaN.
  Gaussians scores;

  void encode_observations(const std::vector<Item>& items, const Table& rows);
};

// Threads share one of these, and each has its own workspace.
class SubjectUpdater {
 public:
  struct Workspace {
    LikelihoodTerms likelihood_terms;
    Matrix<float> targets;  // The weighted working responses: gradient + Hessian * x . w.
    Matrix<float> precision_weighted_mean;
  };

  // The model must outlive the updater, unchanged.
  explicit SubjectUpdater(const FactorModel& model);

  // Sets the mean and variance of x . w.
  void project(const Gaussians& scores, LikelihoodTerms& likelihood_terms) const;

  // One damped Newton step. It leaves the responses from before the step in `workspace`.
  void step(SubjectBlock& block, Workspace& workspace, OffsetStatistics* statistics) const;

  // Scores new rows from the prior, and leaves their projections in `workspace`. A fixed number of
  // steps keeps a row independent of its batch.
  void score(const Table& rows, SubjectBlock& block, Workspace& workspace) const;

 private:
  const FactorModel* model_;
  Matrix<float> quadratic_forms_;  // Triangles that turn a covariance into the variance of x . w.
  Matrix<float> second_moments_;
};

// Scores `rows` a block at a time. `first` is the block's index in `rows`.
using BlockVisitor =
    std::function<void(std::size_t first, const SubjectBlock&, const LikelihoodTerms&)>;
void score_rows(const FactorModel& model, const Table& table, const std::vector<std::size_t>& rows,
                const Executor& executor, const BlockVisitor& visit);

}  // namespace phenostrata
