// The Metropolis sampler over subsets of features, which the published and default searches share.
#pragma once

#include <cmath>
#include <cstddef>

#include "base/random.h"
#include "select/coded_features.h"

namespace phenostrata {

// A subset, and a trial change to it. The first `fixed_count` features are in every subset.
class SubsetSampler {
 public:
  // Starts from `subset`, of the indices below `features`.
  void start(const Subset& subset, std::size_t features, std::size_t fixed_count = 0);

  [[nodiscard]] std::size_t size() const { return selected_.size(); }
  [[nodiscard]] std::size_t unused_count() const { return unselected_.size(); }
  [[nodiscard]] const Subset& trial() const { return trial_; }

  // Sets the trial to the subset, less `removed_count` random features and with `added_count`
  // others.
  void propose(std::size_t removed_count, std::size_t added_count, Random& random);
  // Adds, drops or, half of the time, swaps one feature, keeping from 1 to `max_size` of them.
  void propose_step(std::size_t max_size, Random& random);
  void accept();

 private:
  Subset selected_, unselected_, trial_;
  std::size_t fixed_count_ = 0;
  std::size_t removed_count_ = 0;
  std::size_t added_count_ = 0;
};

// Falls by a constant factor from `first` towards `last`, over `move_count` moves.
inline double get_temperature(std::size_t move, std::size_t move_count, double first, double last) {
  return first *
         std::pow(last / first, static_cast<double>(move) / static_cast<double>(move_count));
}

// The Metropolis criterion, for a move that makes the energy worse by `energy_increase`.
inline bool is_accepted(double energy_increase, double temperature, Random& random) {
  return energy_increase <= 0 || energy_increase < -temperature * std::log(random.draw_uniform());
}

}  // namespace phenostrata
