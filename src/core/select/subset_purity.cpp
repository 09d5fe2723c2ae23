#include "select/subset_purity.h"

#include <algorithm>

#include "distance/pairwise.h"

namespace phenostrata {

LabelledCohort::LabelledCohort(const Table& features, const Labels& classes,
                               std::size_t max_subset_size)
    : table(features), truth(classes), k(count_classes(classes)) {
  coded.load(features, max_subset_size);
}

SubsetPurity::SubsetPurity(const LabelledCohort& cohort) : cohort_(&cohort) {
  distances_.attach(cohort.coded);
}

template <class T>
double SubsetPurity::compute_pam_purity(Pam<T>& pam, const Executor& executor) {
  pam.fit_classic(cohort_->k, executor);
  // As in cluster::pam(), a medoid that is identical to another still has a cluster of its own.
  clusters_ = pam.labels();
  for (std::size_t slot = 0; slot < cohort_->k; ++slot) {
    clusters_[pam.medoids()[slot]] = static_cast<std::int32_t>(slot);
  }
  counts_.count(clusters_, cohort_->truth);
  return counts_.compute_purity();
}

double SubsetPurity::estimate(const Subset& subset, const Executor& executor) {
  distances_.measure(subset, executor);
  pam_.attach(distances_.matrix(), distances_.max_distance(), cohort_->coded.error);
  estimate_ = compute_pam_purity(pam_, executor);
  return estimate_;
}

double SubsetPurity::confirm(const Subset& subset, const Executor& executor) {
  if (!pam_.had_near_tie()) return estimate_;
  points_.load(cohort_->table, subset, Metric::gower);
  compute_distance_matrix(points_, executor, precise_distances_, scratch_);
  precise_pam_.attach(precise_distances_.const_view());
  return compute_pam_purity(precise_pam_, executor);
}

std::vector<double> compute_subset_purities(const LabelledCohort& cohort,
                                            const std::vector<Subset>& subsets,
                                            const Executor& executor) {
  std::vector<SubsetPurity> evaluators(std::min(executor.worker_count(), subsets.size()),
                                       SubsetPurity(cohort));
  std::vector<double> purities(subsets.size());
  executor.expect_steps(subsets.size());
  executor.parallel_for(subsets.size(), [&](std::size_t task, std::size_t worker) {
    evaluators[worker].estimate(subsets[task], executor.make_nested());
    purities[task] = evaluators[worker].confirm(subsets[task], executor.make_nested());
    executor.finish_step();
  });
  return purities;
}

}  // namespace phenostrata
