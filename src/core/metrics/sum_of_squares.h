// The within-cluster sum of squares.
#pragma once

#include <vector>

#include "base/executor.h"
#include "base/table.h"

namespace phenostrata {

// From condensed distances alone. Every subject has a label.
double compute_within_sum_of_squares(const double* condensed, const Labels& labels,
                                     const Executor& executor);

// Each feature's part of it under Metric::squared_euclidean, over the labelled subjects' responses.
std::vector<double> compute_within_sum_of_squares(const Table& table, const Labels& labels);

}  // namespace phenostrata
