// A row-major matrix whose rows are padded to whole packs, so that kernels need no scalar tail.
// By convention the columns (the vector lanes) are subjects.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "base/pages.h"

namespace phenostrata {

inline constexpr std::size_t row_padding = 16;
constexpr std::size_t get_padded_size(std::size_t count) {
  return (count + row_padding - 1) / row_padding * row_padding;
}

// Half-open.
struct Range {
  std::size_t first, last;
};

// Borrowed numbers. Each row can be read up to get_padded_size(cols).
template <class T>
struct View {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t stride = 0;

  T* operator[](std::size_t row) const { return data + row * stride; }
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator View<const T>() const { return {data, rows, cols, stride}; }

  [[nodiscard]] View row_range(std::size_t first, std::size_t count) const {
    return {data + first * stride, count, cols, stride};
  }
  // `first` is a multiple of row_padding.
  [[nodiscard]] View col_range(std::size_t first, std::size_t count) const {
    return {data + first, rows, count, stride};
  }
};

// Aligns to cache lines and leaves new numbers unset, so that a large matrix is written only once.
template <class T>
struct PackAllocator {
  using value_type = T;
  static constexpr std::align_val_t alignment{64};

  PackAllocator() = default;
  template <class U>
  explicit PackAllocator(const PackAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) {
    void* memory = ::operator new(count * sizeof(T), alignment);
    prefer_huge_pages(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, alignment); }
  void construct(T* /*unset*/) {}
  bool operator==(const PackAllocator& /*other*/) const { return true; }
  bool operator!=(const PackAllocator& /*other*/) const { return false; }
};

template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t cols, T value = T{}) { assign(rows, cols, value); }

  // Leaves the contents unset. Neither this nor assign() allocates if the matrix was ever as large.
  void reshape(std::size_t rows, std::size_t cols) {
    rows_ = rows;
    cols_ = cols;
    stride_ = get_padded_size(cols);
    // Rows a power of two apart would compete for the same cache sets.
    if (stride_ % 256 == 0) stride_ += row_padding;
    cells_.clear();
    cells_.resize(rows * stride_);
  }
  // Sets the padding too.
  void assign(std::size_t rows, std::size_t cols, T value = T{}) {
    reshape(rows, cols);
    std::fill(cells_.begin(), cells_.end(), value);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  T* operator[](std::size_t row) { return cells_.data() + row * stride_; }
  const T* operator[](std::size_t row) const { return cells_.data() + row * stride_; }

  [[nodiscard]] View<T> view() { return {cells_.data(), rows_, cols_, stride_}; }
  [[nodiscard]] View<const T> const_view() const { return {cells_.data(), rows_, cols_, stride_}; }

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  std::vector<T, PackAllocator<T>> cells_;
};

template <class T>
void transpose(View<const T> from, Matrix<T>& to) {
  to.assign(from.cols, from.rows);
  for (std::size_t first = 0; first < from.cols; first += row_padding) {
    const std::size_t last = std::min(first + row_padding, from.cols);
    for (std::size_t row = 0; row < from.rows; ++row) {
      for (std::size_t col = first; col < last; ++col) to[col][row] = from[row][col];
    }
  }
}

template <class To, class From>
void copy_matrix(View<const From> from, Matrix<To>& to) {
  to.assign(from.rows, from.cols);
  for (std::size_t row = 0; row < from.rows; ++row) std::copy_n(from[row], from.cols, to[row]);
}

template <class To, class From>
Matrix<To> convert_matrix(const Matrix<From>& from) {
  Matrix<To> to;
  copy_matrix(from.const_view(), to);
  return to;
}

template <class T>
Matrix<T> select_rows(const Matrix<T>& from, const std::vector<std::size_t>& rows) {
  Matrix<T> to(rows.size(), from.cols());
  for (std::size_t i = 0; i < rows.size(); ++i) std::copy_n(from[rows[i]], from.cols(), to[i]);
  return to;
}

template <class T>
Matrix<T> select_columns(const Matrix<T>& from, const std::vector<std::size_t>& cols) {
  Matrix<T> to(from.rows(), cols.size());
  for (std::size_t row = 0; row < from.rows(); ++row) {
    for (std::size_t j = 0; j < cols.size(); ++j) to[row][j] = from[row][cols[j]];
  }
  return to;
}

}  // namespace phenostrata
