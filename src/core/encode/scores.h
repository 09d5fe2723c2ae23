// Scores on a common scale: each has mean 0, and variance 1 once the variance inside a discrete
// column's levels is counted.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"

namespace phenostrata {

// A specification is discrete if it has `cuts`, and continuous otherwise.
struct ScoreSpec {
  std::size_t feature;              // The column that it reads.
  double valid_lower, valid_upper;  // A value outside them is an entry error, and reads as missing.
  double level;                     // If not NaN, the value is replaced by whether it equals this.

  double power, shift;  // (value + shift)^power, for 1, 1/2, or 0 for the logarithm.
  double lower, upper;  // Winsorising bounds, after that transform.
  double centre, scale;

  std::vector<double> cuts;        // The values that separate the levels.
  std::vector<double> thresholds;  // The same on the latent normal scale.

  std::vector<double> coefficients;  // Of the covariates. Empty without any.

  std::vector<double> level_scores;  // Without covariates. tabulate_levels() sets them.

  void tabulate_levels();
  // `design` has one row per covariate term. A discrete score is the mean of the latent normal
  // residual, given the level and the covariates. Unless it is null, `is_extreme` is set to 1 where
  // a value is invalid or far past the winsorising bounds.
  void score(const double* values, View<const double> design, double* scores,
             char* is_extreme) const;
  // The level of each value, from 0, or NaN.
  [[nodiscard]] double find_level(double value) const;
};

// Sets the thresholds and coefficients of a discrete `spec` by ordinal probit regression.
void fit_probit(const double* values, View<const double> design, ScoreSpec& spec,
                const Executor& executor);

}  // namespace phenostrata
