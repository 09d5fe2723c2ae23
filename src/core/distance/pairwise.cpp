#include "distance/pairwise.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace phenostrata {
namespace {

constexpr std::size_t rows_per_task = 32;
constexpr double max_distance = 1e30;  // It keeps sums of them finite in single precision.

struct AllInRange {
  template <int Bytes>
  PHENOSTRATA_INLINE static bool run(const double* values, std::size_t count) {
    using P = Pack<double, Bytes>;
    P invalid_flags = 0.0;
    std::size_t i = 0;
    for (; i + P::lanes <= count; i += P::lanes) {
      const P x = P::load(values + i);
      invalid_flags = if_equal(min(max(x, P(0.0)), P(max_distance)), x, invalid_flags, P(1.0));
    }
    return invalid_flags.reduce_sum() == 0 && std::all_of(values + i, values + count, [](double x) {
             return x >= 0 && x <= max_distance;
           });
  }
};

struct SquareCells {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(T* cells, std::size_t count) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < count; i += P::lanes) {
      (P::load(cells + i) * P::load(cells + i)).store(cells + i);
    }
  }
};

}  // namespace

template <class T>
void compute_distance_matrix(const Points<T>& points, const Executor& executor, Matrix<T>& out,
                             std::vector<Matrix<T>>& scratch) {
  out.reshape(points.size(), points.size());
  scratch.resize(executor.worker_count());
  executor.parallel_blocks(
      points.size(), rows_per_task, [&](std::size_t first, std::size_t count, std::size_t worker) {
        points.compute_distances(points.get_origins(first), 0, out.view().row_range(first, count),
                                 scratch[worker]);
        for (std::size_t i = first; i < first + count; ++i) out[i][i] = 0;
      });
}

void compute_condensed_distances(const Points<double>& points, const Executor& executor,
                                 double* out) {
  const std::size_t n = points.size();
  constexpr std::size_t tile_cols = 512;  // A tile stays in the cache until it is copied out.
  std::vector<Matrix<double>> tiles(executor.worker_count());
  std::vector<Matrix<double>> scratch(executor.worker_count());
  executor.parallel_blocks(
      n, rows_per_task, [&](std::size_t first, std::size_t count, std::size_t worker) {
        Matrix<double>& tile = tiles[worker];
        for (std::size_t left = first; left < n; left += tile_cols) {
          const std::size_t right = std::min(n, left + tile_cols);
          tile.reshape(count, right - left);
          points.compute_distances(points.get_origins(first), left, tile.view(), scratch[worker]);
          for (std::size_t i = first; i < first + count; ++i) {
            const std::size_t from = std::max(left, i + 1);
            std::copy_n(tile[i - first] + (from - left), right - from,
                        out + get_condensed_offset(i, n) + (from - i - 1));
          }
        }
      });
}

template <class T>
void expand_condensed(const double* condensed, std::size_t subject_count, Power power,
                      const Executor& executor, Matrix<T>& out) {
  out.reshape(subject_count, subject_count);
  executor.parallel_blocks(
      subject_count, 128, [&](std::size_t first, std::size_t count, std::size_t /*worker*/) {
        const std::size_t last = first + count;
        for_each_pair(condensed, subject_count, {0, last}, {first, last},
                      [cells = out.view()](std::size_t i, std::size_t j, double distance) {
                        cells[j][i] = static_cast<T>(distance);
                      });
        for (std::size_t i = first; i < last; ++i) {
          out[i][i] = 0;
          std::copy_n(condensed + get_condensed_offset(i, subject_count), subject_count - i - 1,
                      out[i] + i + 1);
          std::fill(out[i] + subject_count, out[i] + get_padded_size(subject_count), T{0});
          if (power == Power::squared) dispatch<SquareCells>(out[i], subject_count);
        }
      });
}

bool are_valid_distances(const double* values, std::size_t count, const Executor& executor) {
  std::atomic<bool> is_valid{true};
  executor.parallel_blocks(count, 1U << 18U, [&](std::size_t first, std::size_t size, auto) {
    if (!dispatch<AllInRange>(values + first, size)) is_valid = false;
  });
  return is_valid;
}

template void compute_distance_matrix(const Points<float>&, const Executor&, Matrix<float>&,
                                      std::vector<Matrix<float>>&);
template void compute_distance_matrix(const Points<double>&, const Executor&, Matrix<double>&,
                                      std::vector<Matrix<double>>&);
template void expand_condensed(const double*, std::size_t, Power, const Executor&, Matrix<float>&);
template void expand_condensed(const double*, std::size_t, Power, const Executor&, Matrix<double>&);

}  // namespace phenostrata
