#include "compiler/gradient/gradient_program.hpp"

#include <algorithm>

#include "compiler/gradient/objective.hpp"
#include "compiler/gradient/probes.hpp"
#include "compiler/gradient/reverse_sweep.hpp"
#include "compiler/gradient/shared_loops.hpp"
#include "compiler/gradient/tangent_sums.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/passes/passes.hpp"
#include "module/status.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// The nodes of a marked function, by when they are reversed.
struct Parts {
  explicit Parts(const AdjointFlow& adjoints) {
    const Function& function = adjoints.function;
    const Values& nodes = function.body.nodes;
    steps = *std::ranges::find(nodes, Op::steps, [&](Value value) { return function[value].op; });
    const bool is_idle =
        function.constant(function.control(steps).initial[0]).value_or(Scalar{1}).bits == 0 &&
        steps == nodes.back();
    Region* phase = &start;
    for (const Value value : nodes) {
      if (is_task(function, value)) {
        tasks.push_back(value);
      } else if (value == steps && (is_idle || adjoints.has_work(steps))) {
        phase = &finish;
      } else {
        phase->nodes.push_back(value);
      }
    }
    has_steps = !is_idle;
  }

  Values tasks;  ///< they come first, since a finish becomes part of a step
  Region start;  ///< with the steps and the finish too, if no adjoint goes through the steps
  Value steps;
  bool has_steps;
  Region finish;
};

class Reverser {
 public:
  Reverser(SampleProgram marked, const Targets& targets, Device device)
      : function_(std::move(marked.function)),
        description_(std::move(marked.description)),
        adjoints_(function_, description_.is_kernel),
        parts_(adjoints_),
        plan_(adjoints_, std::array{&parts_.start, &parts_.finish}),
        forward_(adjoints_, plan_, build_),
        shares_(build_, find_reads(adjoints_, parts_.has_steps), targets, description_),
        reverse_(adjoints_, plan_, forward_, shares_, build_, description_, device) {
    // An iteration of its `steps` is many attempts.
    description_.has_side_steps = !description_.is_kernel;
  }

  SampleProgram run() {
    for (const Value task : parts_.tasks) {
      only_if(build_, build_.add(function_[function_[task][0]]), [&] { run_task(task); });
    }
    reverse_.begin(parts_.steps);
    shares_.begin();
    forward_.run(parts_.start);
    const Value is_undefined =
        parts_.has_steps && adjoints_.has_work(parts_.steps)
            ? reverse_.run_and_reverse(parts_.steps, parts_.finish, [&] { return ending(); })
            : ending().is_undefined;
    reverse_.reverse(parts_.start);
    shares_.end({build_, is_undefined});
    if (!parts_.has_steps)
      build_.steps({build_.boolean(false)}, [](Value, const Values& carried) { return carried; });
    return {std::move(description_), passes::prune(build_.finish())};
  }

 private:
  // Some of a task's values were hoisted into the sample's start, which comes later, so they are copied here
  // too.
  void run_task(Value task) {
    const std::vector<Phases::Task> all = Phases(function_).tasks;
    Region outside =
        std::ranges::find(all, task, [](const Phases::Task& one) { return one.region.nodes.back(); })->region;
    outside.nodes.pop_back();
    forward_.run(outside);
    forward_.run(function_.control(task).body);
    reverse_.reverse(function_.control(task).body);
  }

  Value written_to(std::string_view name) {
    return forward_[function_[*std::ranges::find_if(function_.body.nodes, [&](Value value) {
      return function_[value].op == Op::output &&
             description_.results[function_[value].immediate].name == name;
    })][1]];
  }

  ReverseSweep::Ending ending() {
    return {Term(build_, written_to("status")) >= static_cast<double>(Status::max_steps),
            written_to(gradient_names::is_undefined)};
  }

  Function function_;
  Description description_;
  Builder build_;
  AdjointFlow adjoints_;
  const Parts parts_;
  TapePlan plan_;
  ForwardSweep forward_;
  Shares shares_;
  ReverseSweep reverse_;
};

bool has_live_derivatives(const Function& function) {
  const ValueMap<int> uses = Dataflow(function).count_uses();
  bool has_any = false;
  function.walk(function.body,
                [&](Value value) { has_any |= function[value].op == Op::derivative && uses[value] > 0; });
  return has_any;
}

}  // namespace

SampleProgram gradient_program(SampleProgram model, const GradientPlan& plan, Device device,
                               const PassObserver& observe) {
  finish_pass("lower", model.function, observe);
  if (model.description.is_kernel) tabulate_shared_loops(model);
  model.description.index_names();
  const Targets targets(model, plan);
  const std::int64_t tangents = model.gradient_tangents;
  SampleProgram marked = mark_objective(model, targets, tangents == 0);
  finish_pass("mark_objective", marked.function, observe);
  if (tangents > 0) {
    SampleProgram summed = sum_tangents(std::move(marked), targets, tangents);
    finish_pass("sum_tangents", summed.function, observe);
    summed.function = passes::differentiate(summed.function);
    finish_pass("differentiate", summed.function, observe);
    return summed;
  }
  // A model's own derivatives only choose its steps.
  const passes::Reversal reversal = marked.description.is_kernel
                                        ? passes::Reversal{has_live_derivatives(marked.function)}
                                        : passes::Reversal{.probe = direction_of(Probe::relative)};
  marked.function = passes::prune(passes::differentiate_before(marked.function, reversal));
  finish_pass("differentiate", marked.function, observe);
  SampleProgram reversed = Reverser(std::move(marked), targets, device).run();
  finish_pass("reverse", reversed.function, observe);
  return reversed;
}

}  // namespace kernelc::gradient
