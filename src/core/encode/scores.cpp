#include "encode/scores.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/eigen.h"
#include "base/table.h"

namespace phenostrata {
namespace {

constexpr double max_deviate = 8;  // Stands for infinity: the normal tail past it is under 1e-15.
constexpr double coefficient_precision = 0.25;  // A weak prior keeps separated data finite.
constexpr std::size_t max_newton_steps = 30;

// A standard normal variable between two bounds.
struct Interval {
  double lower, upper, lower_density, upper_density;  // Densities over the interval's probability.

  Interval(const std::vector<double>& thresholds, std::size_t level, double predictor) {
    lower = level == 0
                ? -max_deviate
                : std::clamp(thresholds[level - 1] - predictor, -max_deviate, max_deviate - 1);
    upper = level == thresholds.size()
                ? max_deviate
                : std::clamp(thresholds[level] - predictor, lower + 1e-6, max_deviate);
    // erfc() is accurate in the upper tail, so an interval below 0 is reflected.
    const double sign = lower + upper < 0 ? -1 : 1;
    const double probability =
        std::abs(std::erfc(sign * lower * M_SQRT1_2) - std::erfc(sign * upper * M_SQRT1_2)) / 2;
    const double factor = M_2_SQRTPI * M_SQRT1_2 / 2 / probability;
    lower_density = std::exp(-lower * lower / 2) * factor;
    upper_density = std::exp(-upper * upper / 2) * factor;
  }
  [[nodiscard]] double compute_mean() const { return lower_density - upper_density; }
};

double compute_predictor(const std::vector<double>& coefficients, View<const double> design,
                         std::size_t subject) {
  double predictor = 0;
  for (std::size_t term = 0; term < coefficients.size(); ++term) {
    predictor += coefficients[term] * design[term][subject];
  }
  return predictor;
}

double transform_power(double value, double power) {
  if (power == 1) return value;
  value = std::max(value, 0.0);
  return power == 0 ? std::log(value) : std::sqrt(value);
}

}  // namespace

double ScoreSpec::find_level(double value) const {
  if (!(value >= valid_lower && value <= valid_upper)) return missing_value<double>;
  if (!std::isnan(level)) value = value == level ? 1 : 0;
  double index = 0;
  for (const double cut : cuts) index += value > cut ? 1 : 0;
  return index;
}

void ScoreSpec::tabulate_levels() {
  level_scores.clear();
  for (std::size_t index = 0; !cuts.empty() && index <= cuts.size(); ++index) {
    level_scores.push_back(Interval(thresholds, index, 0).compute_mean());
  }
}

void ScoreSpec::score(const double* values, View<const double> design, double* scores,
                      char* is_extreme) const {
  const double margin = (upper - lower) / 4;
  for (std::size_t i = 0; i < design.cols; ++i) {
    const double index = find_level(values[i]);
    const double predictor = compute_predictor(coefficients, design, i);
    bool is_outlier = false;
    if (std::isnan(index)) {
      scores[i] = index;
      is_outlier = !std::isnan(values[i]);
    } else if (cuts.empty()) {
      const double transformed = transform_power(values[i] + shift, power);
      scores[i] = (std::clamp(transformed, lower, upper) - centre - predictor) / scale;
      is_outlier = transformed < lower - margin || transformed > upper + margin;
    } else if (coefficients.empty()) {
      scores[i] = level_scores[static_cast<std::size_t>(index)];
    } else {
      scores[i] = Interval(thresholds, static_cast<std::size_t>(index), predictor).compute_mean();
    }
    if (is_outlier && is_extreme != nullptr) is_extreme[i] = 1;
  }
}

// Newton's method. The log-likelihood is concave in the thresholds and coefficients (Pratt 1981).
void fit_probit(const double* values, View<const double> design, ScoreSpec& spec,
                const Executor& executor) {
  const std::size_t term_count = design.rows;
  const std::size_t size = term_count + spec.thresholds.size();
  spec.coefficients.assign(term_count, 0);
  Matrix<double> information, whitener;
  std::vector<double> step;
  for (std::size_t iteration = 0; iteration < max_newton_steps; ++iteration) {
    executor.throw_if_cancelled();
    information.assign(size, size);
    step.assign(size, 0);
    for (std::size_t a = 0; a < size; ++a) {
      information[a][a] = coefficient_precision;
      if (a < term_count) step[a] = -coefficient_precision * spec.coefficients[a];
    }
    for (std::size_t i = 0; i < design.cols; ++i) {
      const double index = spec.find_level(values[i]);
      if (std::isnan(index)) continue;
      const auto level = static_cast<std::size_t>(index);
      const auto [lower, upper, lower_density, upper_density] =
          Interval(spec.thresholds, level, compute_predictor(spec.coefficients, design, i));
      const double lower_hessian = lower_density * (lower_density - lower);
      const double upper_hessian = upper_density * (upper_density + upper);
      const double cross = -lower_density * upper_density;
      for (std::size_t a = 0; a < term_count; ++a) {
        step[a] += (lower_density - upper_density) * design[a][i];
        const double weighted = (lower_hessian + upper_hessian + 2 * cross) * design[a][i];
        for (std::size_t b = 0; b <= a; ++b) information[a][b] += weighted * design[b][i];
      }
      const auto add_threshold = [&](std::size_t row, double gradient, double hessian) {
        step[row] += gradient;
        information[row][row] += hessian;
        for (std::size_t a = 0; a < term_count; ++a) {
          information[row][a] -= (hessian + cross) * design[a][i];
        }
      };
      const std::size_t row = term_count + level;
      if (level > 0) add_threshold(row - 1, -lower_density, lower_hessian);
      if (row < size) add_threshold(row, upper_density, upper_hessian);
      if (level > 0 && row < size) information[row][row - 1] += cross;
    }
    compute_whitener(information.view(), whitener);
    solve_whitened(whitener, step.data(), step.data());
    // The step is shortened so that no parameter moves by over 1 and no thresholds cross.
    double max_change = 0;
    for (const double change : step) max_change = std::max(max_change, std::abs(change));
    if (!(max_change > 1e-6)) break;
    double fraction = std::min(1.0, 1 / max_change);
    for (std::size_t t = 1; t < spec.thresholds.size(); ++t) {
      const double width_decrease = step[term_count + t - 1] - step[term_count + t];
      const double width = spec.thresholds[t] - spec.thresholds[t - 1];
      if (width_decrease > 0) fraction = std::min(fraction, 0.5 * width / width_decrease);
    }
    for (std::size_t a = 0; a < size; ++a) {
      (a < term_count ? spec.coefficients[a] : spec.thresholds[a - term_count]) +=
          fraction * step[a];
    }
  }
}

}  // namespace phenostrata
