// Each fit returns NULL where the data have too few distinct rows for k clusters.
#include "cluster/hierarchy.h"
#include "cluster/kmeans.h"
#include "cluster/kmodes.h"
#include "cluster/pam.h"
#include "convert.h"
#include "distance/pairwise.h"
#include "forest/forest.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

// Either an encoded table or a `dist`, read before the job starts.
class DistanceSource {
 public:
  DistanceSource(const Rcpp::RObject& source, Metric metric) : metric_(metric) {
    if (Rf_inherits(source, "dist")) {
      condensed_ = REAL(source);
      subject_count_ = Rcpp::as<std::size_t>(source.attr("Size"));
    } else {
      table_ = std::make_unique<BoundTable>(Rcpp::List(source));
    }
  }

  template <class T>
  void compute_matrix(const Executor& executor, Matrix<T>& out) const {
    if (table_) return compute_distance_matrix(load_points<T>(), executor, out);
    expand_condensed(condensed_, subject_count_, Power::unsquared, executor, out);
  }

  void build_tree(Hierarchy<double>& tree, Linkage linkage, const Executor& executor) const {
    if (!table_) return tree.build(condensed_, subject_count_, linkage, executor);
    Matrix<double> distances;
    tree.build(load_points<double>(), linkage, executor, distances);
  }

 private:
  template <class T>
  [[nodiscard]] Points<T> load_points() const {
    Points<T> out;
    out.load(*table_, metric_);
    return out;
  }

  Metric metric_;
  std::unique_ptr<BoundTable> table_;
  const double* condensed_ = nullptr;
  std::size_t subject_count_ = 0;
};

// `search(pam, executor)` returns whether it found k medoids.
template <class T, class Search>
SEXP find_medoids(const Rcpp::RObject& source, const Rcpp::List& job, const Search& search) {
  const DistanceSource subjects(source, Metric::gower);
  Pam<T> pam;
  bool is_found = false;
  run_job(job, [&](const Executor& executor) {
    Matrix<T> distances;
    subjects.compute_matrix(executor, distances);
    pam.attach(distances.const_view());
    is_found = search(pam, executor);
  });
  if (!is_found) return R_NilValue;
  return Rcpp::List::create(Named("medoids") = wrap_rows(pam.medoids()),
                            Named("labels") = wrap_labels(pam.labels()));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP kmeans_cpp(const Rcpp::List& encoded, std::size_t k, std::size_t starts, double seed,
                const Rcpp::List& job) {
  const BoundTable table(encoded);
  Matrix<float> centres;
  run_job(job, [&](const Executor& executor) {
    DensePoints points;
    points.load(table);
    Restarts<KMeans> restarts;
    const KMeans* best = fit_best_kmeans(points, k, starts, as_seed(seed), executor, restarts);
    if (best == nullptr) return;
    centres =
        relocate_centres(points, *best, starts, as_seed(seed), executor.make_silent()).centres();
  });
  if (centres.rows() == 0) return R_NilValue;
  return wrap_matrix(centres);
}

// [[Rcpp::export(rng = false)]]
SEXP hclust_cpp(const Rcpp::RObject& source, std::size_t k, const std::string& linkage,
                const Rcpp::List& job) {
  const DistanceSource subjects(source, Metric::squared_euclidean);
  const Linkage parsed_linkage = as_linkage(linkage);
  Hierarchy<double> tree;
  run_job(job,
          [&](const Executor& executor) { subjects.build_tree(tree, parsed_linkage, executor); });
  Labels labels;
  if (!tree.cut(k, labels)) return R_NilValue;
  const Dendrogram dendrogram = tree.build_dendrogram();
  return Rcpp::List::create(Named("labels") = wrap_labels(labels), Named("left") = dendrogram.left,
                            Named("right") = dendrogram.right, Named("height") = dendrogram.heights,
                            Named("order") = wrap_labels(dendrogram.order));
}

// [[Rcpp::export(rng = false)]]
SEXP classic_pam_cpp(const Rcpp::RObject& source, std::size_t k, const Rcpp::List& job) {
  return find_medoids<double>(source, job, [&](Pam<double>& pam, const Executor& executor) {
    return pam.fit_classic(k, executor);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP faster_pam_cpp(const Rcpp::RObject& source, std::size_t k, std::size_t starts, double seed,
                    const Rcpp::List& job) {
  return find_medoids<float>(source, job, [&](Pam<float>& pam, const Executor& executor) {
    return fit_best_eager_pam(pam, k, starts, as_seed(seed), executor);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP kmodes_cpp(const Rcpp::List& encoded, const std::vector<double>& counts, std::size_t k,
                std::size_t starts, double seed, const Rcpp::List& job) {
  const BoundTable table(encoded);
  Matrix<double> modes;
  run_job(job, [&](const Executor& executor) {
    modes = fit_best_modes(table, counts, k, starts, as_seed(seed), executor);
  });
  if (modes.rows() == 0) return R_NilValue;
  return wrap_matrix(modes);
}

// The forest is internal. This lets the tests and benchmarks reach it.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector forest_cpp(const Rcpp::NumericMatrix& train_by_column,
                               const Rcpp::IntegerVector& classes, const Rcpp::NumericMatrix& test,
                               std::size_t trees, double seed, const Rcpp::List& job) {
  const Matrix<float> training_features = as_matrix<float>(train_by_column);
  const Matrix<float> test_features = as_matrix<float>(test);
  const Labels labels = as_labels(classes);
  const auto class_count =
      static_cast<std::size_t>(*std::max_element(classes.begin(), classes.end()));
  Labels predicted;
  run_job(job, [&](const Executor& executor) {
    Forest forest;
    forest.attach(training_features.const_view(), test_features.const_view());
    forest.predict(labels, class_count, trees, as_seed(seed), executor, predicted);
  });
  return wrap_labels(predicted);
}
