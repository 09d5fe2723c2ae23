// Whether the density of a one-dimensional score dips between two peaks.
#pragma once

#include <array>
#include <cstddef>

namespace phenostrata {

// Counts of a score that is 0 at one cluster's median and 1 at the other's.
class ScoreHistogram {
 public:
  static constexpr std::size_t bins_per_unit = 32;
  static constexpr std::size_t first_peak = bins_per_unit;  // The bin edge at score 0.
  static constexpr std::size_t bin_count = 3 * bins_per_unit;

  void add(double score, double count = 1);
  // Spreads each subject over a Gaussian kernel. Call it once, after the last add().
  void accumulate(double kernel_deviation);
  [[nodiscard]] double count_between(std::size_t first_edge, std::size_t last_edge) const {
    return cumulative_[last_edge] - cumulative_[first_edge];
  }

 private:
  std::array<double, bin_count> counts_{};
  std::array<double, bin_count + 1> cumulative_{};
};

// Bin edges.
struct Window {
  std::size_t first = 0, last = 0;
};

struct Trough {
  std::array<Window, 2> peaks;
  Window valley;
  // How far the valley's density is below the lower peak's. Where the windows were not placed on
  // the same subjects, it is at most standard normal for any unimodal density.
  double z = 0;
};

// Places the windows where z is largest. `deviations` are those of the two clusters' scores.
Trough find_trough(const ScoreHistogram& histogram, const std::array<double, 2>& deviations);

// z for other subjects. `reference` holds a continuum with the cohort's margins and correlations.
// Floors and ceilings can give that a trough too, which then does not count. The clusters are
// `distance` deviations apart, and `noise_deviation` of the score lies inside discrete levels.
double test_trough(const Trough& trough, const ScoreHistogram& histogram,
                   const ScoreHistogram& reference, double distance, double noise_deviation);

// z on the expected counts of two equal Gaussian clusters, `distance` standard deviations apart.
// The reference is the least favourable one, which has the same trough.
double compute_expected_z(double distance, double subject_count);

}  // namespace phenostrata
