// The low-rank models' small symmetric matrices, stored as lower triangles, row after row.
#pragma once

#include <cstddef>

namespace phenostrata {

inline constexpr std::size_t max_rank = 64;

constexpr std::size_t get_triangle_size(std::size_t rank) { return rank * (rank + 1) / 2; }
constexpr std::size_t get_triangle_index(std::size_t a, std::size_t b) {
  return a >= b ? get_triangle_size(a) + b : get_triangle_size(b) + a;
}

}  // namespace phenostrata
