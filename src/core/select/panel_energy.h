// The default search's energy: a smooth count of the subjects whom the nearest medoid mislabels.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "cluster/pam.h"
#include "select/class_sample.h"
#include "select/subset_distances.h"

namespace phenostrata {

class PanelEnergy {
 public:
  // `features` holds the rows of `sample`, in its order. Both must outlive this.
  PanelEnergy(const CodedFeatures& features, const ClassSample& sample);

  // Starts from each class's own medoid. PAM's SWAP moves them, unless that makes the energy worse,
  // as it does when it gives up a rare class.
  double evaluate(const Subset& subset, const Executor& executor);
  // Evaluates later subsets incrementally from the one just evaluated.
  void accept_subset() { distances_.accept_subset(); }

  // One for each class, as indices in the sample: PAM's, where it has one in the class.
  [[nodiscard]] const std::vector<std::size_t>& medoids() const { return medoids_; }

 private:
  void find_class_medoids();
  void find_majority_classes(const std::vector<std::size_t>& medoids);
  double compute_energy(const std::vector<std::size_t>& medoids);

  const ClassSample* sample_;
  SubsetDistances distances_;
  Pam<float> pam_;
  std::vector<std::size_t> medoids_;
  std::vector<std::size_t> majorities_, majority_sizes_, counts_;  // Each has one entry a medoid.
  Matrix<float> sums_;
};

}  // namespace phenostrata
