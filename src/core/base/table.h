// The encoded table: how every cohort reaches the core.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/matrix.h"

namespace phenostrata {

// A clustering: one label for each subject, counted from 0.
using Labels = std::vector<std::int32_t>;
inline constexpr std::int32_t no_label = -1;

template <class T>
inline constexpr T missing_value = std::numeric_limits<T>::quiet_NaN();

enum class ColumnType { continuous, ordinal, binary, nominal };

// A column's metadata, inferred when it was fitted. New data are encoded with the same metadata.
struct Column {
  ColumnType type = ColumnType::continuous;
  double lower = 0;
  double upper = 0;
  std::vector<double> levels;  // The values seen, ascending. Empty for a continuous column.
  double resolution = 0;       // The smallest step between two values seen.
  double weight = 1;
  bool asymmetric = false;  // Two subjects who both have the value 0 are not compared on it.
  bool clipped = false;     // Values past `lower` and `upper` count as those limits.
  double noise = 0;         // For a discrete column's scores: the variance inside its levels.

  [[nodiscard]] double get_range() const { return upper > lower ? upper - lower : 1; }
  // 0 at `lower` and 1 at `upper`.
  [[nodiscard]] double scale_value(double value) const {
    return ((clipped ? std::clamp(value, lower, upper) : value) - lower) / get_range();
  }
};
using Schema = std::vector<Column>;

// The index in `levels` (ascending, not empty) of the one closest to `value`.
inline std::size_t find_nearest_level(const std::vector<double>& levels, double value) {
  std::size_t level = 0;
  for (std::size_t next = 1; next < levels.size(); ++next) {
    level += static_cast<std::size_t>(2 * value > levels[next - 1] + levels[next]);
  }
  return level;
}

// Borrowed columns of numbers or level codes, with NaN for a missing value.
struct Table {
  const Schema* schema = nullptr;
  std::size_t rows = 0;
  std::vector<const double*> cells;

  [[nodiscard]] std::size_t cols() const { return cells.size(); }
  [[nodiscard]] const Column& column(std::size_t index) const { return (*schema)[index]; }

  [[nodiscard]] Table row_range(std::size_t first, std::size_t count) const {
    Table part{schema, count, cells};
    for (const double*& column : part.cells) column += first;
    return part;
  }
};

// A table that owns its cells, for reuse as a workspace.
class TableBuffer {
 public:
  TableBuffer() = default;
  TableBuffer(const TableBuffer&) = delete;
  TableBuffer& operator=(const TableBuffer&) = delete;

  void reshape(const Schema& schema, std::size_t rows) {
    cells_.reshape(schema.size(), rows);
    table_.schema = &schema;
    table_.rows = rows;
    table_.cells.resize(schema.size());
    for (std::size_t col = 0; col < schema.size(); ++col) table_.cells[col] = cells_[col];
  }

  void gather(const Table& source, const std::vector<std::size_t>& rows) {
    reshape(*source.schema, rows.size());
    for (std::size_t col = 0; col < source.cols(); ++col) {
      for (std::size_t i = 0; i < rows.size(); ++i) cells_[col][i] = source.cells[col][rows[i]];
    }
  }

  double* operator[](std::size_t col) { return cells_[col]; }
  [[nodiscard]] const Table& table() const { return table_; }

 private:
  Matrix<double> cells_;
  Table table_;
};

}  // namespace phenostrata
