#include "select/feature_statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace phenostrata {
namespace {

// The ranks' weight in a scale, which makes it strictly increasing.
constexpr double rank_weight = 0.05;
// A scale keeps only the points on either side of each such step, and so few patients' values.
constexpr double scale_step_count = 32;

Scale downsample_scale(const Scale& full) {
  const auto step = [&](std::size_t i) {
    return std::floor(full.scaled_values[i] * scale_step_count);
  };
  const std::size_t last = full.values.size() - 1;
  Scale downsampled;
  for (std::size_t i = 0; i <= last; ++i) {
    if (i > 0 && i < last && step(i - 1) == step(i + 1)) continue;
    downsampled.values.push_back(full.values[i]);
    downsampled.scaled_values.push_back(full.scaled_values[i]);
  }
  return downsampled;
}

}  // namespace

double Scale::operator()(double value) const {
  if (values.empty() || std::isnan(value)) return value;
  if (value <= values.front()) return scaled_values.front();
  if (value >= values.back()) return scaled_values.back();
  const auto above = static_cast<std::size_t>(
      std::upper_bound(values.begin(), values.end(), value) - values.begin());
  const double fraction = (value - values[above - 1]) / (values[above] - values[above - 1]);
  return scaled_values[above - 1] + fraction * (scaled_values[above] - scaled_values[above - 1]);
}

void FeatureStatistics::load_feature(const Table& table, std::size_t feature) {
  is_nominal_ = table.column(feature).type == ColumnType::nominal;
  observed_.clear();
  class_sizes_.assign(sample_->class_count(), 0);
  for (std::size_t c = 0; c < sample_->class_count(); ++c) {
    for (std::size_t i = sample_->starts[c]; i < sample_->starts[c + 1]; ++i) {
      const double value = table.cells[feature][sample_->rows[i]];
      if (std::isnan(value)) continue;
      observed_.emplace_back(value, c);
      ++class_sizes_[c];
    }
  }
  std::sort(observed_.begin(), observed_.end());
  separations_.assign(sample_->class_count(), 0);
  if (observed_.empty() || find_end_of_ties(0) == observed_.size()) return;
  is_nominal_ ? compute_level_separations() : compute_rank_separations();
  const double observed_fraction =
      static_cast<double>(observed_.size()) / static_cast<double>(sample_->rows.size());
  for (double& separation : separations_) {
    separation = std::max(separation, 0.0) * observed_fraction;
  }
}

std::size_t FeatureStatistics::find_end_of_ties(std::size_t first) const {
  std::size_t end = first + 1;
  while (end < observed_.size() && observed_[end].first == observed_[first].first) ++end;
  return end;
}

// The squared correlation between being in class `c` and being among `count` subjects, of whom
// `class_count` are in that class.
double FeatureStatistics::compute_phi_squared(double class_count, double count,
                                              std::size_t c) const {
  const auto n = static_cast<double>(observed_.size());
  const double size = class_sizes_[c];
  const double denominator = count * (n - count) * size * (n - size);
  const double excess = class_count * n - count * size;
  return denominator > 0 ? excess * excess / denominator : 0;
}

void FeatureStatistics::compute_rank_separations() {
  const auto n = static_cast<double>(observed_.size());
  double squares = 0;
  for (std::size_t first = 0, end = 0; first < observed_.size(); first = end) {
    end = find_end_of_ties(first);
    const double centred_rank = (static_cast<double>(first + end) - n) / 2;
    squares += centred_rank * centred_rank * static_cast<double>(end - first);
    for (std::size_t i = first; i < end; ++i) separations_[observed_[i].second] += centred_rank;
  }
  for (std::size_t c = 0; c < separations_.size(); ++c) {
    const double denominator = squares * class_sizes_[c] * (1 - class_sizes_[c] / n);
    separations_[c] = denominator > 0 ? separations_[c] * separations_[c] / denominator : 0;
  }
}

// Each level past the second adds 1 / n by chance, which is taken off.
void FeatureStatistics::compute_level_separations() {
  const auto n = static_cast<double>(observed_.size());
  std::fill(separations_.begin(), separations_.end(), 2 / n);
  for (std::size_t first = 0, end = 0; first < observed_.size(); first = end) {
    end = find_end_of_ties(first);
    level_counts_.assign(separations_.size(), 0);
    for (std::size_t i = first; i < end; ++i) ++level_counts_[observed_[i].second];
    const auto count = static_cast<double>(end - first);
    for (std::size_t c = 0; c < separations_.size(); ++c) {
      separations_[c] += compute_phi_squared(level_counts_[c], count, c) * (1 - count / n) - 1 / n;
    }
  }
}

double FeatureStatistics::compute_strength() const {
  const auto n = static_cast<double>(sample_->rows.size());
  double total = 0;
  for (std::size_t c = 0; c < separations_.size(); ++c) {
    total += separations_[c] * (1 - static_cast<double>(sample_->get_class_size(c)) / n);
  }
  return total;
}

Scale FeatureStatistics::compute_scale() const {
  if (is_nominal_) return {};
  if (observed_.empty()) return {{0}, {0}};
  const auto n = static_cast<double>(observed_.size());
  Scale scale;
  std::vector<double> ranks;
  std::vector<double> counts_below(class_sizes_.size(), 0);
  double cumulative_score = 0;
  for (std::size_t first = 0, end = 0; first < observed_.size(); first = end) {
    end = find_end_of_ties(first);
    const double rank = static_cast<double>(first + end) / 2;
    // Each class's F statistic for a cut below this value, kept finite where the cut is perfect.
    for (std::size_t c = 0; c < counts_below.size() && first > 0; ++c) {
      const double explained = compute_phi_squared(counts_below[c], static_cast<double>(first), c);
      cumulative_score +=
          explained / (1 - explained + 0.1 / n) * (1 - class_sizes_[c] / n) * (rank - ranks.back());
    }
    for (std::size_t i = first; i < end; ++i) ++counts_below[observed_[i].second];
    ranks.push_back(rank);
    scale.values.push_back(observed_[first].first);
    scale.scaled_values.push_back(cumulative_score);
  }
  if (ranks.size() == 1) return scale;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const double rank_score = (ranks[i] - ranks.front()) / (ranks.back() - ranks.front());
    const double fitted_score =
        cumulative_score > 0 ? scale.scaled_values[i] / cumulative_score : rank_score;
    scale.scaled_values[i] = fitted_score + rank_weight * (rank_score - fitted_score);
  }
  return downsample_scale(scale);
}

}  // namespace phenostrata
