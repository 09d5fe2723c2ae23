#include "ensemble/traits.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "base/accumulate.h"
#include "base/axes.h"
#include "base/eigen.h"

namespace phenostrata {
namespace {

constexpr std::size_t max_trait_count = 8;
constexpr std::size_t density_bin_count = 20;
constexpr std::size_t varimax_sweep_count = 20;

void rotate_rows(Matrix<double>& rows, std::size_t a, std::size_t b, double angle) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  for (std::size_t i = 0; i < rows.cols(); ++i) {
    const double first = rows[a][i];
    rows[a][i] = cosine * first + sine * rows[b][i];
    rows[b][i] = cosine * rows[b][i] - sine * first;
  }
}

// Kaiser (1958): the rotation angle that best separates two rows of loadings.
double compute_varimax_angle(const double* x, const double* y, std::size_t features) {
  double sum_u = 0;
  double sum_v = 0;
  double squares = 0;
  double products = 0;
  for (std::size_t j = 0; j < features; ++j) {
    const double u = x[j] * x[j] - y[j] * y[j];
    const double v = 2 * x[j] * y[j];
    sum_u += u;
    sum_v += v;
    squares += u * u - v * v;
    products += 2 * u * v;
  }
  const auto p = static_cast<double>(features);
  return std::atan2(products - 2 * sum_u * sum_v / p,
                    squares - (sum_u * sum_u - sum_v * sum_v) / p) /
         4;
}

// Pools adjacent values until none is below the one before.
template <class Iterator>
void fit_isotonic_regression(Iterator first, Iterator last) {
  for (Iterator end = first; end != last;) {
    Iterator start = end++;
    double mean = *start;
    while (start != first && *(start - 1) > mean) {
      --start;
      mean += (*start - mean) / static_cast<double>(end - start);
    }
    std::fill(start, end, mean);
  }
}

// A density is unimodal when the steps between its quantiles shrink and then grow. This finds the
// maximum-likelihood such steps (Grenander's estimator, with the mode free), and so removes any
// trough.
void enforce_unimodality(double* sorted, std::size_t n) {
  const std::size_t bin_count = std::min(density_bin_count, n - 1);
  const auto get_bin_edge = [&](std::size_t bin) { return bin * (n - 1) / bin_count; };
  std::vector<double> steps(bin_count);
  for (std::size_t b = 0; b < bin_count; ++b) {
    const double width = sorted[get_bin_edge(b + 1)] - sorted[get_bin_edge(b)];
    steps[b] = std::max(width / static_cast<double>(get_bin_edge(b + 1) - get_bin_edge(b)), 1e-12);
  }
  std::vector<double> best;
  double min_cost = std::numeric_limits<double>::infinity();
  for (std::ptrdiff_t mode = 0; mode <= static_cast<std::ptrdiff_t>(bin_count); ++mode) {
    std::vector<double> trial = steps;
    fit_isotonic_regression(trial.rend() - mode, trial.rend());
    fit_isotonic_regression(trial.begin() + mode, trial.end());
    double cost = 0;
    for (const double step : trial) cost += std::log(step);
    if (cost < min_cost) best = trial;
    min_cost = std::min(cost, min_cost);
  }
  std::adjacent_difference(sorted, sorted + n, sorted);
  for (std::size_t b = 0; b < bin_count; ++b) {
    // A bin that was left alone keeps its own spacing, and with it the shape of a tail.
    if (best[b] != steps[b]) {
      std::fill(sorted + get_bin_edge(b) + 1, sorted + get_bin_edge(b + 1) + 1, best[b]);
    }
  }
  std::partial_sum(sorted, sorted + n, sorted);
}

}  // namespace

Traits estimate_unimodal_traits(const Matrix<double>& features,
                                const Matrix<double>& correlations) {
  const std::size_t p = features.rows();
  const std::size_t n = features.cols();
  const Spectrum spectrum = decompose_symmetric(correlations.const_view());
  const double edge = compute_noise_edge(p, n);
  const auto signal_count = static_cast<std::size_t>(std::count_if(
      spectrum.values.begin(), spectrum.values.end(), [&](double value) { return value > edge; }));
  const std::size_t count =
      spectrum.values[0] > 0
          ? std::min({std::max<std::size_t>(signal_count, 1), max_trait_count, n / 4})
          : 0;

  Traits traits{Matrix<double>(count, p), Matrix<double>(count, n)};
  Matrix<double> loadings(count, p);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t j = 0; j < p; ++j) {
      traits.directions[a][j] = spectrum.vectors[a][j];
      loadings[a][j] = spectrum.vectors[a][j] * std::sqrt(spectrum.values[a]);
    }
  }
  multiply<double>(view_by_row(traits.directions.const_view()), features.const_view(),
                   traits.scores.view());
  standardise_rows(traits.scores.view());
  for (std::size_t sweep = 0; sweep < varimax_sweep_count; ++sweep) {
    for (std::size_t a = 1; a < count; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const double angle = compute_varimax_angle(loadings[a], loadings[b], p);
        for (auto* rows : {&loadings, &traits.directions, &traits.scores}) {
          rotate_rows(*rows, a, b, angle);
        }
      }
    }
  }
  for (std::size_t a = 0; a < count; ++a) {
    std::sort(traits.scores[a], traits.scores[a] + n);
    enforce_unimodality(traits.scores[a], n);
  }
  standardise_rows(traits.scores.view());
  return traits;
}

}  // namespace phenostrata
