#include "select/panel.h"

#include <algorithm>

#include "select/anneal.h"
#include "select/candidates.h"
#include "select/panel_energy.h"
#include "select/panel_tuning.h"

namespace phenostrata {
namespace {

constexpr std::size_t max_training_rows = 20000;
constexpr std::size_t min_candidate_count = 32;
// A tuning move needs no PAM, and so costs much less.
constexpr std::size_t tuning_moves_per_move = 4;
// In mislabelled subjects.
constexpr double initial_temperature = 1;
constexpr double final_temperature = 0.1;

double compute_feature_penalty(std::size_t subject_count) {
  return std::max(0.02, 2e-4 * static_cast<double>(subject_count));
}

// Anneals subsets of the candidates, with PAM's medoids for each.
class SubsetSearch {
 public:
  SubsetSearch(const CodedFeatures& candidates, const ClassSample& sample,
               const PanelLimits& limits, const Executor& executor)
      : limits_(limits), executor_(executor), energy_(candidates, sample) {
    best_.log_weight_steps.assign(candidates.kind.size(), 0);
    sampler_.start(make_feature_indices(limits.max_size), candidates.kind.size(), limits.forced);
  }

  const PanelState& anneal(std::size_t move_count, Random random) {
    double current = evaluate(sampler_.trial());
    energy_.accept_subset();
    for (std::size_t move = 0; move < move_count; ++move) {
      executor_.throw_if_cancelled();
      sampler_.propose_step(limits_.max_size, random);
      const std::size_t previous_count = evaluation_count_;
      const double proposed = evaluate(sampler_.trial());
      const double temperature =
          get_temperature(move, move_count, initial_temperature, final_temperature);
      if (!is_accepted(proposed - current, temperature, random)) continue;
      current = proposed;
      sampler_.accept();
      if (evaluation_count_ > previous_count) energy_.accept_subset();
    }
    return best_;
  }

  [[nodiscard]] std::size_t evaluation_count() const { return evaluation_count_; }

 private:
  struct CacheEntry {
    std::uint64_t key = 0;
    double energy = 0;
  };

  // The sampler often returns to a subset, so recent energies are cached under a 64-bit hash.
  double evaluate(const Subset& subset) {
    std::uint64_t key = 0;
    for (const std::size_t feature : subset) key += mix_bits(golden_gamma * (feature + 1));
    CacheEntry& slot = energy_cache_[key % energy_cache_.size()];
    if (slot.key == key) return slot.energy;
    const double feature_penalty = limits_.feature_penalty * static_cast<double>(subset.size());
    slot = {key, energy_.evaluate(subset, executor_) + feature_penalty};
    if (evaluation_count_++ == 0 || slot.energy < min_energy_) {
      min_energy_ = slot.energy;
      best_.features = subset;
      best_.medoids = energy_.medoids();
    }
    return slot.energy;
  }

  PanelLimits limits_;
  const Executor& executor_;
  PanelEnergy energy_;
  SubsetSampler sampler_;
  std::vector<CacheEntry> energy_cache_ = std::vector<CacheEntry>(16384);
  PanelState best_;
  double min_energy_ = 0;
  std::size_t evaluation_count_ = 0;
};

}  // namespace

Panel select_panel(const Table& table, const Labels& truth, const PanelOptions& options, Seed seed,
                   const Executor& executor) {
  const ClassSample training(truth, max_training_rows, seed.child("evidence"));
  const ClassSample search_sample(truth, options.max_rows, seed.child("rows"));
  const Candidates candidates(table, training, search_sample, options.forced,
                              std::max(min_candidate_count, 2 * options.max_features), executor);
  const PanelLimits limits{options.forced.size(),
                           std::min(options.max_features, candidates.table().cols()),
                           compute_feature_penalty(search_sample.rows.size())};
  CodedFeatures coded;
  coded.load(candidates.table(), limits.max_size);
  SubsetSearch search(coded, search_sample, limits, executor);
  PanelTuner tuner(candidates.table(), search_sample, limits, executor);
  const PanelState& initial_state = search.anneal(options.move_count, Random(seed.child("moves")));
  PanelState best = tuner.tune(initial_state, tuning_moves_per_move * options.move_count,
                               Random(seed.child("tuning")));

  std::sort(best.features.begin(), best.features.end(), [&](auto a, auto b) {
    return candidates.get_feature_index(a) < candidates.get_feature_index(b);
  });
  Panel panel;
  for (const std::size_t feature : best.features) {
    panel.features.push_back(candidates.get_feature_index(feature));
    panel.weights.push_back(tuner.compute_weight(best, feature));
    panel.scales.push_back(candidates.scale(feature));
  }
  for (const std::size_t medoid : best.medoids) panel.medoids.push_back(search_sample.rows[medoid]);
  panel.evaluation_count = search.evaluation_count() + tuner.evaluation_count();
  return panel;
}

}  // namespace phenostrata
