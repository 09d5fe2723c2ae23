#include "ensemble/trough.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace phenostrata {
namespace {

constexpr double max_peak_radius = 7;  // In bins.
constexpr std::size_t valley_step = 2;

// How much of a score comes from continuous columns: 1 for all, and 0 for wholly discrete data.
double compute_continuous_fraction(double distance, double noise_deviation) {
  return std::max(1 - 2.5 * std::pow(noise_deviation * distance, 2), 0.0);
}

struct Rate {
  double count, width;
};

Rate measure_rate(const ScoreHistogram& histogram, Window window) {
  return {histogram.count_between(window.first, window.last),
          static_cast<double>(window.last - window.first)};
}

// Two Poisson rates on the square-root scale, with Anscombe's 3/8 a count split by width.
double compare_rates(Rate peak, Rate valley) {
  const double offset = 0.75 / (peak.width + valley.width);
  return 2 *
         (std::sqrt(peak.count / peak.width + offset) -
          std::sqrt(valley.count / valley.width + offset)) /
         std::sqrt(1 / peak.width + 1 / valley.width);
}

}  // namespace

void ScoreHistogram::add(double score, double count) {
  const double position = score * bins_per_unit + first_peak;
  if (position >= 0 && position < bin_count) counts_[static_cast<std::size_t>(position)] += count;
}

void ScoreHistogram::accumulate(double kernel_deviation) {
  const double deviation = std::max(kernel_deviation * bins_per_unit, 0.1);
  const auto radius = static_cast<std::size_t>(std::min(3 * deviation + 1, double{first_peak}));
  std::array<double, first_peak + 1> kernel{};
  double total = kernel[0] = 1;
  for (std::size_t offset = 1; offset <= radius; ++offset) {
    const double distance = static_cast<double>(offset) / deviation;
    total += 2 * (kernel[offset] = std::exp(-distance * distance / 2));
  }
  // No window lies further than a peak's radius beyond the peaks.
  constexpr auto margin = first_peak - static_cast<std::size_t>(max_peak_radius);
  for (std::size_t bin = margin; bin < bin_count - margin; ++bin) {
    double sum = counts_[bin];
    for (std::size_t offset = 1; offset <= std::min(radius, margin); ++offset) {
      sum += kernel[offset] * (counts_[bin - offset] + counts_[bin + offset]);
    }
    cumulative_[bin + 1] = cumulative_[bin] + sum / total;
  }
}

Trough find_trough(const ScoreHistogram& histogram, const std::array<double, 2>& deviations) {
  Trough trough;
  std::array<Rate, 2> peaks{};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t centre = ScoreHistogram::first_peak + side * ScoreHistogram::bins_per_unit;
    // A small cluster's own deviation can be low by chance.
    const double deviation = std::max(deviations[side], (deviations[0] + deviations[1]) / 2);
    const auto radius = static_cast<std::size_t>(std::clamp(
        std::round(1.3 * deviation * ScoreHistogram::bins_per_unit), 1.0, max_peak_radius));
    trough.peaks[side] = {centre - radius, centre + radius};
    peaks[side] = measure_rate(histogram, trough.peaks[side]);
  }
  trough.z = -std::numeric_limits<double>::infinity();
  const std::size_t end = trough.peaks[1].first;
  for (std::size_t first = trough.peaks[0].last; first < end; first += valley_step) {
    for (std::size_t last = first + 3 * valley_step; last <= end; last += valley_step) {
      const Rate valley = measure_rate(histogram, {first, last});
      double z = compare_rates(peaks[0], valley);
      if (z > trough.z) z = std::min(z, compare_rates(peaks[1], valley));
      if (z > trough.z) trough = {trough.peaks, {first, last}, z};
    }
  }
  return trough;
}

double test_trough(const Trough& trough, const ScoreHistogram& histogram,
                   const ScoreHistogram& reference, double distance, double noise_deviation) {
  const double continuous_fraction = compute_continuous_fraction(distance, noise_deviation);
  // A reference that copies a bimodal marker has the cohort's own trough, so a deep enough valley
  // counts anyway. Pile-ups at a floor and a ceiling lie within a few deviations of each other.
  const double min_ratio =
      std::max(std::clamp(0.3 + 0.175 * (distance - 4), 0.3, 1.0) * continuous_fraction, 0.02);
  // A copula understates pile-ups that measurement noise has blurred.
  const double margin = 1 - 0.3 * continuous_fraction;
  const Rate reference_valley = measure_rate(reference, trough.valley);
  double z = std::numeric_limits<double>::infinity();
  for (const Window peak : trough.peaks) {
    const Rate reference_peak = measure_rate(reference, peak);
    const double ratio = (reference_valley.count / reference_valley.width + 0.01) /
                         (reference_peak.count / reference_peak.width + 0.01);
    Rate valley = measure_rate(histogram, trough.valley);
    valley.width *= std::clamp(margin * ratio, min_ratio, 1.0);
    z = std::min(z, compare_rates(measure_rate(histogram, peak), valley));
  }
  return z;
}

double compute_expected_z(double distance, double subject_count) {
  ScoreHistogram histogram;
  for (const double centre : {0.0, 1.0}) histogram.add(centre, subject_count / 2);
  histogram.accumulate(1 / distance);
  return test_trough(find_trough(histogram, {1 / distance, 1 / distance}), histogram, histogram,
                     distance, 0);
}

}  // namespace phenostrata
