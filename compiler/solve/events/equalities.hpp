#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Freezes the `==`s of the conditions at one instant. Sides that have met or crossed count as equal until
/// they are further apart than rounding left them, so each crossing is seen once, even if an action turns it
/// back. Sides that jump past each other have not met.
class Equalities {
 public:
  /// Reads how the sample has arrived, with the switches frozen as they were in the step. `pinned` may be
  /// empty.
  Equalities(Workspace& work, const std::vector<Cell>& frozen, const std::vector<Cell>& pinned, Term t,
             const Tensor& y);

  /// Says whether any has changed its side. An arrival counts for certain only `before_actions`.
  [[nodiscard]] Term refreeze(Term t, const Tensor& y, Term before_actions) const;

 private:
  /// The difference of an equality's sides.
  struct Gap {
    std::size_t which;  ///< of the switches
    Term value;
    Term blur;  ///< how far it moves in one instant
    Term is_crossed;
  };
  struct Arrival {
    Term has_met;
    Term is_equal;
    Term distance;
    Term band;
  };

  [[nodiscard]] std::vector<Gap> measure(Term t, const Tensor& y) const;

  Workspace& work_;
  const std::vector<Cell>& frozen_;
  const std::vector<Cell>& pinned_;
  std::vector<Arrival> arrivals_;
};

}  // namespace kernelc::solve
