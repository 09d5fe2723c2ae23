#include "select/panel_tuning.h"

#include <algorithm>
#include <cmath>

#include "select/anneal.h"
#include "select/smooth_error.h"

namespace phenostrata {
namespace {

// In mislabelled subjects.
constexpr double initial_temperature = 0.3;
constexpr double final_temperature = 0.05;
constexpr double weight_step_penalty = 0.1;

constexpr float base_sharpness = 1.7F;

// A column less its classes' means, at unit length, and with 0 for a missing value.
void write_residuals(const double* cells, const ClassSample& sample, float* out) {
  double squares = 1e-12;
  for (std::size_t c = 0; c < sample.class_count(); ++c) {
    double sum = 0;
    double count = 0;
    for (std::size_t i = sample.starts[c]; i < sample.starts[c + 1]; ++i) {
      if (std::isnan(cells[i])) continue;
      sum += cells[i];
      ++count;
    }
    for (std::size_t i = sample.starts[c]; i < sample.starts[c + 1]; ++i) {
      out[i] = std::isnan(cells[i]) ? 0 : static_cast<float>(cells[i] - sum / count);
      squares += out[i] * out[i];
    }
  }
  const auto length = static_cast<float>(std::sqrt(squares));
  std::for_each(out, out + sample.rows.size(), [&](float& residual) { residual /= length; });
}

}  // namespace

PanelTuner::PanelTuner(const Table& candidates, const ClassSample& sample,
                       const PanelLimits& limits, const Executor& executor)
    : candidates_(candidates),
      sample_(sample),
      limits_(limits),
      executor_(executor),
      origins_(sample.class_count(), candidates.cols()),
      distances_(sample.class_count(), candidates.rows) {
  points_.load(candidates, Metric::gower);
  compute_squared_correlations();
}

void PanelTuner::compute_squared_correlations() {
  const std::size_t p = candidates_.cols();
  Matrix<float> residuals(p, candidates_.rows);
  for (std::size_t j = 0; j < p; ++j) write_residuals(candidates_.cells[j], sample_, residuals[j]);
  Matrix<float> by_subject;
  transpose(residuals.const_view(), by_subject);
  squared_correlations_.reshape(p, p);
  for (std::size_t j = 0; j < p; ++j) {
    executor_.throw_if_cancelled();
    multiply(view_by_row(residuals.const_view().row_range(j, 1)), by_subject.const_view(),
             squared_correlations_.view().row_range(j, 1));
    std::for_each(squared_correlations_[j], squared_correlations_[j] + p, [](float& r) { r *= r; });
    squared_correlations_[j][j] = 1;
  }
}

double PanelTuner::compute_weight(const PanelState& state, std::size_t feature) const {
  const int log_weight_step = state.log_weight_steps[feature];
  const int parity = log_weight_step % 2 == 0 ? 0 : 1;
  const double half_step = parity == 1 ? std::sqrt(2.0) : 1;
  return std::ldexp(candidates_.column(feature).weight * half_step, (log_weight_step - parity) / 2);
}

// The square root of the effective number of independent, equally weighted features. A margin that
// rests on more of them is more likely to hold for a new patient, and a copy of one adds nothing.
float PanelTuner::compute_effective_scale(const Subset& features) const {
  float total = 0;
  float variance = 0;
  for (const std::size_t a : features) {
    total += weights_[a];
    for (const std::size_t b : features) {
      variance += weights_[a] * weights_[b] * squared_correlations_[a][b];
    }
  }
  return total / std::sqrt(variance);
}

double PanelTuner::evaluate(const PanelState& state) {
  executor_.throw_if_cancelled();
  double energy = 0;
  weights_.assign(candidates_.cols(), 0);
  for (const std::size_t feature : state.features) {
    weights_[feature] = static_cast<float>(compute_weight(state, feature));
    energy += limits_.feature_penalty +
              weight_step_penalty * std::pow(state.log_weight_steps[feature], 2);
    for (std::size_t c = 0; c < sample_.class_count(); ++c) {
      origins_[c][feature] = points_.coordinates()[feature][state.medoids[c]];
    }
  }
  points_.set_weights(weights_);
  points_.compute_distances({view_by_row(origins_.const_view()), points_.has_missing_values()}, 0,
                            distances_.view(), scratch_);
  const float sharpness = base_sharpness * compute_effective_scale(state.features);
  for (std::size_t c = 0; c < sample_.class_count(); ++c) {
    for (std::size_t i = sample_.starts[c]; i < sample_.starts[c + 1]; ++i) {
      float other_class_distance = 1;
      for (std::size_t competitor = 0; competitor < sample_.class_count(); ++competitor) {
        if (competitor != c) {
          other_class_distance = std::min(other_class_distance, distances_[competitor][i]);
        }
      }
      energy += compute_smooth_error(distances_[c][i], other_class_distance, sharpness);
    }
  }
  if (evaluation_count_++ == 0 || energy < min_energy_) {
    min_energy_ = energy;
    best_ = state;
  }
  return energy;
}

// Drops features from the best state for as long as one gains less than `feature_penalty`.
void PanelTuner::prune() {
  PanelState reduced_state;
  for (std::size_t previous_size = best_.features.size() + 1;
       best_.features.size() < previous_size;) {
    previous_size = best_.features.size();
    for (std::size_t j = previous_size; j > limits_.forced && best_.features.size() > 1; --j) {
      reduced_state = best_;
      reduced_state.features.erase(reduced_state.features.begin() +
                                   static_cast<std::ptrdiff_t>(j - 1));
      evaluate(reduced_state);
    }
  }
}

PanelState PanelTuner::tune(const PanelState& start, std::size_t move_count, Random random) {
  SubsetSampler sampler;
  sampler.start(start.features, candidates_.cols(), limits_.forced);
  PanelState current = start;
  PanelState trial;
  double energy = evaluate(current);
  for (std::size_t move = 0; move < move_count; ++move) {
    trial = current;
    const std::size_t kind = random.draw_index(4);
    const bool changes_features = kind >= 2;
    if (changes_features) {
      sampler.propose_step(limits_.max_size, random);
      trial.features = sampler.trial();
      // A feature that joins starts from its own weight.
      std::fill(trial.log_weight_steps.begin(), trial.log_weight_steps.end(), 0);
      for (const std::size_t feature : trial.features) {
        trial.log_weight_steps[feature] = current.log_weight_steps[feature];
      }
    } else if (kind == 1) {
      const std::size_t feature = trial.features[random.draw_index(trial.features.size())];
      trial.log_weight_steps[feature] += random.draw_index(2) == 0 ? 1 : -1;
    } else {
      const std::size_t c = random.draw_index(sample_.class_count());
      trial.medoids[c] = sample_.starts[c] + random.draw_index(sample_.get_class_size(c));
    }
    const double proposed = evaluate(trial);
    const double temperature =
        get_temperature(move, move_count, initial_temperature, final_temperature);
    if (!is_accepted(proposed - energy, temperature, random)) continue;
    if (changes_features) sampler.accept();
    std::swap(current, trial);
    energy = proposed;
  }
  prune();
  return best_;
}

}  // namespace phenostrata
