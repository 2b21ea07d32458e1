#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::gradient {

/// What a loop carries forwards, and what its reversal carries back.
struct Carried {
  ir::Values state;  ///< the first says whether to go on
  ir::Values adjoints;
};

struct ReversibleLoop {
  struct Turn {
    ir::Values adjoints;
    ir::Value goes_back;
  };

  Carried initial;
  std::vector<ir::BufferId> buffers;  ///< the rest of its state
  /// Takes the iteration of that number, and reverses it too if `is_reversing`.
  std::function<Carried(ir::Term iteration, const Carried& carried, ir::Term is_reversing)> iterate;
  /// What comes between the last iteration and its reversal.
  std::function<Turn(const Carried& carried)> turn;
  bool is_steps = false;  ///< then each segment is a step of the sample
};

/// Runs a loop and reverses it, in memory that does not depend on its length, and gives the adjoints.
///
/// The iterations go in **segments** of equal length. The state before each iteration of the latest segment
/// is kept, so a loop of one segment runs twice: forwards, and again as each iteration is reversed. Earlier
/// segments are reached from checkpoints at distances that double (Griewank, Optim. Methods Softw. 1, 1992),
/// so `n` of them take about `log2(n) / 2` more runs.
///
/// `iterate` is built once. Two copies might round differently, and so take other steps.
[[nodiscard]] ir::Values reverse_with_checkpoints(ir::Builder& build, const ReversibleLoop& loop);

}  // namespace kernelc::gradient
