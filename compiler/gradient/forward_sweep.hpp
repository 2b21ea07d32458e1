#pragma once

#include <unordered_map>

#include "compiler/gradient/tape_plan.hpp"
#include "compiler/ir/term.hpp"

namespace kernelc::gradient {

/// Which iteration of the loops around it a node is in. Each taped value has a buffer with a place for every
/// one.
struct Slot {
  ir::Value in_segment;
  std::int64_t segment_length = 1;
  ir::Value index = in_segment;  ///< among the iterations of the taped loops inside the segment's
  std::int64_t count = 1;
};

/// Copies the program without its marks, taping as the plan says, and gives the reverse sweep its values.
class ForwardSweep {
 public:
  ForwardSweep(const AdjointFlow& adjoints, const TapePlan& plan, ir::Builder& build);

  /// What a value of the program is, where the builder stands.
  [[nodiscard]] ir::Value operator[](ir::Value old) const;
  [[nodiscard]] ir::Values operator[](const ir::Values& olds) const;
  void define(const ir::Values& olds, std::span<const ir::Value> values);

  /// Copies the region of a scope.
  void run(const ir::Region& scope) { copy(scope, outermost()); }
  /// Copies the body of a loop with checkpoints, whose parameters are defined.
  void run_iteration(ir::Value loop, Slot slot);
  /// Defines the values that are needed of a region inside a scope, and the `parameters` of its loop.
  void recall(const ir::Region& region, const ir::Values& parameters, Slot slot);

  [[nodiscard]] Slot outermost() const { return {build_.integer(0)}; }
  /// Until the next, the loop's versioned buffers are those of this slot.
  Slot enter_segment(ir::Value loop, ir::Value slot, std::int64_t length);
  Slot slot_in(ir::Value loop, Slot around, ir::Value index);

  /// Meanwhile `run` copies only the loop's replay, which has buffers of its own. They start as the loop
  /// found them in that slot.
  void while_replaying(ir::Value loop, Slot slot, const std::function<void()>& action);
  /// The copy of a buffer that is in use.
  [[nodiscard]] ir::BufferId buffer(ir::BufferId old) const { return buffers_[old].id; }

 private:
  struct Copy {
    ir::BufferId id = 0;
    ir::Value first = ir::Value::none;  ///< of the version in use, if it has several
  };

  [[nodiscard]] bool is_copied(ir::Value old) const {
    return replay_ == nullptr || replay_->nodes.contains(old);
  }
  void copy(const ir::Region& region, Slot slot);
  void copy_node(ir::Value old);
  /// Those whose counterparts in `deciding` are copied.
  [[nodiscard]] ir::Values those_copied(const ir::Values& all, const ir::Values& deciding) const;
  void copy_branch(ir::Value old, Slot slot);
  void copy_loop(ir::Value old, Slot slot);
  void record(ir::Value old, Slot slot);
  void recall(ir::Value old, Slot slot);
  [[nodiscard]] ir::Value place_of(Slot slot) const;
  [[nodiscard]] ir::Value place_in(ir::BufferId old, ir::Value position) const;
  ir::BufferId tape(ir::Value old, Slot slot);
  /// Copies one to its tape, or back.
  void move_snapshot(ir::Value loop, ir::BufferId old, Slot slot, bool is_saving);

  const AdjointFlow& adjoints_;
  const ir::Function& function_;
  const TapePlan& plan_;
  ir::Builder& build_;
  ir::ValueMap<ir::Value> copies_;
  std::vector<Copy> buffers_;
  std::unordered_map<ir::Value, ir::BufferId> tapes_;
  std::map<std::pair<ir::Value, ir::BufferId>, ir::BufferId> snapshots_;
  std::unordered_map<ir::Value, ir::BufferId> first_slots_;
  const Replay* replay_ = nullptr;
  bool records_ = true;  ///< not in a loop that will be replayed
};

}  // namespace kernelc::gradient
