// The core's only use of Eigen, whose decompositions are slow to compile.
#pragma once

#include <vector>

#include "base/matrix.h"

namespace phenostrata {

struct Spectrum {
  std::vector<double> values;  // From the largest.
  Matrix<double> vectors;      // One a row.
};

Spectrum decompose_symmetric(View<const double> matrix);

// Overwrites the lower triangle of `matrix` with its Cholesky factor L, and reads no other cell.
// Returns false, with the triangle partly overwritten, if `matrix` is not positive definite.
bool factorise_cholesky(View<double> matrix);

// Factorises the positive definite `matrix` in place, and sets `whitener` to the inverse of L.
// Returns the log-determinant.
double compute_whitener(View<double> matrix, Matrix<double>& whitener);

// Sets `solution` to the inverse of the matrix behind `whitener`, times `vector`. They may alias.
void solve_whitened(const Matrix<double>& whitener, const double* vector, double* solution);

}  // namespace phenostrata
