#include "compiler/lower/lower_kernel.hpp"

#include "compiler/ir/term.hpp"
#include "compiler/lower/interface.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::lower {
namespace {

class KernelLowering {
 public:
  KernelLowering(const dsl::Kernel& kernel, Precision precision)
      : kernel_(kernel),
        lowering_(kernel, precision),
        build_(lowering_.build),
        evaluator_(lowering_, inputs_, {kernel.drawing_names.begin(), kernel.drawing_names.end()}),
        interface_(kernel, lowering_, evaluator_.flow) {
    lowering_.description.is_kernel = true;
  }

  SampleProgram run(dsl::Diagnostics& diagnostics) {
    interface_.bind_arrays(inputs_);
    read_budget();
    evaluator_.allow_jumps();
    bool has_steps = false;
    for (const dsl::Stmt& statement : kernel_.body) {
      const auto* declaration = std::get_if<dsl::Declare>(&statement.node);
      const auto* loop = std::get_if<dsl::While>(&statement.node);
      if (declaration != nullptr && declaration->variable->role == dsl::Variable::Role::param) {
        read_param(*declaration->variable);
      } else if (loop != nullptr && !std::exchange(has_steps, true)) {
        evaluator_.schedule(*loop);
      } else {
        evaluator_.execute({&statement, 1});
      }
    }
    write_results();
    if (!has_steps)
      build_.steps({build_.boolean(false)}, [](Value, const Values& carried) { return carried; });

    SampleProgram program = lowering_.finish(diagnostics);
    if (!kernel_.differentiated.empty()) program.function = passes::differentiate(program.function);
    return program;
  }

 private:
  void read_budget() {
    const Tensor budget = interface_.read_key("max_steps", ir::Type::i64, {}, [&]() -> Elements {
      return [&](Value) { return build_.integer(Lowering::default_max_steps); };
    });
    lowering_.while_turns = evaluator_.tensors.read(budget);
  }

  void read_param(const dsl::Variable& param) {
    const Tensor value = interface_.read_variable(param, InputInfo::Kind::param, [&] {
      const Tensor fallback = evaluator_.evaluate_for(param, *param.definition);
      return interface_.unless_failed(evaluator_.flow.fault(), fallback);
    });
    interface_.write_param(param, value);
    inputs_.values[&param] = kernel_.differentiated.contains(&param) ? varied(param, value) : value;
  }

  /// Gives each element a direction of its own.
  Tensor varied(const dsl::Variable& param, const Tensor& value) {
    const std::int64_t first = std::exchange(next_direction_, next_direction_ + value.size());
    lowering_.directions[&param] = first;
    return evaluator_.tensors.generate(value.type, value.shape, [&](Value position) {
      ir::Term element(build_, evaluator_.tensors.read(value, position));
      for (std::int64_t i = 0; i < value.size(); ++i) {
        const ir::Term is_this_one = ir::Term(build_, position).is(static_cast<double>(i));
        if (is_this_one == build_.boolean(false)) continue;
        element = {build_, build_.access(Op::vary, value.type, first + i, element,
                                         select(is_this_one, element.like(1), 0))};
      }
      return Value{element};
    });
  }

  void write_results() {
    std::vector<Tensor> values;
    for (const dsl::Variable* output : kernel_.outputs)
      values.push_back(evaluator_.tensors.worked_out(evaluator_.value_of(*output)));
    const Value fault = evaluator_.flow.fault();
    lowering_.refuse_certain(fault);
    for (std::size_t i = 0; i < values.size(); ++i)
      interface_.write(kernel_.outputs[i]->name, values[i].type, values[i].shape,
                       interface_.unless_failed(fault, values[i]));
    interface_.write_status(evaluator_.flow.take_status());
  }

  const dsl::Kernel& kernel_;
  Lowering lowering_;
  ir::Builder& build_;
  Environment inputs_;
  Evaluator evaluator_;
  Interface interface_;
  std::int64_t next_direction_ = 0;
};

}  // namespace

SampleProgram lower_kernel(const dsl::Kernel& kernel, Precision precision, dsl::Diagnostics& diagnostics) {
  return KernelLowering(kernel, precision).run(diagnostics);
}

}  // namespace kernelc::lower
