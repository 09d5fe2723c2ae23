// Nearest-neighbour imputation, the baseline of Troyanskaya et al. (2001), on Gower distance.
#pragma once

#include <cstddef>

#include "base/executor.h"
#include "base/table.h"
#include "lowrank/missing_values.h"

namespace phenostrata {

// The median, or for a nominal column the mode, of the `k` nearest `donors` with an observed value.
// It is NaN if none did.
ImputedValues impute_knn(const Table& table, const Table& donors, std::size_t k,
                         const Executor& executor);

}  // namespace phenostrata
