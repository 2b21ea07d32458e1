#pragma once

#include "compiler/lower/evaluator.hpp"
#include "compiler/solve/structure.hpp"

namespace kernelc::solve {

using ir::Op;
using ir::Value;
using lower::Elements;
using lower::Place;
using lower::Tensor;

/// A model's `solve` keys for one sample.
struct Keys {
  Value t0;
  Value t1;
  Value max_steps;
  Value is_fixed;  ///< whether `dt` has a value, from the model or from an input
  Value dt;
  // These are set only where the model leaves `dt` out.
  Value rtol = Value::none;
  Tensor atol;
  Value has_dt0 = Value::none;
  Value dt0 = Value::none;
  Value dt_max = Value::none;
};

/// A model as a solver sees it: y' = f(t, y) on one flat vector. Each function lowers another copy of the
/// user's code, and passes its faults on to the solver's flow.
class Ode {
 public:
  Ode(const dsl::Model& model, lower::Lowering& lowering, lower::Environment& params, lower::Flow& flow)
      : model_(model),
        lowering_(lowering),
        params_(params),
        flow_(flow),
        structure_(analyse_structure(model)) {}

  [[nodiscard]] std::int64_t size() const { return model_.state_size(); }
  [[nodiscard]] const dsl::Tableau& method() const { return *model_.solve.method; }
  [[nodiscard]] const std::vector<Component>& structure() const { return structure_; }
  [[nodiscard]] bool can_adapt() const { return model_.solve.norm != nullptr; }

  /// What the model's names stand for at one point of the solution.
  [[nodiscard]] lower::Environment at(Value t, const Tensor& y) const;
  Tensor derivative(Value t, const Tensor& y);
  Value norm(const Tensor& error, const Tensor& y0, const Tensor& y1, const Keys& keys);
  Value step_factor(Value error, Value previous_error, Value accepted);

 private:
  Value call(const dsl::Function& function, const std::vector<Tensor>& arguments, bool rough_powers);
  [[nodiscard]] Tensor scalar(Value value) const { return {lowering_.build.type(value), {}, {value}}; }

  const dsl::Model& model_;
  lower::Lowering& lowering_;
  lower::Environment& params_;
  lower::Flow& flow_;
  std::vector<Component> structure_;
};

}  // namespace kernelc::solve
