#pragma once

#include "compiler/ir/function.hpp"

/// A model of a CPU core. Recent ones differ from it by less than matters to the choices that rest on it.
namespace kernelc::ir {

/// In cycles, on `timed_bytes` of lanes.
struct Timing {
  double latency = 0;
  double to_issue = 0;
  /// Divisions and square roots take turns in one unit.
  double in_divider = 0;
};

inline constexpr int timed_bytes = 32;

/// Of a control, its longest chain of dependent nodes and the sum of the rest. A rare arm counts for
/// nothing, and a loop for one iteration.
[[nodiscard]] Timing timing_of(const Function& function, Value value);
[[nodiscard]] Timing timing_of(const Function& function, const Region& region);

/// Whether a node is a branch whose `body` seldom runs.
[[nodiscard]] bool is_rare(const Function& function, Value value);

}  // namespace kernelc::ir
