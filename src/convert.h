// Conversions between R's objects and the core's.
#pragma once

#include <Rcpp/Lightest>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "cluster/hierarchy.h"
#include "distance/points.h"
#include "encode/scores.h"
#include "lowrank/factor_model.h"

namespace phenostrata {

// Borrows the cells of an encode_table() result, which must outlive it.
class BoundTable : public Table {
 public:
  explicit BoundTable(const Rcpp::List& encoded);
  BoundTable(const BoundTable&) = delete;
  BoundTable& operator=(const BoundTable&) = delete;

 private:
  Schema columns_;
};

inline Seed as_seed(double seed) { return Seed(static_cast<std::uint64_t>(seed)); }

// R counts labels from 1, with NA for none.
Labels as_labels(const Rcpp::IntegerVector& labels);
Rcpp::IntegerVector wrap_labels(const Labels& labels);

inline Rcpp::IntegerVector wrap_rows(const std::vector<std::size_t>& rows) {
  return wrap_labels(Labels(rows.begin(), rows.end()));
}

// Pairs each enumerator with its name in R, so that the order of neither matters.
template <class Enum>
using Choices = std::initializer_list<std::pair<std::string_view, Enum>>;

template <class Enum>
Enum as_choice(const std::string& name, Choices<Enum> choices) {
  for (const auto& [choice_name, enumerator] : choices) {
    if (choice_name == name) return enumerator;
  }
  Rcpp::stop("Unknown choice: " + name);
}

template <class Enum>
std::string wrap_choice(Enum value, Choices<Enum> choices) {
  for (const auto& [choice_name, enumerator] : choices) {
    if (enumerator == value) return std::string(choice_name);
  }
  Rcpp::stop("Enumerator %d has no name in `choices`.", static_cast<int>(value));
}

inline Metric as_metric(const std::string& name) {
  return as_choice<Metric>(name, {{"squared_euclidean", Metric::squared_euclidean},
                                  {"gower", Metric::gower},
                                  {"gower_sum", Metric::gower_sum}});
}
inline Linkage as_linkage(const std::string& name) {
  return as_choice<Linkage>(name, {{"ward", Linkage::ward},
                                   {"average", Linkage::average},
                                   {"complete", Linkage::complete},
                                   {"single", Linkage::single}});
}

// The core's rows are R's columns, so neither side has to transpose.
template <class T>
Matrix<T> as_matrix(const Rcpp::NumericMatrix& from) {
  const auto cols = static_cast<std::size_t>(from.nrow());
  Matrix<T> to(static_cast<std::size_t>(from.ncol()), cols);
  for (std::size_t row = 0; row < to.rows(); ++row) {
    std::copy_n(from.begin() + row * cols, cols, to[row]);
  }
  return to;
}

template <class T>
Rcpp::NumericMatrix wrap_matrix(const Matrix<T>& from) {
  Rcpp::NumericMatrix to(static_cast<int>(from.cols()), static_cast<int>(from.rows()));
  for (std::size_t row = 0; row < from.rows(); ++row) {
    std::copy_n(from[row], from.cols(), to.begin() + row * from.cols());
  }
  return to;
}

// From a data frame with a column for each field.
std::vector<ScoreSpec> as_score_specs(const Rcpp::List& fields);

FactorModel as_factor_model(const Rcpp::List& model);
Rcpp::List wrap_factor_model(const FactorModel& model);

}  // namespace phenostrata
