// The vector kernels that PAM's BUILD and SWAP phases share.
#pragma once

#include <cstddef>

#include "base/pack.h"
#include "cluster/pam.h"

namespace phenostrata {

// Candidates are the lanes. Each adds up its subjects in order, as a plain loop would.
inline constexpr std::size_t candidates_per_task = 512;

struct UpdateNearest {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<T> nearest, const T* distances) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < nearest.cols; i += P::lanes) {
      min(P::load(distances + i), P::load(nearest[0] + i)).store(nearest[0] + i);
    }
  }
};

// Shortlists the moves that change the cost by at most `limit`, by candidate and then by slot.
struct ListMoves {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(Pam<T>& pam, std::size_t first, T limit) {
    using P = Pack<T, Bytes>;
    const View<const T> changes = pam.changes_.const_view();
    pam.shortlist_.clear();
    for (std::size_t col = 0; col < changes.cols; col += P::lanes) {
      P minimum = P::load(changes[0] + col);
      for (std::size_t slot = 1; slot < changes.rows; ++slot) {
        minimum = min(P::load(changes[slot] + col), minimum);
      }
      if (minimum.reduce_min() > limit) continue;
      T lanes[P::lanes];
      minimum.store(lanes);
      for (std::size_t i = col; i < col + P::lanes; ++i) {
        if (lanes[i - col] > limit) continue;
        for (std::size_t slot = 0; slot < changes.rows; ++slot) {
          if (changes[slot][i] <= limit) {
            pam.shortlist_.push_back({changes[slot][i], first + i, slot});
          }
        }
      }
    }
  }
};

}  // namespace phenostrata
