// The few features that a panel is chosen from, each on a scale fitted to the classes.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/table.h"
#include "select/class_sample.h"
#include "select/coded_features.h"
#include "select/feature_statistics.h"

namespace phenostrata {

class Candidates {
 public:
  // Takes the `forced` features first, and up to `count` in all. It is fitted on the rows of
  // `training`, and keeps those of `search_sample`.
  Candidates(const Table& table, const ClassSample& training, const ClassSample& search_sample,
             const Subset& forced, std::size_t count, const Executor& executor);

  // Each column's weight, at most 1, says how well it separates the classes.
  [[nodiscard]] const Table& table() const { return scaled_.table(); }
  [[nodiscard]] std::size_t get_feature_index(std::size_t candidate) const {
    return feature_indices_[candidate];
  }
  [[nodiscard]] const Scale& scale(std::size_t candidate) const { return scales_[candidate]; }

 private:
  Subset feature_indices_;
  Schema schema_;
  std::vector<Scale> scales_;
  TableBuffer scaled_;
};

}  // namespace phenostrata
