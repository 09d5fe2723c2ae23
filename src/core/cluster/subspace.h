// The leading principal components of a table, as a space to fit correlated mixtures in.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

// Subjects in a subspace. Every component has mean 0 and variance 1 on the fitted subjects.
struct Projection {
  View<const float> components;  // One column per subject.
  // The covariance, on the same axes, of the variation inside discrete columns' levels.
  View<const double> noise;
};

class Subspace {
 public:
  // `coordinates` are those of `schema` under Metric::squared_euclidean. The rank is from 1 to
  // `max_rank`.
  void fit(View<const float> coordinates, const Schema& schema, std::size_t max_rank,
           const Executor& executor);

  void fit(const Table& table, std::size_t max_rank, const Executor& executor);

  void project(View<const float> coordinates, Matrix<float>& components) const;

  // The fitted subjects on the first `rank` components, or on all if there are fewer.
  [[nodiscard]] Projection get_projection(std::size_t rank) const;
  [[nodiscard]] const std::vector<double>& deviations() const { return deviations_; }

 private:
  Matrix<float> loadings_, components_;  // One row per component.
  Matrix<double> noise_;
  std::vector<double> offsets_, deviations_;
};

}  // namespace phenostrata
