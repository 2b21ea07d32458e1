#pragma once

#include "compiler/solve/bounds/features.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Says what a function of `t` and the state can do between two points of the solution, given that the state
/// follows the cubic through them. The function's switches are frozen.
class Enclosure {
 public:
  using Function = std::function<std::vector<Tensor>(Term t, const Tensor& y)>;

  struct Glance {
    /// If not, every remainder is 0 and no root hides.
    Term is_in_doubt;
    Term crosses_pole;
  };

  struct Finding {
    /// Of the first result: how far each element may stray from what the two ends suggest, and its most.
    Tensor remainders;
    Tensor ceilings;
    /// Whether an event function may have roots that a search would not find.
    Term hides_root;
    /// Whether a divisor changes sign, and nothing suggests that the dividend vanishes with it.
    Term crosses_pole;
  };

  /// The function's first result is real, and any others keep its event functions. `example` is a state.
  Enclosure(Workspace& work, const Tensor& example, const Function& function, bool seeks_maxima);

  /// Whether it can never hide anything.
  [[nodiscard]] bool is_trivial() const { return features_.empty(); }
  /// Whether its features are all poles that reach its results, so that one in doubt is sure to matter.
  [[nodiscard]] bool has_only_poles() const { return features_.are_all_poles(); }
  /// This costs little, and `examine` several evaluations.
  [[nodiscard]] Glance glance(const Point& start, const Point& end) const;
  [[nodiscard]] Finding examine(const Point& start, const Point& end) const;

 private:
  Workspace& work_;
  lower::Routine routine_;
  Features features_;
};

}  // namespace kernelc::solve
