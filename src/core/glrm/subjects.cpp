#include "glrm/subjects.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/accumulate.h"
#include "base/products.h"
#include "glrm/losses.h"
#include "glrm/penalties.h"

namespace phenostrata {
namespace {

constexpr std::size_t columns_per_panel = 16;  // A panel's working matrices stay in the cache.
constexpr std::size_t max_attempts = 3;
constexpr double damping_factor = 5;
constexpr std::size_t max_solver_iterations = 150;

template <class T>
double compute_subject_penalty(const Glrm& model, const Matrix<T>& x, std::size_t subject) {
  if (model.x_penalty.strength == 0) return 0;
  Coordinates point;
  for (std::size_t a = 0; a < model.rank; ++a) point[a] = x[a][subject];
  return evaluate_penalty(model.x_penalty, point.data(), model.rank);
}

template <class T>
void copy_subject(const Matrix<T>& from, std::size_t subject, Matrix<T>& to) {
  for (std::size_t a = 0; a < from.rows(); ++a) to[a][subject] = from[a][subject];
}

}  // namespace

double get_smoothing_width(const Glrm& model, std::size_t iteration) {
  const bool is_nonsmooth = std::any_of(model.terms.begin(), model.terms.end(),
                                        [](const Term& term) { return term.is_nonsmooth(); });
  return std::max(is_nonsmooth ? std::pow(0.85, iteration) : 0, min_smoothing_width);
}

template <class T>
Matrix<T> encode_observations(const Glrm& model, const Table& rows) {
  Matrix<T> observations(model.terms.size(), rows.rows, missing_value<T>);
  for (std::size_t col = 0; col < observations.rows(); ++col) {
    std::transform(
        rows.cells[col], rows.cells[col] + rows.rows, observations[col],
        [&](double cell) { return static_cast<T>(model.terms[col].encode_value(cell)); });
  }
  return observations;
}

template <class T>
SubjectSolver<T>::SubjectSolver(const Glrm& model, double smoothing_width)
    : model_(&model), smoothing_width_(smoothing_width), y_(convert_matrix<T>(model.y)) {
  squares_.reshape(y_.rows(), get_triangle_size(model.rank));
  for (std::size_t j = 0; j < y_.rows(); ++j) {
    for (std::size_t a = 0, t = 0; a < model.rank; ++a) {
      for (std::size_t b = 0; b <= a; ++b) squares_[j][t++] = y_[j][a] * y_[j][b];
    }
  }
}

template <class T>
void SubjectSolver<T>::evaluate(const Matrix<T>& observations, const Matrix<T>& x,
                                OutputKind output_kind, Workspace& workspace) const {
  const std::vector<Term>& terms = model_->terms;
  const std::size_t subject_count = x.cols();
  const std::size_t pair_count = get_triangle_size(x.rows());
  workspace.losses.reshape(1, subject_count);
  workspace.objectives.assign(subject_count, 0);
  if (output_kind == OutputKind::subject_models) {
    workspace.gradients.assign(model_->rank, subject_count);
    workspace.hessians.assign(squares_.cols(), subject_count);
  } else if (output_kind == OutputKind::column_models) {
    workspace.moments.reshape(pair_count, subject_count);
    compute_row_products(x.const_view(), workspace.moments.view());
    workspace.column_models.reshape(y_.rows(), pair_count + x.rows());
  }
  for (std::size_t term = 0, first = 0; term < terms.size();) {
    std::size_t end = term;
    std::size_t width = 0;
    while (end < terms.size() && width < columns_per_panel) width += terms[end++].width();
    for (Matrix<T>* part : {&workspace.u, &workspace.loss_gradients, &workspace.loss_hessians}) {
      part->reshape(width, subject_count);
    }
    const View<const T> y = y_.const_view().row_range(first, width);
    multiply<T>(view_by_row(y), x.const_view(), workspace.u.view());
    std::fill_n(workspace.losses[0], get_padded_size(subject_count), T{0});
    for (std::size_t row = 0; term < end; row += terms[term++].width()) {
      const std::size_t rows = terms[term].width();
      differentiate_loss<T>(
          terms[term], smoothing_width_,
          {observations[term], workspace.u.const_view().row_range(row, rows),
           workspace.loss_gradients.view().row_range(row, rows),
           workspace.loss_hessians.view().row_range(row, rows), workspace.losses[0]});
    }
    for (std::size_t i = 0; i < subject_count; ++i) {
      workspace.objectives[i] += workspace.losses[0][i];
    }
    if (output_kind == OutputKind::subject_models) {
      multiply<T>(view_by_column(y), workspace.loss_gradients.const_view(),
                  workspace.gradients.view(), WriteMode::accumulate);
      multiply<T>(view_by_column(squares_.const_view().row_range(first, width)),
                  workspace.loss_hessians.const_view(), workspace.hessians.view(),
                  WriteMode::accumulate);
    } else if (output_kind == OutputKind::column_models) {
      View<T> out = workspace.column_models.view().row_range(first, width);
      compute_dot_products(workspace.loss_hessians.const_view(), workspace.moments.const_view(),
                           out);
      out.data += pair_count;
      compute_dot_products(workspace.loss_gradients.const_view(), x.const_view(), out);
    }
    first += width;
  }
  for (std::size_t i = 0; i < subject_count; ++i) {
    workspace.objectives[i] += compute_subject_penalty(*model_, x, i);
  }
}

template <class T>
void SubjectSolver<T>::apply_newton_step(std::size_t subject, double damping, Matrix<T>& x,
                                         const Workspace& workspace) const {
  LocalModel local;
  Coordinates point;
  local.size = model_->rank;
  for (std::size_t t = 0; t < workspace.hessians.rows(); ++t) {
    local.hessian[t] = damping * workspace.hessians[t][subject];
  }
  for (std::size_t a = 0; a < local.size; ++a) {
    point[a] = workspace.previous_x[a][subject];
    local.gradient[a] = workspace.gradients[a][subject];
    local.at(a, a) *= 1 + diagonal_jitter<T>;
  }
  minimise_model(model_->x_penalty, local, false, std::numeric_limits<T>::max(), point.data());
  for (std::size_t a = 0; a < model_->rank; ++a) x[a][subject] = static_cast<T>(point[a]);
}

// No local model reaches from one vertex to another, so each is evaluated in full.
template <class T>
void SubjectSolver<T>::choose_vertices(const Matrix<T>& observations, Matrix<T>& x,
                                       Workspace& workspace) const {
  std::vector<double> best = workspace.previous_objectives;
  Matrix<T>& vertex = workspace.previous_x;
  for (std::size_t a = 0; a < model_->rank; ++a) {
    for (std::size_t b = 0; b < model_->rank; ++b) std::fill_n(vertex[b], x.cols(), T(a == b));
    evaluate(observations, vertex, OutputKind::losses, workspace);
    for (std::size_t i = 0; i < x.cols(); ++i) {
      if (!(workspace.objectives[i] < best[i])) continue;
      best[i] = workspace.objectives[i];
      copy_subject(vertex, i, x);
    }
  }
}

template <class T>
void SubjectSolver<T>::step(const Matrix<T>& observations, Matrix<T>& x, OutputKind output_kind,
                            Workspace& workspace) const {
  const bool is_vertex_search = model_->x_penalty.kind == Penalty::Kind::unit_one_sparse;
  evaluate(observations, x, is_vertex_search ? OutputKind::losses : OutputKind::subject_models,
           workspace);
  workspace.previous_objectives = workspace.objectives;
  workspace.previous_x = x;
  if (is_vertex_search) {
    choose_vertices(observations, x, workspace);
    return evaluate(observations, x, output_kind, workspace);
  }
  workspace.pending = workspace.is_active;
  for (std::size_t attempt = 0;; ++attempt) {
    const double damping = std::pow(damping_factor, attempt);
    for (std::size_t i = 0; i < x.cols(); ++i) {
      if (workspace.pending[i] == 0) continue;
      attempt < max_attempts ? apply_newton_step(i, damping, x, workspace)
                             : copy_subject(workspace.previous_x, i, x);
    }
    evaluate(observations, x, output_kind, workspace);
    for (std::size_t i = 0; i < x.cols(); ++i) {
      const double tolerance = min_relative_change<T> * workspace.previous_objectives[i];
      if (workspace.objectives[i] <= workspace.previous_objectives[i] + tolerance) {
        workspace.pending[i] = 0;
      }
    }
    if (attempt == max_attempts ||
        std::count(workspace.pending.begin(), workspace.pending.end(), 1) == 0) {
      return;
    }
  }
}

template <class T>
void SubjectSolver<T>::solve(const Matrix<T>& observations, Matrix<T>& x, Workspace& workspace,
                             const Executor& executor) {
  x.assign(model_->rank + 1, observations.cols(), T{1});
  for (std::size_t a = 0; a < model_->rank; ++a) {
    std::fill_n(x[a], x.cols(), static_cast<T>(model_->default_scores[a]));
  }
  workspace.is_active.assign(x.cols(), 1);
  for (std::size_t iteration = 0; iteration < max_solver_iterations; ++iteration) {
    executor.throw_if_cancelled();
    smoothing_width_ = get_smoothing_width(*model_, iteration);
    step(observations, x, OutputKind::losses, workspace);
    if (smoothing_width_ > min_smoothing_width) continue;
    for (std::size_t i = 0; i < x.cols(); ++i) {
      if (workspace.previous_objectives[i] - workspace.objectives[i] <=
          min_relative_change<T> * workspace.previous_objectives[i]) {
        workspace.is_active[i] = 0;
      }
    }
    if (std::count(workspace.is_active.begin(), workspace.is_active.end(), 1) == 0) return;
  }
}

template Matrix<float> encode_observations(const Glrm&, const Table&);
template Matrix<double> encode_observations(const Glrm&, const Table&);
template class SubjectSolver<float>;
template class SubjectSolver<double>;

}  // namespace phenostrata
