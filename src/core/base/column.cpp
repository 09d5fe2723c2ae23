#include "base/column.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

#include "base/pack_math.h"
#include "base/table.h"

namespace phenostrata {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t lanes = pack_lanes<double>;

// R's columns have no padding, so the last pack is padded with NaN.
template <int Bytes, class Accumulator>
PHENOSTRATA_INLINE void visit_packs(Cells cells, Accumulator& accumulator) {
  using P = Pack<double, Bytes>;
  std::size_t i = 0;
  for (; i + lanes <= cells.size; i += lanes) accumulator.add_pack(P::load(cells.data + i));
  std::array<double, lanes> last;
  last.fill(missing_value<double>);
  std::copy(cells.data + i, cells.end(), last.begin());
  accumulator.add_pack(P::load(last.data()));
}

struct FindExtent {
  template <class P>
  struct Accumulator {
    P lower, upper, observed, fractions;

    PHENOSTRATA_INLINE void add_pack(const P& x) {
      const P integer_threshold = FloatLayout<double>::integer_threshold;
      const P size = min(compute_abs(x), integer_threshold);
      lower = min(x, lower);
      upper = max(x, upper);
      observed += if_observed(x, P(1.0));
      fractions = if_equal(size + integer_threshold - integer_threshold, size, fractions, P(1.0));
    }
  };

  template <int Bytes>
  PHENOSTRATA_INLINE static Extent run(Cells cells) {
    Accumulator<Pack<double, Bytes>> accumulator{infinity, -infinity, 0.0, 0.0};
    visit_packs<Bytes>(cells, accumulator);
    // Adding 0 turns -0 into 0.
    return {accumulator.lower.reduce_min() + 0.0, accumulator.upper.reduce_max() + 0.0,
            static_cast<std::size_t>(accumulator.observed.reduce_sum()),
            accumulator.fractions.reduce_sum() == 0};
  }
};

struct CentredSums {
  struct Sums {
    double linear, squares;
  };
  template <class P>
  struct Accumulator {
    P origin, linear, squares;

    PHENOSTRATA_INLINE void add_pack(const P& x) {
      const P difference = if_observed(x, x - origin);
      linear += difference;
      squares += difference * difference;
    }
  };

  template <int Bytes>
  PHENOSTRATA_INLINE static Sums run(Cells cells, double origin) {
    Accumulator<Pack<double, Bytes>> accumulator{origin, 0.0, 0.0};
    visit_packs<Bytes>(cells, accumulator);
    return {accumulator.linear.reduce_sum(), accumulator.squares.reduce_sum()};
  }
};

struct CountObserved {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(Cells cells, double* counts) {
    using P = Pack<double, Bytes>;
    std::size_t i = 0;
    for (; i + lanes <= cells.size; i += lanes) {
      if_observed(P::load(cells.data + i), P(1.0)).add_to(counts + i);
    }
    for (; i < cells.size; ++i) counts[i] += static_cast<double>(!std::isnan(cells.data[i]));
  }
};

// How often each integer from `lower` to `upper` occurs.
std::vector<std::size_t> count_integer_values(Cells cells, const Extent& extent) {
  const double missing_index = extent.upper - extent.lower + 1;
  std::vector<std::size_t> counts(static_cast<std::size_t>(missing_index) + 1);
  for (const double cell : cells) {
    ++counts[static_cast<std::uint32_t>(std::min(missing_index, cell - extent.lower))];
  }
  counts.pop_back();
  return counts;
}

}  // namespace

Extent compute_extent(Cells cells) { return dispatch<FindExtent>(cells); }

Moments compute_moments(Cells cells, const Extent& extent) {
  const auto count = static_cast<double>(extent.observed);
  const double mean = extent.lower + dispatch<CentredSums>(cells, extent.lower).linear / count;
  return {mean, std::sqrt(dispatch<CentredSums>(cells, mean).squares / std::max(count - 1, 1.0))};
}

double compute_median_or_mode(Cells cells, bool is_nominal) {
  const Extent extent = compute_extent(cells);
  if (extent.observed == 0) return missing_value<double>;
  const std::size_t middle = (extent.observed - 1) / 2;
  if (is_nominal ||
      (extent.is_integer_valued && extent.upper - extent.lower < static_cast<double>(cells.size))) {
    std::vector<std::size_t> counts = count_integer_values(cells, extent);
    if (!is_nominal) std::partial_sum(counts.begin(), counts.end(), counts.begin());
    const auto selected = is_nominal ? std::max_element(counts.begin(), counts.end())
                                     : std::upper_bound(counts.begin(), counts.end(), middle);
    return extent.lower + static_cast<double>(selected - counts.begin());
  }
  std::vector<double> values;
  std::remove_copy_if(cells.begin(), cells.end(), std::back_inserter(values),
                      [](double cell) { return std::isnan(cell); });
  std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(middle),
                   values.end());
  return values[middle];
}

std::vector<double> find_values_outside(Cells cells, double lower, double upper) {
  std::vector<double> outside;
  std::copy_if(cells.begin(), cells.end(), std::back_inserter(outside),
               [&](double cell) { return cell < lower || cell > upper; });
  return outside;
}

void count_observed(Cells cells, double* counts) { dispatch<CountObserved>(cells, counts); }

}  // namespace phenostrata
