#pragma once

#include "compiler/lower/routine.hpp"
#include "compiler/solve/bounds/arc.hpp"

namespace kernelc::solve {

/// The operations of a routine that can make something narrow out of what changes smoothly: maths functions,
/// quotients, kinks, and products of a high degree. Sums and other products cannot.
class Features {
 public:
  /// The routine's first arguments are `t` and the state. Roots are sought of its event functions; and with
  /// `seeks_maxima`, maxima of its results.
  Features(const lower::Routine& routine, bool seeks_maxima);

  [[nodiscard]] bool empty() const { return is_empty_; }
  /// Whether each is a division by what may be 0, or a root of that, and no other follows from it.
  [[nodiscard]] bool are_all_poles() const { return are_all_poles_; }
  /// These take a value or a buffer. One moves if it changes smoothly along a step, in a way that matters.
  [[nodiscard]] bool moves(ir::Value value) const { return moves_[value]; }
  [[nodiscard]] bool follows_feature(ir::Value value) const { return follows_feature_[value]; }

  [[nodiscard]] bool is_feature(ir::Value value) const { return is_feature_[value]; }
  /// Whether it is resolved whenever the features before it are.
  [[nodiscard]] bool is_implied(ir::Value feature) const;
  [[nodiscard]] Pole pole_of(ir::Value quotient) const;

 private:
  /// Whether a value keeps its sign and changes by a bounded factor, while the features are resolved.
  enum class Steadiness { none, either_sign, positive };

  [[nodiscard]] bool is_function(ir::Value value) const;
  [[nodiscard]] int power_of_root(ir::Value steady) const;
  [[nodiscard]] bool finds_only_poles(const ir::Dataflow& flow) const;
  void find_steady(const ir::Region& region);
  void find_high_degrees(const ir::Dataflow& flow, const ir::ValueMap<bool>& is_searched);
  [[nodiscard]] Steadiness steadiness_of(const ir::Node& node) const;
  [[nodiscard]] ir::Value with_same_zeros(ir::Value value) const;
  [[nodiscard]] bool vanishes_with(ir::Value value, ir::Value other) const;

  const ir::Function& function_;
  ir::ValueMap<bool> moves_;
  ir::ValueMap<bool> is_feature_;
  ir::ValueMap<bool> follows_feature_;
  ir::ValueMap<Steadiness> steadiness_;
  ir::ValueMap<int> degrees_;
  bool is_empty_ = true;
  bool are_all_poles_ = true;
};

}  // namespace kernelc::solve
