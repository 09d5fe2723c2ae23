// Each penalty, and the proximal Newton step under it.
#pragma once

#include <array>
#include <cstddef>

#include "base/triangle.h"
#include "glrm/model.h"

namespace phenostrata {

// One subject's x, or one column's y and offset.
using Coordinates = std::array<double, max_rank + 1>;

// A loss near a point: it changes by gradient . d + d' hessian d / 2.
struct LocalModel {
  std::size_t size = 0;
  Coordinates gradient;
  std::array<double, get_triangle_size(max_rank + 1)> hessian;

  double& at(std::size_t a, std::size_t b) { return hessian[get_triangle_index(a, b)]; }
};

// A constraint counts as 0, since every step keeps to it.
double evaluate_penalty(const Penalty& penalty, const double* point, std::size_t size);

// Moves `point` to the minimum of the model plus the penalty, and overwrites `model`. With
// `has_offset`, the last coordinate is an offset that has no penalty. The point stays where it was
// if the minimum is past `max_magnitude` or NaN: a loss can be 0 there, so no objective would show
// it.
void minimise_model(const Penalty& penalty, LocalModel& model, bool has_offset,
                    double max_magnitude, double* point);

}  // namespace phenostrata
