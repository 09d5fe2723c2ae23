// Updates subjects' x while y stays fixed: half of the fit, and all of prediction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "glrm/model.h"

namespace phenostrata {

inline constexpr std::size_t glrm_block_size = 256;

// A relative change in a subject's objective that rounding could cause.
template <class T>
inline constexpr double min_relative_change = sizeof(T) == 4 ? 2e-6 : 1e-12;

// Raising a Hessian's diagonal by this fraction keeps a step short where the data do not decide it.
template <class T>
inline constexpr double diagonal_jitter = sizeof(T) == 4 ? 1e-6 : 1e-11;

// The smoothing width of kinks at each iteration. It starts wide, so that the search does not
// stall.
double get_smoothing_width(const Glrm& model, std::size_t iteration);
inline constexpr double min_smoothing_width = 1e-4;

// One row per term, and one column per subject. Missing values and padding are NaN.
template <class T>
Matrix<T> encode_observations(const Glrm& model, const Table& rows);

// Threads share one of these, and each has its own workspace. An `x` has one column per subject,
// and a last row of ones for the offsets.
template <class T>
class SubjectSolver {
 public:
  struct Workspace {
    Matrix<T> u, loss_gradients, loss_hessians, losses, gradients, hessians, moments, previous_x;
    // One row per column of y: the triangle of its Hessian, then its gradient.
    Matrix<T> column_models;
    std::vector<double> objectives, previous_objectives;  // Each subject's loss and penalty.
    std::vector<std::uint8_t> is_active, pending;
  };
  enum class OutputKind { losses, subject_models, column_models };

  // The model must outlive the solver, unchanged.
  SubjectSolver(const Glrm& model, double smoothing_width);

  // Sets the objectives, and the outputs that `output_kind` requests.
  void evaluate(const Matrix<T>& observations, const Matrix<T>& x, OutputKind output_kind,
                Workspace& workspace) const;

  // One step for each subject with `is_active` set, which raises no subject's objective. Then
  // evaluates.
  void step(const Matrix<T>& observations, Matrix<T>& x, OutputKind output_kind,
            Workspace& workspace) const;

  // Starts from `default_scores`. Each row stops by itself, so its batch does not matter.
  void solve(const Matrix<T>& observations, Matrix<T>& x, Workspace& workspace,
             const Executor& executor);

 private:
  void apply_newton_step(std::size_t subject, double damping, Matrix<T>& x,
                         const Workspace& workspace) const;
  void choose_vertices(const Matrix<T>& observations, Matrix<T>& x, Workspace& workspace) const;

  const Glrm* model_;
  double smoothing_width_;
  Matrix<T> y_, squares_;  // One row per column. `squares_` holds the triangles of y y'.
};

}  // namespace phenostrata
