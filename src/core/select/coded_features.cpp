#include "select/coded_features.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace phenostrata {

void CodedFeatures::load(const Table& table, std::size_t max_subset_size) {
  // A subset's sum, and a category's code times its quantisation scale, must both fit in 31 bits.
  double max_multiplier = std::max(128.0, static_cast<double>(max_subset_size));
  std::size_t rounding_count = 1;
  for (const Column& column : *table.schema) {
    if (column.asymmetric) rounding_count = max_subset_size + 1;
    if (column.type == ColumnType::nominal) max_multiplier = std::max(max_multiplier, column.upper);
  }
  const double max_scale = std::floor(0x1p30 / max_multiplier);
  error = static_cast<float>(static_cast<double>(rounding_count) / max_scale) +
          2 * std::numeric_limits<float>::epsilon();

  kind.resize(table.cols());
  quantisation_scales.resize(table.cols());
  values.reshape(table.cols(), table.rows);
  presence.reshape(table.cols(), table.rows);
  for (std::size_t col = 0; col < table.cols(); ++col) {
    const Column& column = table.column(col);
    const bool is_nominal = column.type == ColumnType::nominal;
    const double quantisation_scale = std::ceil(max_scale * column.weight);
    quantisation_scales[col] = static_cast<std::uint32_t>(quantisation_scale);
    kind[col] = is_nominal ? category : number;
    for (std::size_t i = 0; i < get_padded_size(table.rows); ++i) {
      const double cell = table.cells[col][std::min(i, table.rows - 1)];
      const bool is_missing = std::isnan(cell);
      const double scaled_value = is_missing ? 0 : is_nominal ? cell : column.scale_value(cell);
      values[col][i] = static_cast<std::uint32_t>(std::rint(scaled_value * quantisation_scale));
      // Too small to change a sum, but it puts two subjects with only joint absences at distance 0.
      const bool is_absent = column.asymmetric && scaled_value == 0;
      presence[col][i] = is_missing ? unobserved : is_absent ? 1 : quantisation_scales[col];
      if (is_missing || is_absent) kind[col] = partial;
    }
  }
}

}  // namespace phenostrata
