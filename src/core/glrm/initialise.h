// Starting values for the subjects' x.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "glrm/model.h"

namespace phenostrata {

// Every start is made from the subjects' principal components, which are found once.
class GlrmStarts {
 public:
  GlrmStarts(const Glrm& model, const Table& table, const Executor& executor);

  // One row per dimension, within the penalty's constraint. The first start is the components
  // themselves, or their k-means clusters. Later ones are more random.
  [[nodiscard]] Matrix<double> draw(std::size_t start, Seed seed, const Executor& executor) const;

 private:
  [[nodiscard]] Matrix<double> draw_memberships(std::size_t start, Seed seed,
                                                const Executor& executor) const;

  std::size_t rank_;
  Penalty::Kind constraint_;
  Matrix<double> projections_;  // One row per axis.
  std::vector<double> variances_;
};

}  // namespace phenostrata
