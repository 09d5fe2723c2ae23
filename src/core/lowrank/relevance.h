// The prior on the loadings, which is estimated with them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "lowrank/factor_model.h"

namespace phenostrata {

// Automatic relevance determination (Bishop 1999). Each dimension has one precision for the
// response styles and one for the other columns. The prior is Student's t, so that a dimension can
// serve a few items strongly and leave the rest alone.
class Relevance {
 public:
  Relevance() = default;
  Relevance(const std::vector<Item>& items, std::size_t rank);

  // Of the Gaussian that approximates the prior: one row per dimension, and one column per loading.
  [[nodiscard]] const Matrix<float>& precisions() const { return precisions_; }

  void update(const Gaussians& loadings);

  // These follow the loadings when they lose dimensions or columns.
  void keep_dimensions(const std::vector<std::size_t>& retained);
  void keep_columns(const std::vector<std::size_t>& retained);

 private:
  using ByKind = std::array<double, 2>;

  void update_dimension(std::size_t dimension, const Gaussians& loadings);

  std::vector<std::uint8_t> is_response_style_;
  std::vector<ByKind> scales_;
  Matrix<float> precisions_;
  std::size_t iteration_count_ = 0;
};

}  // namespace phenostrata
