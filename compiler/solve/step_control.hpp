#pragma once

#include "compiler/solve/step.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Chooses each attempt's end, and judges it.
class StepControl {
 public:
  /// Lowers the checks of the start, and the first step's size.
  StepControl(Workspace& work, const Tensor& y0);

  /// Where the next attempt would end, if only the end of the span could cut it short.
  [[nodiscard]] Term next_time();
  /// Lowers a step from `t`, by the model's method.
  [[nodiscard]] Step step_to(Term t_next, const Tensor& y, const Tensor& slope);
  /// Counts the attempt, takes the flow's fault as its own, sets the next size and says whether it passed.
  /// One that `is_cut` short by an event does not slow the next.
  Term judge(const Step& step, const Tensor& y, Term t_next, Term is_cut);
  /// After an attempt that passed has proved unsound.
  void shrink_to(Term wanted) { size_.set(limited(wanted, *t)); }
  /// After a step to `t`, which may have stopped short of the grid.
  void pass_grid_point(bool is_sure);
  [[nodiscard]] Term has_budget() const { return *attempts < work_.term(work_.keys.max_steps); }
  [[nodiscard]] Term size() const { return *size_; }

  Tensor first_slope;
  Cell t;
  Cell attempts;
  Cell accepted;

 private:
  [[nodiscard]] Term keys_are_sound();
  Term first_size(const Tensor& y0);
  [[nodiscard]] Term smallest_step(Term time) const;
  [[nodiscard]] Term limited(Term wanted, Term time) const;
  [[nodiscard]] Term next_on_grid() const;
  Term error_norm(const std::vector<Tensor>& errors, const Tensor& y0, const Tensor& y1);
  Term largest_error(const Step& step, const Tensor& y);
  Term judge_adaptive(Term error, Term overflow, Term t_next, Term is_cut);

  Workspace& work_;
  Cell grid_point_;  ///< the number of the next, with a fixed step
  Cell size_;        ///< of the next step, with error control
  Cell previous_error_;
};

}  // namespace kernelc::solve
