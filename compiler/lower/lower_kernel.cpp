#include "compiler/lower/lower_kernel.hpp"

#include "compiler/fit/residuals.hpp"
#include "compiler/lower/interface.hpp"

namespace kernelc::lower {
namespace {

class KernelLowering {
 public:
  KernelLowering(const dsl::Kernel& kernel, const CompileOptions& options)
      : kernel_(kernel),
        lowering_(kernel, options.precision, options.variant.is_for_replay),
        build_(lowering_.build),
        evaluator_(lowering_, inputs_, {kernel.drawing_names.begin(), kernel.drawing_names.end()}),
        interface_(kernel, lowering_, evaluator_.flow) {
    lowering_.description.is_kernel = true;
    lowering_.gradient = options.variant.gradient;
    lowering_.sampler.plan(kernel, {}, options.variant);
  }

  SampleProgram run(dsl::Diagnostics& diagnostics) {
    interface_.bind_arrays(inputs_);
    interface_.write_data(inputs_);
    read_budget();
    evaluator_.allow_jumps();
    bool has_steps = false;
    for (const dsl::Stmt& statement : kernel_.body) {
      const auto* declaration = std::get_if<dsl::Declare>(&statement.node);
      const auto* loop = std::get_if<dsl::While>(&statement.node);
      if (declaration != nullptr && declaration->variable->role == dsl::Variable::Role::param) {
        read_param(*declaration->variable);
      } else if (loop != nullptr && !std::exchange(has_steps, true)) {
        evaluator_.schedule(*loop, [&] { note_vars_before(statement); });
      } else {
        evaluator_.execute({&statement, 1});
      }
    }
    write_results();
    if (!has_steps)
      build_.steps({build_.boolean(false)}, [](Value, const Values& carried) { return carried; });
    return lowering_.finish(diagnostics);
  }

 private:
  void read_budget() {
    const Tensor budget = interface_.read_key("max_steps", ir::Type::i64, {}, [&]() -> Elements {
      return [&](Value) { return build_.integer(Lowering::default_max_steps); };
    });
    lowering_.while_iterations = evaluator_.tensors.read(budget);
  }

  void read_param(const dsl::Variable& param) {
    const Tensor value = interface_.read_variable(param, InputInfo::Kind::param, [&] {
      const Tensor fallback = evaluator_.evaluate_for(param, *param.definition);
      return interface_.unless_failed(evaluator_.flow.fault(), fallback);
    });
    interface_.write_param(param, value);
    inputs_.values[&param] = value;
  }

  void note_vars_before(const dsl::Stmt& loop) {
    SourceMap* map = lowering_.probes.map();
    if (map == nullptr) return;
    std::vector<Tensor> values;
    for (const dsl::Stmt& statement : std::span(kernel_.body.data(), &loop)) {
      const auto* declaration = std::get_if<dsl::Declare>(&statement.node);
      if (declaration == nullptr || declaration->variable->role != dsl::Variable::Role::assigned) continue;
      map->vars.push_back(declaration->variable);
      values.push_back(evaluator_.value_of(*declaration->variable));
    }
    lowering_.probes.note(Note::vars, evaluator_.tensors, values);
  }

  void write_results() {
    std::vector<Tensor> values;
    for (const dsl::Variable* output : kernel_.outputs)
      values.push_back(evaluator_.tensors.worked_out(evaluator_.value_of(*output)));
    const Value fault = evaluator_.flow.fault();
    lowering_.refuse_certain(fault);
    for (std::size_t i = 0; i < values.size(); ++i)
      interface_.write_output(*kernel_.outputs[i], values[i], fault);
    if (kernel_.fit) {
      fit::write_residuals(*kernel_.fit, lowering_, interface_,
                           std::bind_front(&Evaluator::value_of, &evaluator_),
                           build_.real(lowering_.real, 0));
    }
    interface_.write_status(evaluator_.flow.take_status());
  }

  const dsl::Kernel& kernel_;
  Lowering lowering_;
  ir::Builder& build_;
  Environment inputs_;
  Evaluator evaluator_;
  Interface interface_;
};

}  // namespace

SampleProgram lower_kernel(const dsl::Kernel& kernel, const CompileOptions& options,
                           dsl::Diagnostics& diagnostics) {
  return KernelLowering(kernel, options).run(diagnostics);
}

}  // namespace kernelc::lower
