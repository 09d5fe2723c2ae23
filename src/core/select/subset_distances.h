// Gower distances on one subset of features after another. Only the features in which a subset
// differs from the one last accepted are measured, and only for one triangle of the pairs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "select/coded_features.h"

namespace phenostrata {

class SubsetDistances {
 public:
  // `features` must outlive the measurements.
  void attach(const CodedFeatures& features);

  void measure(const Subset& subset, const Executor& executor);
  // Later subsets are measured as changes to the one just measured.
  void accept_subset();

  [[nodiscard]] View<const float> matrix() const {
    return matrix_.const_view().row_range(0, matrix_.cols());
  }
  [[nodiscard]] float max_distance() const { return max_distance_; }

 private:
  template <int Bytes, std::size_t TileRows>
  friend struct DistanceTile;
  friend struct DistanceRows;

  // A subset's totals for each pair, tile after tile.
  struct Totals {
    Subset subset;
    Matrix<std::uint32_t> differences;
    Matrix<std::uint32_t> partial_weights;  // Set only if `has_partial`.
    std::uint32_t other_weight = 0;
    bool has_partial = false;
  };
  using ByKind = std::array<Subset, CodedFeatures::kind_count>;

  void list_changes();

  const CodedFeatures* features_ = nullptr;
  Totals current_, trial_;
  bool is_incremental_ = false;
  ByKind added_, removed_;
  std::vector<std::int32_t> counts_;  // For each feature. All are 0 between measurements.
  Matrix<std::uint32_t> value_sums_;  // Each subject's added numbers, less the removed ones.
  Matrix<float> matrix_;
  float max_distance_ = 0;
};

}  // namespace phenostrata
