// The factor model's predictions for the missing values in a table.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "lowrank/factor_model.h"
#include "lowrank/missing_values.h"

namespace phenostrata {

// The predictive median, or for a nominal item the mode.
ImputedValues predict_missing_values(const FactorModel& model, const Table& table,
                                     const Executor& executor);

// For each missing value, the probability of each of the item's values. A Gaussian item has none.
ImputedValues predict_level_probabilities(const FactorModel& model, const Table& table,
                                          const Executor& executor);

// One row per dimension.
Matrix<float> compute_posterior_means(const FactorModel& model, const Table& table,
                                      const Executor& executor);

}  // namespace phenostrata
