#pragma once

#include "compiler/ir/dataflow.hpp"

namespace kernelc::ir {

/// How a value's last bits may change. Fusing `1 - 10 * t` at t = 0.1 gives -5.6e-17 in place of 0: harmless
/// as a slope, but NaN under a square root. Fusing can also turn the NaN of inf - inf into an infinity: both
/// fail an attempt, unless something like `tanh` or `max` makes the infinity finite again.
enum class Leeway {
  any,       ///< by a rounding error of the terms that made it
  relative,  ///< by a rounding error of its own size, so zero and its sign stay
  none,
};

/// How far the rounding of each value may change, if that must reach nothing but a solver's sums.
class Leeways {
 public:
  Leeways(const Function& function, const Dataflow& flow, const ValueMap<int>& uses);

  [[nodiscard]] Leeway of(Value value) const { return leeway_[value]; }
  [[nodiscard]] Leeway of_terms(Value sum) const;

 private:
  [[nodiscard]] Leeway through(const Edge& edge, Value user) const;

  const Function& function_;
  ValueMap<bool> never_negative_;
  ValueMap<Leeway> leeway_;
};

}  // namespace kernelc::ir
