// k-modes (Huang 1998) on nominal columns, by Hamming distance over the observed cells.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

// `table` holds distinct rows, coded from 1, and `counts` their frequencies. Returns one mode a
// row, from the one that is nearest to the most subjects, so that a tie goes to the larger. It has
// no rows if the data cannot fill k clusters.
Matrix<double> fit_best_modes(const Table& table, const std::vector<double>& counts, std::size_t k,
                              std::size_t start_count, Seed seed, const Executor& executor);

}  // namespace phenostrata
