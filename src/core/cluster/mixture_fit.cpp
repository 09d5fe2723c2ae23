#include "cluster/mixture_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/accumulate.h"
#include "cluster/kmeans.h"

namespace phenostrata {
namespace {

constexpr std::size_t chunk_size = 512;  // Short enough for single-precision sums.
constexpr double min_variance_ratio = 1e-4;
constexpr double min_variance = 1e-14;

double compute_mean(const float* values, std::size_t count) {
  return std::accumulate(values, values + count, 0.0) / static_cast<double>(count);
}

}  // namespace

void MixtureData::load(const Table& table, Family family) {
  features.load(table, family);
  const std::size_t n = table.rows;
  const std::size_t dimension_count = features.gaussian.rows();
  const std::size_t level_count = features.indicators.rows();
  statistics.assign(n, 2 * dimension_count + level_count + 1);
  centres.resize(dimension_count);
  variance_floors.resize(dimension_count);
  level_proportions.resize(level_count);
  for (std::size_t d = 0; d < dimension_count; ++d) {
    centres[d] = compute_mean(features.gaussian[d], n);
    double squares = 0;
    for (std::size_t i = 0; i < n; ++i) {
      const double centred = features.gaussian[d][i] - centres[d];
      statistics[i][d] = static_cast<float>(centred);
      statistics[i][dimension_count + d] = static_cast<float>(centred * centred);
      squares += centred * centred;
    }
    // A score recorded in steps of h is uncertain by at least the variance of rounding, h^2 / 12.
    variance_floors[d] =
        std::max({features.resolutions[d] * features.resolutions[d] / 12,
                  min_variance_ratio * squares / static_cast<double>(n), min_variance});
  }
  for (std::size_t level = 0; level < level_count; ++level) {
    // Half a subject keeps a level that this sample lacks possible.
    level_proportions[level] =
        std::max(compute_mean(features.indicators[level], n), 0.5 / static_cast<double>(n));
    for (std::size_t i = 0; i < n; ++i) {
      statistics[i][2 * dimension_count + level] = features.indicators[level][i];
    }
  }
  for (std::size_t i = 0; i < n; ++i) statistics[i][2 * dimension_count + level_count] = 1;
}

void MixtureFit::add_statistics(const MixtureData& data, std::size_t first, std::size_t count) {
  multiply<float>(view_by_row(memberships_.const_view().col_range(first, count)),
                  data.statistics.const_view().row_range(first, count), partial_sums_.view());
  for (std::size_t c = 0; c < sums_.rows(); ++c) {
    for (std::size_t s = 0; s < sums_.cols(); ++s) sums_[c][s] += partial_sums_[c][s];
  }
}

void MixtureFit::maximise(const MixtureData& data, double prior_size) {
  const std::size_t k = sums_.rows();
  const std::size_t dimension_count = data.centres.size();
  const auto n = static_cast<double>(data.features.size());
  const auto size = [&](std::size_t c) { return std::max(sums_[c][sums_.cols() - 1], 1e-9); };
  for (std::size_t d = 0; d < dimension_count; ++d) {
    double pooled = 0;
    for (std::size_t c = 0; c < k; ++c) {
      const double offset = sums_[c][d] / size(c);
      model_.means[c][d] = data.centres[d] + offset;
      pooled += model_.variances[c][d] = sums_[c][dimension_count + d] - offset * sums_[c][d];
    }
    const double prior_squares = prior_size * pooled / n;
    for (std::size_t c = 0; c < k; ++c) {
      double& variance = model_.variances[c][d];
      variance =
          std::max((variance + prior_squares) / (size(c) + prior_size), data.variance_floors[d]);
    }
  }
  for (std::size_t c = 0; c < k; ++c) {
    model_.proportions[c] = size(c) / n;
    const double inverse_size = 1 / (size(c) + prior_size);
    for (std::size_t level = 0; level < data.level_proportions.size(); ++level) {
      model_.probabilities[c][level] =
          (sums_[c][2 * dimension_count + level] + prior_size * data.level_proportions[level]) *
          inverse_size;
    }
  }
}

double MixtureFit::fit(const MixtureData& data, const Labels& labels, std::size_t k,
                       const MixtureOptions& options, const Executor& executor) {
  const std::size_t n = data.features.size();
  model_.proportions.resize(k);
  model_.means.reshape(k, data.centres.size());
  model_.variances.reshape(k, data.centres.size());
  model_.probabilities.reshape(k, data.level_proportions.size());
  partial_sums_.reshape(k, data.statistics.cols());
  memberships_.assign(k, n);
  for (std::size_t i = 0; i < n; ++i) memberships_[static_cast<std::size_t>(labels[i])][i] = 1;
  sums_.assign(k, data.statistics.cols());
  for (std::size_t first = 0; first < n; first += chunk_size) {
    add_statistics(data, first, std::min(chunk_size, n - first));
  }

  cost_ = std::numeric_limits<double>::infinity();
  for (std::size_t iteration = 0; iteration <= options.max_iterations; ++iteration) {
    maximise(data, options.prior_size);
    scorer_.prepare(model_, data.features);
    sums_.assign(k, data.statistics.cols());
    const double previous_cost = std::exchange(cost_, 0);
    for (std::size_t first = 0; first < n; first += chunk_size) {
      executor.throw_if_cancelled();
      const std::size_t count = std::min(chunk_size, n - first);
      cost_ -= scorer_.compute_memberships(data.features, first,
                                           memberships_.view().col_range(first, count));
      add_statistics(data, first, count);
    }
    if (std::abs(previous_cost - cost_) < options.tolerance * static_cast<double>(n)) break;
  }
  return cost_;
}

std::optional<MixtureModel> fit_best_mixture(const Table& table, Family family, std::size_t k,
                                             std::size_t start_count, Seed seed,
                                             const Executor& executor) {
  struct Search {
    KMeans kmeans;
    Labels labels;
    MixtureFit mixture;
  };
  DensePoints points;
  points.load(table);
  MixtureData data;
  data.load(table, family);
  Restarts<Search> restarts;
  const Search* best =
      restarts.run_starts(start_count, executor, [&](Search& search, std::size_t start) {
        const double cost = search.kmeans.fit(points, k, seed.child("start", start), executor);
        if (cost == failed_cost) return cost;
        search.kmeans.copy_labels(search.labels);
        return search.mixture.fit(data, search.labels, k, {}, executor);
      });
  if (best == nullptr) return std::nullopt;
  return best->mixture.model();
}

}  // namespace phenostrata
