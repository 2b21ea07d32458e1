#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// A function cut at its `steps` loop, so that a launch mode can stop a sample between steps and move it.
struct Phases {
  explicit Phases(const Function& function);

  Region start;
  Value steps = Value::none;
  Region finish;
  /// Values from the start that a later phase reads. The loop's own parameters are carried too.
  Values kept;
  /// For each buffer, whether more than one phase touches it.
  std::vector<bool> buffer_is_carried;
};

}  // namespace kernelc::ir
