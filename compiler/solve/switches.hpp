#pragma once

#include <map>

#include "compiler/lower/routine.hpp"

namespace kernelc::solve {

/// The outcomes that the equations use.
struct SwitchSetting {
  ir::Values frozen;
  /// Whether those of each kind follow their arguments instead.
  ir::Value thaws_timed;
  ir::Value thaws_located;
};

struct SwitchReading {
  ir::Values outcomes;  ///< what each switch would be, if it were thawed
  // For each margin of a frozen outcome.
  ir::Values distances;
  ir::Values are_crossed;
};

/// The edges in a model's equations that move with `t` or the state. A step sees each frozen at one outcome,
/// so the equations are smooth along it. A switch is timed if its argument is affine in `t`, and otherwise
/// located.
class Switches {
 public:
  /// The routine's first arguments are `t` and the state.
  Switches(const lower::Routine& equations, const lower::Edges& edges);

  [[nodiscard]] std::size_t count() const { return is_timed_.size(); }
  [[nodiscard]] bool is_timed(std::size_t which) const { return is_timed_[which]; }
  [[nodiscard]] std::size_t margin_count() const { return switch_of_margin_.size(); }
  [[nodiscard]] bool margin_is_timed(std::size_t margin) const {
    return is_timed_[switch_of_margin_[margin]];
  }
  [[nodiscard]] std::size_t switch_of(std::size_t margin) const { return switch_of_margin_[margin]; }
  /// Located, but free of the state.
  [[nodiscard]] bool margin_is_curved_in_time(std::size_t margin) const {
    return is_curved_in_time_[switch_of_margin_[margin]];
  }
  [[nodiscard]] bool has_one_curved_in_time() const;
  /// The edges in loops, which have no one outcome to freeze.
  [[nodiscard]] const std::vector<dsl::Span>& in_loops() const { return in_loops_; }
  /// Every edge that moves and is more than a bend, in a loop or not.
  [[nodiscard]] const std::vector<dsl::Span>& jumps() const { return jumps_; }
  /// The `==`s in conditions that would hold only in passing.
  [[nodiscard]] const std::vector<dsl::Span>& fleeting() const { return fleeting_; }
  [[nodiscard]] bool has_one_in_fixed_loop() const { return has_one_in_fixed_loop_; }

  [[nodiscard]] SwitchSetting all_thawed(ir::Builder& build) const;
  /// A switch that the equations do not reach keeps its outcome, and is far from its margins.
  std::vector<lower::Tensor> call(ir::Builder& build, const std::vector<lower::Tensor>& arguments,
                                  const SwitchSetting& setting, SwitchReading& reading) const;

 private:
  class Copier;

  const lower::Routine& equations_;
  std::map<ir::Value, std::size_t> switches_;
  std::map<ir::Value, std::size_t> margins_;
  std::vector<bool> is_timed_;
  std::vector<bool> is_curved_in_time_;
  std::vector<std::size_t> switch_of_margin_;
  std::vector<dsl::Span> in_loops_;
  std::vector<dsl::Span> jumps_;
  std::vector<dsl::Span> fleeting_;
  bool has_one_in_fixed_loop_ = false;
};

}  // namespace kernelc::solve
