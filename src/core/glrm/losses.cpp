#include "glrm/losses.h"

#include <algorithm>

#include "base/pack_math.h"

namespace phenostrata {
namespace {

template <class P>
struct LossValue {
  P loss, gradient, hessian;
};

template <class T>
struct LossParameters {
  T weight, delta, smoothing_width;
  std::size_t level_count;
};

// |r|, with the second derivative of the parabola that touches it from above at r.
template <class T, class P>
PHENOSTRATA_INLINE LossValue<P> smooth_absolute(const P& r, T smoothing_width) {
  const P bounded_magnitude = max(compute_abs(r), P(smoothing_width));
  const P inverse = T{1} / bounded_magnitude;
  return {(r * r * inverse + bounded_magnitude) * T{0.5}, r * inverse, inverse};
}

// max(0, z), where dz/du is `sign`.
template <class T, class P>
PHENOSTRATA_INLINE LossValue<P> smooth_hinge(const P& z, const P& sign, T smoothing_width) {
  const LossValue<P> absolute_loss = smooth_absolute(z, smoothing_width);
  return {(z + absolute_loss.loss) * T{0.5}, (absolute_loss.gradient + T{1}) * sign * T{0.5},
          absolute_loss.hessian * T{0.5}};
}

template <Loss Kind, class T, class P>
PHENOSTRATA_INLINE LossValue<P> evaluate_loss(const P& u, const P& response,
                                              const LossParameters<T>& parameters) {
  const P r = u - response;
  if constexpr (Kind == Loss::quadratic) {
    return {r * r, r + r, T{2}};
  } else if constexpr (Kind == Loss::absolute) {
    return smooth_absolute(r, parameters.smoothing_width);
  } else if constexpr (Kind == Loss::huber) {
    const P gradient = min(max(r, P(-parameters.delta)), P(parameters.delta));
    return {gradient * (r - gradient * T{0.5}), gradient,
            parameters.delta / max(compute_abs(r), P(parameters.delta))};
  } else if constexpr (Kind == Loss::poisson) {
    const P mean = compute_bounded_exp(u);
    const P excess = mean - response;
    return {excess + response * (compute_log(max(response, P(T{1e-30F}))) - min(u, P(T{30}))),
            excess, max(mean, compute_abs(excess) * T{0.5})};
  } else if constexpr (Kind == Loss::hinge) {
    const P negated_sign = T{1} - response - response;
    return smooth_hinge(u * negated_sign + T{1}, negated_sign, parameters.smoothing_width);
  } else {
    LossValue<P> total{T{0}, T{0}, T{0}};
    for (std::size_t step = 0; step + 1 < parameters.level_count; ++step) {
      // Below the response, u must clear the next level. From the response on, it must stay under
      // this.
      const P level = static_cast<T>(step);
      const P negated_sign = if_less(level, response, P(T{-1}), P(T{1}));
      const P edge = level + T{1.5} - negated_sign * T{0.5};
      const LossValue<P> part =
          smooth_hinge((u - edge) * negated_sign, negated_sign, parameters.smoothing_width);
      total = {total.loss + part.loss, total.gradient + part.gradient,
               total.hessian + part.hessian};
    }
    return total;
  }
}

template <Loss Kind>
struct ScalarLoss {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(LossParameters<T> parameters, LossRows<T> rows) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < rows.u.cols; i += P::lanes) {
      const P response = P::load(rows.observations + i);
      const LossValue<P> value = evaluate_loss<Kind>(P::load(rows.u[0] + i), response, parameters);
      if_observed(response, value.loss * parameters.weight).add_to(rows.losses + i);
      if_observed(response, value.gradient * parameters.weight).store(rows.loss_gradients[0] + i);
      if_observed(response, value.hessian * parameters.weight).store(rows.loss_hessians[0] + i);
    }
  }
};

struct OrdinalLoss {
  // The steps' factors are multiplied, so that one logarithm serves many. Each is at most 2.
  static constexpr std::size_t steps_per_logarithm = 64;

  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(LossParameters<T> parameters, LossRows<T> rows) {
    using P = Pack<T, Bytes>;
    for (std::size_t first = 0; first < rows.u.rows; first += steps_per_logarithm) {
      const std::size_t last = std::min(first + steps_per_logarithm, rows.u.rows);
      for (std::size_t i = 0; i < rows.u.cols; i += P::lanes) {
        const P response = P::load(rows.observations + i);
        const P weight = if_observed(response, P(parameters.weight));
        P linear = T{0};
        P product = T{1};
        for (std::size_t step = first; step < last; ++step) {
          const P negated_sign = if_less(P(static_cast<T>(step)), response, P(T{-1}), P(T{1}));
          const P z = P::load(rows.u[step] + i) * negated_sign;
          const P tail = compute_bounded_exp(min(z, T{0} - z));
          const P max_probability = T{1} / (tail + T{1});
          const P min_probability = tail * max_probability;
          const P weighted_error = if_less(z, P(T{0}), min_probability, max_probability) * weight;
          linear += max(z, P(T{0}));
          product = product * (tail + T{1});
          (weighted_error * negated_sign).store(rows.loss_gradients[step] + i);
          max(min_probability * max_probability * weight, weighted_error * T{0.25})
              .store(rows.loss_hessians[step] + i);
        }
        ((linear + compute_log(product)) * weight).add_to(rows.losses + i);
      }
    }
  }
};

struct SoftmaxLoss {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(LossParameters<T> parameters, LossRows<T> rows) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < rows.u.cols; i += P::lanes) {
      const P response = P::load(rows.observations + i);
      const P weight = if_observed(response, P(parameters.weight));
      P maximum = P::load(rows.u[0] + i);
      for (std::size_t c = 1; c < parameters.level_count; ++c) {
        maximum = max(P::load(rows.u[c] + i), maximum);
      }
      P total = T{0};
      P observed_difference = T{0};
      for (std::size_t c = 0; c < parameters.level_count; ++c) {
        const P difference = maximum - P::load(rows.u[c] + i);
        const P odds = compute_bounded_exp(T{0} - difference);
        odds.store(rows.loss_gradients[c] + i);
        total += odds;
        observed_difference =
            if_equal(response, P(static_cast<T>(c)), difference, observed_difference);
      }
      ((observed_difference + compute_log(total)) * weight).add_to(rows.losses + i);
      for (std::size_t c = 0; c < parameters.level_count; ++c) {
        const P probability = P::load(rows.loss_gradients[c] + i) / total;
        const P gradient = probability - if_equal(response, P(static_cast<T>(c)), P(T{1}), P(T{0}));
        (gradient * weight).store(rows.loss_gradients[c] + i);
        // Twice the Hessian's diagonal bounds the full Hessian.
        (max(probability * (T{1} - probability) * T{2}, compute_abs(gradient) * T{0.5}) * weight)
            .store(rows.loss_hessians[c] + i);
      }
    }
  }
};

}  // namespace

template <class T>
void differentiate_loss(const Term& term, double smoothing_width, const LossRows<T>& rows) {
  if (rows.u.rows == 0) return;
  const LossParameters<T> parameters{static_cast<T>(term.weight), static_cast<T>(term.delta),
                                     static_cast<T>(std::max(smoothing_width * term.spread, 1e-30)),
                                     term.values.size()};
  switch (term.loss) {
    case Loss::quadratic:
      return dispatch<ScalarLoss<Loss::quadratic>>(parameters, rows);
    case Loss::absolute:
      return dispatch<ScalarLoss<Loss::absolute>>(parameters, rows);
    case Loss::huber:
      return dispatch<ScalarLoss<Loss::huber>>(parameters, rows);
    case Loss::poisson:
      return dispatch<ScalarLoss<Loss::poisson>>(parameters, rows);
    case Loss::hinge:
      return dispatch<ScalarLoss<Loss::hinge>>(parameters, rows);
    case Loss::ordinal_hinge:
      return dispatch<ScalarLoss<Loss::ordinal_hinge>>(parameters, rows);
    case Loss::ordinal:
      return dispatch<OrdinalLoss>(parameters, rows);
    case Loss::multinomial:
      return dispatch<SoftmaxLoss>(parameters, rows);
  }
}

template void differentiate_loss(const Term&, double, const LossRows<float>&);
template void differentiate_loss(const Term&, double, const LossRows<double>&);

}  // namespace phenostrata
