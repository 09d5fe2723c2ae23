// The cohort's leading traits, as a continuum could have them: skewed or flat, but unimodal.
#pragma once

#include "base/matrix.h"

namespace phenostrata {

// One row per trait.
struct Traits {
  Matrix<double> directions;  // Orthonormal, over the features.
  Matrix<double> scores;      // Ascending, with mean 0 and variance 1.
};

// `features` has one standardised row a feature, and `correlations` are theirs. The traits are the
// principal components that stand above noise, after a varimax rotation.
Traits estimate_unimodal_traits(const Matrix<double>& features, const Matrix<double>& correlations);

}  // namespace phenostrata
