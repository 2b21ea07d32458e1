#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// A function cut at its `steps` loop, so that a launch mode can stop a sample between steps and move it.
struct Phases {
  struct Task {
    std::int64_t number;
    Region region;  ///< its branch, after the nodes that this reads
  };

  explicit Phases(const Function& function);

  std::vector<Task> tasks;
  Region start;
  Value steps = Value::none;
  bool has_steps = true;  ///< else a sample is done once it has started
  Region finish;
  /// Values from the start that a later phase reads. The loop's own parameters are carried too.
  Values kept;
  /// Nodes of the start that are the same for all samples, and cheaper to repeat in later phases than to
  /// keep.
  Region repeated;
  /// For each buffer, whether more than one phase touches it.
  std::vector<bool> buffer_is_carried;
};

[[nodiscard]] bool is_task(const Function& function, Value value);

}  // namespace kernelc::ir
