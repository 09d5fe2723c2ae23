// Evidence that a column can carry subtypes: it depends on other columns, or has a trough itself.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/table.h"

namespace phenostrata {

struct Relevance {
  // The largest squared correlation with a column of another block. A continuous column's absolute
  // value is compared too, which shows dependence that is not monotone.
  std::vector<double> pair_r_squared;
  std::size_t comparison_count = 0;
  // With the principal components above the noise edge, each without the column's own block.
  std::vector<double> component_r_squared;
  std::size_t component_count = 0;
  std::vector<double> trough_z;  // At the column's best split in two.
};

// `scores` has standardised columns, which may have missing values. Columns of one of `blocks`,
// such as the indicators of a nominal feature, are adjacent and are not compared with each other.
Relevance measure_relevance(const Table& scores, const Labels& blocks, const Executor& executor);

// How many of the ascending `values` the best 2-means split leaves in the lower group.
std::size_t find_best_split(const std::vector<double>& values);

}  // namespace phenostrata
