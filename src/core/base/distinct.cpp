#include "base/distinct.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "base/pack_math.h"
#include "base/table.h"

namespace phenostrata {
namespace {

constexpr std::size_t extreme_count = distinct_value_limit / 2;
constexpr std::size_t max_buffer_size = 512;
constexpr std::size_t slot_count = 1024;
constexpr std::uint32_t max_score_count = 64;

// Most columns hold only a short range of integers, which fits in the bits of one word.
std::vector<double> find_distinct_scores(Cells cells, const Extent& extent) {
  const double span = extent.upper - extent.lower;
  std::uint64_t presence_mask = 0;
  for (const double cell : cells) {
    // A missing value counts as the highest score.
    presence_mask |= std::uint64_t{1}
                     << static_cast<std::uint32_t>(std::min(span, cell - extent.lower));
  }
  std::vector<double> values;
  for (std::uint32_t score = 0; score < max_score_count; ++score) {
    if (((presence_mask >> score) & 1U) != 0) values.push_back(extent.lower + score);
  }
  return values;
}

std::size_t hash_to_slot(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return ((bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U >> 32U) % slot_count;
}

// It stops when there are too many.
std::vector<double> collect_distinct_values(Cells cells) {
  std::array<std::uint8_t, slot_count> value_indices{};  // In `values`, counted from 1.
  std::vector<double> values;
  values.reserve(distinct_value_limit);
  for (const double cell : cells) {
    if (std::isnan(cell)) continue;
    const double value = cell + 0.0;
    std::size_t slot = hash_to_slot(value);
    while (value_indices[slot] != 0 && values[value_indices[slot] - 1U] != value) {
      slot = (slot + 1) % slot_count;
    }
    if (value_indices[slot] != 0) continue;
    values.push_back(value);
    value_indices[slot] = static_cast<std::uint8_t>(values.size());
    if (values.size() == distinct_value_limit) break;
  }
  return values;
}

// So few values are faster to compare in pairs than to sort.
struct MinDifference {
  template <int Bytes>
  PHENOSTRATA_INLINE static double run(const std::vector<double>& values) {
    using P = Pack<double, Bytes>;
    std::array<double, distinct_value_limit + P::lanes> cells;
    std::fill_n(std::copy(values.begin(), values.end(), cells.begin()), P::lanes,
                missing_value<double>);
    P minimum = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < values.size(); i += P::lanes) {
      const P pack = P::load(&cells[i]);
      for (std::size_t j = i + 1; j < values.size(); ++j) {
        minimum = min(compute_abs(P::load(&cells[j]) - pack), minimum);
      }
    }
    return minimum.reduce_min();
  }
};

// Sorts the values, and drops repeats and all but the lowest and highest.
void keep_extremes(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() > 2 * extreme_count) {
    values.erase(values.begin() + extreme_count, values.end() - extreme_count);
  }
}

}  // namespace

DistinctValues find_distinct_values(Cells cells, const Extent& extent) {
  if (extent.observed == 0) return {};
  const bool is_short_range =
      extent.is_integer_valued && extent.upper - extent.lower < max_score_count;
  DistinctValues result{is_short_range ? find_distinct_scores(cells, extent)
                                       : collect_distinct_values(cells)};
  if (result.values.size() == distinct_value_limit) return {{}, false};
  if (result.values.size() > 1) result.resolution = dispatch<MinDifference>(result.values);
  return result;
}

std::vector<double> find_extreme_values(Cells cells) {
  std::vector<double> values;
  std::array<double, slot_count> recent;
  recent.fill(missing_value<double>);
  double low = std::numeric_limits<double>::infinity();  // Nothing from `low` to `high` is extreme.
  double high = -low;
  for (const double value : cells) {
    if (!(value < low || value > high) || recent[hash_to_slot(value)] == value) continue;
    values.push_back(recent[hash_to_slot(value)] = value);
    if (values.size() < max_buffer_size) continue;
    keep_extremes(values);
    if (values.size() < 2 * extreme_count) continue;
    low = values[extreme_count - 1];
    high = values[extreme_count];
  }
  keep_extremes(values);
  return values;
}

}  // namespace phenostrata
