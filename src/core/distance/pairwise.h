// Distances between all pairs of subjects: as a square matrix, or condensed like R's `dist`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "distance/points.h"

namespace phenostrata {

// Where the distances from `subject` to the later subjects start, in the condensed form.
constexpr std::size_t get_condensed_offset(std::size_t subject, std::size_t subject_count) {
  return subject * subject_count - subject * (subject + 1) / 2;
}

// Calls `visit(i, j, distance)` for i < j, with i in one half-open range and j in another. For each
// i, j ascends. Several i are interleaved, so that writing across them stays within a cache line.
template <class Visit>
void for_each_pair(const double* condensed, std::size_t subject_count, Range row_range,
                   Range column_range, const Visit& visit) {
  constexpr std::size_t rows_per_pass = 8;
  for (std::size_t first_row = row_range.first; first_row < row_range.last;
       first_row += rows_per_pass) {
    const std::size_t count = std::min(rows_per_pass, row_range.last - first_row);
    std::array<std::size_t, rows_per_pass> starts{};
    for (std::size_t r = 0; r < count; ++r) {
      starts[r] = get_condensed_offset(first_row + r, subject_count) - (first_row + r + 1);
    }
    for (std::size_t j = std::max(column_range.first, first_row + 1); j < column_range.last; ++j) {
      const std::size_t rows = std::min(count, j - first_row);
      PHENOSTRATA_UNROLL
      for (std::size_t r = 0; r < rows_per_pass; ++r) {
        if (r < rows) visit(first_row + r, j, condensed[starts[r] + j]);
      }
    }
  }
}

// Allocates nothing once `out` and `scratch` have grown.
template <class T>
void compute_distance_matrix(const Points<T>& points, const Executor& executor, Matrix<T>& out,
                             std::vector<Matrix<T>>& scratch);

template <class T>
void compute_distance_matrix(const Points<T>& points, const Executor& executor, Matrix<T>& out) {
  std::vector<Matrix<T>> scratch;
  compute_distance_matrix(points, executor, out, scratch);
}

void compute_condensed_distances(const Points<double>& points, const Executor& executor,
                                 double* out);

enum class Power { unsquared, squared };

template <class T>
void expand_condensed(const double* condensed, std::size_t subject_count, Power power,
                      const Executor& executor, Matrix<T>& out);

// Whether none is missing, negative or above 1e30.
bool are_valid_distances(const double* values, std::size_t count, const Executor& executor);

}  // namespace phenostrata
