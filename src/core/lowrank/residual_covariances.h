// Residual covariances: pairs of items that agree more, or less, than the scores explain, such as
// two wordings of one question.
#pragma once

#include <vector>

#include "base/executor.h"
#include "lowrank/factor_model.h"
#include "lowrank/subjects.h"

namespace phenostrata {

enum class CovarianceSelection {
  clear,  // Only the significant covariances, which gives the best point predictions.
  all     // Every pair. Leaving out a weak one would bias a regression on the completed data.
};

// `blocks` hold the subjects' posteriors under `model`.
std::vector<ResidualCovariance> find_residual_covariances(const FactorModel& model,
                                                          const std::vector<SubjectBlock>& blocks,
                                                          CovarianceSelection selection,
                                                          const Executor& executor);

// Adds to each column's shift, for each of its residual covariances, the weight times the other
// column's gradient.
void apply_residual_covariances(const std::vector<ResidualCovariance>& residual_covariances,
                                View<const float> gradients, View<float> shifts);

}  // namespace phenostrata
