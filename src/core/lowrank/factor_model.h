// The default imputer's model. Subject i has scores x_i ~ N(0, I), and each item responds to
// x_i . w through its own likelihood. docs/methods.md states it in full.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "base/matrix.h"
#include "base/table.h"
#include "base/triangle.h"

namespace phenostrata {

enum class Likelihood {
  ordinal,     // P(level <= c) = logistic(offset_c - x . w)
  gaussian,    // normal score = offset + x . w + noise
  multinomial  // P(level c) is in proportion to exp(offset_c + x . w_c)
};

// One column of the table.
struct Item {
  Likelihood likelihood = Likelihood::ordinal;
  std::vector<double> values;         // Values seen in training, ascending. Only these are imputed.
  std::vector<double> normal_scores;  // Of each value, for a Gaussian item.
  std::vector<double> offsets;
  double noise_variance = 1;
  // An ordinal item with a response style has a second column, v. It scales the thresholds about
  // this point by exp(x . v), as some subjects favour middle levels and others the ends.
  double pivot = missing_value<double>;

  [[nodiscard]] bool has_response_style() const { return !std::isnan(pivot); }

  // How many columns of loadings it has.
  [[nodiscard]] std::size_t width() const {
    if (likelihood == Likelihood::multinomial) return values.size();
    return has_response_style() ? 2 : 1;
  }
  // A cell as the likelihood reads it: a level counted from 0, or a normal score.
  [[nodiscard]] float encode_value(double cell) const;
  // The value that an ordinal or Gaussian item takes at a point on its latent scale.
  [[nodiscard]] double invert_latent(double latent, double log_scale = 0) const;
  // Where an ordinal item's threshold lies for one subject.
  [[nodiscard]] double get_threshold(std::size_t index, double log_scale) const;
  // The value of the nominal level with the highest `offset + utility(level)`.
  template <class Utility>
  [[nodiscard]] double find_argmax_value(const Utility& utility) const {
    std::size_t best = 0;
    double maximum = -std::numeric_limits<double>::infinity();
    for (std::size_t level = 0; level < values.size(); ++level) {
      const double total = offsets[level] + utility(level);
      if (total > maximum) best = level;
      maximum = std::max(maximum, total);
    }
    return values[best];
  }
};

// A column's marginal estimates: its initial item, and the proportion of its values at or below
// each ordinal threshold.
struct InitialItem {
  Item item;
  std::vector<double> proportions;
  double observed_count = 0;

  // The thresholds' mean, weighted by their information. Scaling about it barely shifts the
  // responses.
  [[nodiscard]] double compute_pivot(const std::vector<double>& cuts) const;
};
InitialItem initialise_item(const Column& column, const double* cells, std::size_t rows);

inline constexpr float max_log_scale = 2.5F;

// Independent Gaussian posteriors, one a column: of subjects' scores, or of items' loadings.
struct Gaussians {
  Matrix<float> means;
  Matrix<float> covariances;

  [[nodiscard]] std::size_t rank() const { return means.rows(); }
  [[nodiscard]] std::size_t size() const { return means.cols(); }
  void reset_to_standard(std::size_t rank, std::size_t size);
  void keep_dimensions(const std::vector<std::size_t>& retained);
  // Multiplies each dimension by its scale.
  void rescale(const std::vector<float>& scales);
  // Sets `out` to the triangles of E[x x'].
  void compute_second_moments(View<float> out) const;
  // Takes precisions in `covariances` and inverts them. Then moves the means by the fraction `step`
  // of the way to covariance * precision_weighted_mean, but no further than `max_step_length`.
  void apply_newton_step(View<const float> precision_weighted_mean, float step,
                         float max_step_length);
};

// The residual covariance of two columns of loadings, from different items.
struct ResidualCovariance {
  std::size_t later_column, earlier_column;
  float weight;
};

struct FactorModel {
  std::vector<Item> items;
  Gaussians loadings;
  std::vector<ResidualCovariance> residual_covariances;  // In order of their later columns.
};

}  // namespace phenostrata
