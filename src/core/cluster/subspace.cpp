#include "cluster/subspace.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/axes.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

// Keeps every covariance positive definite in single precision.
constexpr double min_noise_variance = 1e-4;
// Below this fraction of the first component's variance, an axis holds only rounding error.
constexpr double min_variance_ratio = 1e-7;

std::vector<double> compute_coordinate_noise(const Schema& schema) {
  std::vector<double> noise;
  for (const Column& column : schema) {
    const std::size_t width = column.type == ColumnType::nominal ? column.levels.size() : 1;
    noise.insert(noise.end(), width,
                 column.noise * column.weight / (column.get_range() * column.get_range()));
  }
  return noise;
}

}  // namespace

void Subspace::fit(View<const float> coordinates, const Schema& schema, std::size_t max_rank,
                   const Executor& executor) {
  std::vector<Matrix<double>> centred(1);
  copy_matrix(coordinates, centred[0]);
  centre_rows(centred[0].view());
  const Axes axes = compute_leading_axes(centred, max_rank, executor);
  deviations_.clear();
  for (const double variance : axes.variances) {
    if (variance > min_variance_ratio * axes.variances[0]) {
      deviations_.push_back(std::sqrt(variance));
    }
  }
  const std::size_t rank = std::max<std::size_t>(deviations_.size(), 1);
  const std::vector<double> noise = compute_coordinate_noise(schema);
  loadings_.assign(rank, coordinates.rows);
  offsets_.assign(rank, 0);
  noise_.assign(rank, rank);
  for (std::size_t j = 0; j < coordinates.rows; ++j) {
    const double mean = coordinates[j][0] - centred[0][j][0];
    for (std::size_t a = 0; a < deviations_.size(); ++a) {
      loadings_[a][j] = static_cast<float>(axes.directions[j][a] / deviations_[a]);
      offsets_[a] += loadings_[a][j] * mean;
      for (std::size_t b = 0; noise[j] > 0 && b <= a; ++b) {
        noise_[b][a] = noise_[a][b] += noise[j] * loadings_[a][j] * loadings_[b][j];
      }
    }
  }
  deviations_.resize(rank, 1);
  for (std::size_t a = 0; a < rank; ++a) noise_[a][a] += min_noise_variance;
  project(coordinates, components_);
}

void Subspace::fit(const Table& table, std::size_t max_rank, const Executor& executor) {
  Points<float> points;
  points.load(table, Metric::squared_euclidean);
  fit(points.coordinates().const_view(), *table.schema, max_rank, executor);
}

void Subspace::project(View<const float> coordinates, Matrix<float>& components) const {
  components.assign(loadings_.rows(), coordinates.cols);
  for (std::size_t a = 0; a < components.rows(); ++a) {
    std::fill_n(components[a], components.cols(), static_cast<float>(-offsets_[a]));
  }
  multiply<float>(view_by_row(loadings_.const_view()), coordinates, components.view(),
                  WriteMode::accumulate);
}

Projection Subspace::get_projection(std::size_t rank) const {
  rank = std::min(rank, components_.rows());
  return {components_.const_view().row_range(0, rank),
          noise_.const_view().row_range(0, rank).col_range(0, rank)};
}

}  // namespace phenostrata
