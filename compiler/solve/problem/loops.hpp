#pragma once

#include "compiler/ir/dataflow.hpp"

namespace kernelc::solve {

/// Which loops the values of a function lie in.
struct LoopNesting {
  LoopNesting(const ir::Function& function, const ir::Dataflow& flow);

  ir::ValueMap<bool> is_in_loop;
  /// In one whose ends are known only at run time.
  ir::ValueMap<bool> is_in_open_loop;
  /// In a loop that runs until a real has converged, as Newton's method does, and following from that real.
  /// Such a loop's tests hover at the level of rounding, and change its result by no more.
  ir::ValueMap<bool> is_iterate;
};

}  // namespace kernelc::solve
