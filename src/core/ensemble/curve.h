// A curved continuum: every feature is a linear spline in one Gaussian trait, plus its own noise.
// It explains hinges, sigmoid stages and U shapes, which no copula does.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

class CurvedContinuum {
 public:
  // `table` has no missing values or nominal columns, and must outlive the model.
  CurvedContinuum(const Table& table, Seed seed, const Executor& executor);

  // New traits, with each column's own residuals resampled independently.
  void draw(Seed seed, TableBuffer& cohort) const;

 private:
  const Table* observed_;
  Matrix<double> coefficients_;  // One row per feature: its mean at each knot.
  Matrix<double> residuals_;     // One row per feature.
};

}  // namespace phenostrata
