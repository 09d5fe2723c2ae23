// Single passes over columns of doubles.
#include <Rcpp/Lightest>
#include <algorithm>
#include <cmath>
#include <vector>

#include "base/column.h"
#include "base/distinct.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

Cells as_cells(SEXP column) {
  if (TYPEOF(column) != REALSXP) Rcpp::stop("The table is not encoded.");
  return {REAL_RO(column), static_cast<std::size_t>(Rf_xlength(column))};
}

}  // namespace

// Past 127 `values`, only the lowest and highest 64.
// [[Rcpp::export(rng = false)]]
Rcpp::List distinct_values_cpp(const Rcpp::NumericVector& column) {
  const Cells cells = as_cells(column);
  const Extent extent = compute_extent(cells);
  DistinctValues distinct = find_distinct_values(cells, extent);
  std::sort(distinct.values.begin(), distinct.values.end());
  return Rcpp::List::create(
      Named("values") = distinct.complete ? distinct.values : find_extreme_values(cells),
      Named("complete") = distinct.complete, Named("whole") = extent.is_integer_valued,
      Named("resolution") = distinct.resolution);
}

// The same for many columns, with the `count` and the ends of their values in place of the values.
// [[Rcpp::export(rng = false)]]
Rcpp::List summarise_columns_cpp(const Rcpp::List& columns) {
  std::vector<double> lower, upper, resolution;
  std::vector<int> count;
  std::vector<bool> is_integer_valued;
  for (SEXP column : columns) {
    const Cells cells = as_cells(column);
    const Extent extent = compute_extent(cells);
    const DistinctValues distinct = find_distinct_values(cells, extent);
    count.push_back(
        static_cast<int>(distinct.complete ? distinct.values.size() : distinct_value_limit));
    lower.push_back(extent.lower);
    upper.push_back(extent.upper);
    is_integer_valued.push_back(extent.is_integer_valued);
    resolution.push_back(distinct.resolution);
  }
  return Rcpp::List::create(Named("count") = count, Named("lower") = lower, Named("upper") = upper,
                            Named("whole") = is_integer_valued, Named("resolution") = resolution);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List column_moments_cpp(const Rcpp::List& columns) {
  std::vector<double> mean, deviation, observed;
  std::vector<bool> is_integer_valued;
  for (SEXP column : columns) {
    const Cells cells = as_cells(column);
    const Extent extent = compute_extent(cells);
    const Moments moments = compute_moments(cells, extent);
    mean.push_back(moments.mean);
    deviation.push_back(moments.deviation);
    observed.push_back(static_cast<double>(extent.observed));
    is_integer_valued.push_back(extent.is_integer_valued);
  }
  return Rcpp::List::create(Named("mean") = mean, Named("deviation") = deviation,
                            Named("observed") = observed, Named("whole") = is_integer_valued);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> typical_values_cpp(const Rcpp::List& columns,
                                       const std::vector<bool>& nominal) {
  std::vector<double> values;
  for (SEXP column : columns) {
    values.push_back(compute_median_or_mode(as_cells(column), nominal.at(values.size())));
  }
  return values;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> values_outside_cpp(const Rcpp::List& columns,
                                                    const std::vector<double>& lower,
                                                    const std::vector<double>& upper) {
  std::vector<std::vector<double>> outside;
  for (SEXP column : columns) {
    const std::size_t j = outside.size();
    outside.push_back(find_values_outside(as_cells(column), lower.at(j), upper.at(j)));
  }
  return outside;
}

// For each column.
// [[Rcpp::export(rng = false)]]
std::vector<int> count_blanks_cpp(const Rcpp::List& columns) {
  std::vector<int> missing;
  for (SEXP column : columns) {
    const Cells cells = as_cells(column);
    missing.push_back(static_cast<int>(cells.size - compute_extent(cells).observed));
  }
  return missing;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::vector<int>> blank_rows_cpp(const Rcpp::List& columns) {
  std::vector<std::vector<int>> missing;
  std::vector<int> rows;
  for (SEXP column : columns) {
    const Cells cells = as_cells(column);
    rows.resize(cells.size);
    auto end = rows.begin();
    int row = 0;
    for (const double cell : cells) {
      *end = ++row;
      end += static_cast<int>(std::isnan(cell));
    }
    missing.emplace_back(rows.begin(), end);
  }
  return missing;
}

// For each row.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector count_observed_cpp(const Rcpp::List& columns, std::size_t rows) {
  constexpr std::size_t block_size = 2048;  // Its counts stay in the cache.
  Rcpp::IntegerVector observed(rows);
  std::vector<double> counts;
  for (std::size_t first = 0; first < rows; first += block_size) {
    counts.assign(std::min(block_size, rows - first), 0);
    for (SEXP column : columns) {
      const Cells cells = as_cells(column);
      if (cells.size != rows) Rcpp::stop("The table is not encoded.");
      count_observed({cells.data + first, counts.size()}, counts.data());
    }
    std::copy(counts.begin(), counts.end(), observed.begin() + first);
  }
  return observed;
}

// Each row's `points` on the items that it `answered`, and the most that were `possible` on them.
// An item's points are the distance from its `worst` end to the response.
// [[Rcpp::export(rng = false)]]
Rcpp::List sum_items_cpp(const Rcpp::List& columns, const std::vector<double>& worst,
                         const std::vector<double>& spans, std::size_t rows) {
  std::vector<double> points(rows);
  std::vector<double> max_points(rows);
  std::vector<double> observed_counts(rows);
  for (std::size_t item = 0; item < spans.size(); ++item) {
    const Rcpp::NumericVector column = columns.at(item);
    const double* cells = column.begin();
    for (std::size_t i = 0; i < rows; ++i) {
      if (std::isnan(cells[i])) continue;
      points[i] += std::abs(cells[i] - worst[item]);
      max_points[i] += spans[item];
      ++observed_counts[i];
    }
  }
  return Rcpp::List::create(Named("points") = points, Named("possible") = max_points,
                            Named("answered") = observed_counts);
}
