#pragma once

#include <memory>

#include "compiler/ir/function.hpp"
#include "module/description.hpp"

namespace kernelc {

namespace lower {
struct SourceMap;
}

/// What every model comes down to, and all that a back end sees.
struct SampleProgram {
  Description description;
  ir::Function function;
  std::shared_ptr<const lower::SourceMap> source_map;  ///< only for a replay
  /// As lowered for a gradient in forward mode: the first so many directions are by the elements of its
  /// inputs.
  std::int64_t gradient_tangents = 0;
};

}  // namespace kernelc
