#pragma once

#include <set>
#include <unordered_set>

#include "compiler/gradient/trips.hpp"

namespace kernelc::gradient {

/// A loop whose iterations are too many to tape, or that the data count. The reverse sweep **replays** each.
struct Replay {
  struct Taped {
    std::int64_t commonly = 0;
    std::int64_t rarely = 0;
  };

  enum class Order : std::uint8_t {
    backwards,  ///< an iteration can be replayed from its index alone
    forwards,   ///< it cannot, but it hands no adjoint to the one before, so it need not wait for later ones
    from_checkpoints,
  };

  Order order = Order::from_checkpoints;
  /// The values that a replay works out, with its stores and controls. Unused for `steps`, which keeps all.
  std::unordered_set<ir::Value> nodes;
  /// The buffers that it needs as they were when the loop began, and that have been overwritten since.
  std::vector<ir::BufferId> snapshots;
  /// Those that an iteration hands to the next.
  std::vector<ir::BufferId> carried_buffers;
  /// With checkpoints: an iteration's own buffers that the reverse sweep reads. Each slot has a copy of
  /// those.
  std::set<ir::BufferId> versioned;
  /// Likewise, how many values an iteration leaves for the reverse sweep.
  Taped taped;
};

/// How the reverse sweep comes by the values of the forward one.
///
/// The function, a task and the body of a loop that needs no checkpoints are each a **scope**, which is
/// reversed straight after it has run. A value of the scope's own region is then at hand. One from a branch
/// or a loop inside it is worked out again if that is cheap and gives the same, and is taped otherwise.
class TapePlan {
 public:
  /// The regions of the function's body that are reversed apart.
  TapePlan(const AdjointFlow& adjoints, std::span<const ir::Region* const> phases);

  // For a loop's own node, these speak of the index at which it ended.
  [[nodiscard]] bool is_needed(ir::Value value) const { return is_needed_[value]; }
  [[nodiscard]] bool is_taped(ir::Value value) const { return is_taped_[value]; }

  [[nodiscard]] bool may_end_early(ir::Value loop) const;
  /// Null for a loop that is taped.
  [[nodiscard]] const Replay* replay_of(ir::Value loop) const;
  [[nodiscard]] const std::vector<std::int64_t>& trips_of(ir::Value loop) const { return trips_.at(loop); }
  /// Those that the steps write and the finish reads, but which the start does not touch.
  [[nodiscard]] std::vector<ir::BufferId> left_for_finish(ir::Value steps) const;
  /// The buffers whose adjoints must be 0 when a region's reversal begins. Null: when the sample starts.
  [[nodiscard]] std::vector<ir::BufferId> cleared_in(const ir::Region* region) const;

 private:
  struct Context {
    Nesting::Span scope;
    bool is_nested = false;                 ///< in a branch or a loop of the scope
    ir::Value segmented = ir::Value::none;  ///< the loop with checkpoints whose body the scope is
    ir::Value outermost = ir::Value::none;  ///< of the taped loops inside that
    std::int64_t slots = 1;                 ///< their iterations
    bool is_rare = false;
  };

  void need(ir::Value value) { is_needed_[value] = !function_.constant(value); }
  void plan(const ir::Region& region, Context context);
  void plan_work(ir::Value node);
  void plan_loop(ir::Value loop, Context context);
  void plan_steps(ir::Value steps);
  void plan_replay(ir::Value loop, Context context);
  [[nodiscard]] bool carries_adjoints(ir::Value loop) const;
  void plan_segments(ir::Value loop);
  /// Fills in the replay's nodes, and gives the buffers that they read.
  std::set<ir::BufferId> slice(ir::Value loop);
  void count_taped(std::int64_t values, Context context);
  void settle(ir::Value value, Context context);
  [[nodiscard]] bool can_repeat(ir::Value value, Context context) const;
  /// Whether it is stored to, between that node and the node's reversal.
  [[nodiscard]] bool is_overwritten(ir::BufferId buffer, ir::Value node, Context context) const;
  [[nodiscard]] std::int64_t most_taped_trips(ir::Value loop) const;
  [[nodiscard]] const ir::Region* home_of(ir::BufferId buffer,
                                          std::span<const ir::Region* const> phases) const;

  const AdjointFlow& adjoints_;
  const ir::Function& function_;
  const Nesting& nesting_;
  ir::ValueMap<bool> is_needed_;
  ir::ValueMap<bool> is_taped_;
  Trips trips_;
  std::map<ir::Value, Replay> replays_;
  std::multimap<const ir::Region*, ir::BufferId> homes_;
};

}  // namespace kernelc::gradient
