#include "lowrank/knn.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

#include "distance/points.h"

namespace phenostrata {
namespace {

constexpr std::size_t rows_per_task = 32;

// `values` come nearest first, and the nearer wins a tie.
double compute_median_or_mode(const Column& column, const std::vector<double>& values) {
  if (values.empty()) return missing_value<double>;
  const auto compute_loss = [&](double candidate) {
    double total = 0;
    for (const double value : values) {
      total += column.type == ColumnType::nominal ? static_cast<double>(value != candidate)
                                                  : std::abs(value - candidate);
    }
    return total;
  };
  return *std::min_element(values.begin(), values.end(),
                           [&](double a, double b) { return compute_loss(a) < compute_loss(b); });
}

// Visits the donors from the nearest, only until each of a row's missing values has enough of them.
class DonorSearch {
 public:
  void run(const Table& table, std::size_t row, const Matrix<double>& donors,
           const float* donor_distances, const std::vector<std::size_t>& target_counts,
           ImputedValues& out) {
    missing_columns_.clear();
    donor_values_.resize(table.cols());
    for (std::size_t col = 0; col < table.cols(); ++col) {
      if (!std::isnan(table.cells[col][row])) continue;
      missing_columns_.push_back(col);
      donor_values_[col].clear();
    }
    queue_.resize(donors.rows());
    for (std::size_t d = 0; d < queue_.size(); ++d) {
      queue_[d] = {donor_distances[d], static_cast<std::uint32_t>(d)};
    }
    std::make_heap(queue_.begin(), queue_.end(), std::greater<>());
    pending_columns_ = missing_columns_;
    for (auto end = queue_.end(); !pending_columns_.empty() && end != queue_.begin(); --end) {
      std::pop_heap(queue_.begin(), end, std::greater<>());
      const double* observations = donors[(end - 1)->second];
      const auto has_enough_donors = [&](std::size_t col) {
        if (!std::isnan(observations[col])) donor_values_[col].push_back(observations[col]);
        return donor_values_[col].size() >= target_counts[col];
      };
      pending_columns_.erase(
          std::remove_if(pending_columns_.begin(), pending_columns_.end(), has_enough_donors),
          pending_columns_.end());
    }
    for (const std::size_t col : missing_columns_) {
      out[col].push_back(compute_median_or_mode(table.column(col), donor_values_[col]));
    }
  }

  Matrix<float> distances, scratch;

 private:
  std::vector<std::size_t> missing_columns_, pending_columns_;
  std::vector<std::vector<double>> donor_values_;
  std::vector<std::pair<float, std::uint32_t>> queue_;
};

}  // namespace

ImputedValues impute_knn(const Table& table, const Table& donors, std::size_t k,
                         const Executor& executor) {
  Points<float> donor_points;
  donor_points.load(donors, Metric::gower);
  Matrix<double> by_donor(donors.rows, donors.cols());
  std::vector<std::size_t> target_counts(donors.cols(), 0);
  for (std::size_t col = 0; col < donors.cols(); ++col) {
    for (std::size_t d = 0; d < donors.rows; ++d) {
      by_donor[d][col] = donors.cells[col][d];
      if (!std::isnan(by_donor[d][col]) && target_counts[col] < k) ++target_counts[col];
    }
  }
  const std::vector<std::size_t> rows = find_incomplete_rows(table);
  TableBuffer incomplete_rows;
  incomplete_rows.gather(table, rows);
  Points<float> points;
  points.load(incomplete_rows.table(), Metric::gower);

  std::vector<ImputedValues> by_task(rows.size() / rows_per_task + 1, ImputedValues(table.cols()));
  std::vector<DonorSearch> searches(executor.worker_count());
  executor.expect_steps(by_task.size());
  executor.parallel_blocks(
      rows.size(), rows_per_task, [&](std::size_t first, std::size_t count, auto worker) {
        DonorSearch& search = searches[worker];
        search.distances.reshape(count, donors.rows);
        donor_points.compute_distances(points.get_origins(first), 0, search.distances.view(),
                                       search.scratch);
        for (std::size_t i = 0; i < count; ++i) {
          search.run(table, rows[first + i], by_donor, search.distances[i], target_counts,
                     by_task[first / rows_per_task]);
        }
        executor.finish_step();
      });
  return concatenate_blocks(by_task);
}

}  // namespace phenostrata
