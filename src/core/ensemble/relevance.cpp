#include "ensemble/relevance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/axes.h"
#include "base/products.h"
#include "ensemble/separation.h"

namespace phenostrata {
namespace {

constexpr std::size_t max_partner_count = 2000;  // Keeps the time linear in a wider table.
constexpr std::size_t max_component_count = 8;
constexpr std::size_t block_size = 64;

// Standardises the observed values, and sets the missing ones to 0.
template <class Transform>
void write_standardised(const double* cells, const Transform& transform, View<double> row) {
  double mean = 0;
  double count = 0;
  for (std::size_t i = 0; i < row.cols; ++i) {
    if (!std::isnan(cells[i])) mean += (transform(cells[i]) - mean) / ++count;
  }
  for (std::size_t i = 0; i < row.cols; ++i) {
    row[0][i] = std::isnan(cells[i]) ? 0 : transform(cells[i]) - mean;
  }
  standardise_rows(row);
}

void measure_pairs(const Table& scores, const Labels& blocks, const Matrix<double>& linear,
                   const Executor& executor, Relevance& relevance) {
  const std::size_t p = scores.cols();
  const std::size_t partner_count = std::min(p, max_partner_count);
  Matrix<float> terms(2 * p, scores.rows);
  Matrix<double> absolute_values(1, scores.rows);
  for (std::size_t col = 0; col < p; ++col) {
    std::copy_n(linear[col], scores.rows, terms[2 * col]);
    if (scores.column(col).noise > 0) continue;
    write_standardised(
        scores.cells[col], [](double x) { return std::min(std::abs(x), 2.0); },
        absolute_values.view());
    std::copy_n(absolute_values[0], scores.rows, terms[2 * col + 1]);
  }
  relevance.comparison_count = 4 * partner_count;
  relevance.pair_r_squared.assign(p, 0);
  std::vector<Matrix<float>> products(executor.worker_count());
  executor.parallel_blocks(
      p, block_size, [&](std::size_t first, std::size_t count, std::size_t worker) {
        const std::size_t first_partner =
            std::min(first - std::min(first, partner_count / 2), p - partner_count);
        products[worker].reshape(2 * count, 2 * partner_count);
        compute_dot_products(terms.const_view().row_range(2 * first, 2 * count),
                             terms.const_view().row_range(2 * first_partner, 2 * partner_count),
                             products[worker].view());
        for (std::size_t row = 0; row < 2 * count; ++row) {
          const std::size_t col = first + row / 2;
          for (std::size_t term = 0; term < 2 * partner_count; ++term) {
            if (blocks[first_partner + term / 2] == blocks[col]) continue;
            const double r = products[worker][row][term] / static_cast<double>(scores.rows);
            relevance.pair_r_squared[col] = std::max(relevance.pair_r_squared[col], r * r);
          }
        }
      });
}

void measure_components(const std::vector<Matrix<double>>& linear, const Labels& blocks,
                        const Executor& executor, Relevance& relevance) {
  const Matrix<double>& columns = linear[0];
  const std::size_t p = columns.rows();
  const std::size_t n = columns.cols();
  const Axes axes = compute_leading_axes(linear, max_component_count, executor);
  const Matrix<double> components = axes.project(columns);
  relevance.component_r_squared.assign(p, 0);
  std::vector<double> residuals(n);
  for (std::size_t a = 0; a < axes.variances.size(); ++a) {
    if (axes.variances[a] <= compute_noise_edge(p, n)) break;
    executor.throw_if_cancelled();
    ++relevance.component_count;
    for (std::size_t first = 0, last = 0; first < p; first = last) {
      std::copy_n(components[a], n, residuals.begin());
      for (; last < p && blocks[last] == blocks[first]; ++last) {
        for (std::size_t i = 0; i < n; ++i) {
          residuals[i] -= axes.directions[last][a] * columns[last][i];
        }
      }
      const double squares =
          std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 1e-9);
      for (std::size_t col = first; col < last; ++col) {
        const double product =
            std::inner_product(residuals.begin(), residuals.end(), columns[col], 0.0);
        relevance.component_r_squared[col] +=
            product * product / (squares * static_cast<double>(n));
      }
    }
  }
}

double measure_trough(const double* cells, std::size_t rows, Separation& separation) {
  std::vector<double> values;
  std::copy_if(cells, cells + rows, std::back_inserter(values),
               [](double x) { return !std::isnan(x); });
  if (values.size() < 2) return untestable_z;
  std::sort(values.begin(), values.end());
  Labels labels(values.size(), 1);
  std::fill_n(labels.begin(), find_best_split(values), 0);
  Matrix<float> component(1, values.size());
  std::copy(values.begin(), values.end(), component[0]);
  // Rounded measurements repeat, and the spaces between their values are no troughs.
  const auto distinct_count =
      static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
  const Matrix<double> noise(1, 1, 1e-4 + 9 / (distinct_count * distinct_count));
  separation.measure({component.const_view(), noise.const_view()}, labels);
  return separation.find_min_z();
}

}  // namespace

std::size_t find_best_split(const std::vector<double>& values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  std::size_t best = 1;
  double max_between = 0;
  double sum = 0;
  for (std::size_t count = 1; count < values.size(); ++count) {
    sum += values[count - 1] - mean;
    const double between =
        sum * sum / (static_cast<double>(count) * (n - static_cast<double>(count)));
    if (between > max_between) std::tie(max_between, best) = std::pair(between, count);
  }
  return best;
}

Relevance measure_relevance(const Table& scores, const Labels& blocks, const Executor& executor) {
  std::vector<Matrix<double>> linear(1, Matrix<double>(scores.cols(), scores.rows));
  for (std::size_t col = 0; col < scores.cols(); ++col) {
    write_standardised(
        scores.cells[col], [](double x) { return x; }, linear[0].view().row_range(col, 1));
  }
  Relevance relevance;
  measure_pairs(scores, blocks, linear[0], executor, relevance);
  measure_components(linear, blocks, executor, relevance);
  relevance.trough_z.assign(scores.cols(), untestable_z);
  std::vector<Separation> separations(executor.worker_count());
  executor.parallel_for(scores.cols(), [&](std::size_t col, std::size_t worker) {
    if (scores.column(col).noise > 0) return;
    relevance.trough_z[col] = measure_trough(scores.cells[col], scores.rows, separations[worker]);
  });
  return relevance;
}

}  // namespace phenostrata
