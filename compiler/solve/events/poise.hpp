#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// A sample is **poised** if it stands exactly on a switch of its equations and is about to cross it, as a
/// block at rest is under `v' = 0.3 - sign(v)`. It never follows the slope that the equations give there, so
/// nothing looks at `x'` until the instant of the crossing. Unless an `x'` is read, this lowers nothing.
class Poise {
 public:
  using OnStart = std::function<void(const Point& start)>;

  /// If the sample starts poised, `on_start` is later given the start again, with the slope that it took.
  Poise(Workspace& work, const Tensor& y0, OnStart on_start);

  [[nodiscard]] bool is_possible() const { return carried_.has_value(); }
  [[nodiscard]] Term holds() const { return carried_ ? *carried_->holds : work_.truth(false); }
  /// Whether it holds, and a switch may change that element of the slope.
  [[nodiscard]] Term hides(Value position) const;

  // These need the equations set, with the switches frozen.
  void start() const;
  void update(Term t, const Tensor& y, Term has_stopped) const;
  /// Once the switches of an instant have settled. Calls `action` too, if it calls `on_start`.
  void revise_start(Term before_actions, const OnStart& action) const;

  void move_if(Term has_moved) const;

 private:
  struct Carried {
    Cell holds;
    Cell is_at_start;  ///< it has held ever since `t0`
  };

  Workspace& work_;
  Tensor y0_;
  OnStart on_start_;
  std::vector<std::size_t> functions_;  ///< the event functions that it may be poised on
  std::vector<bool> may_jump_;          ///< for each element, unless they lie in a buffer
  std::optional<Carried> carried_;
};

}  // namespace kernelc::solve
