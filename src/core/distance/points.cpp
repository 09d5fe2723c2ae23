#include "distance/points.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/column.h"
#include "base/pack_math.h"

namespace phenostrata {
namespace {

template <class T, bool HasMissingValues>
struct SquaredDifference {
  StridedView<T> origin;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t row, std::size_t dim, const P& x) const {
    const P difference = x - origin(row, dim);
    return HasMissingValues ? max(difference * difference, P(T{0})) : difference * difference;
  }
};

// Nominal codes differ by at least 1, so one cap serves them and out-of-range numbers alike.
template <class T>
struct CappedDifference {
  StridedView<T> origin;
  const T* weights;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t row, std::size_t dim, const P& x) const {
    const P from = origin(row, dim);
    return max(min(P(T{1}), max(x - from, from - x)), P(T{0})) * weights[dim];
  }
};

template <class T>
struct SharedWeight {
  StridedView<T> origin;
  const T* weights;
  const T* joint_absence_weights;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t row, std::size_t dim, const P& x) const {
    const P sum = x + origin(row, dim);
    return if_observed(sum, min(max(sum, P(joint_absence_weights[dim])), P(T{1})) * weights[dim]);
  }
};

struct DivideByWeight {
  // Without `weights`, every pair has the weight `total`.
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<T> sums, const Matrix<T>* weights, T total) {
    using P = Pack<T, Bytes>;
    for (std::size_t row = 0; row < sums.rows; ++row) {
      for (std::size_t i = 0; i < sums.cols; i += P::lanes) {
        const P weight = weights == nullptr ? P(total) : P::load((*weights)[row] + i);
        if_less(P(T{0}), weight, P::load(sums[row] + i) / weight, P(T{unknown_gower_distance}))
            .store(sums[row] + i);
      }
    }
  }
};

// Column::scaled() times `scale_factor`.
struct ScaleCells {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(const Column& column, Cells cells, double scale_factor,
                                     T* out) {
    using P = Pack<double, Bytes>;
    const P lower = column.lower;
    const P span = column.get_range();
    std::size_t i = 0;
    for (; !column.clipped && i + P::lanes <= cells.size; i += P::lanes) {
      double scaled[P::lanes];
      ((P::load(cells.data + i) - lower) / span * scale_factor).store(scaled);
      for (std::size_t lane = 0; lane < P::lanes; ++lane) {
        out[i + lane] = static_cast<T>(scaled[lane]);
      }
    }
    for (; i < cells.size; ++i) {
      out[i] = static_cast<T>(column.scale_value(cells.data[i]) * scale_factor);
    }
  }
};

bool needs_indicators(const Column& column, Metric metric) {
  return metric == Metric::squared_euclidean && column.type == ColumnType::nominal;
}

}  // namespace

template <class T>
void write_indicators(const Column& column, const double* cells, T indicator_value, T missing_fill,
                      View<T> out) {
  for (std::size_t i = 0; i < out.cols; ++i) {
    const bool is_missing = std::isnan(cells[i]);
    for (std::size_t level = 0; level < out.rows; ++level) {
      out[level][i] = is_missing ? missing_fill : 0;
    }
    if (!is_missing) out[find_nearest_level(column.levels, cells[i])][i] = indicator_value;
  }
}

template <class T>
void compute_squared_distances(StridedView<T> centres, View<const T> points, View<T> out) {
  accumulate<T>(SquaredDifference<T, false>{centres}, points, out);
}

template <class T>
void Points<T>::load(const Table& table, Metric metric) {
  all_columns_.resize(table.cols());
  std::iota(all_columns_.begin(), all_columns_.end(), std::size_t{0});
  load(table, all_columns_, metric);
}

template <class T>
void Points<T>::load(const Table& table, const std::vector<std::size_t>& columns, Metric metric) {
  metric_ = metric;
  std::size_t dimension_count = 0;
  for (const std::size_t col : columns) {
    dimension_count +=
        needs_indicators(table.column(col), metric) ? table.column(col).levels.size() : 1;
  }
  coordinates_.assign(dimension_count, table.rows);
  weights_.clear();
  joint_absence_weights_.clear();
  has_missing_values_ = has_asymmetric_ = false;
  std::size_t dim = 0;
  for (const std::size_t col : columns) {
    const Column& column = table.column(col);
    const double* cells = table.cells[col];
    has_missing_values_ =
        has_missing_values_ || compute_extent({cells, table.rows}).observed < table.rows;
    has_asymmetric_ |= column.asymmetric;
    weights_.push_back(static_cast<T>(column.weight));
    // Too small to change a sum, but it puts two subjects with only joint absences at distance 0.
    joint_absence_weights_.push_back(column.asymmetric ? T{1e-30F} : T{1});
    const double scale_factor = metric == Metric::squared_euclidean ? std::sqrt(column.weight) : 1;
    if (needs_indicators(column, metric)) {
      write_indicators(column, cells, static_cast<T>(scale_factor * std::sqrt(0.5)),
                       missing_value<T>, coordinates_.view().row_range(dim, column.levels.size()));
      dim += column.levels.size();
    } else if (column.type == ColumnType::nominal) {
      std::copy_n(cells, table.rows, coordinates_[dim++]);
    } else {
      dispatch<ScaleCells>(column, Cells{cells, table.rows}, scale_factor, coordinates_[dim++]);
    }
  }
}

template <class T>
void Points<T>::compute_distances(const Origins& origins, std::size_t first, View<T> out,
                                  Matrix<T>& scratch) const {
  const View<const T> lanes = coordinates_.const_view().col_range(first, out.cols);
  const bool has_any_missing = has_missing_values_ || origins.has_missing_values;
  if (metric_ == Metric::squared_euclidean) {
    if (!has_any_missing) return compute_squared_distances(origins.coordinates, lanes, out);
    return accumulate<T>(SquaredDifference<T, true>{origins.coordinates}, lanes, out);
  }
  accumulate<T>(CappedDifference<T>{origins.coordinates, weights_.data()}, lanes, out);
  if (metric_ == Metric::gower_sum) return;
  const Matrix<T>* shared = nullptr;
  if (has_any_missing || has_asymmetric_) {
    scratch.reshape(out.rows, out.cols);
    accumulate<T>(
        SharedWeight<T>{origins.coordinates, weights_.data(), joint_absence_weights_.data()}, lanes,
        scratch.view());
    shared = &scratch;
  }
  dispatch<DivideByWeight>(out, shared, std::accumulate(weights_.begin(), weights_.end(), T{0}));
}

template void write_indicators(const Column&, const double*, float, float, View<float>);
template void compute_squared_distances(StridedView<float>, View<const float>, View<float>);
template class Points<float>;
template class Points<double>;

}  // namespace phenostrata
