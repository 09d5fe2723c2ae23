// Each likelihood's gradient and Hessian in x . w, averaged over the subject's uncertainty.
#pragma once

#include <cstddef>
#include <vector>

#include "base/matrix.h"
#include "lowrank/factor_model.h"

namespace phenostrata {

// One row for each column of loadings, and one column for each subject of a block.
struct LikelihoodTerms {
  Matrix<float> means, variances;  // Of x . w.
  Matrix<float> gradients, hessians;
  Matrix<float> shifts;  // What the residual covariances add to the means. Only scoring sets it.
};

// For one offset, summed over the observed responses. An ordinal item gives the predicted
// proportion at or below the threshold, and its derivative. A Gaussian one gives the residual and
// its expected square.
struct OffsetStatistics {
  double first = 0;
  double second = 0;
};

// Fills the gradients and Hessians, which are 0 for a missing value. Unless it is null,
// `statistics` holds one entry for each offset, item after item, and is added to.
void differentiate_likelihood(const std::vector<Item>& items, View<const float> observations,
                              LikelihoodTerms& likelihood_terms, OffsetStatistics* statistics);

// Averaging a logistic over a Gaussian of variance v flattens it by 1 / sqrt(1 + this * v)
// (MacKay 1992).
inline constexpr float logistic_attenuation = 0.39269908F;

}  // namespace phenostrata
