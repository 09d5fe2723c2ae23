#include "metrics/agreement.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace phenostrata {
namespace {

std::size_t count_labels(const Labels& labels) {
  std::int32_t max_label = no_label;
  for (const std::int32_t label : labels) max_label = std::max(max_label, label);
  return max_label < 0 ? 0 : static_cast<std::size_t>(max_label) + 1;
}

double count_pairs(double count) { return count * (count - 1) / 2; }

double count_pairs_within(const std::vector<double>& counts) {
  double total = 0;
  for (const double count : counts) total += count_pairs(count);
  return total;
}

}  // namespace

void Contingency::reset(std::size_t x_label_count, std::size_t y_label_count) {
  x_totals_.assign(x_label_count, 0);
  y_totals_.assign(y_label_count, 0);
  cells_.clear();
  total_ = 0;
}

void Contingency::add(const Cell& cell) {
  cells_.push_back(cell);
  x_totals_[cell.x] += cell.count;
  y_totals_[cell.y] += cell.count;
  total_ += cell.count;
}

void Contingency::set_counts(View<const double> counts) {
  reset(counts.rows, counts.cols);
  for (std::size_t x = 0; x < counts.rows; ++x) {
    for (std::size_t y = 0; y < counts.cols; ++y) add({x, y, counts[x][y]});
  }
}

void Contingency::count(const Labels& x, const Labels& y) {
  reset(count_labels(x), count_labels(y));
  const std::size_t width = y_totals_.size();
  const auto for_each_key = [&](const auto& visit) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (x[i] < 0 || y[i] < 0) continue;
      visit(static_cast<std::uint64_t>(x[i]) * width + static_cast<std::uint64_t>(y[i]));
    }
  };
  const auto add_cell = [&](std::uint64_t key, std::uint64_t count) {
    add({key / width, key % width, static_cast<double>(count)});
  };

  const std::uint64_t cell_count = std::uint64_t{x_totals_.size()} * width;
  if (cell_count <= 4 * x.size()) {
    scratch_.assign(cell_count, 0);
    for_each_key([&](std::uint64_t key) { ++scratch_[key]; });
    for (std::size_t key = 0; key < cell_count; ++key) {
      if (scratch_[key] > 0) add_cell(key, scratch_[key]);
    }
    return;
  }
  scratch_.clear();
  for_each_key([&](std::uint64_t key) { scratch_.push_back(key); });
  std::sort(scratch_.begin(), scratch_.end());
  for (auto run = scratch_.begin(); run != scratch_.end();) {
    const auto next = std::upper_bound(run, scratch_.end(), *run);
    add_cell(*run, static_cast<std::uint64_t>(next - run));
    run = next;
  }
}

double Contingency::compute_adjusted_rand() const {
  double joint_pairs = 0;
  for (const Cell& cell : cells_) joint_pairs += count_pairs(cell.count);
  const double x_pairs = count_pairs_within(x_totals_);
  const double y_pairs = count_pairs_within(y_totals_);
  if (joint_pairs == x_pairs && joint_pairs == y_pairs) return 1;
  const double expected = x_pairs * y_pairs / count_pairs(total_);
  return (joint_pairs - expected) / ((x_pairs + y_pairs) / 2 - expected);
}

double Contingency::compute_purity() const {
  std::vector<double> modal_counts(x_totals_.size(), 0);
  for (const Cell& cell : cells_) modal_counts[cell.x] = std::max(modal_counts[cell.x], cell.count);
  return std::accumulate(modal_counts.begin(), modal_counts.end(), 0.0) / total_;
}

double Contingency::compute_weighted_kappa(const std::vector<double>& positions, int power) const {
  const auto compute_cost = [&](std::size_t x, std::size_t y) {
    return std::pow(std::abs(positions[x] - positions[y]), power);
  };
  double observed = 0;
  for (const Cell& cell : cells_) observed += cell.count * compute_cost(cell.x, cell.y);
  if (observed == 0) return 1;
  double expected = 0;
  for (std::size_t x = 0; x < x_totals_.size(); ++x) {
    for (std::size_t y = 0; y < y_totals_.size(); ++y) {
      expected += x_totals_[x] * y_totals_[y] * compute_cost(x, y) / total_;
    }
  }
  return 1 - observed / expected;
}

}  // namespace phenostrata
