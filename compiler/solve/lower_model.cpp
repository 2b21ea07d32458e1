#include "compiler/solve/lower_model.hpp"

#include <fmt/format.h>

#include <limits>

#include "compiler/ir/term.hpp"
#include "compiler/lower/interface.hpp"
#include "compiler/solve/integrate.hpp"

namespace kernelc::solve {
namespace {

constexpr double default_rtol = 1e-6;
constexpr double default_atol = 1e-9;
constexpr std::int64_t default_max_steps = lower::Lowering::default_max_steps;

void warn_of_blind_estimate(const Ode& ode, dsl::Diagnostics& diagnostics) {
  if (!ode.can_adapt() || !ode.method().blind_to_quadrature) return;
  for (const Component& component : ode.structure()) {
    if (!component.is_quadrature) continue;
    diagnostics.report(
        {component.state->equations[component.element], "blind-estimate",
         fmt::format("the derivative of `{}` depends on time alone, and `{}` estimates the error of such a "
                     "state as 0",
                     element_name(*component.state->value, component.element), ode.method().name),
         "its result can be wrong at any tolerance; use `method = dop853` or `dopri5`", std::nullopt,
         dsl::Severity::warning});
  }
}

class ModelLowering {
 public:
  ModelLowering(const dsl::Model& model, Precision precision)
      : model_(model),
        lowering_(model, precision),
        build_(lowering_.build),
        flow_(build_, lowering_.sites),
        tensors_(flow_, lowering_.spills),
        interface_(model, lowering_, flow_) {}

  SampleProgram run(dsl::Diagnostics& diagnostics) {
    interface_.bind_arrays(params_);
    for (const dsl::Variable* param : model_.params)
      params_.values[param] = read_variable(*param, InputInfo::Kind::param, params_);
    const Keys keys = read_keys();
    const Tensor y0 = read_initial_values(keys.t0);
    for (const dsl::Variable* param : model_.params) interface_.write_param(*param, params_.values.at(param));
    Ode ode(model_, lowering_, params_, flow_);
    warn_of_blind_estimate(ode, diagnostics);
    finish(ode, integrate(ode, lowering_, flow_, keys, y0));
    return lowering_.finish(diagnostics);
  }

 private:
  Elements settled(lower::Evaluator& evaluator, const Tensor& value) {
    const Tensor whole = evaluator.tensors.worked_out(value);
    lowering_.refuse_certain(evaluator.flow.fault());
    flow_.inherit(evaluator.flow.fault());
    return interface_.unless_failed(evaluator.flow.fault(), whole);
  }

  Elements evaluate(const dsl::Variable& variable, lower::Environment& environment) {
    lower::Evaluator evaluator(lowering_, environment, {variable.name});
    return settled(evaluator, evaluator.evaluate_for(variable, *variable.definition));
  }

  Tensor read_variable(const dsl::Variable& variable, InputInfo::Kind kind, lower::Environment& environment) {
    return interface_.read_variable(variable, kind, [&] { return evaluate(variable, environment); });
  }

  Tensor read_key(const std::string& key, const dsl::Expr* written, Value fallback) {
    return interface_.read_key(
        key, build_.type(fallback), written != nullptr ? written->type.shape : Shape{}, [&] {
          lower::Evaluator evaluator(lowering_, params_);
          return settled(evaluator,
                         written != nullptr ? evaluator.evaluate(*written) : tensors_.scalar(fallback));
        });
  }

  Keys read_keys() {
    const dsl::SolveKeys& written = model_.solve;
    const auto real = [&](const std::string& key, const dsl::Expr* value, double fallback) {
      return tensors_.read(read_key(key, value, build_.real(lowering_.real, fallback)));
    };
    Keys keys{.t0 = real("t0", written.t0, 0), .t1 = real("t1", written.t1, 0)};
    keys.max_steps =
        tensors_.read(read_key("max_steps", written.max_steps, build_.integer(default_max_steps)));
    lowering_.while_turns = greater(ir::Term(build_, keys.max_steps), default_max_steps);
    keys.dt = real("dt", written.dt, 0);
    keys.is_fixed = written.dt != nullptr ? build_.boolean(true) : interface_.key_is_given();
    if (written.dt != nullptr) return keys;
    keys.rtol = real("rtol", written.rtol, default_rtol);
    keys.atol = read_key("atol", written.atol, build_.real(lowering_.real, default_atol));
    keys.dt0 = real("dt0", written.dt0, 0);
    keys.has_dt0 = written.dt0 != nullptr ? build_.boolean(true) : interface_.key_is_given();
    keys.dt_max = real("dt_max", written.dt_max, std::numeric_limits<double>::infinity());
    return keys;
  }

  Tensor read_initial_values(Value t0) {
    lower::Environment start{.outer = &params_};
    start.values[model_.time] = tensors_.scalar(t0);
    const lower::Flow::Frame frame(flow_);
    const Place y0 = tensors_.allocate(lowering_.real, {model_.state_size()});
    std::int64_t offset = 0;
    for (const dsl::State& state : model_.states) {
      const Tensor value = read_variable(*state.value, InputInfo::Kind::initial_value, start);
      start.values[state.value] = value;
      tensors_.assign(slice(y0, offset, value.shape), tensors_.elements(value));
      offset += value.size();
    }
    return tensors_.freeze(y0);
  }

  void finish(const Ode& ode, const Outcome& outcome) {
    flow_.take_fault();
    lower::Environment end = ode.at(outcome.t, outcome.y);
    for (const dsl::State& state : model_.states)
      interface_.write(state.value->name, end.values.at(state.value));
    for (const dsl::Variable* output : model_.outputs)
      interface_.write(output->name, lowering_.type_of(output->type.kind), output->type.shape,
                       evaluate(*output, end));
    interface_.write("t", tensors_.scalar(outcome.t));
    interface_.write("accepted", tensors_.scalar(outcome.accepted));
    interface_.write("rejected", tensors_.scalar(outcome.rejected));
    const ir::Term solved(build_, outcome.status);
    interface_.write_status(select(solved.is(0), ir::Term(build_, flow_.take_status()), solved));
  }

  const dsl::Model& model_;
  lower::Lowering lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  lower::Environment params_;
  lower::Interface interface_;
};

}  // namespace

SampleProgram lower_model(const dsl::Model& model, Precision precision, dsl::Diagnostics& diagnostics) {
  return ModelLowering(model, precision).run(diagnostics);
}

}  // namespace kernelc::solve
