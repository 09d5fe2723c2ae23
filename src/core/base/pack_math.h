// Functions of packs, made of plain arithmetic so that all levels agree.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "base/pack.h"

namespace phenostrata {

template <class To, class From, int Bytes>
PHENOSTRATA_INLINE Pack<To, Bytes> bit_cast(const Pack<From, Bytes>& from) {
  Pack<To, Bytes> to;
  PHENOSTRATA_UNROLL
  for (std::size_t p = 0; p < to.register_count; ++p) {
    std::memcpy(&to.registers[p], &from.registers[p], Bytes);
  }
  return to;
}

// How a floating-point type is laid out.
template <class T>
struct FloatLayout {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr Bits fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr Bits bias = std::numeric_limits<T>::max_exponent - 1;
  // From here to twice this, the representable numbers are the integers, and their low bits hold
  // the value.
  static constexpr T integer_threshold = static_cast<T>(Bits{1} << fraction_bits);
};

template <class T, int Bytes>
PHENOSTRATA_INLINE Pack<T, Bytes> compute_abs(const Pack<T, Bytes>& x) {
  return max(x, T{0} - x);
}

// Relative error under 1e-6 in single precision, and 1e-14 in double. Arguments are held to
// [-30, 30], which keeps products of two results clear of overflow and of slow subnormal numbers.
template <class T, int Bytes>
PHENOSTRATA_INLINE Pack<T, Bytes> compute_bounded_exp(const Pack<T, Bytes>& argument) {
  using P = Pack<T, Bytes>;
  using L = FloatLayout<T>;
  constexpr int degree = sizeof(T) == 4 ? 6 : 12;
  const P x = min(max(argument, P(-30)), P(30));
  const P rounding_constant = L::integer_threshold * T{1.5};
  const P shifted = x * static_cast<T>(1.4426950408889634) + rounding_constant;
  const P power = shifted - rounding_constant;
  const P r = x - power * T{0.693359375} + power * static_cast<T>(2.1219444005469058e-4);
  double factorial = sizeof(T) == 4 ? 720 : 479001600;
  P series = static_cast<T>(1 / factorial);
  PHENOSTRATA_UNROLL
  for (int order = degree; order > 0; --order) {
    factorial /= order;
    series = series * r + static_cast<T>(1 / factorial);
  }
  auto exponent = bit_cast<typename L::Bits>(shifted);
  PHENOSTRATA_UNROLL
  for (auto& part : exponent.registers) part = (part + L::bias) << L::fraction_bits;
  return series * bit_cast<T>(exponent);
}

// The natural logarithm of a positive, normal number, to the precision of T.
template <class T, int Bytes>
PHENOSTRATA_INLINE Pack<T, Bytes> compute_log(const Pack<T, Bytes>& x) {
  using P = Pack<T, Bytes>;
  using L = FloatLayout<T>;
  // x = 2^power * m, with m within a factor of sqrt(2) from 1.
  auto exponent = bit_cast<typename L::Bits>(x * static_cast<T>(1.4142135623730951));
  auto inverse = exponent;
  PHENOSTRATA_UNROLL
  for (std::size_t p = 0; p < P::register_count; ++p) {
    const auto biased = exponent.registers[p] >> L::fraction_bits;
    inverse.registers[p] = (2 * L::bias - biased) << L::fraction_bits;
    exponent.registers[p] = biased + ((L::bias + L::fraction_bits) << L::fraction_bits);
  }
  const P power = bit_cast<T>(exponent) - (L::integer_threshold + static_cast<T>(L::bias));
  const P m = x * bit_cast<T>(inverse);
  // log(m) = 2 atanh(s).
  const P s = (m - T{1}) / (m + T{1});
  const P square = s * s;
  constexpr int last_order = sizeof(T) == 4 ? 9 : 19;
  P series = T{2} / last_order;
  PHENOSTRATA_UNROLL
  for (int order = last_order - 2; order > 0; order -= 2) {
    series = series * square + T{2} / static_cast<T>(order);
  }
  return power * static_cast<T>(0.6931471805599453) + s * series;
}

// 1 / sqrt(x) for positive x: an estimate from the exponent's bits, then Newton's method.
template <int Bytes>
PHENOSTRATA_INLINE Floats<Bytes> compute_inverse_sqrt(const Floats<Bytes>& x) {
  auto estimate = bit_cast<std::uint32_t>(x);
  PHENOSTRATA_UNROLL
  for (auto& part : estimate.registers) part = 0x5f3759dfU - (part >> 1U);
  Floats<Bytes> root = bit_cast<float>(estimate);
  const Floats<Bytes> half = x * 0.5F;
  PHENOSTRATA_UNROLL
  for (int step = 0; step < 3; ++step) root = root * (1.5F - half * root * root);
  return root;
}

// `value` where `x` is observed, and 0 where it is a missing value.
template <class T, int Bytes>
PHENOSTRATA_INLINE Pack<T, Bytes> if_observed(const Pack<T, Bytes>& x,
                                              const Pack<T, Bytes>& value) {
  return if_equal(x, x, value, T{0});
}

}  // namespace phenostrata
