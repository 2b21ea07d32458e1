#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Whether rounding has changed the span noticeably, as it does to `t0 + 10` in f32 where `t0` is 1.7e9; or
/// the time of an event or a saved value, by as much.
[[nodiscard]] Term is_span_lost(Workspace& work);

}  // namespace kernelc::solve
