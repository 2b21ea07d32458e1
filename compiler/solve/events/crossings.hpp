#pragma once

#include "compiler/solve/events/root_search.hpp"
#include "compiler/solve/noise/bridge.hpp"

namespace kernelc::solve {

/// Finds where event functions first cross 0 along a step with noise.
///
/// A path crosses a level that it has just met again and again, without end. So a function that stands on its
/// root inside a cell takes a **pause**. If it is on the far side after that, the sample stops there.
class Crossings {
 public:
  using Functions = std::function<EventValues(Term t, const Tensor& y)>;
  /// Says whether a leaf holds a root of a function that is not ignored, and when.
  using RootFinder =
      std::function<std::pair<Term, Term>(const Interpolant& leaf, const std::vector<Term>& is_ignored)>;

  /// As a fraction of the cell.
  static constexpr double pause = 1.0 / 256;

  /// `at_start` is of where the sample stands.
  Crossings(Workspace& work, Bridge& bridge, Functions functions, const EventValues& at_start,
            std::vector<Term> is_left_out);

  [[nodiscard]] Term may_cross(const EventValues& at_end) const;
  /// Says whether the sample stops by `end`, and when.
  [[nodiscard]] std::pair<Term, Term> search(Term end, const RootFinder& find_root) const;

 private:
  [[nodiscard]] Term may_cross(std::size_t which, Term first, const EventValue& last, Term width) const;

  Workspace& work_;
  Bridge& bridge_;
  Functions functions_;
  std::vector<Term> at_start_;
  std::vector<Term> is_left_out_;
  std::vector<Term> variances_;
  std::vector<Term> pauses_;
};

}  // namespace kernelc::solve
