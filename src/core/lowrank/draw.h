// Random completions of a table under the factor model.
#pragma once

#include <cstddef>
#include <vector>

#include "base/completions.h"
#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "lowrank/factor_model.h"

namespace phenostrata {

// Draws a subject's scores from their posterior, then each missing value given those scores and its
// residual covariances.
class PosteriorCompletions : public Completions {
 public:
  PosteriorCompletions(FactorModel model, const Table& table, const Executor& executor);

  void draw(const std::vector<std::size_t>& rows, Seed seed, TableBuffer& out) const override;

 private:
  class SubjectDraw;

  FactorModel model_;
  Matrix<float> loadings_;  // One row for each column of loadings.
  // A row for each subject with missing values: means, then a Cholesky triangle.
  Matrix<float> posteriors_;
  Matrix<float> shifts_;  // For the same subjects: what the residual covariances with their
                          // observed values add to each column.
  std::vector<std::size_t> posterior_indices_;
  std::vector<std::size_t> covariance_offsets_;  // Of each column, to the columns before it.
};

}  // namespace phenostrata
