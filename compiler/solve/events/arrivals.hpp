#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The surfaces that a sample has just passed, and whose far side leads back to them. There is at most one of
/// each family; the sample crosses any other, and if that leads back too, meets it again at once.
struct Arrivals {
  /// For each family, the event function that defines the surface, or -1; and its value.
  std::vector<Term> leaders;
  std::vector<Term> levels;
  /// For each switch, the family on whose surface it lies, or -1; and its outcomes on the two sides.
  std::vector<Term> families;
  std::vector<Term> near_outcomes;
  std::vector<Term> far_outcomes;
  /// The conditions on the far side.
  Values conditions;
};

/// Needs: the switches frozen as they were in the step.
[[nodiscard]] Arrivals find_arrivals(Workspace& work, Term t, const Tensor& y);

/// A time too short to tell from `t` in a search for a root.
[[nodiscard]] Term moment_at(const Workspace& work, Term t);

}  // namespace kernelc::solve
