// The default search. It trains only on the rows that have a class, so masking a fold's classes
// holds that fold out of all of it. docs/selection.md explains the steps.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/random.h"
#include "base/table.h"
#include "select/coded_features.h"
#include "select/feature_statistics.h"

namespace phenostrata {

struct PanelOptions {
  std::size_t max_features;
  std::size_t move_count;
  std::size_t max_rows;
  Subset forced;  // Distinct, and at most `max_features` of them.
};

struct Panel {
  Subset features;  // In ascending order, with a weight and a scale for each.
  std::vector<double> weights;
  std::vector<Scale> scales;
  std::vector<std::size_t> medoids;  // Rows of the table: one for each class that has any.
  std::size_t evaluation_count = 0;
};

Panel select_panel(const Table& table, const Labels& truth, const PanelOptions& options, Seed seed,
                   const Executor& executor);

}  // namespace phenostrata
