// A column's distinct values, as far as deciding its type needs them.
#pragma once

#include <cstddef>
#include <vector>

#include "base/column.h"

namespace phenostrata {

inline constexpr std::size_t distinct_value_limit = 128;

struct DistinctValues {
  std::vector<double> values;  // In any order. None if there are too many.
  bool complete = true;
  double resolution = 0;  // The minimum difference between them.
};

DistinctValues find_distinct_values(Cells cells, const Extent& extent);

// The lowest and highest 64 distinct values, ascending.
std::vector<double> find_extreme_values(Cells cells);

}  // namespace phenostrata
