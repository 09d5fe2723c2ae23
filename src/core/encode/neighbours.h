// Statistics that distinguish a copied row from one that repeats by chance.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/table.h"

namespace phenostrata {

// One entry for each row asked about.
struct Neighbours {
  std::vector<double> distance_one_counts,
      distance_two_counts;        // Rows that differ from it in exactly so many columns.
  std::vector<double> surprisal;  // Minus its log-probability, if the columns were independent.
};

// Counts among the rows `compared`. A missing value equals only another.
Neighbours count_neighbours(const Table& table, const Labels& rows, const Labels& compared,
                            const Executor& executor);

}  // namespace phenostrata
