// Keyed random streams. The standard library's distributions differ between platforms, so the
// core has its own.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace phenostrata {

// SplitMix64's increment and output function (Steele, Lea and Flood 2014).
inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15ULL;
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

// Names one stream. A task derives its seed from what it is ("split" 7, then "tree" 3), never
// from the thread that runs it.
class Seed {
 public:
  constexpr explicit Seed(std::uint64_t key) : key_(key) {}

  [[nodiscard]] constexpr Seed child(std::string_view task, std::uint64_t index = 0) const {
    std::uint64_t key = key_;
    for (const char character : task) key = mix_bits(key + static_cast<unsigned char>(character));
    return Seed(mix_bits(key + golden_gamma * (index + 1)));
  }
  [[nodiscard]] constexpr std::uint64_t key() const { return key_; }

 private:
  std::uint64_t key_;
};

class Random {
 public:
  explicit Random(Seed seed) : state_(seed.key()) {}

  std::uint64_t draw_bits() { return mix_bits(state_ += golden_gamma); }

  // In (0, 1), with both ends excluded.
  double draw_uniform() { return (static_cast<double>(draw_bits() >> 12U) + 0.5) * 0x1p-52; }

  // An integer below `bound`, which must fit in 32 bits.
  std::size_t draw_index(std::size_t bound) { return ((draw_bits() >> 32U) * bound) >> 32U; }

  // Marsaglia's polar method, which yields two at a time.
  double draw_normal() {
    if (std::exchange(has_cached_normal_, false)) return cached_normal_;
    for (;;) {
      const double x = 2 * draw_uniform() - 1;
      const double y = 2 * draw_uniform() - 1;
      const double radius = x * x + y * y;
      if (radius >= 1) continue;
      const double scale = std::sqrt(-2 * std::log(radius) / radius);
      cached_normal_ = y * scale;
      has_cached_normal_ = true;
      return x * scale;
    }
  }

  // An index below `count`, in proportion to `weights`. Uniform if all are zero.
  template <class T>
  std::size_t draw_weighted_index(const T* weights, std::size_t count) {
    const double total = std::accumulate(weights, weights + count, 0.0);
    if (!(total > 0)) return draw_index(count);
    const double target = draw_uniform() * total;
    double cumulative = 0;
    for (std::size_t i = 0; i + 1 < count; ++i) {
      cumulative += weights[i];
      if (cumulative >= target) return i;
    }
    return count - 1;
  }

  // Sets `out` to `count` distinct indices below `population`, in random order.
  void sample_indices(std::size_t population, std::size_t count, std::vector<std::size_t>& out) {
    out.resize(population);
    std::iota(out.begin(), out.end(), std::size_t{0});
    for (std::size_t i = 0; i < count; ++i) std::swap(out[i], out[i + draw_index(population - i)]);
    out.resize(count);
  }

 private:
  std::uint64_t state_;
  double cached_normal_ = 0;
  bool has_cached_normal_ = false;
};

}  // namespace phenostrata
