// The classifier of a consensus: the factor mixture that expresses it, with calibrated
// probabilities.
#pragma once

#include <cstddef>

#include "base/executor.h"
#include "base/random.h"
#include "base/table.h"
#include "cluster/factor_mixture.h"

namespace phenostrata {

struct Classifier {
  FactorMixture model;
  double temperature = 1;
};

// `table` has no missing values, and `labels` uses every number below k.
Classifier fit_classifier(const Table& table, const Labels& labels, std::size_t k,
                          bool is_calibrated, Seed seed, const Executor& executor);

}  // namespace phenostrata
