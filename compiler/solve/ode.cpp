#include "compiler/solve/ode.hpp"

namespace kernelc::solve {

lower::Environment Ode::at(Value t, const Tensor& y) const {
  lower::Environment moment{.outer = &params_, .depth = lowering_.build.position().depth};
  moment.values[model_.time] = scalar(t);
  std::int64_t offset = 0;
  for (const dsl::State& state : model_.states) {
    Tensor& value = moment.values[state.value] = slice(y, offset, state.value->type.shape);
    value.may_change = false;
    for (const Value element : value.elements) lowering_.build.label(element, {state.value->name});
    offset += value.size();
  }
  return moment;
}

Tensor Ode::derivative(Value t, const Tensor& y) {
  lower::Environment moment = at(t, y);
  lower::Evaluator evaluator(lowering_, moment);
  const Place slope = evaluator.tensors.allocate(lowering_.real, {size()});
  std::int64_t offset = 0;
  for (const dsl::State& state : model_.states) {
    evaluator.bind(*state.derivative, slice(slope, offset, state.value->type.shape));
    offset += state.value->type.size();
  }
  evaluator.execute(model_.equations);
  flow_.inherit(evaluator.flow.fault());
  return evaluator.tensors.freeze(slope);
}

Value Ode::call(const dsl::Function& function, const std::vector<Tensor>& arguments, bool rough_powers) {
  lower::Evaluator evaluator(lowering_, params_);
  evaluator.arithmetic.rough_powers = rough_powers;
  const Value result = evaluator.tensors.read(evaluator.call(function, arguments));
  flow_.inherit(evaluator.flow.fault());
  return lowering_.build.convert(result, lowering_.real);
}

Value Ode::norm(const Tensor& error, const Tensor& y0, const Tensor& y1, const Keys& keys) {
  return call(*model_.solve.norm, {error, y0, y1, keys.atol, scalar(keys.rtol)}, false);
}

Value Ode::step_factor(Value error, Value previous_error, Value accepted) {
  const Value order = lowering_.build.integer(method().estimate_order());
  return call(*model_.solve.controller,
              {scalar(error), scalar(previous_error), scalar(accepted), scalar(order)}, true);
}

}  // namespace kernelc::solve
