#pragma once

#include "compiler/ir/function.hpp"
#include "module/description.hpp"

namespace kernelc {

/// What every model comes down to, and all that a back end sees.
struct SampleProgram {
  Description description;
  ir::Function function;
};

}  // namespace kernelc
