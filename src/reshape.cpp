// Copies between R's own shapes, where R's functions would take longer than the methods do.
#include <Rcpp/Lightest>
#include <algorithm>
#include <climits>

#include "base/column.h"
#include "base/pages.h"

using namespace phenostrata;

namespace {

// A list of `make(index)`, which may call R's allocator directly: wrappers cost more than the
// work on a short column.
template <class Make>
Rcpp::List make_list(R_xlen_t size, const Make& make) {
  Rcpp::List out(size);
  Rcpp::unwindProtect([&] {
    for (R_xlen_t i = 0; i < size; ++i) SET_VECTOR_ELT(out, i, make(i));
    return R_NilValue;
  });
  return out;
}

template <class T>
SEXP copy_column(const T* from, R_xlen_t rows, SEXP column, T* to) {
  prefer_huge_pages(to, static_cast<std::size_t>(rows) * sizeof(T));
  std::copy_n(from, rows, to);
  return column;
}

// Allocates its result, because a duplicate of an ALTREP wrapper shares the caller's data.
template <class Vector>
SEXP copy_with_values(const Vector& column, const Rcpp::IntegerVector& rows,
                      const Rcpp::NumericVector& values) {
  Vector copy(Rcpp::no_init(column.size()));
  std::copy(column.begin(), column.end(), copy.begin());
  const double* value = values.begin();
  for (const int row : rows) {
    if (row < 1 || row > copy.size()) Rcpp::stop("A row index lies outside its column.");
    copy.begin()[row - 1] = static_cast<typename Vector::stored_type>(*value++);
  }
  SHALLOW_DUPLICATE_ATTRIB(copy, column);
  return copy;
}

}  // namespace

// `matrix` holds doubles or integers.
// [[Rcpp::export(rng = false)]]
Rcpp::List split_matrix_cpp(const Rcpp::RObject& matrix) {
  const R_xlen_t rows = Rf_nrows(matrix);
  return make_list(Rf_ncols(matrix), [&](R_xlen_t j) {
    SEXP column = Rf_allocVector(TYPEOF(matrix), rows);
    return TYPEOF(matrix) == REALSXP
               ? copy_column(REAL_RO(matrix) + j * rows, rows, column, REAL(column))
               : copy_column(INTEGER_RO(matrix) + j * rows, rows, column, INTEGER(column));
  });
}

// A copy of a column of numbers with `values` in `rows`. Integers stay so if they can hold them.
// [[Rcpp::export(rng = false)]]
SEXP fill_numbers_cpp(const Rcpp::RObject& column, const Rcpp::IntegerVector& rows,
                      const Rcpp::NumericVector& values) {
  if (rows.size() != values.size()) Rcpp::stop("`rows` and `values` must have the same length.");
  const auto count = static_cast<std::size_t>(values.size());
  const Extent extent = compute_extent({values.begin(), count});
  const bool integers = TYPEOF(column) == INTSXP && extent.is_integer_valued &&
                        extent.observed == count && extent.lower > INT_MIN &&
                        extent.upper <= INT_MAX;
  return integers ? copy_with_values(Rcpp::IntegerVector(column), rows, values)
                  : copy_with_values(Rcpp::NumericVector(column), rows, values);
}

// From named lists of one length, a named list for each index.
// [[Rcpp::export(rng = false)]]
Rcpp::List as_records_cpp(const Rcpp::List& fields) {
  return make_list(Rf_xlength(fields.at(0)), [&](R_xlen_t i) {
    SEXP record = Rf_shallow_duplicate(fields);
    for (R_xlen_t f = 0; f < Rf_xlength(record); ++f) {
      SET_VECTOR_ELT(record, f, VECTOR_ELT(VECTOR_ELT(fields, f), i));
    }
    return record;
  });
}
