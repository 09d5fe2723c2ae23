#include "base/dispatch.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace phenostrata {
namespace {

Simd detect_processor_level() {
#ifdef PHENOSTRATA_WIDE_VECTORS
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) return Simd::avx512;
  if (__builtin_cpu_supports("avx2")) return Simd::avx2;
#endif
  return Simd::baseline;
}

Simd read_max_level() {
  const char* setting = std::getenv("PHENOSTRATA_SIMD");
  const std::string_view name = setting == nullptr ? "" : setting;
  if (name == "baseline") return Simd::baseline;
  return name == "avx2" ? Simd::avx2 : Simd::avx512;
}

}  // namespace

Simd get_simd_level() {
  static const Simd level = std::min(detect_processor_level(), read_max_level());
  return level;
}

}  // namespace phenostrata
