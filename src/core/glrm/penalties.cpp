#include "glrm/penalties.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace phenostrata {
namespace {

using Kind = Penalty::Kind;

// An inner search stops when its gain falls to this fraction of its first. The outer iterations
// continue.
constexpr double inner_tolerance = 1e-6;
constexpr std::size_t max_sweeps = 40;
constexpr double min_hessian = 1e-200;

void move_coordinate(LocalModel& model, double* point, std::size_t a, double delta) {
  point[a] += delta;
  for (std::size_t b = 0; b < model.size; ++b) model.gradient[b] += model.at(a, b) * delta;
}

// Takes the last coordinate out of the model, as if it were always at its best.
void eliminate_last(LocalModel& model) {
  const std::size_t last = --model.size;
  const double* row = &model.at(last, 0);
  for (std::size_t a = 0; a < last; ++a) {
    const double fraction = row[a] / row[last];
    model.gradient[a] -= fraction * model.gradient[last];
    double* target = &model.at(a, 0);
    for (std::size_t b = 0; b <= a; ++b) target[b] -= fraction * row[b];
    target[a] = std::max(target[a], min_hessian);
  }
}

// The best move for an eliminated coordinate, given the moves of those before it.
double compute_optimal_step(LocalModel& model, std::size_t a, const Coordinates& steps) {
  const double* row = &model.at(a, 0);
  return -std::inner_product(row, row + a, steps.data(), model.gradient[a]) / row[a];
}

void solve_ridge(double strength, LocalModel& model, double* point) {
  const std::size_t size = model.size;
  for (std::size_t a = 0; a < size; ++a) {
    model.gradient[a] += 2 * strength * point[a];
    model.at(a, a) += 2 * strength;
  }
  while (model.size > 0) eliminate_last(model);
  Coordinates steps;
  for (std::size_t a = 0; a < size; ++a) {
    point[a] += steps[a] = compute_optimal_step(model, a, steps);
  }
}

// Coordinate descent, for the lasso and the non-negative constraint.
void solve_separable(const Penalty& penalty, LocalModel& model, double* point) {
  double first_gain = 0;
  for (std::size_t sweep = 0; sweep < max_sweeps; ++sweep) {
    double gain = 0;
    for (std::size_t a = 0; a < model.size; ++a) {
      const double second_derivative = model.at(a, a);
      const double unconstrained = point[a] - model.gradient[a] / second_derivative;
      const double best =
          penalty.kind == Kind::nonnegative
              ? std::max(unconstrained, 0.0)
              : std::copysign(
                    std::max(std::abs(unconstrained) - penalty.strength / second_derivative, 0.0),
                    unconstrained);
      if (best == point[a]) continue;
      gain += second_derivative * (best - point[a]) * (best - point[a]);
      move_coordinate(model, point, a, best - point[a]);
      point[a] = best;
    }
    if (sweep == 0) first_gain = gain;
    if (gain <= inner_tolerance * first_gain) return;
  }
}

// A Newton step that keeps the sum and the zeros. It stops where another coordinate reaches 0, and
// returns whether it took the full step.
bool step_within_face(LocalModel& model, double* point) {
  const auto pivot = static_cast<std::size_t>(std::max_element(point, point + model.size) - point);
  std::array<std::size_t, max_rank> free_indices;
  LocalModel face;
  Coordinates steps;
  for (std::size_t a = 0; a < model.size; ++a) {
    if (a == pivot || point[a] <= 0) continue;
    const std::size_t row = face.size++;
    free_indices[row] = a;
    steps[row] = 0;
    face.gradient[row] = model.gradient[a] - model.gradient[pivot];
    for (std::size_t col = 0; col <= row; ++col) {
      const std::size_t b = free_indices[col];
      face.at(row, col) =
          model.at(a, b) - model.at(a, pivot) - model.at(b, pivot) + model.at(pivot, pivot);
    }
    face.at(row, row) = std::max(face.at(row, row), min_hessian);
  }
  const std::size_t count = face.size;
  solve_ridge(0, face, steps.data());
  free_indices[count] = pivot;
  steps[count] = -std::accumulate(steps.data(), steps.data() + count, 0.0);
  double fraction = 1;
  std::size_t blocking_index = model.size;
  for (std::size_t i = 0; i <= count; ++i) {
    if (point[free_indices[i]] + fraction * steps[i] >= 0) continue;
    fraction = point[free_indices[i]] / -steps[i];
    blocking_index = free_indices[i];
  }
  for (std::size_t i = 0; i <= count; ++i) {
    const std::size_t a = free_indices[i];
    move_coordinate(model, point, a,
                    a == blocking_index ? -point[a] : std::max(fraction * steps[i], -point[a]));
  }
  return blocking_index == model.size;
}

// An active-set method: the best point of a face, then the coordinate with the lowest gradient
// outside it.
void solve_simplex(LocalModel& model, double* point) {
  if (std::accumulate(point, point + model.size, 0.0) < 0.5) {
    for (std::size_t a = 0; a < model.size; ++a) {
      move_coordinate(model, point, a, 1 / static_cast<double>(model.size));
    }
  }
  for (std::size_t iteration = 0; iteration < 3 * model.size; ++iteration) {
    if (!step_within_face(model, point)) continue;
    const auto from = static_cast<std::size_t>(std::max_element(point, point + model.size) - point);
    std::size_t to = from;
    for (std::size_t a = 0; a < model.size; ++a) {
      if (point[a] <= 0 && model.gradient[a] < model.gradient[to]) to = a;
    }
    if (to == from) return;
    const double second_derivative =
        model.at(from, from) + model.at(to, to) - 2 * model.at(from, to);
    const double mass = std::min(point[from], (model.gradient[from] - model.gradient[to]) /
                                                  std::max(second_derivative, min_hessian));
    move_coordinate(model, point, from, -mass);
    move_coordinate(model, point, to, mass);
  }
}

// Tries each axis. The first of equal ones wins.
void solve_one_sparse(bool is_unit, LocalModel& model, double* point) {
  for (std::size_t a = 0; a < model.size; ++a) move_coordinate(model, point, a, -point[a]);
  const auto compute_length = [&](std::size_t a) {
    return is_unit ? 1 : -model.gradient[a] / model.at(a, a);
  };
  const auto compute_change = [&](std::size_t a) {
    return compute_length(a) * (model.gradient[a] + model.at(a, a) * compute_length(a) / 2);
  };
  std::size_t best = 0;
  for (std::size_t a = 1; a < model.size; ++a) {
    if (compute_change(a) < compute_change(best)) best = a;
  }
  point[best] = compute_length(best);
}

}  // namespace

double evaluate_penalty(const Penalty& penalty, const double* point, std::size_t size) {
  double total = 0;
  for (std::size_t a = 0; a < size; ++a) {
    if (penalty.kind == Kind::ridge) total += point[a] * point[a];
    if (penalty.kind == Kind::lasso) total += std::abs(point[a]);
  }
  return penalty.strength * total;
}

void minimise_model(const Penalty& penalty, LocalModel& model, bool has_offset,
                    double max_magnitude, double* point) {
  for (std::size_t a = 0; a < model.size; ++a) model.at(a, a) += min_hessian;
  const std::size_t full_size = model.size;
  if (has_offset) eliminate_last(model);
  const std::size_t size = model.size;
  Coordinates previous_point;
  std::copy_n(point, full_size, previous_point.begin());
  switch (penalty.kind) {
    case Kind::none:
    case Kind::ridge:
      solve_ridge(penalty.kind == Kind::ridge ? penalty.strength : 0, model, point);
      break;
    case Kind::lasso:
    case Kind::nonnegative:
      solve_separable(penalty, model, point);
      break;
    case Kind::one_sparse:
    case Kind::unit_one_sparse:
      solve_one_sparse(penalty.kind == Kind::unit_one_sparse, model, point);
      break;
    case Kind::simplex:
      solve_simplex(model, point);
  }
  if (has_offset) {
    Coordinates steps;
    for (std::size_t a = 0; a < size; ++a) steps[a] = point[a] - previous_point[a];
    point[size] += compute_optimal_step(model, size, steps);
  }
  if (!std::all_of(point, point + full_size,
                   [&](double x) { return std::abs(x) <= max_magnitude; })) {
    std::copy_n(previous_point.begin(), full_size, point);
  }
}

}  // namespace phenostrata
