// The generalised low-rank model (Udell et al. 2016). It minimises the loss of every response at u
// = x . y + offset, plus a penalty on each subject's x and on each column's y.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

enum class Loss {
  quadratic,      // (u - a)^2
  absolute,       // |u - a|
  huber,          // Half the square up to `delta`, then linear.
  poisson,        // exp(u) - a u + a log(a) - a
  hinge,          // max(0, 1 - s u), with s = -1 for the first value and 1 for the second.
  ordinal_hinge,  // A hinge at each level, counted from 1, on either side of the response.
  ordinal,        // log(1 + exp(-s u)) for each step between levels. With two levels, logistic.
  multinomial     // Minus the log of the response's softmax probability.
};

// One feature's part of the objective.
struct Term {
  Loss loss = Loss::quadratic;
  double weight = 1;
  double delta = 1;
  double centre = 0, scale = 1;  // A number is read as (cell - centre) / scale.
  double spread = 1;             // The residual scale, which sets a kink's smoothing width.
  std::vector<double> values;    // The levels, ascending. Empty for a loss on numbers.

  // How many columns of y it has.
  [[nodiscard]] std::size_t width() const {
    if (loss == Loss::multinomial) return values.size();
    return loss == Loss::ordinal || loss == Loss::hinge ? values.size() - 1 : 1;
  }
  [[nodiscard]] bool is_nonsmooth() const {
    return loss == Loss::absolute || loss == Loss::hinge || loss == Loss::ordinal_hinge;
  }
  // A cell as the loss reads it: a number, or a level counted from 0.
  [[nodiscard]] double encode_value(double cell) const {
    if (values.empty() || std::isnan(cell)) return (cell - centre) / scale;
    return static_cast<double>(find_nearest_level(values, cell));
  }
};

struct Penalty {
  enum class Kind { none, ridge, lasso, nonnegative, one_sparse, unit_one_sparse, simplex };

  Kind kind = Kind::none;
  double strength = 0;
};

struct Glrm {
  std::vector<Term> terms;
  std::size_t rank = 0;
  Penalty x_penalty, y_penalty;
  bool has_offsets = true;
  Matrix<double> y;                    // One row per column: its `rank` loadings, then its offset.
  std::vector<double> default_scores;  // The x of a subject with no observed values.
};

}  // namespace phenostrata
