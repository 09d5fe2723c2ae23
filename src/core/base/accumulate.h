// The register-tiled loop behind every matrix product and table of distances:
//   out[r][i] = the sum over d, in order, of term(r, d, lanes[d][i]).
// A column's result depends on no other column, so a subject scores the same in any batch.
#pragma once

#include <cstddef>

#include "base/matrix.h"
#include "base/pack.h"

namespace phenostrata {

// A matrix read one number at a time, as it is or transposed.
template <class T>
struct StridedView {
  const T* data;
  std::size_t row_step;
  std::size_t depth_step;

  PHENOSTRATA_INLINE T operator()(std::size_t row, std::size_t depth) const {
    return data[row * row_step + depth * depth_step];
  }
};

template <class T>
StridedView<T> view_by_row(View<const T> matrix) {
  return {matrix.data, matrix.stride, 1};
}
template <class T>
StridedView<T> view_by_column(View<const T> matrix) {
  return {matrix.data, 1, matrix.stride};
}

enum class WriteMode { overwrite, accumulate };

template <class T, class Term>
struct Accumulate {
  struct Job {
    Term term;
    View<const T> lanes;
    View<T> out;
    WriteMode write_mode;
  };

  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const Job& shared) {
    const Job job = shared;  // A local copy cannot alias `out`, so it stays in registers.
    constexpr std::size_t tile_packs = Bytes / 16;
    constexpr std::size_t step = pack_lanes<T>;
    const std::size_t cols = get_padded_size(job.out.cols);
    std::size_t col = 0;
    for (; col + tile_packs * step <= cols; col += tile_packs * step) {
      compute_strip<Bytes, tile_packs>(job, col);
    }
    if constexpr (tile_packs > 1) {
      for (; col < cols; col += step) compute_strip<Bytes, 1>(job, col);
    }
  }

  template <int Bytes, std::size_t TilePacks>
  PHENOSTRATA_INLINE static void compute_strip(const Job& job, std::size_t col) {
    constexpr std::size_t tile_rows = Bytes == 64 ? 4 : 2;
    std::size_t row = 0;
    for (; row + tile_rows <= job.out.rows; row += tile_rows) {
      compute_tile<Bytes, tile_rows, TilePacks>(job, row, col);
    }
    for (; row < job.out.rows; ++row) compute_tile<Bytes, 1, TilePacks>(job, row, col);
  }

  template <int Bytes, std::size_t TileRows, std::size_t TilePacks>
  PHENOSTRATA_INLINE static void compute_tile(const Job& job, std::size_t row, std::size_t col) {
    using P = Pack<T, Bytes>;
    P total[TileRows * TilePacks];
    PHENOSTRATA_UNROLL
    for (P& sum : total) sum = T{0};
    for (std::size_t d = 0; d < job.lanes.rows; ++d) {
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < TileRows * TilePacks; ++t) {
        total[t] += job.term(row + t / TilePacks, d,
                             P::load(job.lanes[d] + col + t % TilePacks * P::lanes));
      }
    }
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows * TilePacks; ++t) {
      T* cell = job.out[row + t / TilePacks] + col + t % TilePacks * P::lanes;
      if (job.write_mode == WriteMode::accumulate) total[t] += P::load(cell);
      total[t].store(cell);
    }
  }
};

template <class T, class Term>
void accumulate(const Term& term, View<const T> lanes, View<T> out,
                WriteMode write_mode = WriteMode::overwrite) {
  using Kernel = Accumulate<T, Term>;
  dispatch<Kernel>(typename Kernel::Job{term, lanes, out, write_mode});
}

// out = left x right. `out` sets how many rows of `left` are used.
template <class T>
void multiply(StridedView<T> left, View<const T> right, View<T> out,
              WriteMode write_mode = WriteMode::overwrite);

// total += part, cell by cell.
void add_matrix(View<float> total, View<const float> part);
void add_matrix(View<double> total, View<const double> part);

}  // namespace phenostrata
