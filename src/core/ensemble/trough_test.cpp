#include "ensemble/trough_test.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/accumulate.h"
#include "ensemble/trough_search.h"

namespace phenostrata {
namespace {

using Rows = std::vector<std::size_t>;

// The training and the held-out rows. Each cluster of `labels` is halved.
std::array<Rows, 2> split_rows(const Labels& labels, Seed seed, std::size_t half) {
  Rows order;
  Random(seed.child("halves")).sample_indices(labels.size(), labels.size(), order);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return labels[a] < labels[b]; });
  std::array<Rows, 2> halves;
  for (std::size_t i = 0; i < order.size(); ++i) halves[(i + half) % 2].push_back(order[i]);
  return halves;
}

struct LabelledComponents {
  Matrix<float> components;
  Labels labels;
};

struct ClusterPair {
  std::size_t first, second;
  PairSeparation separation;

  [[nodiscard]] double compute_z(const LabelledComponents& held_out,
                                 const LabelledComponents& reference) const {
    const auto count = [&](const LabelledComponents& subjects) {
      return separation.count_scores(subjects.components.const_view(), subjects.labels, first,
                                     second);
    };
    return test_trough(separation.trough, count(held_out), count(reference), separation.distance,
                       separation.noise_deviation);
  }
};

// `renumbering` gives the cluster of each of the mixture's components.
void classify(CorrelatedMixture& mixture, std::size_t rank, const Labels& renumbering,
              LabelledComponents& subjects) {
  MomentFeatures features;
  features.load(subjects.components.const_view().row_range(0, rank), Covariance::tied);
  mixture.classify(features, subjects.labels);
  for (std::int32_t& label : subjects.labels) {
    const auto component = static_cast<std::size_t>(label);
    label = component < renumbering.size() ? renumbering[component] : no_label;
  }
}

// The strongest bipartition that a search found: the pairs of clusters that lie across it.
struct Bipartition {
  CorrelatedMixture mixture;
  Labels renumbering;
  std::vector<ClusterPair> pairs;
  double strength = -std::numeric_limits<double>::infinity();

  void update_best(const CorrelatedMixture& candidate, const Separation& separation) {
    const std::size_t k = separation.cluster_count();
    Matrix<double> strengths(k, k);
    for (std::size_t second = 1; second < k; ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        // A search inflates z, but seldom the distance. This favours a rare cluster far away.
        const PairSeparation& pair = separation.get_pair(first, second);
        strengths[second][first] = pair.trough.z + 0.3 * std::min(pair.distance, 10.0);
      }
    }
    const Cut cut = find_strongest_cut(strengths);
    if (cut.strength <= strength) return;
    *this = {candidate, separation.renumbering(), {}, cut.strength};
    for (std::size_t second = 1; second < k; ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        if (cut.is_second[first] == cut.is_second[second]) continue;
        pairs.push_back({first, second, separation.get_pair(first, second)});
      }
    }
  }

  // Every pair across the bipartition has to show its trough again.
  double compute_z(LabelledComponents& held_out, LabelledComponents& reference) {
    if (pairs.empty()) return 0;
    const std::size_t rank = pairs[0].separation.direction.size();
    classify(mixture, rank, renumbering, held_out);
    classify(mixture, rank, renumbering, reference);
    double z = std::numeric_limits<double>::infinity();
    for (const ClusterPair& pair : pairs) z = std::min(z, pair.compute_z(held_out, reference));
    return z;
  }
};

// Calls `visit(pair)` for each testable pair of the clusters `labels`, by their original numbers.
template <class Visit>
void visit_pairs(const Projection& projection, const Labels& labels, const Visit& visit) {
  Separation separation;
  separation.measure(projection, labels);
  const Labels& cluster_indices = separation.renumbering();
  for (std::size_t second = 1; second < cluster_indices.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      if (cluster_indices[first] == no_label || cluster_indices[second] == no_label) continue;
      const PairSeparation& pair =
          separation.get_pair(static_cast<std::size_t>(cluster_indices[first]),
                              static_cast<std::size_t>(cluster_indices[second]));
      if (pair.is_testable()) visit(ClusterPair{first, second, pair});
    }
  }
}

}  // namespace

Matrix<double> cross_validate_search(const TroughTest& test, const std::vector<std::size_t>& splits,
                                     const Executor& executor) {
  struct Workspace {
    TableBuffer half;
    TroughSearch search;
    LabelledComponents held_out, reference;
  };
  Points<float> reference_points;
  reference_points.load(test.reference, Metric::squared_euclidean);
  const Executor inner_executor = executor.make_nested();
  std::vector<Workspace> workspaces(executor.worker_count());
  Matrix<double> z(splits.size(), 2);
  executor.expect_steps(2 * splits.size());
  executor.parallel_for(2 * splits.size(), [&](std::size_t task, std::size_t worker) {
    auto& [half, search, held_out, reference] = workspaces[worker];
    const Seed seed = test.seed.child("split", splits[task / 2]);
    const auto [training_rows, test_rows] = split_rows(Labels(test.table.rows, 0), seed, task % 2);
    half.gather(test.table, training_rows);
    search.load(half.table(), test.max_k, inner_executor);
    Bipartition bipartition;
    search.run(Proposals::start_count, seed.child("half", task % 2), inner_executor,
               [&](const CorrelatedMixture& mixture, const Separation& separation) {
                 bipartition.update_best(mixture, separation);
               });
    half.gather(test.table, test_rows);
    Points<float> points;
    points.load(half.table(), Metric::squared_euclidean);
    search.subspace().project(points.coordinates().const_view(), held_out.components);
    search.subspace().project(reference_points.coordinates().const_view(), reference.components);
    z[task / 2][task % 2] = bipartition.compute_z(held_out, reference);
    executor.finish_step();
  });
  return z;
}

PairTests cross_validate_pairs(const TroughTest& test, const Labels& labels, std::size_t k,
                               std::size_t split_count, const Executor& executor) {
  const std::array<std::size_t, 2> ranks = choose_ranks(test.table.rows, test.max_k);
  Subspace subspace;
  subspace.fit(test.table, ranks[1], executor);
  const Projection full_projection = subspace.get_projection(ranks[1]);
  Matrix<float> components;
  copy_matrix(full_projection.components, components);
  Points<float> points;
  points.load(test.reference, Metric::squared_euclidean);
  LabelledComponents reference;
  subspace.project(points.coordinates().const_view(), reference.components);
  MomentFeatures features;
  features.load(full_projection.components, Covariance::tied);
  CorrelatedMixture mixture;
  mixture.fit(features, full_projection.noise, labels, k, 0, executor);
  Labels identity(k);
  std::iota(identity.begin(), identity.end(), 0);
  classify(mixture, full_projection.components.rows, identity, reference);

  PairTests tests{Matrix<double>(k, k, missing_value<double>), Matrix<double>(k, k)};
  Matrix<double> full_z(k, k, untestable_z);
  for (const std::size_t rank : ranks) {
    visit_pairs(subspace.get_projection(rank), labels, [&](const ClusterPair& pair) {
      double& distance = tests.distances[pair.second][pair.first];
      distance = std::fmax(distance, pair.separation.distance);
      double& z = full_z[pair.second][pair.first];
      z = std::max(z, pair.separation.trough.z);
    });
  }
  tests.cut_z = find_strongest_cut(full_z).strength;
  std::vector<Matrix<double>> by_half(2 * split_count, Matrix<double>(k, k));
  executor.parallel_for(by_half.size(), [&](std::size_t task, std::size_t /*worker*/) {
    std::array<LabelledComponents, 2> halves;
    const std::array<Rows, 2> rows =
        split_rows(labels, test.seed.child("split", task / 2), task % 2);
    for (std::size_t half = 0; half < 2; ++half) {
      halves[half].components = select_columns(components, rows[half]);
      for (const std::size_t row : rows[half]) halves[half].labels.push_back(labels[row]);
    }
    // Each pair is tested at the rank where the training half shows the deeper trough.
    Matrix<double> training_z(k, k, -std::numeric_limits<double>::infinity());
    for (const std::size_t rank : ranks) {
      Projection training = subspace.get_projection(rank);
      training.components =
          halves[0].components.const_view().row_range(0, training.components.rows);
      visit_pairs(training, halves[0].labels, [&](const ClusterPair& pair) {
        double& max_z = training_z[pair.second][pair.first];
        if (pair.separation.trough.z <= max_z) return;
        max_z = pair.separation.trough.z;
        by_half[task][pair.second][pair.first] =
            pair.compute_z(halves[1], reference) / static_cast<double>(by_half.size());
      });
    }
  });
  for (const Matrix<double>& z : by_half) add_matrix(tests.z.view(), z.const_view());
  return tests;
}

}  // namespace phenostrata
