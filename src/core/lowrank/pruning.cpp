#include "lowrank/pruning.h"

#include <cmath>
#include <utility>

namespace phenostrata {
namespace {

// The root of the summed squares of the correlations that a dimension adds between columns.
constexpr double min_correlation = 0.05;
constexpr double logistic_information = 0.25;  // One response's approximate information on x . w.
constexpr double min_log_scale_deviation =
    0.07;  // The deviation of its logarithm between subjects.

}  // namespace

std::vector<std::size_t> find_shared_dimensions(const FactorModel& model) {
  std::vector<std::size_t> retained;
  for (std::size_t a = 0; a < model.loadings.rank(); ++a) {
    const float* loading = model.loadings.means[a];
    double cumulative = 0;
    double between = 0;
    for (const Item& item : model.items) {
      double strength = 0;
      for (std::size_t c = 0; c < item.width(); ++c) strength += std::pow(*loading++, 2);
      strength *=
          item.likelihood == Likelihood::gaussian ? 1 / item.noise_variance : logistic_information;
      between += strength * cumulative;
      cumulative += strength;
    }
    if (between > min_correlation * min_correlation) retained.push_back(a);
  }
  return retained;
}

std::vector<std::size_t> drop_unused_response_styles(FactorModel& model) {
  Gaussians& loadings = model.loadings;
  std::vector<std::size_t> retained;
  std::size_t next = 0;
  for (Item& item : model.items) {
    const std::size_t first = std::exchange(next, next + item.width());
    double variance = 0;
    for (std::size_t a = 0; a < loadings.rank(); ++a) {
      variance += std::pow(loadings.means[a][next - 1], 2);
    }
    if (variance < min_log_scale_deviation * min_log_scale_deviation) {
      item.pivot = missing_value<double>;
    }
    for (std::size_t c = 0; c < item.width(); ++c) retained.push_back(first + c);
  }
  loadings = {select_columns(loadings.means, retained),
              select_columns(loadings.covariances, retained)};
  return retained;
}

}  // namespace phenostrata
