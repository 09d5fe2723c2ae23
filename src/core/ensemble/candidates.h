// The evidence for each of several partitions of one table.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

struct CandidateFits {
  // Of the mixtures that describe each partition: tied, varying and diagonal. One column each.
  Matrix<double> log_likelihoods;
  std::array<std::size_t, 2> ranks{};  // Of the first two.
};

// `table` has no missing values. First merges each cluster under `min_size` into its nearest, and
// renumbers the partitions from 0.
CandidateFits fit_candidates(const Table& table, std::size_t max_k, std::size_t min_size,
                             std::vector<Labels>& partitions, const Executor& executor);

// One column per partition, and two rows: the smallest distance between two clusters, and their
// smallest trough z. A pair counts in whichever of `views` separates it best. These hold the same
// rows under other weights.
Matrix<double> measure_candidates(const std::vector<const Table*>& views, std::size_t max_k,
                                  const std::vector<Labels>& partitions, const Executor& executor);

// The adjusted Rand index of every pair.
Matrix<double> compare_candidates(const std::vector<Labels>& partitions, const Executor& executor);

}  // namespace phenostrata
