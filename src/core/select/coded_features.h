// A table as integers. Sums of their differences are exact, so a subset's distances can be updated
// feature by feature without drifting, and every vector level gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

// Indices of features in a table.
using Subset = std::vector<std::size_t>;

inline Subset make_feature_indices(std::size_t count) {
  Subset indices(count);
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return indices;
}

struct CodedFeatures {
  enum Kind : std::uint8_t {
    number,    // Two subjects differ by the absolute difference of their values.
    category,  // They differ by 0 or the feature's quantisation scale.
    partial    // Either, but some pairs are not compared: it has missing values, or is asymmetric.
  };
  static constexpr std::size_t kind_count = 3;
  static constexpr std::uint32_t unobserved = 0x80000000U;

  // No subset will have more than `max_subset_size` features. The columns' weights are at most 1.
  void load(const Table& table, std::size_t max_subset_size);

  [[nodiscard]] std::size_t subject_count() const { return values.cols(); }

  std::vector<Kind> kind;
  std::vector<std::uint32_t>
      quantisation_scales;         // The code of a difference of 1: the feature's weight.
  Matrix<std::uint32_t> values;    // A row for each feature. The padding repeats a subject.
  Matrix<std::uint32_t> presence;  // A pair's weight is the larger, unless one is unobserved.
  float error = 0;  // The most that rounding can move a distance, where the weights are 1.
};

}  // namespace phenostrata
