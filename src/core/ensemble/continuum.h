// The evidence against a continuum: how well k-means fits the cohort, and fits null cohorts.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

// The two copulas of ensemble/copula.h, and the model of ensemble/curve.h.
enum class NullModel { gaussian, observed, curved };

// log(within / total sum of squares), with a column for each k and a row for each of `cohorts`.
// Cohort 0 is `table`, which has no missing values, and any other number is a null.
Matrix<double> compute_null_compactness(const Table& table, NullModel model,
                                        const std::vector<std::size_t>& k_values,
                                        const std::vector<std::size_t>& cohorts, Seed seed,
                                        const Executor& executor);

}  // namespace phenostrata
