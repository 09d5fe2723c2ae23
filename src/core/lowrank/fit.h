// Fits the factor model by variational EM.
#pragma once

#include <cstddef>

#include "base/executor.h"
#include "base/table.h"
#include "lowrank/factor_model.h"
#include "lowrank/residual_covariances.h"

namespace phenostrata {

struct FactorOptions {
  std::size_t rank;  // At most max_rank. Dimensions that the data do not support are dropped.
  std::size_t iteration_count;
  CovarianceSelection residual_covariances;
};

FactorModel fit_factor_model(const Table& table, const FactorOptions& options,
                             const Executor& executor);

}  // namespace phenostrata
