#pragma once

#include "compiler/solve/delays/segment_ring.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Where the delays of the equations and conditions reach to, from one point.
struct Reach {
  Term earliest;
  Term latest;
  Term oldest_epoch;
  /// How far they can all move on before one has passed over several segments. A step that went further might
  /// miss what the solution did there.
  Term room;
  Term order;  ///< the lowest of the breakpoints that they stand on

  static constexpr std::int64_t no_order = 100;
  [[nodiscard]] Term is_on_breakpoint() const { return order < no_order; }
};

/// With `leaves_hints`, later searches start from the segments that it finds.
[[nodiscard]] Reach survey_delays(Workspace& work, const SegmentRing& ring, Term t, const Tensor& y,
                                  bool leaves_hints = false);

}  // namespace kernelc::solve
