// Passes over one column of numbers, in which NaN is a missing value.
#pragma once

#include <cstddef>
#include <vector>

namespace phenostrata {

struct Cells {
  const double* data;
  std::size_t size;

  [[nodiscard]] const double* begin() const { return data; }
  [[nodiscard]] const double* end() const { return data + size; }
};

struct Extent {
  double lower, upper;  // Without values, `lower` is the greater.
  std::size_t observed;
  bool is_integer_valued;
};
Extent compute_extent(Cells cells);

struct Moments {
  double mean, deviation;
};
// Needs a value. A constant column has exactly its value and 0.
Moments compute_moments(Cells cells, const Extent& extent);

// The lower median, or the first mode if `is_nominal`. NaN without values.
double compute_median_or_mode(Cells cells, bool is_nominal);

std::vector<double> find_values_outside(Cells cells, double lower, double upper);

// Adds 1 to `counts[i]` where cell i has a value.
void count_observed(Cells cells, double* counts);

}  // namespace phenostrata
