#pragma once

#include "compiler/gradient/checkpoints.hpp"
#include "compiler/gradient/forward_sweep.hpp"
#include "compiler/gradient/shares.hpp"

namespace kernelc::gradient {

/// Goes back through regions that the forward sweep has run, from each `objective` to each `wrt`.
///
/// A value's adjoint is a value, and goes through the same branches and loops. A buffer's is a buffer: a load
/// adds to its element, and a store takes that away.
class ReverseSweep {
 public:
  ReverseSweep(const AdjointFlow& adjoints, const TapePlan& plan, ForwardSweep& forward, Shares& shares,
               ir::Builder& build, const Description& description, Device device);

  /// Comes first in a sample.
  void begin(ir::Value steps);
  /// Straight after the forward sweep has run it.
  void reverse(const ir::Region& scope) { reverse(scope, forward_.outermost()); }

  struct Ending {
    ir::Value has_failed;
    ir::Value is_undefined;
  };
  /// Runs the steps and the finish, and reverses both, unless the sample fails. Gives `is_undefined`.
  ir::Value run_and_reverse(ir::Value steps, const ir::Region& finish,
                            const std::function<Ending()>& read_ending);

 private:
  /// The values whose adjoints the reversal of a loop carries.
  struct Carried {
    ir::Values results;
    ir::Values yields;
    ir::Values parameters;
    ir::Values initial;
    ir::Values inputs;
  };

  /// What a replay carries from one iteration to the next.
  struct ReplayedState {
    ir::Values parameters;
    ir::Values yields;
    ir::Values initial;
  };

  void reverse(const ir::Region& region, Slot slot);
  void reverse_node(ir::Value old);
  void reverse_branch(ir::Value old, Slot slot);
  void reverse_loop(ir::Value old, Slot slot);
  ir::Values replay_with_checkpoints(ir::Value loop, const Carried& carried, ir::Term first, ir::Term end,
                                     const ir::Values& adjoints);
  ir::Values replay_forwards(ir::Value loop, const Carried& carried, ir::Term first, ir::Term end,
                             const ir::Values& adjoints);
  [[nodiscard]] ReplayedState replayed_state_of(ir::Value loop) const;
  [[nodiscard]] Carried carried_by(ir::Value loop) const;
  /// Gives the adjoints before an iteration, from those after it.
  ir::Values reverse_iteration(ir::Value loop, const Carried& carried, const ir::Values& adjoints, Slot slot);
  /// All but its initial values and its turn. Its state is that of those `parameters`.
  ReversibleLoop in_segments(ir::Value loop, const Carried& carried, const ir::Values& parameters,
                             const ir::Values& yields);

  void add(ir::Value old, ir::Value adjoint);
  /// Leaves them with none. Those of `first` come before those of `second`.
  ir::Values take(const ir::Values& first, const ir::Values& second = {});
  void give(const ir::Values& first, const ir::Values& second, const ir::Values& adjoints);
  ir::BufferId adjoint_buffer(ir::BufferId old);
  void clear_adjoints(const ir::Region* region);

  const AdjointFlow& adjoints_;
  const ir::Function& function_;
  const TapePlan& plan_;
  ForwardSweep& forward_;
  Shares& shares_;
  ir::Builder& build_;
  const Description& description_;
  Device device_;
  ir::ValueMap<ir::Value> adjoint_of_;  ///< `none` where it is 0 so far
  std::map<ir::BufferId, ir::BufferId> buffers_;
};

}  // namespace kernelc::gradient
