#include "ensemble/classifier.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "cluster/factor_mixture_fit.h"

namespace phenostrata {
namespace {

constexpr std::size_t max_factor_count = 8;
// A structure is eligible if it reproduces within this proportion of the best one's labels.
constexpr double agreement_margin = 0.02;
// EM can drift from the consensus to fit skew, so its result has to keep this proportion of labels.
constexpr double min_refined_agreement = 0.92;
constexpr double min_refined_recall = 0.7;
constexpr std::size_t refining_iterations = 40;
constexpr std::size_t calibration_sample_size = 4000;
constexpr std::size_t max_calibration_cohorts = 24;
constexpr double max_temperature = 8;

std::size_t find_argmax_component(const Matrix<double>& joint, std::size_t subject) {
  std::size_t best = 0;
  for (std::size_t c = 1; c < joint.rows(); ++c) {
    best = joint[c][subject] > joint[best][subject] ? c : best;
  }
  return best;
}

double compute_agreement(const Matrix<double>& joint, const Labels& labels) {
  double count = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    count += find_argmax_component(joint, i) == static_cast<std::size_t>(labels[i]) ? 1 : 0;
  }
  return count / static_cast<double>(labels.size());
}

// The lowest proportion of a class that keeps its label.
double compute_min_recall(const Matrix<double>& joint, const Labels& labels) {
  std::vector<double> recalls(joint.rows(), 0);
  std::vector<double> sizes(joint.rows(), 0);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto c = static_cast<std::size_t>(labels[i]);
    recalls[c] += ((find_argmax_component(joint, i) == c ? 1 : 0) - recalls[c]) / ++sizes[c];
  }
  return *std::min_element(recalls.begin(), recalls.end());
}

double compute_mean_confidence(Matrix<double> joint, double temperature) {
  double sum = 0;
  for (std::size_t i = 0; i < joint.cols(); ++i) {
    normalise_column(joint.view(), i, temperature);
    sum += joint[find_argmax_component(joint, i)][i];
  }
  return sum / static_cast<double>(joint.cols());
}

std::vector<FactorStructure> list_structures(const std::vector<double>& noise, std::size_t n) {
  const std::size_t max_count = std::min({max_factor_count, noise.size() - 1, n / 5});
  const bool has_continuous = std::find(noise.begin(), noise.end(), 0.0) != noise.end();
  std::vector<FactorStructure> structures;
  // From the slowest to fit, which balances the threads.
  for (std::size_t rank = max_count;; rank /= 2) {
    structures.push_back({rank, false});
    if (has_continuous) structures.push_back({rank, true});
    if (rank == 0) return structures;
  }
}

// The lowest BIC among the structures that express the labels.
FactorStructure choose_structure(View<const double> cells, const std::vector<double>& noise,
                                 const Labels& labels, std::size_t k, const Executor& executor) {
  const std::vector<FactorStructure> structures = list_structures(noise, cells.cols);
  std::vector<double> agreements(structures.size());
  std::vector<double> bics(structures.size());
  executor.parallel_for(structures.size(), [&](std::size_t index, std::size_t /*worker*/) {
    FactorMixtureFit fit(cells, noise, structures[index]);
    fit.fit_to_labels(labels, k, executor.make_nested());
    agreements[index] = compute_agreement(fit.joint_log_densities(), labels);
    bics[index] = fit.count_parameters() * std::log(static_cast<double>(cells.cols)) -
                  2 * fit.compute_log_likelihood();
  });
  const double min_agreement =
      *std::max_element(agreements.begin(), agreements.end()) - agreement_margin;
  for (std::size_t index = 0; index < bics.size(); ++index) {
    if (agreements[index] < min_agreement) bics[index] = std::numeric_limits<double>::infinity();
  }
  return structures[static_cast<std::size_t>(std::min_element(bics.begin(), bics.end()) -
                                             bics.begin())];
}

void simulate_cohort(const FactorMixture& model, Seed seed, View<double> cells, Labels& labels) {
  Random random(seed);
  std::vector<double> factors(model.loadings.rows());
  for (std::size_t i = 0; i < cells.cols; ++i) {
    const std::size_t c =
        random.draw_weighted_index(model.proportions.data(), model.proportions.size());
    labels.push_back(static_cast<std::int32_t>(c));
    std::generate(factors.begin(), factors.end(), [&] { return random.draw_normal(); });
    for (std::size_t j = 0; j < cells.rows; ++j) {
      double cell = model.means[c][j] + std::sqrt(model.variances[c][j]) * random.draw_normal();
      for (std::size_t a = 0; a < factors.size(); ++a) cell += model.loadings[a][j] * factors[a];
      cells[j][i] = cell;
    }
  }
}

// A fitted mixture overstates its own separation. So it is refitted to cohorts drawn from itself,
// and this is the temperature at which their mean confidence equals their accuracy.
double find_temperature(const FactorMixture& model, const std::vector<double>& noise,
                        FactorStructure structure, std::size_t n, Seed seed,
                        const Executor& executor) {
  std::vector<Matrix<double>> joints(
      std::clamp<std::size_t>(calibration_sample_size / n, 2, max_calibration_cohorts));
  std::vector<double> accuracies(joints.size());
  executor.parallel_for(joints.size(), [&](std::size_t cohort, std::size_t /*worker*/) {
    Matrix<double> cells(noise.size(), n);
    Labels labels;
    simulate_cohort(model, seed.child("cohort", cohort), cells.view(), labels);
    FactorMixtureFit fit(cells.const_view(), noise, structure);
    fit.fit_to_labels(labels, model.proportions.size(), executor.make_nested());
    fit.refine(refining_iterations, executor.make_nested());
    joints[cohort] = fit.joint_log_densities();
    accuracies[cohort] = compute_agreement(joints[cohort], labels);
  });
  double lower = 1;
  double upper = max_temperature;
  while (upper > 1.02 * lower) {
    const double middle = std::sqrt(lower * upper);
    double excess = 0;
    for (std::size_t cohort = 0; cohort < joints.size(); ++cohort) {
      excess += compute_mean_confidence(joints[cohort], middle) - accuracies[cohort];
    }
    (excess > 0 ? lower : upper) = middle;
  }
  return lower;
}

}  // namespace

Classifier fit_classifier(const Table& table, const Labels& labels, std::size_t k,
                          bool is_calibrated, Seed seed, const Executor& executor) {
  Matrix<double> cells(table.cols(), table.rows);
  std::vector<double> noise;
  for (std::size_t col = 0; col < table.cols(); ++col) {
    std::copy_n(table.cells[col], table.rows, cells[col]);
    noise.push_back(table.column(col).noise);
  }
  const FactorStructure structure =
      choose_structure(cells.const_view(), noise, labels, k, executor);
  FactorMixtureFit fit(cells.const_view(), noise, structure);
  fit.fit_to_labels(labels, k, executor);
  Classifier classifier{fit.model()};
  if (k == 1 || !is_calibrated) return classifier;
  fit.refine(refining_iterations, executor);
  if (compute_agreement(fit.joint_log_densities(), labels) >= min_refined_agreement &&
      compute_min_recall(fit.joint_log_densities(), labels) >= min_refined_recall) {
    classifier.model = fit.model();
  }
  classifier.temperature =
      find_temperature(classifier.model, noise, structure, table.rows, seed, executor);
  return classifier;
}

}  // namespace phenostrata
