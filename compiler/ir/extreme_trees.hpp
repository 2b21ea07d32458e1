#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// The trees of `min`, and those of `max`, of which only the root's value is needed.
class ExtremeTrees {
 public:
  ExtremeTrees(const Function& function, const ValueMap<int>& uses);

  [[nodiscard]] bool is_root(Value value) const;
  /// From left to right.
  [[nodiscard]] Values leaves(Value root) const;

 private:
  const Function& function_;
  /// A `min` or `max` whose one use is another of its kind.
  ValueMap<bool> is_inner_;
};

}  // namespace kernelc::ir
