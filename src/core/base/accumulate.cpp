#include "base/accumulate.h"

namespace phenostrata {
namespace {

template <class T>
struct Product {
  StridedView<T> left;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t row, std::size_t depth, const P& right) const {
    return right * left(row, depth);
  }
};

struct AddMatrix {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<T> total, View<const T> part) {
    for (std::size_t row = 0; row < total.rows; ++row) {
      for (std::size_t i = 0; i < total.cols; i += pack_lanes<T>) {
        Pack<T, Bytes>::load(part[row] + i).add_to(total[row] + i);
      }
    }
  }
};

}  // namespace

void add_matrix(View<float> total, View<const float> part) { dispatch<AddMatrix>(total, part); }
void add_matrix(View<double> total, View<const double> part) { dispatch<AddMatrix>(total, part); }

template <class T>
void multiply(StridedView<T> left, View<const T> right, View<T> out, WriteMode write_mode) {
  accumulate<T>(Product<T>{left}, right, out, write_mode);
}

template void multiply(StridedView<float>, View<const float>, View<float>, WriteMode);
template void multiply(StridedView<double>, View<const double>, View<double>, WriteMode);

}  // namespace phenostrata
