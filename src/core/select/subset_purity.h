// The energy of QSA-PAM (Canul-Reich et al. 2015, equation 2): the purity of PAM's clusters, on
// Gower distance over a subset of the features, with as many clusters as classes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/table.h"
#include "cluster/pam.h"
#include "distance/points.h"
#include "metrics/agreement.h"
#include "select/coded_features.h"
#include "select/subset_distances.h"

namespace phenostrata {

// At least one subject has a class.
inline std::size_t count_classes(const Labels& truth) {
  return static_cast<std::size_t>(*std::max_element(truth.begin(), truth.end())) + 1;
}

// What all evaluations on a cohort share. A subject without a class is clustered but not counted.
struct LabelledCohort {
  LabelledCohort(const Table& features, const Labels& classes, std::size_t max_subset_size);

  const Table& table;
  const Labels& truth;
  std::size_t k;
  CodedFeatures coded;
};

// One worker's evaluator. It allocates only until its buffers have grown.
class SubsetPurity {
 public:
  explicit SubsetPurity(const LabelledCohort& cohort);

  // In single precision, which is exact unless one of PAM's steps nearly ties.
  double estimate(const Subset& subset, const Executor& executor);
  // The purity of the subset just estimated, with any near tie broken as cluster_pam() would.
  double confirm(const Subset& subset, const Executor& executor);
  // Evaluates later subsets incrementally from the one just estimated.
  void accept_subset() { distances_.accept_subset(); }

 private:
  template <class T>
  double compute_pam_purity(Pam<T>& pam, const Executor& executor);

  const LabelledCohort* cohort_;
  SubsetDistances distances_;
  Pam<float> pam_;
  Labels clusters_;
  Contingency counts_;
  double estimate_ = 0;

  Points<double> points_;
  Matrix<double> precise_distances_;
  std::vector<Matrix<double>> scratch_;
  Pam<double> precise_pam_;
};

std::vector<double> compute_subset_purities(const LabelledCohort& cohort,
                                            const std::vector<Subset>& subsets,
                                            const Executor& executor);

}  // namespace phenostrata
