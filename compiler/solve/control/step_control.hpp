#pragma once

#include "compiler/solve/control/filling.hpp"

namespace kernelc::solve {

/// Keeps the clock, chooses each attempt's end, and judges it.
class StepControl {
 public:
  /// What would follow from an attempt.
  struct Verdict {
    Term is_accepted;
    Term failure;  ///< a `Status`
    Term next_size;
    Term error_to_remember;
  };

  /// Reasons to fail an attempt, whatever its error. They do not hold for a fixed step.
  struct Veto {
    Term unless_smallest;
    Term always;
  };

  /// Lowers the checks of the start, and the first step's size.
  StepControl(Workspace& work, const Tensor& y0);

  /// After an event, which may have set fast parts of the solution in motion.
  void restart(const Point& point);
  /// Where the next attempt would end, if only the end of the span could cut it short.
  [[nodiscard]] Term next_time();
  /// Takes the flow's fault as the attempt's. One that `is_cut` short by an event does not slow the next.
  [[nodiscard]] Verdict judge(Step& step, const Tensor& y, Term t_next, Term is_cut, Term is_attempt,
                              const Veto& veto);
  /// Counts the attempt, and sets the next size.
  void record_if(Term counts, const Verdict& verdict);
  /// Whether judging it changed the tolerances, so that the same attempt might not get the same verdict
  /// again.
  [[nodiscard]] Term has_rescaled() const { return has_rescaled_; }
  /// After a step that passed has proved unsound on the way to `t_next`.
  void retreat_if(Term condition, Term t_next);
  /// Inside a step of that length.
  void stop_at_root(Term time, Term length);
  /// With a fixed step, after the clock has moved to a step's end. That `may_fall_short` of the grid.
  void pass_grid_point_if(Term has_moved, bool may_fall_short);
  /// Likewise at an event, which may lie within rounding of a point, or just past several.
  void catch_up_with_grid();
  /// With a fixed step: the cell of the grid that the sample is in, counted from 0, and how far along that a
  /// time is.
  [[nodiscard]] Term cell_number() const { return (*grid_point_).to(ir::Type::i64) - 1; }
  [[nodiscard]] Term fraction_of_cell(Term time) const;

  /// The part of the tolerances that the last attempt was judged by.
  [[nodiscard]] Term strictness() const { return strictness_; }
  [[nodiscard]] Term has_budget() const { return *attempts < work_.term(work_.keys.max_steps); }
  [[nodiscard]] Term size() const { return *size_; }

  Tensor first_slope;
  Cell t;
  Cell attempts;
  Cell accepted;
  Tolerances tolerances;
  Filling filling;

 private:
  [[nodiscard]] Term keys_are_sound();
  Term first_size(const Tensor& y0);
  [[nodiscard]] Term limited(Term wanted, Term time) const;
  [[nodiscard]] Term taken_to(Term t_next) const;
  [[nodiscard]] Term next_on_grid() const;
  Term error_norm(std::span<const Tensor> errors, const Tensor& y0, const Tensor& y1, const Tensor& atol);
  Term largest_error(Step& step, const Tensor& y, Term t_next);
  [[nodiscard]] Term rescale(Step& step, const Tensor& y, Term t_next, Term is_attempt);
  Verdict judge_fixed(Term overflow);
  Verdict judge_adaptive(Term error, Term overflow, Term t_next, Term is_cut, const Veto& veto);

  Workspace& work_;
  Cell grid_point_;  ///< the number of the next, with a fixed step
  Cell size_;        ///< of the next step; with a fixed step, the most that the guard allows
  Cell previous_error_;
  Cell patience_;  ///< after this much trouble, rounding may be to blame
  Term has_rescaled_;
  Term strictness_;
};

}  // namespace kernelc::solve
