// Held-out tests for density troughs. One half of the subjects fits the discriminant and the
// windows, and the other half is counted in them.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

struct TroughTest {
  const Table& table;      // Independent subjects, without missing values.
  const Table& reference;  // A continuum with the same margins and correlations.
  std::size_t max_k;
  Seed seed;
};

// One z for each half of each of `splits`: one row per split. The whole search runs on the other
// half, and only its strongest bipartition is tested, so z needs no correction for the search.
Matrix<double> cross_validate_search(const TroughTest& test, const std::vector<std::size_t>& splits,
                                     const Executor& executor);

// The lower triangles of two k x k matrices.
struct PairTests {
  Matrix<double> distances;  // On all subjects.
  Matrix<double> z;          // The mean over both halves of `split_count` splits.
  // On all subjects: the weakest trough across the clusters' strongest bipartition.
  double cut_z = 0;
};

// For each pair of given clusters, all below k.
PairTests cross_validate_pairs(const TroughTest& test, const Labels& labels, std::size_t k,
                               std::size_t split_count, const Executor& executor);

}  // namespace phenostrata
