// How a column of the table becomes an item of the factor model.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "lowrank/factor_model.h"

namespace phenostrata {
namespace {

// With more distinct values, an ordered column is modelled through its normal scores.
constexpr std::size_t max_ordinal_levels = 16;
constexpr std::size_t max_knot_count = 512;

// Newton's method. From 0 it approaches the root from one side, so it cannot overshoot.
double compute_normal_quantile(double probability) {
  double z = 0;
  for (double step = 1; std::abs(step) > 1e-7; z += step) {
    const double density = 0.3989422804014327 * std::exp(-z * z / 2);
    step = (probability - std::erfc(-z * std::sqrt(0.5)) / 2) / density;
  }
  return z;
}

double compute_threshold_scale(double log_scale) {
  return std::exp(std::clamp<double>(log_scale, -max_log_scale, max_log_scale));
}

std::size_t count_below(const std::vector<double>& ascending, double value) {
  return static_cast<std::size_t>(std::lower_bound(ascending.begin(), ascending.end(), value) -
                                  ascending.begin());
}

// The distinct values in ascending order, and how many responses lie at or below each.
struct EmpiricalCdf {
  std::vector<double> values, cumulative;

  EmpiricalCdf(const Column& column, const double* cells, std::size_t rows) {
    std::vector<double> observed_values;
    std::copy_if(cells, cells + rows, std::back_inserter(observed_values),
                 [](double cell) { return !std::isnan(cell); });
    if (column.levels.empty()) {
      std::sort(observed_values.begin(), observed_values.end());
      for (std::size_t i = 0; i < observed_values.size(); ++i) {
        if (i + 1 == observed_values.size() || observed_values[i + 1] != observed_values[i]) {
          add(observed_values[i], i + 1);
        }
      }
    } else {
      std::vector<std::size_t> counts(column.levels.size(), 0);
      for (const double cell : observed_values) ++counts[find_nearest_level(column.levels, cell)];
      for (std::size_t level = 0, running_count = 0; level < counts.size(); ++level) {
        if (counts[level] > 0) add(column.levels[level], running_count += counts[level]);
      }
    }
    // A sample of a larger table can lack a sparse column altogether.
    if (values.empty()) add(column.lower, 1);
  }
  void add(double value, std::size_t cumulative_count) {
    values.push_back(value);
    cumulative.push_back(static_cast<double>(cumulative_count));
  }
  [[nodiscard]] double get_proportion_through(std::size_t level) const {
    return cumulative[level] / cumulative.back();
  }
  [[nodiscard]] double get_proportion_before(std::size_t level) const {
    return level == 0 ? 0 : get_proportion_through(level - 1);
  }
};

}  // namespace

float Item::encode_value(double cell) const {
  if (std::isnan(cell)) return missing_value<float>;
  if (likelihood != Likelihood::gaussian) {
    return static_cast<float>(find_nearest_level(values, cell));
  }
  const std::size_t high = std::clamp<std::size_t>(count_below(values, cell), 1, values.size() - 1);
  const double fraction = (cell - values[high - 1]) / (values[high] - values[high - 1]);
  const double score_difference = normal_scores[high] - normal_scores[high - 1];
  return static_cast<float>(normal_scores[high - 1] +
                            std::clamp(fraction, 0.0, 1.0) * score_difference);
}

double Item::get_threshold(std::size_t index, double log_scale) const {
  return has_response_style()
             ? pivot + (offsets[index] - pivot) * compute_threshold_scale(log_scale)
             : offsets[index];
}

double Item::invert_latent(double latent, double log_scale) const {
  if (has_response_style()) latent = pivot + (latent - pivot) / compute_threshold_scale(log_scale);
  if (likelihood == Likelihood::ordinal) return values[count_below(offsets, latent)];
  const double score = latent + offsets[0];
  const std::size_t high =
      std::clamp<std::size_t>(count_below(normal_scores, score), 1, values.size() - 1);
  return values[2 * score > normal_scores[high - 1] + normal_scores[high] ? high : high - 1];
}

double InitialItem::compute_pivot(const std::vector<double>& cuts) const {
  double sum = 0;
  double weight = 0;
  for (std::size_t c = 0; c < cuts.size(); ++c) {
    sum += proportions[c] * (1 - proportions[c]) * cuts[c];
    weight += proportions[c] * (1 - proportions[c]);
  }
  return sum / weight;
}

InitialItem initialise_item(const Column& column, const double* cells, std::size_t rows) {
  const EmpiricalCdf cdf(column, cells, rows);
  const std::size_t level_count = cdf.values.size();
  InitialItem start{{}, {}, cdf.cumulative.back()};
  Item& item = start.item;
  if (column.type == ColumnType::nominal && level_count > 2) {
    item.likelihood = Likelihood::multinomial;
    item.values = cdf.values;
    for (std::size_t level = 0; level < level_count; ++level) {
      item.offsets.push_back(
          std::log(cdf.get_proportion_through(level) - cdf.get_proportion_before(level)));
    }
  } else if (level_count <= max_ordinal_levels) {
    item.values = cdf.values;
    for (std::size_t level = 0; level + 1 < level_count; ++level) {
      const double proportion = cdf.get_proportion_through(level);
      start.proportions.push_back(proportion);
      item.offsets.push_back(1.5 * std::log(proportion / (1 - proportion)));
    }
    if (level_count > 2) item.pivot = start.compute_pivot(item.offsets);
  } else {
    item.likelihood = Likelihood::gaussian;
    const std::size_t knot_count = std::min(level_count, max_knot_count);
    for (std::size_t knot = 0; knot < knot_count; ++knot) {
      const std::size_t level = knot * (level_count - 1) / (knot_count - 1);
      item.values.push_back(cdf.values[level]);
      item.normal_scores.push_back(compute_normal_quantile(
          (cdf.get_proportion_before(level) + cdf.get_proportion_through(level)) / 2));
    }
    item.offsets = {0};
    item.noise_variance = 0.5;
  }
  return start;
}

}  // namespace phenostrata
