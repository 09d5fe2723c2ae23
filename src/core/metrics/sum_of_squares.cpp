#include "metrics/sum_of_squares.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/pack.h"
#include "distance/pairwise.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

struct SquaresInCluster {
  template <int Bytes>
  PHENOSTRATA_INLINE static double run(const double* distances, const double* labels,
                                       std::size_t count, double cluster) {
    using P = Pack<double, Bytes>;
    P sums = 0.0;
    std::size_t i = 0;
    for (; i + P::lanes <= count; i += P::lanes) {
      const P distance = P::load(distances + i);
      sums += if_equal(P::load(labels + i), P(cluster), distance * distance, P(0.0));
    }
    double total = sums.reduce_sum();
    for (; i < count; ++i) total += labels[i] == cluster ? distances[i] * distances[i] : 0;
    return total;
  }
};

}  // namespace

double compute_within_sum_of_squares(const double* condensed, const Labels& labels,
                                     const Executor& executor) {
  const std::size_t n = labels.size();
  const std::vector<double> clusters(labels.begin(), labels.end());
  std::vector<double> sizes(n, 0);
  for (const std::int32_t label : labels) ++sizes[static_cast<std::size_t>(label)];
  std::vector<double> parts(n);
  executor.parallel_blocks(n, 256, [&](std::size_t first, std::size_t count, auto) {
    for (std::size_t i = first; i < first + count; ++i) {
      parts[i] = dispatch<SquaresInCluster>(condensed + get_condensed_offset(i, n),
                                            clusters.data() + i + 1, n - i - 1, clusters[i]) /
                 sizes[static_cast<std::size_t>(labels[i])];
    }
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

std::vector<double> compute_within_sum_of_squares(const Table& table, const Labels& labels) {
  const auto k = static_cast<std::size_t>(*std::max_element(labels.begin(), labels.end())) + 1;
  std::vector<double> parts(table.cols(), 0);
  std::vector<double> sums;
  std::vector<double> sizes;
  Points<double> points;
  for (std::size_t col = 0; col < table.cols(); ++col) {
    points.load(table, {col}, Metric::squared_euclidean);
    for (std::size_t dim = 0; dim < points.coordinates().rows(); ++dim) {
      const double* x = points.coordinates()[dim];
      const auto for_each_observed = [&](const auto& visit) {
        for (std::size_t i = 0; i < table.rows; ++i) {
          if (labels[i] != no_label && !std::isnan(x[i])) {
            visit(static_cast<std::size_t>(labels[i]), x[i]);
          }
        }
      };
      sums.assign(k, 0);
      sizes.assign(k, 0);
      for_each_observed([&](std::size_t c, double value) {
        sums[c] += value;
        ++sizes[c];
      });
      for (std::size_t c = 0; c < k; ++c) sums[c] /= std::max(sizes[c], 1.0);
      double total = 0;
      for_each_observed(
          [&](std::size_t c, double value) { total += (value - sums[c]) * (value - sums[c]); });
      parts[col] += total;
    }
  }
  return parts;
}

}  // namespace phenostrata
