#include "encode/neighbours.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace phenostrata {

Neighbours count_neighbours(const Table& table, const Labels& rows, const Labels& compared,
                            const Executor& executor) {
  const auto get_key = [&](std::size_t col, std::int32_t row) {
    const double cell = table.cells[col][row];
    return std::isnan(cell) ? std::numeric_limits<double>::infinity() : cell;
  };
  const std::vector<double> zeros(rows.size(), 0);
  Neighbours neighbours{zeros, zeros, zeros};
  executor.parallel_for(rows.size(), [&](std::size_t index, std::size_t /*worker*/) {
    for (const std::int32_t other : compared) {
      std::size_t differences = 0;
      for (std::size_t col = 0; col < table.cols() && differences < 3; ++col) {
        differences += static_cast<std::size_t>(get_key(col, other) != get_key(col, rows[index]));
      }
      if (differences == 1) ++neighbours.distance_one_counts[index];
      if (differences == 2) ++neighbours.distance_two_counts[index];
    }
  });
  std::vector<double> keys(compared.size());
  for (std::size_t col = 0; col < table.cols(); ++col) {
    executor.throw_if_cancelled();
    std::transform(compared.begin(), compared.end(), keys.begin(),
                   [&](std::int32_t row) { return get_key(col, row); });
    std::sort(keys.begin(), keys.end());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const auto [first, last] =
          std::equal_range(keys.begin(), keys.end(), get_key(col, rows[index]));
      const auto count = static_cast<double>(std::max<std::ptrdiff_t>(last - first, 1));
      neighbours.surprisal[index] -= std::log(count / static_cast<double>(keys.size()));
    }
  }
  return neighbours;
}

}  // namespace phenostrata
