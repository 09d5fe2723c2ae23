// How well one feature separates the classes, and where in its range.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "base/table.h"
#include "select/class_sample.h"

namespace phenostrata {

// An increasing piecewise-linear map, from a feature's values to 0-1. Without points it changes
// nothing.
struct Scale {
  std::vector<double> values, scaled_values;

  double operator()(double value) const;
};

class FeatureStatistics {
 public:
  // `sample` must outlive this.
  explicit FeatureStatistics(const ClassSample& sample) : sample_(&sample) {}

  void load_feature(const Table& table, std::size_t feature);

  // How well it separates each class from the rest, from 0 to 1: the squared correlation with its
  // ranks or, if nominal, its levels. Missing values lower it in proportion.
  [[nodiscard]] const std::vector<double>& separations() const { return separations_; }
  // Their sum over the classes, which for ranks is Kruskal and Wallis's H over n - 1.
  [[nodiscard]] double compute_strength() const;

  // Ranks, with each step weighted by how well a cut there divides the classes. So the patients of
  // a class come close together, and outliers count for little.
  [[nodiscard]] Scale compute_scale() const;

 private:
  void compute_rank_separations();
  void compute_level_separations();
  [[nodiscard]] std::size_t find_end_of_ties(std::size_t first) const;
  [[nodiscard]] double compute_phi_squared(double class_count, double count, std::size_t c) const;

  const ClassSample* sample_;
  bool is_nominal_ = false;
  std::vector<std::pair<double, std::size_t>> observed_;  // Values and classes, ascending.
  std::vector<double> class_sizes_, separations_, level_counts_;
};

}  // namespace phenostrata
