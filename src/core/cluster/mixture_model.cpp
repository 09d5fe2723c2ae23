#include "cluster/mixture_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/accumulate.h"
#include "base/pack_math.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

constexpr double two_pi = 6.283185307179586;
// Clamps a new value, in units of the column's range, so that its square cannot overflow.
constexpr double max_scaled_value = 1e6;

struct LogDensity {
  StridedView<float> mean, half_precision, log_normaliser;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t component, std::size_t dim, const P& x) const {
    const P difference = x - mean(component, dim);
    return if_observed(x, log_normaliser(component, dim) -
                              difference * difference * half_precision(component, dim));
  }
};

// Turns log-densities into memberships, and returns the log-likelihood.
struct Normalise {
  template <int Bytes>
  PHENOSTRATA_INLINE static double run(View<float> scores, const float* log_proportions) {
    using F = Floats<Bytes>;
    double log_likelihood = 0;
    for (std::size_t i = 0; i < scores.cols; i += F::lanes) {
      F maximum = -std::numeric_limits<float>::infinity();
      for (std::size_t c = 0; c < scores.rows; ++c) {
        F(log_proportions[c]).add_to(scores[c] + i);
        maximum = max(F::load(scores[c] + i), maximum);
      }
      F total = 0.0F;
      for (std::size_t c = 0; c < scores.rows; ++c) {
        const F density = compute_bounded_exp(F::load(scores[c] + i) - maximum);
        density.store(scores[c] + i);
        total += density;
      }
      const F inverse_total = 1.0F / total;
      for (std::size_t c = 0; c < scores.rows; ++c) {
        (F::load(scores[c] + i) * inverse_total).store(scores[c] + i);
      }
      std::array<float, F::lanes> maxima;
      std::array<float, F::lanes> totals;
      maximum.store(maxima.data());
      total.store(totals.data());
      double product = 1;  // Totals lie between 1 and k, so one logarithm serves a pack.
      for (std::size_t lane = 0; lane < std::min(F::lanes, scores.cols - i); ++lane) {
        log_likelihood += maxima[lane];
        product *= totals[lane];
      }
      log_likelihood += std::log(product);
    }
    return log_likelihood;
  }
};

bool is_multinomial(const Column& column, Family family) {
  return family == Family::latent_class && column.type != ColumnType::continuous;
}

}  // namespace

void MixtureFeatures::load(const Table& table, Family family) {
  gaussian_weights.clear();
  indicator_weights.clear();
  resolutions.clear();
  for (const Column& column : *table.schema) {
    const auto weight = static_cast<float>(column.weight);
    if (is_multinomial(column, family)) {
      indicator_weights.insert(indicator_weights.end(), column.levels.size(), weight);
    } else if (column.type == ColumnType::nominal) {
      gaussian_weights.insert(gaussian_weights.end(), column.levels.size(), weight);
      resolutions.resize(gaussian_weights.size(), 1);
    } else {
      gaussian_weights.push_back(weight);
      resolutions.push_back(column.resolution / column.get_range());
    }
  }
  gaussian.assign(gaussian_weights.size(), table.rows);
  indicators.assign(indicator_weights.size(), table.rows);
  for (std::size_t col = 0, dim = 0, level = 0; col < table.cols(); ++col) {
    const Column& column = table.column(col);
    const double* cells = table.cells[col];
    const std::size_t level_count = column.levels.size();
    if (is_multinomial(column, family)) {
      write_indicators(column, cells, 1.0F, 0.0F, indicators.view().row_range(level, level_count));
      level += level_count;
    } else if (column.type == ColumnType::nominal) {
      write_indicators(column, cells, 1.0F, missing_value<float>,
                       gaussian.view().row_range(dim, level_count));
      dim += level_count;
    } else {
      std::transform(cells, cells + table.rows, gaussian[dim++], [&](double x) {
        return static_cast<float>(
            std::clamp(column.scale_value(x), -max_scaled_value, max_scaled_value));
      });
    }
  }
}

void MixtureScorer::prepare(const MixtureModel& model, const MixtureFeatures& features) {
  const std::size_t k = model.component_count();
  const std::size_t dimension_count = features.gaussian.rows();
  for (Matrix<float>* part : {&means_, &half_precisions_, &log_normalisers_}) {
    part->reshape(k, dimension_count);
  }
  log_probabilities_.reshape(k, features.indicators.rows());
  log_proportions_.resize(k);
  const auto compute_log = [](double x) { return std::log(static_cast<float>(x)); };
  for (std::size_t c = 0; c < k; ++c) {
    log_proportions_[c] = compute_log(model.proportions[c]);
    for (std::size_t d = 0; d < dimension_count; ++d) {
      const float half_weight = features.gaussian_weights[d] / 2;
      means_[c][d] = static_cast<float>(model.means[c][d]);
      half_precisions_[c][d] = half_weight / static_cast<float>(model.variances[c][d]);
      log_normalisers_[c][d] = -half_weight * compute_log(two_pi * model.variances[c][d]);
    }
    for (std::size_t level = 0; level < log_probabilities_.cols(); ++level) {
      log_probabilities_[c][level] =
          features.indicator_weights[level] * compute_log(model.probabilities[c][level]);
    }
  }
}

double MixtureScorer::compute_memberships(const MixtureFeatures& features, std::size_t first,
                                          View<float> out) const {
  accumulate<float>(
      LogDensity{view_by_row(means_.const_view()), view_by_row(half_precisions_.const_view()),
                 view_by_row(log_normalisers_.const_view())},
      features.gaussian.const_view().col_range(first, out.cols), out);
  if (features.indicators.rows() > 0) {
    multiply<float>(view_by_row(log_probabilities_.const_view()),
                    features.indicators.const_view().col_range(first, out.cols), out,
                    WriteMode::accumulate);
  }
  return normalise_memberships(out, log_proportions_.data());
}

double normalise_memberships(View<float> log_densities, const float* log_proportions) {
  return dispatch<Normalise>(log_densities, log_proportions);
}

Memberships predict_mixture(const MixtureModel& model, Family family, const Table& table,
                            const Executor& executor) {
  constexpr std::size_t block_size = 512;
  Memberships result{Matrix<float>(model.component_count(), table.rows), 0};
  std::vector<MixtureFeatures> features(executor.worker_count());
  features[0].load(table.row_range(0, 0), family);
  MixtureScorer scorer;
  scorer.prepare(model, features[0]);
  std::vector<double> log_likelihoods(table.rows / block_size + 1, 0);
  executor.parallel_blocks(
      table.rows, block_size, [&](std::size_t first, std::size_t count, std::size_t worker) {
        features[worker].load(table.row_range(first, count), family);
        log_likelihoods[first / block_size] = scorer.compute_memberships(
            features[worker], 0, result.probabilities.view().col_range(first, count));
      });
  result.log_likelihood = std::accumulate(log_likelihoods.begin(), log_likelihoods.end(), 0.0);
  return result;
}

void assign_argmax_labels(View<const float> memberships, Labels& labels) {
  labels.resize(memberships.cols);
  for (std::size_t i = 0; i < memberships.cols; ++i) {
    std::size_t best = 0;
    for (std::size_t c = 1; c < memberships.rows; ++c) {
      best = memberships[c][i] > memberships[best][i] ? c : best;
    }
    labels[i] = static_cast<std::int32_t>(best);
  }
}

}  // namespace phenostrata
