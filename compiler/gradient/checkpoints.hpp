#pragma once

#include "compiler/gradient/tape_plan.hpp"
#include "compiler/ir/term.hpp"
#include "module/mode.hpp"

namespace kernelc::gradient {

/// How many iterations a segment has.
[[nodiscard]] std::int64_t segment_length(const Replay::Taped& taped, Device device);

struct ReversibleLoop {
  /// Takes the iteration of that number, which has that slot in its segment.
  using Sweep = std::function<ir::Values(ir::Term iteration, ir::Term slot, const ir::Values& carried)>;
  struct Turn {
    ir::Values adjoints;
    ir::Value goes_back;
  };

  ir::Values state;                   ///< the first says whether to go on
  std::vector<ir::BufferId> buffers;  ///< the rest of its state
  ir::Values adjoints;
  std::int64_t length = 1;  ///< of a segment
  Sweep forward;            ///< carries the state
  Sweep backward;           ///< carries the adjoints
  /// What comes between the last iteration and its reversal.
  std::function<Turn(const ir::Values& state, const ir::Values& adjoints)> turn;
  bool is_steps = false;  ///< then each segment is a step of the sample
};

/// Runs a loop and reverses it, in memory that does not depend on its length, and gives the adjoints.
///
/// The iterations go in **segments**, and only the latest is on tape. Earlier ones are run again from
/// checkpoints, whose distances grow geometrically. So the work grows by the logarithm of their number, as in
/// Griewank (Optim. Methods Softw. 1, 1992), and need not know that number beforehand.
///
/// `forward` is built once. Two copies might round differently, and so take other steps.
[[nodiscard]] ir::Values reverse_with_checkpoints(ir::Builder& build, const ReversibleLoop& loop);

}  // namespace kernelc::gradient
