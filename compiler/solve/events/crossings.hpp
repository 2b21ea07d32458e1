#pragma once

#include "compiler/solve/events/root_search.hpp"
#include "compiler/solve/noise/bridge.hpp"

namespace kernelc::solve {

/// Finds where event functions first cross 0 along a step with noise.
///
/// A path crosses a level that it has just met again and again, without end. So the step after an instant is
/// a short **pause**, and a function that stands on its root is **left to the end** of that.
class Crossings {
 public:
  using Functions = std::function<EventValues(Term t, const Tensor& y)>;

  /// As a fraction of the cell.
  static constexpr double pause = 1.0 / 256;

  /// `at_start` is of where the sample stands.
  Crossings(Workspace& work, Bridge& bridge, Functions functions, EventValues at_start, Term is_pause);

  [[nodiscard]] Term may_cross(const EventValues& at_end) const;
  /// Whether one that was left to the end has crossed.
  [[nodiscard]] Term is_any_overdue(const EventValues& at_end) const;
  [[nodiscard]] const std::vector<Term>& are_left_to_end() const { return is_left_to_end_; }

  /// If there is one, `land` gets the leaf that holds the first, and says whether it has found it, and when.
  void search(Term end, const std::function<std::pair<Term, Term>(const Interpolant& leaf)>& land) const;

 private:
  [[nodiscard]] Term may_cross(const std::vector<Term>& first, const EventValues& last, Term width) const;

  Workspace& work_;
  Bridge& bridge_;
  Functions functions_;
  std::vector<Term> at_start_;
  std::vector<Term> variances_;
  std::vector<Term> is_left_to_end_;
};

}  // namespace kernelc::solve
