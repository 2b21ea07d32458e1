#include "compiler/solve/lower_model.hpp"

#include <algorithm>
#include <limits>

#include "compiler/fit/residuals.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/lower/interface.hpp"
#include "compiler/solve/control/stiffness.hpp"
#include "compiler/solve/events/consistency.hpp"
#include "compiler/solve/events/span_rounding.hpp"
#include "compiler/solve/integrate.hpp"
#include "compiler/solve/notes.hpp"
#include "compiler/solve/outputs/saved_values.hpp"
#include "compiler/solve/sensitivity/gradient_plan.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"
#include "compiler/variant/kept_outputs.hpp"

namespace kernelc::solve {
namespace {

constexpr std::int64_t default_max_steps = lower::Lowering::default_max_steps;

/// Thrown to start again with more loops unrolled, so that each iteration's switches can be frozen.
struct NeedsLongerCode {};

class ModelLowering {
 public:
  ModelLowering(const dsl::Model& model, const CompileOptions& options, bool unrolls_more)
      : model_(model),
        lowering_(model, options.precision, options.variant.is_for_replay),
        build_(lowering_.build),
        flow_(build_, lowering_.sites),
        tensors_(flow_, lowering_.spills),
        interface_(model, lowering_, flow_),
        without_end_(options.is_ahead_of_time ? Status::non_finite : Status{has_no_end}),
        may_unroll_more_(!unrolls_more && (model.state_size() <= most_unrolled || is_stiff())) {
    lowering_.sampler.plan(model, model.states_and_vars, options.variant);
    if (options.variant.gradient) plan_gradient(lowering_, model, *options.variant.gradient);
    History::plan(lowering_, model, options.program.history_tier);
    std::int64_t& in_registers = lowering_.spills.largest_in_registers;
    if (unrolls_more) in_registers = lowering_.most_copies = most_unrolled;
    if (!is_stiff()) return;
    lowering_.description.has_stiff_method = true;
    const std::int64_t size = model.state_size();
    if (!unrolls_more && size > in_registers) return;
    // In registers, the Jacobian's sparsity shows only in code that names each element.
    in_registers = std::max(in_registers, size);
    lowering_.most_copies =
        std::max({lowering_.most_copies, 16 * size, std::min<std::int64_t>(size * size, 4096)});
  }

  SampleProgram run(dsl::Diagnostics& diagnostics) {
    interface_.bind_arrays(params_);
    for (const dsl::Variable* param : model_.params)
      params_.values[param] = read_variable(*param, InputInfo::Kind::param, params_);
    const Keys keys = read_keys();
    std::vector<Tensor> vars;
    const Tensor y0 = read_initial_values(keys.t0, vars);
    for (const dsl::Variable* param : model_.params) interface_.write_param(*param, params_.values.at(param));
    interface_.write_data(params_, params_that_are_times(model_));
    declare_results();
    Ode ode(model_, lowering_, params_, flow_, y0, std::move(vars));
    // Only in code that names each element does it show which of them a surface concerns.
    const bool may_slide_in_buffer = y0.stored && ode.sliding_field() != nullptr;
    if (may_unroll_more_ && (ode.switches().has_one_in_fixed_loop() || may_slide_in_buffer))
      throw NeedsLongerCode();

    Workspace work(ode, lowering_, flow_, keys);
    note_problem(work);
    if (!model_.solve.may_be_endless) work.fail_if(abs(work.t1).is(work.never()), work.code(without_end_));
    work.fail_if(work.noted(Note::is_span_lost, is_span_lost(work)), Status::invalid);
    if (!model_.noises.empty() && has_derivatives(work))
      work.fail_if(work.noted(Note::slips_on_grid, slips_on_grid(work)), Status::invalid);
    History history(work);
    const Tensor start = history.start(y0, [&] { return Consistency::at_start(work, y0); });
    StepControl control(work, start);
    finish(work, control, integrate(work, control, history, interface_, start));
    return history.finish(diagnostics);
  }

 private:
  using Outputs = std::vector<std::pair<const dsl::Variable*, Tensor>>;

  static constexpr std::int64_t most_unrolled = 128;

  [[nodiscard]] bool is_stiff() const { return model_.solve.method->rosenbrock.has_value(); }

  Tensor checked(lower::Evaluator& evaluator, const Tensor& value) {
    Tensor whole = evaluator.tensors.worked_out(value);
    lowering_.refuse_certain(evaluator.flow.fault());
    flow_.inherit(evaluator.flow.fault());
    return whole;
  }

  Tensor nan_if_faulty(lower::Evaluator& evaluator, const Tensor& value) {
    Tensor whole = evaluator.tensors.worked_out(value);
    if (!whole.is_sized()) return whole;
    return tensors_.generate(whole.type, whole.shape,
                             interface_.unless_failed(evaluator.flow.fault(), whole));
  }

  Elements settled(lower::Evaluator& evaluator, const Tensor& value) {
    const Tensor whole = checked(evaluator, value);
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
    Keys keys{.t0 = real("t0", written.t0, 0)};
    keys.t1 = written.t1 != nullptr ? real("t1", written.t1, 0) : interface_.read_end_time(keys.t0);
    keys.max_steps =
        tensors_.read(read_key("max_steps", written.max_steps, build_.integer(default_max_steps)));
    lowering_.while_iterations = greater(ir::Term(build_, keys.max_steps), default_max_steps);
    keys.dt = real("dt", written.dt, 0);
    keys.is_fixed = written.dt != nullptr ? build_.boolean(true) : interface_.key_is_given();
    if (written.dt != nullptr) return keys;
    keys.rtol = real("rtol", written.rtol, Keys::default_rtol);
    keys.atol = read_key("atol", written.atol, build_.real(lowering_.real, Keys::default_atol));
    keys.has_atol = written.atol != nullptr ? build_.boolean(true) : interface_.key_is_given();
    keys.dt0 = real("dt0", written.dt0, 0);
    keys.has_dt0 = written.dt0 != nullptr ? build_.boolean(true) : interface_.key_is_given();
    keys.dt_max = real("dt_max", written.dt_max, std::numeric_limits<double>::infinity());
    return keys;
  }

  Tensor read_initial_values(Value t0, std::vector<Tensor>& vars) {
    lower::Environment start{.outer = &params_};
    start.values[model_.time] = tensors_.scalar(t0);
    const lower::Flow::Frame frame(flow_);
    const Place y0 = tensors_.allocate(lowering_.real, {model_.state_size()});
    std::int64_t offset = 0;
    for (const dsl::Variable* variable : model_.states_and_vars) {
      const Tensor value = read_variable(*variable, InputInfo::Kind::initial_value, start);
      start.values[variable] = value;
      if (std::ranges::count(model_.vars, variable) > 0) {
        vars.push_back(value);
        continue;
      }
      tensors_.assign(slice(y0, offset, value.shape), tensors_.elements(value));
      offset += value.size();
    }
    return tensors_.freeze(y0);
  }

  void declare_results() {
    const auto declare = [&](const dsl::Variable& variable, const Shape& shape) {
      interface_.declare(variable.name, lowering_.type_of(variable.type.kind), shape);
    };
    for (const dsl::Variable* variable : model_.states_and_vars) declare(*variable, variable->type.shape);
    for (const dsl::Variable* output : model_.outputs) {
      const auto saved = std::ranges::find(model_.saved, output, &dsl::Saved::output);
      const bool is_saved = saved != model_.saved.end();
      const Shape shape = is_saved ? result_shape(*saved, lowering_, params_) : output->type.shape;
      declare(*output, shape);
      if (is_saved && has_several_times(*saved))
        interface_.declare(times_of(output->name), lowering_.real, {shape[0]}, ResultInfo::Kind::times);
    }
  }

  void finish(Workspace& work, StepControl& control, const Outcome& outcome) {
    flow_.take_fault();
    const Term t = *control.t;
    note_point(work, t, outcome.y, work.ode.vars);
    work.noted(Note::attempts, *control.attempts);
    lower::Environment end = work.ode.at(t, outcome.y);
    end.values.insert(outcome.observed.begin(), outcome.observed.end());
    for (const dsl::Variable* variable : model_.states_and_vars)
      interface_.write(variable->name, end.values.at(variable));
    Outputs outputs;
    for (const dsl::Variable* output : model_.outputs) {
      if (output->role == dsl::Variable::Role::observed) continue;
      lower::Evaluator evaluator(lowering_, end, {output->name});
      const Tensor value = evaluator.evaluate_for(*output, *output->definition);
      outputs.emplace_back(output, variant::is_kept_output(output->name) ? nan_if_faulty(evaluator, value)
                                                                         : checked(evaluator, value));
      work.fail_if_past_is_lost(evaluator.flow.fault());
    }
    // When a sample is seen to have settled depends on rounding, and says nothing about the model.
    interface_.write("t", tensors_.scalar(select(outcome.has_settled, work.term(work.keys.t1), t)));
    interface_.write("accepted", tensors_.scalar(*control.accepted));
    interface_.write("rejected", tensors_.scalar(*control.attempts - *control.accepted));

    const Term ran_out =
        (*work.failure).is(0) && !outcome.has_stopped && !outcome.has_settled && !t.is(work.t1);
    work.fail_if(ran_out, Status::max_steps);
    work.fail_on(flow_.take_fault());
    for (const auto& [output, value] : outputs) interface_.write_output(*output, value, *work.failure);
    if (model_.fit) write_residuals(work.keys, end, outputs);
    work.fail_if(outcome.has_stopped, Status::stopped);
    if (lowering_.past) {
      const bool has_more = lowering_.description.may_outgrow_history;
      work.failure.set_if((*work.failure).is(work.code(lower::Past::lost)),
                          work.code(has_more ? Status{outgrew_history} : Status::max_steps));
    }
    interface_.write_status(*work.failure);
    if (!work.ode.can_adapt() || work.ode.method().rosenbrock || !model_.solve.names_method) return;
    const Value is_stiff = flow_.choose(
        ran_out && !work.term(work.keys.is_fixed),
        [&]() -> Value { return looks_stiff(work, control, outcome.y); },
        [&] { return build_.boolean(false); });
    interface_.declare("solve.looks_stiff", ir::Type::boolean, {}, ResultInfo::Kind::looks_stiff);
    interface_.write("solve.looks_stiff", tensors_.scalar(is_stiff));
  }

  void write_residuals(const Keys& keys, lower::Environment& end, const Outputs& outputs) {
    const auto value_of = [&](const dsl::Variable& variable) {
      const auto output = std::ranges::find(outputs, &variable, &Outputs::value_type::first);
      return output != outputs.end() ? output->second : lower::Evaluator(lowering_, end).value_of(variable);
    };
    const Value none = build_.real(lowering_.real, 0);
    const Value rtol = keys.rtol != Value::none ? build_.select(keys.is_fixed, none, keys.rtol) : none;
    fit::write_residuals(*model_.fit, lowering_, interface_, value_of, rtol);
  }

  const dsl::Model& model_;
  lower::Lowering lowering_;
  ir::Builder& build_;
  lower::Flow flow_;
  lower::Tensors tensors_;
  lower::Environment params_;
  lower::Interface interface_;
  Status without_end_;
  bool may_unroll_more_;
};

}  // namespace

SampleProgram lower_model(const dsl::Model& model, const CompileOptions& options,
                          dsl::Diagnostics& diagnostics) {
  try {
    return ModelLowering(model, options, false).run(diagnostics);
  } catch (const NeedsLongerCode&) {
    return ModelLowering(model, options, true).run(diagnostics);
  }
}

}  // namespace kernelc::solve
