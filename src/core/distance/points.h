// Subjects as coordinates, and the distances between them.
#pragma once

#include <cstddef>
#include <vector>

#include "base/accumulate.h"
#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

// Each is taken over the features that both subjects have.
enum class Metric {
  squared_euclidean,  // On features scaled to 0-1. A nominal mismatch adds 1.
  gower,              // Gower (1971): the weighted mean of differences that lie in 0-1.
  gower_sum           // Its numerator. On nominal features this is the Hamming distance.
};

// Gower's distance between two subjects who share no feature: halfway, as nothing is known.
inline constexpr double unknown_gower_distance = 0.5;

// Writes a column as one row of `out` for each level: `indicator_value` where it is chosen, and 0
// elsewhere.
template <class T>
void write_indicators(const Column& column, const double* cells, T indicator_value, T missing_fill,
                      View<T> out);

// out[r][i] is the squared distance from centre r to point i. Neither may have missing values.
template <class T>
void compute_squared_distances(StridedView<T> centres, View<const T> points, View<T> out);

template <class T>
class Points {
 public:
  void load(const Table& table, Metric metric);
  // Only `columns`, in that order.
  void load(const Table& table, const std::vector<std::size_t>& columns, Metric metric);

  // Euclidean coordinates without missing values: one column per subject.
  void load(View<const T> coordinates) {
    metric_ = Metric::squared_euclidean;
    has_missing_values_ = has_asymmetric_ = false;
    copy_matrix(coordinates, coordinates_);
  }

  // Replaces the columns' weights, under either of Gower's metrics.
  void set_weights(const std::vector<T>& weights) { weights_ = weights; }

  [[nodiscard]] std::size_t size() const { return coordinates_.cols(); }
  // One column per subject, with NaN for a missing value.
  [[nodiscard]] const Matrix<T>& coordinates() const { return coordinates_; }
  [[nodiscard]] bool has_missing_values() const { return has_missing_values_; }

  // Points to measure from, in the same coordinates.
  struct Origins {
    StridedView<T> coordinates;
    bool has_missing_values;
  };
  [[nodiscard]] Origins get_origins(std::size_t first) const {
    return {{coordinates_[0] + first, 1, coordinates_.const_view().stride}, has_missing_values_};
  }

  // out[r][i] is the distance from origin r to subject `first` + i. `first` is a multiple of 16.
  void compute_distances(const Origins& origins, std::size_t first, View<T> out,
                         Matrix<T>& scratch) const;

 private:
  std::vector<std::size_t> all_columns_;
  Metric metric_ = Metric::gower;
  Matrix<T> coordinates_;
  std::vector<T> weights_;
  std::vector<T> joint_absence_weights_;
  bool has_missing_values_ = false;
  bool has_asymmetric_ = false;
};

}  // namespace phenostrata
