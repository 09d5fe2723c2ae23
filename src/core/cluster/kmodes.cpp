#include "cluster/kmodes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cluster/restarts.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

struct KModesInput {
  const Table& table;
  const std::vector<double>& counts;
  Points<float> points;
  std::vector<float> overall_modes;  // Replaces a seed's missing values.
};

// The modal code of a column in each cluster. A cluster with no observed value keeps its entry.
void update_modes(const KModesInput& input, std::size_t col, const Labels& labels,
                  Matrix<double>& code_counts, Matrix<float>& modes) {
  code_counts.assign(modes.rows(), static_cast<std::size_t>(input.table.column(col).upper) + 1);
  const float* codes = input.points.coordinates()[col];
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (std::isnan(codes[i])) continue;
    code_counts[static_cast<std::size_t>(labels[i])][static_cast<std::uint32_t>(codes[i])] +=
        input.counts[i];
  }
  for (std::size_t c = 0; c < modes.rows(); ++c) {
    const double* max_count = std::max_element(code_counts[c], code_counts[c] + code_counts.cols());
    if (*max_count > code_counts[c][static_cast<std::size_t>(modes[c][col])]) {
      modes[c][col] = static_cast<float>(max_count - code_counts[c]);
    }
  }
}

struct KModes {
  Matrix<float> modes, distances, scratch;
  Matrix<double> code_counts;
  Labels labels;
  std::vector<float> nearest;
  std::vector<double> seeding_weights;

  // Assigns every row to the nearest of the first `k` modes, and returns the cost.
  double assign(const KModesInput& input, std::size_t k) {
    const std::size_t n = input.table.rows;
    distances.reshape(k, n);
    input.points.compute_distances({view_by_row(modes.const_view()), false}, 0, distances.view(),
                                   scratch);
    labels.assign(n, 0);
    nearest.assign(distances[0], distances[0] + n);
    for (std::size_t c = 1; c < k; ++c) {
      for (std::size_t i = 0; i < n; ++i) {
        labels[i] = distances[c][i] < nearest[i] ? static_cast<std::int32_t>(c) : labels[i];
        nearest[i] = std::min(nearest[i], distances[c][i]);
      }
    }
    return std::inner_product(nearest.begin(), nearest.end(), input.counts.begin(), 0.0);
  }

  // Seeds are frequent rows far from the earlier seeds: the argmax of `seeding_weights` if
  // `is_greedy`, and otherwise a weighted draw.
  double fit(const KModesInput& input, std::size_t k, bool is_greedy, Seed seed,
             const Executor& executor) {
    const std::size_t n = input.table.rows;
    Random random(seed);
    modes.assign(k, input.table.cols());
    seeding_weights = input.counts;
    double cost = 0;
    for (std::size_t c = 0; c < k; ++c) {
      executor.throw_if_cancelled();
      const std::size_t row =
          is_greedy ? static_cast<std::size_t>(
                          std::max_element(seeding_weights.begin(), seeding_weights.end()) -
                          seeding_weights.begin())
                    : random.draw_weighted_index(seeding_weights.data(), n);
      if (seeding_weights[row] == 0) return failed_cost;
      for (std::size_t col = 0; col < modes.cols(); ++col) {
        const float code = input.points.coordinates()[col][row];
        modes[c][col] = std::isnan(code) ? input.overall_modes[col] : code;
      }
      cost = assign(input, c + 1);
      for (std::size_t i = 0; i < n; ++i) seeding_weights[i] = input.counts[i] * nearest[i];
    }
    for (double previous_cost = failed_cost; cost < previous_cost;) {
      previous_cost = cost;
      for (std::size_t col = 0; col < modes.cols(); ++col) {
        executor.throw_if_cancelled();
        update_modes(input, col, labels, code_counts, modes);
      }
      cost = assign(input, k);
    }
    return cost;
  }
};

Matrix<double> sort_modes_by_size(const KModes& fit, const std::vector<double>& counts) {
  const std::size_t k = fit.modes.rows();
  std::vector<double> support(k, 0);
  for (std::size_t c = 0; c < k; ++c) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (fit.distances[c][i] == fit.nearest[i]) support[c] += counts[i];
    }
  }
  std::vector<std::size_t> order(k);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return support[a] > support[b]; });
  return convert_matrix<double>(select_rows(fit.modes, order));
}

}  // namespace

Matrix<double> fit_best_modes(const Table& table, const std::vector<double>& counts, std::size_t k,
                              std::size_t start_count, Seed seed, const Executor& executor) {
  KModesInput input{table, counts, {}, {}};
  input.points.load(table, Metric::gower_sum);
  Matrix<float> overall(1, table.cols());
  Matrix<double> code_counts;
  const Labels single_cluster(table.rows, 0);
  for (std::size_t col = 0; col < table.cols(); ++col) {
    update_modes(input, col, single_cluster, code_counts, overall);
  }
  input.overall_modes.assign(overall[0], overall[0] + table.cols());

  Restarts<KModes> restarts;
  const KModes* best =
      restarts.run_starts(start_count, executor, [&](KModes& search, std::size_t start) {
        return search.fit(input, k, start == 0, seed.child("start", start), executor);
      });
  return best == nullptr ? Matrix<double>() : sort_modes_by_size(*best, counts);
}

}  // namespace phenostrata
