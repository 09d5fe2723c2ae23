#include "select/panel_energy.h"

#include <algorithm>

#include "base/accumulate.h"
#include "select/smooth_error.h"

namespace phenostrata {
namespace {

constexpr float sharpness = 14;

struct Identity {
  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t /*row*/, std::size_t /*subject*/,
                                  const P& distance) const {
    return distance;
  }
};

}  // namespace

PanelEnergy::PanelEnergy(const CodedFeatures& features, const ClassSample& sample)
    : sample_(&sample), sums_(1, sample.rows.size()) {
  distances_.attach(features);
}

void PanelEnergy::find_class_medoids() {
  medoids_.clear();
  for (std::size_t c = 0; c < sample_->class_count(); ++c) {
    const std::size_t first = sample_->starts[c];
    const std::size_t end = sample_->starts[c + 1];
    const std::size_t left = first / row_padding * row_padding;
    accumulate<float>(Identity{},
                      distances_.matrix().row_range(first, end - first).col_range(left, end - left),
                      sums_.view().col_range(left, end - left));
    const float* sums = sums_[0];
    medoids_.push_back(static_cast<std::size_t>(std::min_element(sums + first, sums + end) - sums));
  }
}

// Finds the modal class among the subjects nearest to each medoid.
void PanelEnergy::find_majority_classes(const std::vector<std::size_t>& medoids) {
  const View<const float> square = distances_.matrix();
  const std::size_t k = medoids.size();
  majorities_.assign(k, k);
  majority_sizes_.assign(k, 0);
  for (std::size_t c = 0; c < k; ++c) {
    counts_.assign(k, 0);
    for (std::size_t i = sample_->starts[c]; i < sample_->starts[c + 1]; ++i) {
      std::size_t nearest = 0;
      float minimum = square[medoids[0]][i];
      for (std::size_t slot = 1; slot < k; ++slot) {
        nearest = square[medoids[slot]][i] < minimum ? slot : nearest;
        minimum = std::min(minimum, square[medoids[slot]][i]);
      }
      ++counts_[nearest];
    }
    for (std::size_t slot = 0; slot < k; ++slot) {
      if (counts_[slot] > majority_sizes_[slot]) majorities_[slot] = c;
      majority_sizes_[slot] = std::max(majority_sizes_[slot], counts_[slot]);
    }
  }
}

double PanelEnergy::compute_energy(const std::vector<std::size_t>& medoids) {
  find_majority_classes(medoids);
  const View<const float> square = distances_.matrix();
  double energy = 0;
  for (std::size_t c = 0; c < medoids.size(); ++c) {
    for (std::size_t i = sample_->starts[c]; i < sample_->starts[c + 1]; ++i) {
      float same_class_distance = 1;
      float other_class_distance = 1;
      for (std::size_t slot = 0; slot < medoids.size(); ++slot) {
        const float distance = square[medoids[slot]][i];
        if (majorities_[slot] == c) same_class_distance = std::min(same_class_distance, distance);
        if (majorities_[slot] != c) other_class_distance = std::min(other_class_distance, distance);
      }
      energy += compute_smooth_error(same_class_distance, other_class_distance, sharpness);
    }
  }
  return energy;
}

double PanelEnergy::evaluate(const Subset& subset, const Executor& executor) {
  distances_.measure(subset, executor);
  find_class_medoids();
  const double initial_energy = compute_energy(medoids_);
  pam_.attach(distances_.matrix(), distances_.max_distance(), 0);
  pam_.fit_from(medoids_, executor);
  if (pam_.medoids() == medoids_) return initial_energy;
  const double swapped_energy = compute_energy(pam_.medoids());
  if (swapped_energy > initial_energy) return initial_energy;
  for (const std::size_t medoid : pam_.medoids()) medoids_[sample_->find_class(medoid)] = medoid;
  return swapped_energy;
}

}  // namespace phenostrata
