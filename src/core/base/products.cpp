#include "base/products.h"

#include "base/pack.h"

namespace phenostrata {
namespace {

struct RowProducts {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<const T> rows, View<T> out) {
    using P = Pack<T, Bytes>;
    for (std::size_t a = 0, t = 0; a < rows.rows; ++a) {
      for (std::size_t b = 0; b <= a; ++b, ++t) {
        for (std::size_t i = 0; i < get_padded_size(rows.cols); i += P::lanes) {
          (P::load(rows[a] + i) * P::load(rows[b] + i)).store(out[t] + i);
        }
      }
    }
  }
};

struct DotProducts {
  template <int Bytes, std::size_t TileRows, std::size_t TilePacks, class T>
  PHENOSTRATA_INLINE static void compute_tile(const View<const T>& left, const View<const T>& right,
                                              const View<T>& out, std::size_t row,
                                              std::size_t col) {
    using P = Pack<T, Bytes>;
    P total[TileRows * TilePacks];
    PHENOSTRATA_UNROLL
    for (P& sum : total) sum = T{0};
    for (std::size_t i = 0; i < left.cols; i += P::lanes) {
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < TileRows * TilePacks; ++t) {
        total[t] +=
            P::load(left[row + t / TilePacks] + i) * P::load(right[col + t % TilePacks] + i);
      }
    }
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows * TilePacks; ++t) {
      out[row + t / TilePacks][col + t % TilePacks] = total[t].reduce_sum();
    }
  }

  template <int Bytes, std::size_t TileRows, class T>
  PHENOSTRATA_INLINE static void compute_strip(const View<const T>& left,
                                               const View<const T>& right, const View<T>& out,
                                               std::size_t row) {
    std::size_t col = 0;
    for (; col + 2 <= right.rows; col += 2) {
      compute_tile<Bytes, TileRows, 2>(left, right, out, row, col);
    }
    if (col < right.rows) compute_tile<Bytes, TileRows, 1>(left, right, out, row, col);
  }

  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<const T> left, View<const T> right, View<T> out) {
    constexpr std::size_t tile_rows = Bytes / 16;
    std::size_t row = 0;
    for (; row + tile_rows <= left.rows; row += tile_rows) {
      compute_strip<Bytes, tile_rows>(left, right, out, row);
    }
    for (; row < left.rows; ++row) compute_strip<Bytes, 1>(left, right, out, row);
  }
};

}  // namespace

template <class T>
void compute_row_products(View<const T> rows, View<T> out) {
  dispatch<RowProducts>(rows, out);
}

template <class T>
void compute_dot_products(View<const T> left, View<const T> right, View<T> out) {
  dispatch<DotProducts>(left, right, out);
}

template void compute_row_products(View<const float>, View<float>);
template void compute_row_products(View<const double>, View<double>);
template void compute_dot_products(View<const float>, View<const float>, View<float>);
template void compute_dot_products(View<const double>, View<const double>, View<double>);

}  // namespace phenostrata
