// A few leading eigenvectors, by LOBPCG without a preconditioner (Knyazev 2001).
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "base/eigen.h"
#include "base/executor.h"
#include "base/matrix.h"

namespace phenostrata {

// Sets each row of `images` to that row of `vectors` times a matrix, with a padding of 0.
using MatrixProduct = std::function<void(View<const double> vectors, View<double> images)>;

// The matrix is positive semi-definite, with a trace near 1. The spectrum has at least `count`
// vectors, whose residuals are within `tolerance` of their eigenvalues. There is none if they did
// not converge. It is deterministic.
std::optional<Spectrum> find_leading_eigenvectors(const MatrixProduct& multiply_by_matrix,
                                                  std::size_t size, std::size_t count,
                                                  double tolerance, const Executor& executor);

}  // namespace phenostrata
