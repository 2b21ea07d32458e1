#pragma once

#include "compiler/lower/evaluator.hpp"
#include "compiler/solve/problem/directional.hpp"
#include "compiler/solve/problem/structure.hpp"
#include "compiler/solve/problem/switches.hpp"

namespace kernelc::solve {

using ir::Op;
using ir::Value;
using ir::Values;
using lower::Elements;
using lower::Place;
using lower::Tensor;

/// A model's `solve` keys for one sample.
struct Keys {
  static constexpr double default_rtol = 1e-6;
  static constexpr double default_atol = 1e-9;

  Value t0;
  Value t1;
  Value max_steps;
  Value is_fixed;  ///< whether `dt` has a value, from the model or from an input
  Value dt;
  // These are set only where the model leaves `dt` out.
  Value rtol = Value::none;
  Tensor atol;
  Value has_atol = Value::none;
  Value has_dt0 = Value::none;
  Value dt0 = Value::none;
  Value dt_max = Value::none;
};

/// All that the equations and the `when`s say at one point.
struct Reading {
  Tensor slope;
  Value fault;
  Values conditions;
  Value conditions_fault;
  SwitchReading switches;
  /// Two event functions for each slot of a `SlidingField`, whose roots are where the sample leaves it.
  Values exits;
  Values are_exits_crossed;
  Value has_drifted;  ///< off a surface that it slides on
};

/// The surfaces that a sample slides on.
struct SlidingSetting {
  Values leaders;       ///< for each slot, the event function that defines its surface, or -1
  Values slots;         ///< for each switch, the slot on whose surface it lies, or -1
  Values far_outcomes;  ///< and its outcome on the other side of that
  Value direction;
  Value tolerance;    ///< of the drift
  Value moment;       ///< too short a time to tell, even near 0
  Value spare_share;  ///< for a surface on which the others hold the sample already
};

class SlidingField;
class Constraints;

/// A change in the slope: the Jacobian times `shift`, plus `rest`. Either may be empty. The first part stays
/// right when an instant changes the equations.
struct Correction {
  Tensor shift;
  Tensor rest;
};

/// A model as a solver sees it: y' = f(t, y) on one flat vector, whose slope follows from the `Constraints`
/// too. Each function lowers another copy of the
/// user's code.
class Ode {
 public:
  Ode(const dsl::Model& model, lower::Lowering& lowering, lower::Environment& params, lower::Flow& flow,
      const Tensor& y0, std::vector<Tensor> initial_vars);
  ~Ode();
  Ode(const Ode&) = delete;
  Ode& operator=(const Ode&) = delete;

  [[nodiscard]] const dsl::Model& model() const { return model_; }
  [[nodiscard]] std::int64_t size() const { return model_.state_size(); }
  [[nodiscard]] const dsl::Tableau& method() const { return *model_.solve.method; }
  [[nodiscard]] const std::vector<Component>& structure() const { return structure_; }
  [[nodiscard]] const Switches& switches() const { return switches_; }
  [[nodiscard]] const lower::Routine& equations() const { return equations_; }
  /// Whether equations that were written one by one have become loops.
  [[nodiscard]] bool is_rerolled() const { return is_rerolled_; }
  /// That of a `when`, in the `equations`. Equal conditions have one value.
  [[nodiscard]] Value condition(std::size_t when) const { return equations_.result(3 + when).elements[0]; }
  /// Null if no switch can be slid along.
  [[nodiscard]] const SlidingField* sliding_field() const { return sliding_field_.get(); }
  /// Null if there are none.
  [[nodiscard]] const Constraints* constraints() const { return constraints_.get(); }
  [[nodiscard]] ir::Term is_algebraic(Value position) const;
  /// Whether a state that is at rest stays so, as long as no timed switch flips.
  [[nodiscard]] bool is_autonomous() const;
  /// Of the `equations`.
  [[nodiscard]] std::size_t noise_argument() const { return 2 + vars.size(); }
  [[nodiscard]] bool can_adapt() const { return model_.solve.norm != nullptr; }

  /// What the model's names stand for at one point of the solution.
  [[nodiscard]] lower::Environment at(Value t, const Tensor& y);
  /// Likewise with the given slope, which may be empty if nothing reads an `x'`.
  [[nodiscard]] lower::Environment at(Value t, const Tensor& y, const Tensor& slope) const;
  [[nodiscard]] bool conditions_read_slopes() const;
  [[nodiscard]] bool peaks_read_slopes() const;
  [[nodiscard]] lower::Environment& params() const { return params_; }
  Reading read(Value t, const Tensor& y);
  /// The same, except that an algebraic element has a constraint's value in place of its slope.
  Reading right_side(Value t, const Tensor& y);
  /// With `watched` for the `watched_slope`.
  Reading read(Value t, const Tensor& y, const Tensor& watched);
  /// The equations' `slope` at that point, with the `slope_correction`.
  Tensor corrected(Value t, const Tensor& y, const Tensor& slope);
  /// The slope, and a value that keeps the located event functions in the code, for an `Enclosure`.
  std::vector<Tensor> read_with_event_functions(Value t, const Tensor& y);
  /// These are like `right_side`, but know nothing of sliding.
  Reading read_one_side(Value t, const Tensor& y, const SwitchSetting& side);
  std::vector<Tensor> read_one_side_with_event_functions(Value t, const Tensor& y, const SwitchSetting& side);
  /// These pass their faults on to the solver's flow.
  Tensor derivative(Value t, const Tensor& y);
  Tensor checked_right_side(Value t, const Tensor& y);
  Value norm(const Tensor& error, const Tensor& y0, const Tensor& y1, const Tensor& atol, Value rtol);
  Value step_factor(Value error, Value previous_error, Value accepted);

  using Observation = std::function<Values(Value t, const Tensor& y)>;
  /// How fast the values change as the state moves at `slope`.
  Values rates(Value t, const Tensor& y, const Tensor& slope, const Observation& observe,
               bool is_jacobian = false);
  using VectorObservation = std::function<Tensor(Value t, const Tensor& y)>;
  /// Likewise a vector. With an empty `slope`, only the time moves.
  Tensor rate_of(Value t, const Tensor& y, const Tensor& slope, const VectorObservation& observe,
                 bool is_jacobian = false);

  // What the equations read besides `t` and the state. The solver keeps them up to date.
  std::vector<Tensor> vars;
  SwitchSetting setting;
  SlidingSetting sliding;
  /// What `x'` is in a condition.
  Tensor watched_slope;
  /// It is 0, except while the `Diffusion` reads the equations.
  Tensor noise;
  /// What `at` adds to the equations' value of `x'`.
  std::optional<Correction> slope_correction;

 private:
  [[nodiscard]] std::vector<Tensor> arguments(Value t, const Tensor& y) const;
  void name_slopes(const Tensor& slope, lower::Environment& moment) const;
  /// `y`, with a direction for each element that a partial derivative is by.
  [[nodiscard]] Tensor with_partials(const Tensor& y, lower::Environment& moment) const;
  [[nodiscard]] Tensor slope_if_sound(Value t, const Tensor& y);
  lower::Routine capture(const Tensor& y0);
  std::vector<Tensor> lower_all(const std::vector<Tensor>& arguments, Values& replaced);
  Tensor with_algebraic_slopes(Value t, const Tensor& y, const Tensor& right_side);
  Values splice_rates(Value t, const Tensor& y, const Tensor& slope, bool is_jacobian,
                      const std::function<Values(Value t, const Tensor& y, std::int64_t direction)>& body);
  Value call(const dsl::Function& function, const std::vector<Tensor>& arguments, bool rough_powers);
  [[nodiscard]] Tensor scalar(Value value) const { return {lowering_.build.type(value), {}, {value}}; }

  const dsl::Model& model_;
  lower::Lowering& lowering_;
  lower::Environment& params_;
  lower::Flow& flow_;
  std::vector<Component> structure_;
  bool is_rerolled_ = false;
  /// From its `arguments` to the slope, its fault, the conditions' fault and the conditions.
  lower::Routine equations_;
  Switches switches_;
  std::unique_ptr<SlidingField> sliding_field_;
  std::unique_ptr<Constraints> constraints_;
};

}  // namespace kernelc::solve
