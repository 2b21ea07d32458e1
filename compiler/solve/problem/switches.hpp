#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "compiler/lower/routine.hpp"

namespace kernelc::solve {

/// For each switch, its frozen outcome, and whether it follows its argument instead.
struct SwitchSetting {
  ir::Values frozen;
  ir::Values is_thawed;
  /// The `t`, the state and any slope at which the group takes its outcomes. Empty while that is thawed.
  std::vector<lower::Tensor> reference;
  /// Whether the sample slides along it, so that its event functions stay at 0. Empty if none can.
  ir::Values rests;
};

struct SwitchReading {
  ir::Values outcomes;  ///< what each switch would be, if it were thawed
  // Of each event function.
  ir::Values values;
  ir::Values are_crossed;
};

/// What changes smoothly with a routine's first argument, the time, other than by reading the past.
[[nodiscard]] ir::ValueMap<bool> dependents_on_time(const lower::Routine& equations,
                                                    const ir::Dataflow& flow);

/// The discontinuities in a model's equations and conditions that move with `t` or the state. A step sees
/// each frozen at one outcome, so the equations are smooth along it, and the switch's event functions are
/// positive while that outcome holds. A switch is timed if its argument is affine in `t`, and otherwise
/// located.
///
/// Those in a loop have no one outcome to keep. They form one switch, the group, which a copy of the
/// equations freezes by working out their arguments at a point of reference too. Its event function is the
/// least of theirs.
class Switches {
 public:
  enum class Policy {
    usual,
    groups_all,
    /// Those that would be located follow their arguments, unless they are in a condition. Under noise they
    /// flip without end.
    locates_conditions,
  };

  /// The routine's first arguments are `t` and the state. The one at `slope_argument` moves as the state
  /// does.
  Switches(const lower::Routine& equations, const lower::Discontinuities& marks, Policy policy,
           std::optional<std::size_t> slope_argument = {});

  [[nodiscard]] std::size_t count() const { return kinds_.size(); }
  [[nodiscard]] bool is_timed(std::size_t which) const { return kinds_[which] == Kind::timed; }
  [[nodiscard]] bool has_timed() const { return std::ranges::count(kinds_, Kind::timed) > 0; }
  [[nodiscard]] bool has_located() const { return std::ranges::count(kinds_, Kind::located) > 0; }
  [[nodiscard]] bool has_group() const { return group_.has_value(); }
  [[nodiscard]] bool has_one_of_state() const { return has_one_of_state_; }
  /// Whether a located one reads the time, so that it may flip however still the state is.
  [[nodiscard]] bool has_curve_in_time() const { return has_curve_in_time_; }
  /// An `==` in a condition. It has two event functions in a row, for the sides' difference falling and
  /// rising.
  [[nodiscard]] bool is_equality(std::size_t which) const { return equalities_.contains(which); }
  [[nodiscard]] bool has_equality() const { return !equalities_.empty(); }
  [[nodiscard]] bool has_grouped_equality() const { return !grouped_equalities_.empty(); }
  /// The `discontinuity` of each switch but the group.
  [[nodiscard]] std::map<std::size_t, ir::Value> nodes() const;
  [[nodiscard]] std::size_t event_function_count() const { return switch_of_function_.size(); }
  [[nodiscard]] std::size_t switch_of(std::size_t event_function) const {
    return switch_of_function_[event_function];
  }

  /// The event functions of the located switches on which the routine's first result depends.
  [[nodiscard]] std::vector<std::size_t> located_in_first_result() const;
  /// Whether that depends on each switch.
  [[nodiscard]] std::vector<bool> reach_first_result() const;
  /// Whether each element of that depends on a switch. Empty if it lies in a buffer.
  [[nodiscard]] std::vector<bool> jumps_in_first_result() const;

  /// Whether the equations may have no value past this switch while it is frozen.
  [[nodiscard]] bool guards_domain(std::size_t which) const { return guards_domain_[which]; }
  /// Whether it is the whole condition of some `when`s and nothing else, so that only turning true matters.
  [[nodiscard]] bool is_trigger(std::size_t which) const { return is_trigger_[which]; }
  /// Whether the equations may have no value past any root, of a `when` too.
  [[nodiscard]] bool may_block() const { return may_block_; }

  /// Whether a `when`'s condition can change along a step, while the switches are frozen.
  [[nodiscard]] bool conditions_may_change() const { return conditions_may_change_; }

  /// Whether a loop that converges has a discontinuity, which is left to follow its argument.
  [[nodiscard]] bool has_one_in_iteration() const { return has_one_in_iteration_; }
  [[nodiscard]] bool has_one_in_fixed_loop() const { return has_one_in_fixed_loop_; }

  [[nodiscard]] SwitchSetting all_thawed(ir::Builder& build) const;
  /// A switch that the equations do not reach keeps its outcome, and is far from its roots.
  std::vector<lower::Tensor> call(ir::Builder& build, const std::vector<lower::Tensor>& arguments,
                                  const SwitchSetting& setting, SwitchReading& reading) const;
  /// Gives the first result, and a bool that keeps the located event functions in the copy. Those of the
  /// group have the `immediate` 1.
  std::vector<lower::Tensor> call_with_event_functions(ir::Builder& build,
                                                       const std::vector<lower::Tensor>& arguments,
                                                       const SwitchSetting& setting) const;
  /// The first at which the policy lets the equations jump within a step.
  [[nodiscard]] std::optional<dsl::Span> unlocated_jump() const { return unlocated_jump_; }

 private:
  class Copier;
  enum class Kind { timed, located };

  [[nodiscard]] bool reads_state(ir::Value value) const;
  [[nodiscard]] bool reads_point(ir::Value value) const {
    return equations_.reads_argument(value, 0) || reads_state(value);
  }
  void find_changing_conditions(const ir::Dataflow& flow);
  void find_what_needs_reference(const ir::Dataflow& flow);
  void find_triggers(const ir::Dataflow& flow);
  void find_guards(const ir::Dataflow& flow, const ir::ValueMap<bool>& moves);

  const lower::Routine& equations_;
  std::optional<std::size_t> slope_argument_;
  std::map<ir::Value, std::size_t> switches_;
  std::map<ir::Value, std::size_t> event_functions_;
  std::vector<Kind> kinds_;
  std::set<std::size_t> equalities_;
  std::vector<bool> guards_domain_;
  std::vector<bool> is_trigger_;
  bool may_block_ = false;
  bool conditions_may_change_ = true;
  std::vector<std::size_t> switch_of_function_;
  std::optional<std::size_t> group_;
  std::set<ir::Value> grouped_equalities_;
  std::set<ir::Value> straight_lines_;  ///< the event functions that are affine in `t`
  ir::ValueMap<bool> needs_reference_;
  std::optional<dsl::Span> unlocated_jump_;
  bool has_one_in_iteration_ = false;
  bool has_one_of_state_ = false;
  bool has_curve_in_time_ = false;
  bool has_one_in_fixed_loop_ = false;
};

}  // namespace kernelc::solve
