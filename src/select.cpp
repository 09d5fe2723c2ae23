#include <algorithm>
#include <vector>

#include "convert.h"
#include "job.h"
#include "select/class_sample.h"
#include "select/panel.h"
#include "select/subset_purity.h"
#include "select/sweep.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

// R counts from 1.
Subset as_subset(const int* indices, std::size_t count) {
  Subset subset(count);
  std::transform(indices, indices + count, subset.begin(), [](int index) { return index - 1; });
  return subset;
}

Rcpp::List wrap_panel(const Panel& panel) {
  Rcpp::List scales(panel.scales.size());
  std::transform(panel.scales.begin(), panel.scales.end(), scales.begin(), [](const Scale& scale) {
    return Rcpp::List::create(Named("value") = scale.values, Named("scaled") = scale.scaled_values);
  });
  return Rcpp::List::create(Named("features") = wrap_rows(panel.features),
                            Named("weights") = panel.weights, Named("scales") = scales,
                            Named("medoids") = wrap_rows(panel.medoids),
                            Named("evaluations") = panel.evaluation_count);
}

}  // namespace

// `features` holds the subsets end to end.
// [[Rcpp::export(rng = false)]]
std::vector<double> subset_purity_cpp(const Rcpp::List& encoded, const Rcpp::IntegerVector& truth,
                                      const Rcpp::IntegerVector& features,
                                      const std::vector<std::size_t>& sizes,
                                      const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels classes = as_labels(truth);
  std::vector<Subset> subsets;
  subsets.reserve(sizes.size());
  const int* next = features.begin();
  for (const std::size_t size : sizes) {
    subsets.push_back(as_subset(next, size));
    next += size;
  }
  std::vector<double> purities;
  run_job(job, [&](const Executor& executor) {
    const LabelledCohort cohort(table, classes, *std::max_element(sizes.begin(), sizes.end()));
    purities = compute_subset_purities(cohort, subsets, executor);
  });
  return purities;
}

// A search's result depends only on its row of `tasks`, whichever others come with it.
// [[Rcpp::export(rng = false)]]
Rcpp::List sweep_cpp(const Rcpp::List& tasks, const Rcpp::List& encoded,
                     const Rcpp::IntegerVector& truth, const Rcpp::List& moves, double seed,
                     const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels classes = as_labels(truth);
  const Schedule schedule{moves["temperature"], moves["replaced"]};
  const auto runs = Rcpp::as<std::vector<std::size_t>>(tasks["run"]);
  const auto max_sizes = Rcpp::as<std::vector<std::size_t>>(tasks["size"]);
  const auto traced = Rcpp::as<std::vector<bool>>(tasks["traced"]);
  std::vector<SweepSearch> searches;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Seed key = as_seed(seed).child("run", runs[i]).child("cap", max_sizes[i]);
    searches.push_back({key, std::min(max_sizes[i], table.cols()), traced[i]});
  }
  std::vector<SweepResult> results;
  run_job(job, [&](const Executor& executor) {
    results = run_sweep(LabelledCohort(table, classes, table.cols()), schedule, searches, executor);
  });
  Rcpp::List wrapped(results.size());
  std::transform(results.begin(), results.end(), wrapped.begin(), [](const SweepResult& result) {
    return Rcpp::List::create(
        Named("features") = wrap_rows(result.best), Named("purity") = result.purity,
        Named("evaluations") = result.evaluation_count,
        Named("features_tried") = result.proposed_feature_count,
        Named("n_features") = result.proposed_sizes, Named("tried") = result.proposed_purities,
        Named("kept") = result.current_purities);
  });
  return wrapped;
}

// Each row of `tasks` has a `truth`, and is keyed on its `permutation` and `fold`.
// [[Rcpp::export(rng = false)]]
Rcpp::List panels_cpp(const Rcpp::List& tasks, const Rcpp::List& encoded,
                      const Rcpp::List& settings, double seed, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Rcpp::IntegerVector forced = settings["forced"];
  const PanelOptions options{settings["max_features"], settings["moves"], settings["max_rows"],
                             as_subset(forced.begin(), static_cast<std::size_t>(forced.size()))};
  const auto permutations = Rcpp::as<std::vector<std::size_t>>(tasks["permutation"]);
  const auto folds = Rcpp::as<std::vector<std::size_t>>(tasks["fold"]);
  std::vector<Labels> truths;
  for (SEXP truth : Rcpp::as<Rcpp::List>(tasks["truth"])) truths.push_back(as_labels(truth));
  std::vector<Panel> panels(truths.size());
  run_job(job, [&](const Executor& executor) {
    executor.expect_steps(panels.size());
    executor.parallel_for(panels.size(), [&](std::size_t task, std::size_t /*worker*/) {
      const Seed key =
          as_seed(seed).child("permutation", permutations[task]).child("fold", folds[task]);
      panels[task] = select_panel(table, truths[task], options, key, executor.make_nested());
      executor.finish_step();
    });
  });
  Rcpp::List wrapped(panels.size());
  std::transform(panels.begin(), panels.end(), wrapped.begin(), wrap_panel);
  return wrapped;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> rescale_cpp(std::vector<double> cells, const Rcpp::List& scale) {
  std::transform(cells.begin(), cells.end(), cells.begin(), Scale{scale["value"], scale["scaled"]});
  return cells;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector class_sample_cpp(const Rcpp::IntegerVector& truth, std::size_t most,
                                     double seed) {
  return wrap_rows(ClassSample(as_labels(truth), most, as_seed(seed)).rows);
}
