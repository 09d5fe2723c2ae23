// The default search's last phase. It anneals the features, their weights and the medoids together,
// and so needs only each subject's distances to the medoids.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/random.h"
#include "distance/points.h"
#include "select/class_sample.h"
#include "select/coded_features.h"

namespace phenostrata {

struct PanelState {
  Subset features;                    // Candidates, with the forced ones first.
  std::vector<std::size_t> medoids;   // One for each class, as indices in the sample.
  std::vector<int> log_weight_steps;  // For each candidate: its weight doubles with every two.
};

struct PanelLimits {
  std::size_t forced;  // The first candidates, which every panel has.
  std::size_t max_size;
  double feature_penalty;  // Of a feature, in mislabelled subjects.
};

class PanelTuner {
 public:
  // `candidates` holds the rows of `sample`, in its order. Both must outlive this.
  PanelTuner(const Table& candidates, const ClassSample& sample, const PanelLimits& limits,
             const Executor& executor);

  // The best state that it meets.
  PanelState tune(const PanelState& start, std::size_t move_count, Random random);

  [[nodiscard]] double compute_weight(const PanelState& state, std::size_t feature) const;
  [[nodiscard]] std::size_t evaluation_count() const { return evaluation_count_; }

 private:
  void compute_squared_correlations();
  [[nodiscard]] float compute_effective_scale(const Subset& features) const;
  double evaluate(const PanelState& state);
  void prune();

  const Table& candidates_;
  const ClassSample& sample_;
  PanelLimits limits_;
  const Executor& executor_;
  Points<float> points_;
  std::vector<float> weights_;
  Matrix<float>
      squared_correlations_;  // Each pair of candidates' squared correlation within the classes.
  Matrix<float> origins_, distances_, scratch_;
  PanelState best_;
  double min_energy_ = 0;
  std::size_t evaluation_count_ = 0;
};

}  // namespace phenostrata
