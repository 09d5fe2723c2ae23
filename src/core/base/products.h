// Products of rows, whose lanes are subjects.
#pragma once

#include "base/matrix.h"

namespace phenostrata {

// Row get_triangle_index(a, b) of `out` is row a times row b, cell by cell.
template <class T>
void compute_row_products(View<const T> rows, View<T> out);

// out[r][c] is the dot product of left's row r and right's row c. The padding counts, so it must
// be 0 on one side and finite on the other.
template <class T>
void compute_dot_products(View<const T> left, View<const T> right, View<T> out);

}  // namespace phenostrata
