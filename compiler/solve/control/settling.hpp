#pragma once

#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/delays/history.hpp"

namespace kernelc::solve {

/// Ends a sample whose `t1` is infinite, once it has reached a steady state. Small slopes do not show that,
/// since a mode may be slow. The sample is **calm** if rounding explains each slope, or else elements that
/// have all but vanished do. It has settled once it has stayed calm and still for as long as it
/// took to get so. Where `t1` cannot be infinite, or there is noise, this lowers nothing.
class Settling {
 public:
  Settling(Workspace& work, StepControl& control, History& history, const Tensor& y0);

  [[nodiscard]] Term has_settled() const { return carried_ ? *carried_->has_settled : work_.truth(false); }
  /// If the sample has moved to the end of the step. It cannot settle while it `expects` something at a later
  /// time.
  void watch_if(Term has_moved, Step& step, Term t, const Point& end, Term expects);
  /// Fails a sample that has run out of time.
  void finish(Term has_stopped) const;

 private:
  struct Carried {
    Place largest;  ///< the size of each element so far
    Place calmed;   ///< the state when it became calm
    Cell since;     ///< and the time since `t0` then; infinite while it is not
    Cell has_settled;
  };

  [[nodiscard]] Term vanishing_size(const Tensor& largest, Value position) const;
  [[nodiscard]] Term is_calm(const Point& end);
  [[nodiscard]] Term is_still(const Point& end);
  [[nodiscard]] Term has_seen_enough(Step& step, Term t, const Point& end);

  Workspace& work_;
  StepControl& control_;
  History& history_;
  std::optional<Carried> carried_;
};

}  // namespace kernelc::solve
