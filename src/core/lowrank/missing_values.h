// A table's incomplete rows, and an imputer's output for them.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/table.h"

namespace phenostrata {

// One vector for each column, which follows its missing values in row order.
using ImputedValues = std::vector<std::vector<double>>;

inline std::vector<std::size_t> find_incomplete_rows(const Table& table) {
  std::vector<std::uint8_t> is_incomplete(table.rows, 0);
  for (const double* cells : table.cells) {
    for (std::size_t i = 0; i < table.rows; ++i) {
      is_incomplete[i] |= static_cast<std::uint8_t>(std::isnan(cells[i]));
    }
  }
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (is_incomplete[i] != 0) rows.push_back(i);
  }
  return rows;
}

// `parts` are for consecutive rows, and there is at least one.
inline ImputedValues concatenate_blocks(const std::vector<ImputedValues>& parts) {
  ImputedValues combined(parts.front().size());
  for (const ImputedValues& part : parts) {
    for (std::size_t col = 0; col < combined.size(); ++col) {
      combined[col].insert(combined[col].end(), part[col].begin(), part[col].end());
    }
  }
  return combined;
}

}  // namespace phenostrata
