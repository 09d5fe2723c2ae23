// Each loss, with its gradient and Hessian in u.
#pragma once

#include "base/matrix.h"
#include "glrm/model.h"

namespace phenostrata {

// One term's rows of a block of subjects.
template <class T>
struct LossRows {
  const T* observations;  // NaN for a missing value, whose loss, gradients and Hessians are 0.
  View<const T> u;
  View<T> loss_gradients, loss_hessians;
  T* losses;  // Each subject's loss is added here.
};

// A Hessian entry is positive, and may be raised to keep a Newton step short. A kink is replaced by
// a parabola within `smoothing_width` times the term's spread, which never lowers the loss.
template <class T>
void differentiate_loss(const Term& term, double smoothing_width, const LossRows<T>& rows);

}  // namespace phenostrata
