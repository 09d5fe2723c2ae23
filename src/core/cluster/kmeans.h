// k-means: k-means++ seeds (Arthur and Vassilvitskii 2007), then Hartigan's single moves.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "cluster/restarts.h"
#include "distance/points.h"

namespace phenostrata {

// A table without missing values in Euclidean coordinates, stored by feature and by subject.
struct DensePoints {
  Points<float> points;
  Matrix<float> by_subject;

  void load(const Table& table) {
    points.load(table, Metric::squared_euclidean);
    transpose(by_feature(), by_subject);
  }
  void load(View<const float> coordinates) {
    points.load(coordinates);
    transpose(by_feature(), by_subject);
  }
  [[nodiscard]] View<const float> by_feature() const { return points.coordinates().const_view(); }
  [[nodiscard]] std::size_t size() const { return points.size(); }
  [[nodiscard]] std::size_t dimension_count() const { return by_subject.cols(); }
};

// One start. Every buffer is kept for the next.
class KMeans {
 public:
  // Returns the within-cluster sum of squares, or failed_cost with fewer than k distinct points.
  double fit(const DensePoints& data, std::size_t k, Seed seed, const Executor& executor);
  // The same from another fit's centres, of which `reseeded_cluster` is seeded again.
  double refit(const DensePoints& data, const KMeans& other, std::size_t reseeded_cluster,
               Seed seed, const Executor& executor);

  [[nodiscard]] double cost() const { return cost_; }
  [[nodiscard]] const Matrix<float>& centres() const { return centres_; }
  void copy_labels(Labels& out) const;

 private:
  friend struct KMeansKernels;

  void reset_seeds(std::size_t points);
  void add_seed(const DensePoints& data, const float* coordinates, std::size_t label);
  bool draw_seed(const DensePoints& data, std::size_t label, bool first, Random& random);
  double run_until_converged(const DensePoints& data, std::size_t k, const Executor& executor);

  Matrix<float> centres_, distances_, partial_sums_;
  Matrix<float> labels_, nearest_;  // One row each. Labels are floats, to share the data's lanes.
  Matrix<double> sums_;
  std::vector<float> sizes_, join_factor_, leave_factor_;
  double cost_ = 0;
};

// The best of `start_count`, or null if the data have fewer than k distinct points.
const KMeans* fit_best_kmeans(const DensePoints& data, std::size_t k, std::size_t start_count,
                              Seed seed, const Executor& executor, Restarts<KMeans>& workspace);

// Tries `trial_count` times to improve a fit by moving one centre elsewhere, which single moves
// can't do.
KMeans relocate_centres(const DensePoints& data, KMeans fit, std::size_t trial_count, Seed seed,
                        const Executor& executor);

}  // namespace phenostrata
