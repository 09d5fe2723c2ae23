// Runs a kernel with the widest vectors that the processor has. A kernel is a struct with
// `template <int Bytes> PHENOSTRATA_INLINE static auto run(...)`, written over Pack (base/pack.h).
#pragma once

#include <utility>

#define PHENOSTRATA_INLINE [[gnu::always_inline]] inline

// Fused multiply-add would change the bits between levels.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#define PHENOSTRATA_UNFUSED
#else
#define PHENOSTRATA_UNFUSED [[gnu::optimize("fp-contract=off")]]
#endif

// GCC does not align the stack for wide vectors on Windows.
#if defined(__x86_64__) && !defined(_WIN32)
#define PHENOSTRATA_WIDE_VECTORS
#define PHENOSTRATA_AVX2 PHENOSTRATA_UNFUSED [[gnu::target("avx2")]]
#define PHENOSTRATA_AVX512 PHENOSTRATA_UNFUSED [[gnu::target("avx512bw,avx512dq")]]
#endif

namespace phenostrata {

enum class Simd { baseline, avx2, avx512 };

// The processor's widest level, capped by the environment variable PHENOSTRATA_SIMD. Read once.
Simd get_simd_level();

template <class Kernel, class... Args>
PHENOSTRATA_UNFUSED auto run_baseline(Args&&... args) {
  return Kernel::template run<16>(std::forward<Args>(args)...);
}

#ifdef PHENOSTRATA_WIDE_VECTORS
template <class Kernel, class... Args>
PHENOSTRATA_AVX2 auto run_avx2(Args&&... args) {
  return Kernel::template run<32>(std::forward<Args>(args)...);
}

template <class Kernel, class... Args>
PHENOSTRATA_AVX512 auto run_avx512(Args&&... args) {
  return Kernel::template run<64>(std::forward<Args>(args)...);
}
#endif

template <class Kernel, class... Args>
auto dispatch(Args&&... args) {
#ifdef PHENOSTRATA_WIDE_VECTORS
  const Simd level = get_simd_level();
  if (level == Simd::avx512) return run_avx512<Kernel>(std::forward<Args>(args)...);
  if (level == Simd::avx2) return run_avx2<Kernel>(std::forward<Args>(args)...);
#endif
  return run_baseline<Kernel>(std::forward<Args>(args)...);
}

}  // namespace phenostrata
