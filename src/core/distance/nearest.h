// The classifier of every method whose clusters have prototypes: centres, medoids or modes.
#pragma once

#include <vector>

#include "base/executor.h"
#include "base/table.h"
#include "distance/points.h"

namespace phenostrata {

struct Nearest {
  Labels prototype;
  std::vector<double> distance;
};

// `prototypes` holds one a row, in the metric's coordinates. A tie goes to the first.
Nearest find_nearest_prototypes(const Table& table, View<const double> prototypes, Metric metric,
                                const Executor& executor);

}  // namespace phenostrata
