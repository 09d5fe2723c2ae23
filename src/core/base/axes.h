// Leading principal axes, by subspace iteration (Halko, Martinsson and Tropp 2011).
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"

namespace phenostrata {

struct Axes {
  Matrix<double> directions;      // One row per feature, and one column per axis.
  std::vector<double> variances;  // Along each axis, from the largest.

  // Projects each subject onto each axis: one row per axis.
  [[nodiscard]] Matrix<double> project(const Matrix<double>& block) const;
};

// Each block has one row per centred feature, and one column per subject. Gives at most `count`
// axes, and fewer if the data span fewer. It is deterministic.
Axes compute_leading_axes(const std::vector<Matrix<double>>& blocks, std::size_t count,
                          const Executor& executor);

// Replaces the columns of `basis`, of which there is at least one, by its left singular vectors,
// and returns the singular values. It keeps at most `max_count`, and none that holds only rounding
// error.
std::vector<double> orthonormalise(Matrix<double>& basis, std::size_t max_count);

// Uncorrelated features of variance 1 give eigenvalues up to this (Marchenko and Pastur 1967).
double compute_noise_edge(std::size_t feature_count, std::size_t subject_count);

// Subtracts each row's mean.
void centre_rows(View<double> rows);
// Also gives each row variance 1, or 0 if it is constant.
void standardise_rows(View<double> rows);

}  // namespace phenostrata
