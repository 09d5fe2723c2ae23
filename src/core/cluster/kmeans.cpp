#include "cluster/kmeans.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/pack.h"

namespace phenostrata {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::size_t chunk_size = 256;  // Points screened against the same centres.
constexpr std::size_t max_sweeps = 200;
constexpr double tolerance = 1e-6;  // Stop when a sweep lowers the cost by less than this fraction.

struct Sweep {
  double cost = 0;
  double gain = 0;
};

}  // namespace

struct KMeansKernels {
  struct AddSeed {
    template <int Bytes>
    PHENOSTRATA_INLINE static void run(KMeans& state, float label) {
      using F = Floats<Bytes>;
      for (std::size_t i = 0; i < state.labels_.cols(); i += F::lanes) {
        const F distance = F::load(state.distances_[0] + i);
        const F nearest = F::load(state.nearest_[0] + i);
        if_less(distance, nearest, F(label), F::load(state.labels_[0] + i))
            .store(state.labels_[0] + i);
        min(distance, nearest).store(state.nearest_[0] + i);
      }
    }
  };

  // Single-precision sums of a chunk go into double-precision totals, which stay accurate at any n.
  struct UpdateCentres {
    template <int Bytes>
    PHENOSTRATA_INLINE static void run(KMeans& state, const DensePoints& data) {
      using F = Floats<Bytes>;
      const std::size_t k = state.centres_.rows();
      const std::size_t dimension_count = data.dimension_count();
      state.sums_.assign(k, dimension_count);
      state.sizes_.assign(k, 0);
      for (std::size_t first = 0; first < data.size(); first += chunk_size) {
        state.partial_sums_.assign(k, dimension_count);
        const View<float> partial = state.partial_sums_.view();
        const View<const float> points = data.by_subject.const_view();
        for (std::size_t i = first; i < std::min(first + chunk_size, points.rows); ++i) {
          const auto label_index = static_cast<std::uint32_t>(state.labels_[0][i]);
          ++state.sizes_[label_index];
          for (std::size_t d = 0; d < dimension_count; d += F::lanes) {
            F::load(points[i] + d).add_to(partial[label_index] + d);
          }
        }
        for (std::size_t c = 0; c < k; ++c) {
          for (std::size_t d = 0; d < dimension_count; ++d) state.sums_[c][d] += partial[c][d];
        }
      }
      for (std::size_t c = 0; c < k; ++c) {
        const double inverse_size = 1.0 / state.sizes_[c];
        for (std::size_t d = 0; d < dimension_count; ++d) {
          state.centres_[c][d] = static_cast<float>(state.sums_[c][d] * inverse_size);
        }
        resize_cluster(state, c, 0);
      }
    }
  };

  // Joining a cluster of m costs m / (m + 1) of the squared distance to its centre, and leaving
  // one saves m / (m - 1) of it (Hartigan and Wong 1979). The last member never leaves.
  PHENOSTRATA_INLINE static void resize_cluster(KMeans& state, std::size_t cluster, float change) {
    const float size = state.sizes_[cluster] += change;
    state.join_factor_[cluster] = size / (size + 1);
    state.leave_factor_[cluster] = size > 1 ? size / (size - 1) : 0;
  }

  // Earlier moves have shifted the centres since the screen, so each move is evaluated again.
  template <int Bytes>
  PHENOSTRATA_INLINE static float try_move(KMeans& state, const float* point, float& label,
                                           float target) {
    using F = Floats<Bytes>;
    const auto from = static_cast<std::uint32_t>(label);
    const auto to = static_cast<std::uint32_t>(target);
    float* old_centre = state.centres_[from];
    float* new_centre = state.centres_[to];
    const std::size_t dimension_count = state.centres_.cols();
    F removal_gain = 0.0F;
    F insertion_cost = 0.0F;
    for (std::size_t d = 0; d < dimension_count; d += F::lanes) {
      const F old_difference = F::load(point + d) - F::load(old_centre + d);
      const F new_difference = F::load(point + d) - F::load(new_centre + d);
      removal_gain += old_difference * old_difference;
      insertion_cost += new_difference * new_difference;
    }
    const float gain =
        (removal_gain * state.leave_factor_[from] - insertion_cost * state.join_factor_[to])
            .reduce_sum();
    if (!(gain > 0)) return 0;
    resize_cluster(state, from, -1);
    resize_cluster(state, to, 1);
    const F old_step = 1 / state.sizes_[from];
    const F new_step = 1 / state.sizes_[to];
    for (std::size_t d = 0; d < dimension_count; d += F::lanes) {
      ((F::load(old_centre + d) - F::load(point + d)) * old_step).add_to(old_centre + d);
      ((F::load(point + d) - F::load(new_centre + d)) * new_step).add_to(new_centre + d);
    }
    label = target;
    return gain;
  }

  // Screens a chunk in vectors for the points that would gain by moving, then moves them in turn.
  struct ReassignPoints {
    template <int Bytes>
    PHENOSTRATA_INLINE static void run(KMeans& state, const DensePoints& data, std::size_t first,
                                       Sweep& sweep) {
      using F = Floats<Bytes>;
      const View<const float> distances = state.distances_.const_view();
      float* labels = state.labels_[0] + first;
      std::array<float, chunk_size> targets;
      F cost = 0.0F;
      for (std::size_t i = 0; i < distances.cols; i += F::lanes) {
        const F label = F::load(labels + i);
        F assigned_distance = 0.0F;
        F removal_gain = 0.0F;
        F min_insertion_cost = infinity;
        F target = 0.0F;
        F cluster = 0.0F;
        for (std::size_t c = 0; c < distances.rows; ++c, cluster += 1.0F) {
          const F distance = F::load(distances[c] + i);
          assigned_distance = if_equal(label, cluster, distance, assigned_distance);
          removal_gain = if_equal(label, cluster, distance * state.leave_factor_[c], removal_gain);
          const F insertion_cost =
              if_equal(label, cluster, F(infinity), distance * state.join_factor_[c]);
          target = if_less(insertion_cost, min_insertion_cost, cluster, target);
          min_insertion_cost = min(insertion_cost, min_insertion_cost);
        }
        cost += assigned_distance;
        if_less(min_insertion_cost, removal_gain, target, F(-1.0F)).store(&targets[i]);
      }
      std::array<std::uint32_t, chunk_size> move_indices;
      std::size_t count = 0;
      for (std::uint32_t i = 0; i < distances.cols; ++i) {
        move_indices[count] = i;
        count += static_cast<std::size_t>(targets[i] >= 0);
      }
      sweep.cost += cost.reduce_sum();
      for (std::size_t m = 0; m < count; ++m) {
        const std::size_t i = move_indices[m];
        sweep.gain += try_move<Bytes>(state, data.by_subject[first + i], labels[i], targets[i]);
      }
    }
  };
};

void KMeans::reset_seeds(std::size_t points) {
  // The padding keeps no label and a distance of 0, so it never counts and never moves.
  labels_.assign(1, points, no_label);
  nearest_.assign(1, points, 0);
  std::fill_n(nearest_[0], points, infinity);
  distances_.reshape(1, points);
}

void KMeans::add_seed(const DensePoints& data, const float* coordinates, std::size_t label) {
  compute_squared_distances({coordinates, 0, 1}, data.by_feature(), distances_.view());
  dispatch<KMeansKernels::AddSeed>(*this, static_cast<float>(label));
}

bool KMeans::draw_seed(const DensePoints& data, std::size_t label, bool first, Random& random) {
  const std::size_t n = data.size();
  const std::size_t seed =
      first ? random.draw_index(n) : random.draw_weighted_index(nearest_[0], n);
  if (nearest_[0][seed] == 0) return false;
  add_seed(data, data.by_subject[seed], label);
  return true;
}

double KMeans::fit(const DensePoints& data, std::size_t k, Seed seed, const Executor& executor) {
  Random random(seed);
  reset_seeds(data.size());
  for (std::size_t c = 0; c < k; ++c) {
    if (!draw_seed(data, c, c == 0, random)) return cost_ = failed_cost;
  }
  return run_until_converged(data, k, executor);
}

double KMeans::refit(const DensePoints& data, const KMeans& other, std::size_t reseeded_cluster,
                     Seed seed, const Executor& executor) {
  const std::size_t k = other.centres_.rows();
  Random random(seed);
  reset_seeds(data.size());
  for (std::size_t c = 0; c < k; ++c) {
    if (c != reseeded_cluster) add_seed(data, other.centres_[c], c);
  }
  if (!draw_seed(data, reseeded_cluster, k == 1, random)) return cost_ = failed_cost;
  // A centre is no point, so the new seed can take all its members.
  sizes_.assign(k, 0);
  std::for_each_n(labels_[0], data.size(),
                  [&](float label) { sizes_[static_cast<std::size_t>(label)] = 1; });
  if (std::count(sizes_.begin(), sizes_.end(), 0) > 0) return cost_ = failed_cost;
  return run_until_converged(data, k, executor);
}

double KMeans::run_until_converged(const DensePoints& data, std::size_t k,
                                   const Executor& executor) {
  centres_.assign(k, data.dimension_count());
  join_factor_.resize(k);
  leave_factor_.resize(k);
  dispatch<KMeansKernels::UpdateCentres>(*this, data);
  for (std::size_t iteration = 0; iteration < max_sweeps; ++iteration) {
    Sweep sweep;
    for (std::size_t first = 0; first < data.size(); first += chunk_size) {
      executor.throw_if_cancelled();
      distances_.reshape(k, std::min(chunk_size, data.size() - first));
      compute_squared_distances(view_by_row(centres_.const_view()),
                                data.by_feature().col_range(first, distances_.cols()),
                                distances_.view());
      dispatch<KMeansKernels::ReassignPoints>(*this, data, first, sweep);
    }
    cost_ = sweep.cost;
    if (sweep.gain <= tolerance * sweep.cost) break;
  }
  return cost_;
}

void KMeans::copy_labels(Labels& out) const { out.assign(labels_[0], labels_[0] + labels_.cols()); }

const KMeans* fit_best_kmeans(const DensePoints& data, std::size_t k, std::size_t start_count,
                              Seed seed, const Executor& executor, Restarts<KMeans>& workspace) {
  return workspace.run_starts(start_count, executor, [&](KMeans& search, std::size_t start) {
    return search.fit(data, k, seed.child("start", start), executor);
  });
}

KMeans relocate_centres(const DensePoints& data, KMeans fit, std::size_t trial_count, Seed seed,
                        const Executor& executor) {
  constexpr std::size_t batch_size =
      4;  // Fixed, so that the result does not depend on the workers.
  Restarts<KMeans> restarts;
  for (std::size_t completed_count = 0; completed_count < trial_count;
       completed_count += batch_size) {
    const KMeans* best =
        restarts.run_starts(std::min(batch_size, trial_count - completed_count), executor,
                            [&](KMeans& search, std::size_t index) {
                              const std::size_t trial = completed_count + index;
                              return search.refit(data, fit, trial % fit.centres().rows(),
                                                  seed.child("relocation", trial), executor);
                            });
    if (best != nullptr && best->cost() < fit.cost()) fit = *best;
  }
  return fit;
}

}  // namespace phenostrata
