#include "compiler/solve/lower_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "compiler/ir/term.hpp"
#include "compiler/solve/integrate.hpp"

namespace kernelc::solve {
namespace {

constexpr double default_rtol = 1e-6;
constexpr double default_atol = 1e-9;
constexpr std::int64_t default_max_steps = 1'000'000;

DType storage_of(ir::Type type) {
  if (is_real(type)) return type == ir::Type::f32 ? DType::f32 : DType::f64;
  return type == ir::Type::i64 ? DType::i64 : DType::boolean;
}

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
        lowering_(precision == Precision::f32 ? ir::Type::f32 : ir::Type::f64),
        build_(lowering_.build),
        flow_(build_, lowering_.sites),
        tensors_(flow_, lowering_.spills),
        description_{.name = model.name, .precision = precision} {}

  SampleProgram run(dsl::Diagnostics& diagnostics) {
    for (const dsl::Variable* param : model_.params)
      params_.values[param] = read_variable(*param, InputInfo::Kind::param, params_);
    const Keys keys = read_keys();
    const Tensor y0 = read_initial_values(keys.t0);
    for (const dsl::Variable* param : model_.params) {
      const bool is_drawn = param->definition != nullptr && param->definition->uses.draw;
      write(param->name, params_.values.at(param),
            is_drawn ? ResultInfo::Kind::drawn_param : ResultInfo::Kind::other_param);
    }
    Ode ode(model_, lowering_, params_, flow_);
    warn_of_blind_estimate(ode, diagnostics);
    finish(ode, integrate(ode, lowering_, flow_, keys, y0));

    for (const lower::FaultSites::Site& site : lowering_.certain_faults) {
      diagnostics.report({site.span, "always-invalid", std::string(site.what),
                          "every sample would fail here; check the ranges of the loops around it"});
    }
    return {std::move(description_), build_.finish()};
  }

 private:
  [[nodiscard]] Value given(std::size_t input) {
    return build_.access(Op::given, ir::Type::boolean, static_cast<std::int64_t>(input));
  }
  [[nodiscard]] Value last_is_given() { return given(description_.inputs.size() - 1); }

  Value missing(ir::Type type) {
    return is_real(type) ? build_.real(type, std::numeric_limits<double>::quiet_NaN())
                         : build_.constant(type, {});
  }

  // What was worked out after a fault is no answer, so it is shown as missing.
  Elements evaluate(const dsl::Expr& expr, lower::Environment& environment, std::string_view name) {
    lower::Evaluator evaluator(lowering_, environment);
    evaluator.drawing_for = name;
    const Tensor value = evaluator.evaluate(expr);
    lowering_.refuse_certain(evaluator.flow.fault());
    flow_.inherit(evaluator.flow.fault());
    const Value is_sound = build_(Op::equal, evaluator.flow.fault(), build_.integer(0));
    return [this, value, is_sound](Value position) {
      const Value element = tensors_.read(value, position);
      return build_.select(is_sound, element, missing(value.type));
    };
  }

  /// Declares an input, and gives its data where the run has some, else the fallback.
  Tensor read(InputInfo info, ir::Type type, const std::function<Elements()>& fallback) {
    const auto index = std::ssize(description_.inputs);
    info.type = storage_of(type);
    description_.inputs.push_back(info);
    const lower::Flow::Frame frame(flow_);
    const Place place = tensors_.allocate(type, info.shape);
    flow_.branch(
        info.required ? build_.boolean(true) : last_is_given(),
        [&] {
          tensors_.assign(place,
                          [&](Value position) { return build_.access(Op::input, type, index, position); });
        },
        [&] { tensors_.assign(place, fallback()); });
    return tensors_.freeze(place);
  }

  Tensor read_variable(const dsl::Variable& variable, InputInfo::Kind kind, lower::Environment& environment) {
    Tensor value = read({.name = variable.name,
                         .kind = kind,
                         .shape = variable.type.shape,
                         .required = variable.definition == nullptr},
                        lowering_.type_of(variable.type.kind),
                        [&] { return evaluate(*variable.definition, environment, variable.name); });
    tensors_.label(value, {variable.name, variable.span});
    return value;
  }

  Tensor read_key(const std::string& key, const dsl::Expr* written, Value fallback) {
    const bool is_taken = std::ranges::find(model_.declared_names, key) != model_.declared_names.end();
    Tensor value = read({"solve." + key,
                         is_taken ? "" : key,
                         InputInfo::Kind::solve_key,
                         {},
                         written != nullptr ? written->type.shape : Shape{}},
                        build_.type(fallback), [&] {
                          return written != nullptr ? evaluate(*written, params_, key)
                                                    : tensors_.elements(tensors_.scalar(fallback));
                        });
    tensors_.label(value, {key});
    return value;
  }

  Keys read_keys() {
    const dsl::SolveKeys& written = model_.solve;
    const auto real = [&](const std::string& key, const dsl::Expr* value, double fallback) {
      return tensors_.read(read_key(key, value, build_.real(lowering_.real, fallback)));
    };
    Keys keys{.t0 = real("t0", written.t0, 0), .t1 = real("t1", written.t1, 0)};
    keys.max_steps =
        tensors_.read(read_key("max_steps", written.max_steps, build_.integer(default_max_steps)));
    lowering_.while_turns = greater(ir::Term(build_, keys.max_steps), lower::Lowering::least_while_turns);
    keys.dt = real("dt", written.dt, 0);
    keys.is_fixed = written.dt != nullptr ? build_.boolean(true) : last_is_given();
    if (written.dt != nullptr) return keys;
    keys.rtol = real("rtol", written.rtol, default_rtol);
    keys.atol = read_key("atol", written.atol, build_.real(lowering_.real, default_atol));
    keys.dt0 = real("dt0", written.dt0, 0);
    keys.has_dt0 = written.dt0 != nullptr ? build_.boolean(true) : last_is_given();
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

  // A NaN's sign and payload depend on the order of operands, which LLVM may choose differently for each
  // lane.
  void write(ResultInfo info, const Elements& elements) {
    const auto index = std::ssize(description_.results);
    const lower::Flow::Frame frame(flow_);
    tensors_.for_each(element_count(info.shape), [&](Value position) {
      Value value = elements(position);
      if (is_real(build_.type(value)))
        value = build_.select(build_(Op::equal, value, value), value, missing(build_.type(value)));
      build_.access(Op::output, ir::Type::none, index, position, value);
    });
    description_.results.push_back(std::move(info));
  }

  void write(const std::string& name, const Tensor& value, ResultInfo::Kind kind = ResultInfo::Kind::always) {
    write({name, kind, storage_of(value.type), value.shape}, tensors_.elements(value));
  }

  void finish(const Ode& ode, const Outcome& outcome) {
    flow_.take_fault();
    lower::Environment end = ode.at(outcome.t, outcome.y);
    for (const dsl::State& state : model_.states) write(state.value->name, end.values.at(state.value));
    for (const dsl::Variable* output : model_.outputs) {
      write({output->name, ResultInfo::Kind::always, storage_of(lowering_.type_of(output->type.kind)),
             output->type.shape},
            evaluate(*output->definition, end, output->name));
    }
    write("t", tensors_.scalar(outcome.t));
    write("accepted", tensors_.scalar(outcome.accepted));
    write("rejected", tensors_.scalar(outcome.rejected));
    const ir::Term solved(build_, outcome.status);
    const Value status = select(solved.is(0), ir::Term(build_, flow_.take_status()), solved);
    write({"status", ResultInfo::Kind::always, DType::u8, {}}, [&](Value) { return status; });
  }

  const dsl::Model& model_;
  lower::Lowering lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  lower::Environment params_;
  Description description_;
};

}  // namespace

SampleProgram lower_model(const dsl::Model& model, Precision precision, dsl::Diagnostics& diagnostics) {
  return ModelLowering(model, precision).run(diagnostics);
}

}  // namespace kernelc::solve
