// The subjects that a panel is trained on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

// Rows of a table, class after class. Classes that have no rows are left out of the numbering.
struct ClassSample {
  // Every row that has a class or, past about `max_count`, a stratified sample of each class.
  ClassSample(const Labels& truth, std::size_t max_count, Seed seed);

  [[nodiscard]] std::size_t class_count() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t get_class_size(std::size_t c) const {
    return starts[c + 1] - starts[c];
  }
  [[nodiscard]] std::size_t find_class(std::size_t index) const {
    const auto next = std::upper_bound(starts.begin(), starts.end(), index);
    return static_cast<std::size_t>(next - starts.begin()) - 1;
  }

  std::vector<std::size_t> rows;
  std::vector<std::size_t> starts;  // Where each class begins in `rows`, and where the last ends.
};

}  // namespace phenostrata
