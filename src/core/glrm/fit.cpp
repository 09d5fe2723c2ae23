#include "glrm/fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "cluster/restarts.h"
#include "glrm/initialise.h"
#include "glrm/penalties.h"
#include "glrm/principal.h"
#include "glrm/subjects.h"

namespace phenostrata {
namespace {

using Kind = Penalty::Kind;

// Blocks are summed within fixed partitions, and the partitions in order, whatever the number of
// threads.
constexpr std::size_t max_partition_count = 16;
constexpr std::size_t columns_per_task = 64;
constexpr std::size_t convergence_window = 3;
constexpr double damping_factor = 4;
constexpr double max_damping = 1e4;

// A logistic loss's responses are coarse, so single precision loses nothing. It is three times as
// fast.
bool can_use_single_precision(const Glrm& model) {
  const auto is_logistic = [](const Term& term) {
    return term.loss == Loss::ordinal || term.loss == Loss::multinomial;
  };
  return std::all_of(model.terms.begin(), model.terms.end(), is_logistic);
}

// One start. An iteration takes a Newton step in y, goes on in the direction of the last one
// (Nesterov's momentum), and lets the subjects follow. If the objective rose, it is taken back.
template <class T>
class AlternatingMinimiser {
 public:
  void begin(const Glrm& initial_model, const std::vector<Matrix<T>>& observations,
             const Matrix<double>& x) {
    model_ = initial_model;
    observations_ = &observations;
    x_.resize(observations.size());
    for (std::size_t b = 0; b < x_.size(); ++b) {
      x_[b].assign(initial_model.rank + 1, observations[b].cols(), T{1});
      for (std::size_t a = 0; a < initial_model.rank; ++a) {
        std::copy_n(x[a] + b * glrm_block_size, x_[b].cols(), x_[b][a]);
      }
    }
    trial_x_ = x_;
    partitions_.resize(std::min(max_partition_count, observations.size()));
  }

  GlrmRun run(const GlrmOptions& options, const Executor& executor) {
    workspaces_.resize(executor.worker_count());
    evaluate_blocks(model_, get_smoothing_width(model_, 0), false, executor);
    std::swap(column_models_, partitions_[0].column_models);
    GlrmRun history;
    Glrm trial = model_;
    Matrix<double> newton_y;
    Matrix<double> previous_newton_y;
    double objective = std::numeric_limits<double>::max();
    double damping = 1;
    std::size_t accepted_count = 0;
    std::size_t stalled_count = 0;
    while (history.objectives.size() < options.max_iterations && !history.converged) {
      const double smoothing_width = get_smoothing_width(model_, history.objectives.size());
      step_columns(damping, newton_y, executor);
      trial.y = newton_y;
      const bool has_momentum =
          accepted_count > 1 && add_momentum(previous_newton_y, accepted_count, trial.y);
      const double next = evaluate_blocks(trial, smoothing_width, true, executor);
      const double decrease = objective - next;
      const bool is_small_change =
          std::abs(decrease) <=
          std::max(options.tolerance, min_relative_change<T> / 100) * objective;
      if (decrease >= 0) {
        objective = next;
        std::swap(model_.y, trial.y);
        std::swap(x_, trial_x_);
        std::swap(column_models_, partitions_[0].column_models);
        std::swap(newton_y, previous_newton_y);
        damping = std::max(1.0, damping / 2);
        ++accepted_count;
      } else {
        if (!has_momentum) damping *= damping_factor;
        accepted_count = 0;
      }
      stalled_count =
          is_small_change && smoothing_width == min_smoothing_width ? stalled_count + 1 : 0;
      history.objectives.push_back(objective);
      history.converged = stalled_count == convergence_window || damping > max_damping;
    }
    history.objectives.back() = evaluate_blocks(model_, 0, false, executor);
    compute_default_scores();
    return history;
  }

  [[nodiscard]] const Glrm& model() const { return model_; }

 private:
  using Solver = SubjectSolver<T>;
  struct Partition {
    Matrix<double> column_models;
    double objective = 0;
  };

  // Gives the objective under `model`, and sums the columns' local models into the first partition.
  double evaluate_blocks(const Glrm& model, double smoothing_width, bool updates_scores,
                         const Executor& executor) {
    const Solver solver(model, smoothing_width);
    const std::size_t terms = model.rank + 1;
    executor.parallel_for(partitions_.size(), [&](std::size_t index, std::size_t worker) {
      Partition& partition = partitions_[index];
      typename Solver::Workspace& workspace = workspaces_[worker];
      partition.column_models.assign(model.y.rows(), get_triangle_size(terms) + terms);
      partition.objective = 0;
      for (std::size_t b = index; b < x_.size(); b += partitions_.size()) {
        executor.throw_if_cancelled();
        trial_x_[b] = x_[b];
        workspace.is_active.assign(x_[b].cols(), 1);
        updates_scores ? solver.step((*observations_)[b], trial_x_[b],
                                     Solver::OutputKind::column_models, workspace)
                       : solver.evaluate((*observations_)[b], x_[b],
                                         Solver::OutputKind::column_models, workspace);
        add_cells(workspace.column_models, partition.column_models);
        partition.objective +=
            std::accumulate(workspace.objectives.begin(), workspace.objectives.end(), 0.0);
      }
    });
    double objective = partitions_[0].objective;
    for (std::size_t index = 1; index < partitions_.size(); ++index) {
      add_cells(partitions_[index].column_models, partitions_[0].column_models);
      objective += partitions_[index].objective;
    }
    for (std::size_t j = 0; j < model.y.rows(); ++j) {
      objective += evaluate_penalty(model.y_penalty, model.y[j], model.rank);
    }
    return objective;
  }

  template <class Part>
  static void add_cells(const Matrix<Part>& part, Matrix<double>& total) {
    for (std::size_t j = 0; j < total.rows(); ++j) {
      for (std::size_t t = 0; t < total.cols(); ++t) total[j][t] += part[j][t];
    }
  }

  void step_columns(double damping, Matrix<double>& y, const Executor& executor) const {
    y = model_.y;
    executor.parallel_blocks(
        y.rows(), columns_per_task, [&](std::size_t first, std::size_t count, auto) {
          LocalModel local;
          for (std::size_t j = first; j < first + count; ++j) {
            local.size = model_.rank + (model_.has_offsets ? 1 : 0);
            const double* sums = column_models_[j];
            std::transform(sums, sums + get_triangle_size(local.size), local.hessian.begin(),
                           [&](double sum) { return damping * sum; });
            std::copy_n(sums + get_triangle_size(model_.rank + 1), local.size,
                        local.gradient.begin());
            for (std::size_t a = 0; a < local.size; ++a) local.at(a, a) *= 1 + diagonal_jitter<T>;
            minimise_model(model_.y_penalty, local, model_.has_offsets,
                           std::numeric_limits<T>::max(), y[j]);
          }
        });
  }

  // Returns whether momentum was added. Momentum would leave a discrete constraint or the simplex.
  bool add_momentum(const Matrix<double>& last, std::size_t accepted_count,
                    Matrix<double>& y) const {
    const Kind kind = model_.y_penalty.kind;
    const auto is_discrete = [](Kind k) {
      return k == Kind::one_sparse || k == Kind::unit_one_sparse;
    };
    if (is_discrete(model_.x_penalty.kind) || is_discrete(kind) || kind == Kind::simplex) {
      return false;
    }
    const double momentum =
        static_cast<double>(accepted_count - 1) / static_cast<double>(accepted_count + 2);
    for (std::size_t j = 0; j < y.rows(); ++j) {
      for (std::size_t a = 0; a < y.cols(); ++a) {
        const bool is_penalised = a < model_.rank;
        if (is_penalised && y[j][a] == 0) continue;
        y[j][a] += momentum * (y[j][a] - last[j][a]);
        if (is_penalised && kind == Kind::nonnegative) y[j][a] = std::max(y[j][a], 0.0);
      }
    }
    return true;
  }

  // The mean x, or the nearest point to it that the constraint allows.
  void compute_default_scores() {
    LocalModel local{model_.rank, {}, {}};
    double subject_count = 0;
    for (const Matrix<T>& x : x_) {
      subject_count += static_cast<double>(x.cols());
      for (std::size_t a = 0; a < model_.rank; ++a) {
        local.gradient[a] -= std::accumulate(x[a], x[a] + x.cols(), 0.0);
      }
    }
    for (std::size_t a = 0; a < model_.rank; ++a) local.at(a, a) = subject_count;
    model_.default_scores.assign(model_.rank, 0);
    minimise_model({model_.x_penalty.kind, 0}, local, false, std::numeric_limits<T>::max(),
                   model_.default_scores.data());
  }

  Glrm model_;
  const std::vector<Matrix<T>>* observations_ = nullptr;
  std::vector<Matrix<T>> x_, trial_x_;
  Matrix<double> column_models_;
  std::vector<Partition> partitions_;
  std::vector<typename Solver::Workspace> workspaces_;
};

template <class T>
GlrmFit fit_with_precision(const Glrm& initial_model, const Table& table,
                           const GlrmOptions& options, const Executor& executor) {
  std::vector<Matrix<T>> observations((table.rows + glrm_block_size - 1) / glrm_block_size);
  executor.parallel_blocks(
      table.rows, glrm_block_size, [&](std::size_t first, std::size_t count, auto) {
        observations[first / glrm_block_size] =
            encode_observations<T>(initial_model, table.row_range(first, count));
      });
  const GlrmStarts starts(initial_model, table, executor);
  GlrmFit fit{initial_model, std::vector<GlrmRun>(options.start_count), {}};
  // A large table keeps the threads busy within a start, and a small one only across starts.
  const bool is_parallel_over_starts =
      observations.size() < max_partition_count && options.start_count > 1;
  const Executor inner_executor =
      is_parallel_over_starts ? executor.make_nested() : executor.make_silent();
  Restarts<AlternatingMinimiser<T>> restarts;
  const AlternatingMinimiser<T>* best = restarts.run_starts(
      options.start_count, is_parallel_over_starts ? executor : executor.make_serial(),
      [&](AlternatingMinimiser<T>& search, std::size_t start) {
        search.begin(initial_model, observations,
                     starts.draw(start, options.seed.child("start", start), inner_executor));
        fit.runs[start] = search.run(options, inner_executor);
        return fit.runs[start].objectives.back();
      });
  if (best != nullptr) fit.model = best->model();

  return fit;
}

template <class T>
Matrix<double> score_with_precision(const Glrm& model, const Table& table,
                                    const Executor& executor) {
  Matrix<double> scores(model.rank, table.rows);
  std::vector<SubjectSolver<T>> solvers(executor.worker_count(), {model, 0});
  std::vector<typename SubjectSolver<T>::Workspace> workspaces(executor.worker_count());
  executor.parallel_blocks(
      table.rows, glrm_block_size, [&](std::size_t first, std::size_t count, auto worker) {
        Matrix<T> x;
        solvers[worker].solve(encode_observations<T>(model, table.row_range(first, count)), x,
                              workspaces[worker], executor);
        for (std::size_t a = 0; a < model.rank; ++a) std::copy_n(x[a], count, scores[a] + first);
      });
  return scores;
}

}  // namespace

GlrmFit fit_glrm(const Glrm& initial_model, const Table& table, const GlrmOptions& options,
                 const Executor& executor) {
  if (std::optional<GlrmFit> principal_fit =
          fit_principal(initial_model, table, options.tolerance, executor)) {
    return std::move(*principal_fit);
  }
  return (can_use_single_precision(initial_model)
              ? fit_with_precision<float>
              : fit_with_precision<double>)(initial_model, table, options, executor);
}

Matrix<double> compute_glrm_scores(const Glrm& model, const Table& table,
                                   const Executor& executor) {
  return (can_use_single_precision(model) ? score_with_precision<float>
                                          : score_with_precision<double>)(model, table, executor);
}

}  // namespace phenostrata
