#include "metrics/silhouette.h"

#include <algorithm>
#include <limits>

#include "base/matrix.h"
#include "distance/pairwise.h"

namespace phenostrata {
namespace {

double compute_width(const Matrix<double>& sums, std::size_t lane, std::size_t cluster,
                     const std::vector<double>& sizes) {
  double between = std::numeric_limits<double>::infinity();
  for (std::size_t other = 1; other < sizes.size(); ++other) {
    if (other != cluster && sizes[other] > 0) {
      between = std::min(between, sums[other][lane] / sizes[other]);
    }
  }
  if (cluster == 0 || std::isinf(between)) return missing_value<double>;
  if (sizes[cluster] == 1) return 0;
  const double within = sums[cluster][lane] / (sizes[cluster] - 1);
  return within == between ? 0 : (between - within) / std::max(within, between);
}

}  // namespace

std::vector<double> compute_silhouette_widths(const Labels& labels, const double* condensed,
                                              const Executor& executor) {
  const std::size_t n = labels.size();
  // Group 0 collects the unlabelled, which spares the inner loops a test.
  std::vector<std::size_t> group(n);
  for (std::size_t i = 0; i < n; ++i) group[i] = static_cast<std::size_t>(labels[i]) + 1;
  std::vector<double> sizes(*std::max_element(group.begin(), group.end()) + 1, 0);
  for (const std::size_t cluster : group) ++sizes[cluster];

  std::vector<double> widths(n);
  std::vector<Matrix<double>> workspaces(executor.worker_count());
  executor.parallel_blocks(n, 256, [&](std::size_t first, std::size_t count, std::size_t worker) {
    Matrix<double>& sums = workspaces[worker];
    sums.assign(sizes.size(), count);
    const std::size_t last = first + count;
    const View<double> totals = sums.view();
    for_each_pair(condensed, n, {0, last}, {first, last},
                  [&](std::size_t i, std::size_t j, double distance) {
                    totals[group[i]][j - first] += distance;
                  });
    for_each_pair(condensed, n, {first, last}, {first, n},
                  [&](std::size_t i, std::size_t j, double distance) {
                    totals[group[j]][i - first] += distance;
                  });
    for (std::size_t i = first; i < last; ++i) {
      widths[i] = compute_width(sums, i - first, group[i], sizes);
    }
  });
  return widths;
}

}  // namespace phenostrata
