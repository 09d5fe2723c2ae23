// 64 bytes of numbers, held in as many registers as the vector level needs. Every level sees the
// same lanes and adds them in the same order, so every level gives the same bits.
#pragma once

#include <cstddef>
#include <cstring>
#include <limits>

#include "base/dispatch.h"

#define PHENOSTRATA_UNROLL _Pragma("GCC unroll 16")

namespace phenostrata {

template <class T>
inline constexpr std::size_t pack_lanes = 64 / sizeof(T);

// g++ 12 fills a vector lane by lane unless the function that does it has the vector's target.
template <int Bytes>
struct Broadcast {
  template <class Vec, class T>
  PHENOSTRATA_INLINE static void fill(Vec& vec, T value) {
    vec = value - Vec{};
  }
};
#if defined(PHENOSTRATA_WIDE_VECTORS) && !defined(__clang__)
template <>
struct Broadcast<32> {
  template <class Vec, class T>
  PHENOSTRATA_AVX2 static void fill(Vec& vec, T value) {
    vec = value - Vec{};
  }
};
template <>
struct Broadcast<64> {
  template <class Vec, class T>
  PHENOSTRATA_AVX512 static void fill(Vec& vec, T value) {
    vec = value - Vec{};
  }
};
#endif

template <class T, int Bytes>
struct Pack {
  static constexpr std::size_t lanes = pack_lanes<T>;
  static constexpr std::size_t register_count = 64 / Bytes;
  static constexpr std::size_t register_lanes = lanes / register_count;
  // With the attribute after `T`, g++ silently makes a scalar.
  using Vec [[gnu::vector_size(Bytes)]] = T;

  Vec registers[register_count];

  Pack() = default;
  PHENOSTRATA_INLINE Pack(T value) {  // NOLINT(google-explicit-constructor): scalars broadcast
    Vec broadcast;
    Broadcast<Bytes>::fill(broadcast, value);
    PHENOSTRATA_UNROLL
    for (std::size_t p = 0; p < register_count; ++p) registers[p] = broadcast;
  }

  PHENOSTRATA_INLINE static Pack load(const T* from) {
    Pack out;
    PHENOSTRATA_UNROLL
    for (std::size_t p = 0; p < register_count; ++p) {
      std::memcpy(&out.registers[p], from + p * register_lanes, Bytes);
    }
    return out;
  }
  // 0, 1, 2 and so on.
  PHENOSTRATA_INLINE static Pack make_lane_indices() {
    T numbers[lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) numbers[lane] = static_cast<T>(lane);
    return load(numbers);
  }
  PHENOSTRATA_INLINE void store(T* to) const {
    PHENOSTRATA_UNROLL
    for (std::size_t p = 0; p < register_count; ++p) {
      std::memcpy(to + p * register_lanes, &registers[p], Bytes);
    }
  }
  PHENOSTRATA_INLINE void add_to(T* totals) const { (load(totals) + *this).store(totals); }

// Defines a function whose result is `expression` in each register p.
#define PHENOSTRATA_LANEWISE(signature, expression)                                   \
  PHENOSTRATA_INLINE friend Pack signature {                                          \
    Pack out;                                                                         \
    PHENOSTRATA_UNROLL                                                                \
    for (std::size_t p = 0; p < register_count; ++p) out.registers[p] = (expression); \
    return out;                                                                       \
  }
  PHENOSTRATA_LANEWISE(operator+(const Pack& a, const Pack& b), a.registers[p] + b.registers[p])
  PHENOSTRATA_LANEWISE(operator-(const Pack& a, const Pack& b), a.registers[p] - b.registers[p])
  PHENOSTRATA_LANEWISE(operator*(const Pack& a, const Pack& b), a.registers[p] * b.registers[p])
  PHENOSTRATA_LANEWISE(operator/(const Pack& a, const Pack& b), a.registers[p] / b.registers[p])
  // A comparison with NaN is false. One comparison each: g++ 12 makes joined ones scalar.
  PHENOSTRATA_LANEWISE(if_less(const Pack& a, const Pack& b, const Pack& if_true,
                               const Pack& if_false),
                       a.registers[p] < b.registers[p] ? if_true.registers[p]
                                                       : if_false.registers[p])
  PHENOSTRATA_LANEWISE(if_equal(const Pack& a, const Pack& b, const Pack& if_true,
                                const Pack& if_false),
                       a.registers[p] == b.registers[p] ? if_true.registers[p]
                                                        : if_false.registers[p])
#undef PHENOSTRATA_LANEWISE

  // Each gives `b` where either is NaN.
  PHENOSTRATA_INLINE friend Pack min(const Pack& a, const Pack& b) { return if_less(a, b, a, b); }
  PHENOSTRATA_INLINE friend Pack max(const Pack& a, const Pack& b) { return if_less(b, a, a, b); }

  PHENOSTRATA_INLINE Pack& operator+=(const Pack& other) { return *this = *this + other; }

  [[nodiscard]] PHENOSTRATA_INLINE T reduce_sum() const { return reduce<Reduction::sum>(); }
  [[nodiscard]] PHENOSTRATA_INLINE T reduce_min() const { return reduce<Reduction::minimum>(); }
  [[nodiscard]] PHENOSTRATA_INLINE T reduce_max() const { return reduce<Reduction::maximum>(); }

  // The lowest of the `indices` at which `values` has its minimum.
  PHENOSTRATA_INLINE friend std::size_t find_argmin(const Pack& values, const Pack& indices) {
    const Pack sentinel = std::numeric_limits<T>::max();
    return static_cast<std::size_t>(
        if_equal(values, Pack(values.reduce_min()), indices, sentinel).reduce_min());
  }

 private:
  enum class Reduction { sum, minimum, maximum };

  template <Reduction Operation, class V>
  PHENOSTRATA_INLINE static void combine(V& target, const V& other) {
    if constexpr (Operation == Reduction::sum) target += other;
    if constexpr (Operation == Reduction::minimum) target = other < target ? other : target;
    if constexpr (Operation == Reduction::maximum) target = target < other ? other : target;
  }

  // Folds the four 16-byte quarters together, then their lanes.
  template <Reduction Operation>
  [[nodiscard]] PHENOSTRATA_INLINE T reduce() const {
    using Quarter [[gnu::vector_size(16)]] = T;
    Quarter quarter[4];
    std::memcpy(quarter, registers, sizeof quarter);
    combine<Operation>(quarter[0], quarter[2]);
    combine<Operation>(quarter[1], quarter[3]);
    combine<Operation>(quarter[0], quarter[1]);
    T result = quarter[0][0];
    PHENOSTRATA_UNROLL
    for (std::size_t lane = 1; lane < lanes / 4; ++lane) {
      combine<Operation, T>(result, quarter[0][lane]);
    }
    return result;
  }
};

template <int Bytes>
using Floats = Pack<float, Bytes>;

}  // namespace phenostrata
