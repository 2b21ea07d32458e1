#include "compiler/gradient/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/ir/dataflow.hpp"
#include "compiler/ir/phases.hpp"
#include "support/error.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// A model's solver gives first derivatives only.
std::set<std::int64_t> results_of_diff(const Function& function) {
  std::set<std::int64_t> by_inputs;
  for (const Value value : function.body.nodes) {
    function.walk({{value}}, [&](Value inner) {
      if (function[inner].op == Op::vary) by_inputs.insert(function[inner].immediate);
    });
    if (function[value].op == Op::steps) break;
  }
  const ValueMap<bool> follows = Dataflow(function).smooth_dependents([&](Value value) {
    return function[value].op == Op::derivative && by_inputs.contains(function[value].immediate);
  });
  std::set<std::int64_t> results;
  function.walk(function.body, [&](Value value) {
    if (function[value].op == Op::output && follows[function[value][1]])
      results.insert(function[value].immediate);
  });
  return results;
}

void add_fitted(const SampleProgram& model, std::set<std::int64_t>& inputs) {
  const Function& function = model.function;
  // A table comes after all that it reads.
  std::vector<Phases::Task> tasks = Phases(function).tasks;
  std::ranges::sort(tasks, {}, &Phases::Task::number);
  for (const Phases::Task& task : tasks) {
    const InputInfo& info = model.description.inputs[task.number];
    bool follows = info.kind == InputInfo::Kind::spline && inputs.contains(info.source);
    function.walk(task.region, [&](Value value) {
      follows |= function[value].op == Op::element && inputs.contains(function[value].immediate);
    });
    if (follows && info.type >= DType::f32) inputs.insert(task.number);
  }
}

}  // namespace

Targets::Targets(const SampleProgram& model, const GradientPlan& plan) : gives_results(plan.gives_results) {
  const Description& description = model.description;
  require_possible(plan, description);
  for (const std::string& name : plan.wrt)
    inputs.insert(description.find_input(name) - description.inputs.data());
  add_fitted(model, inputs);

  const std::set<std::int64_t> refused =
      description.is_kernel ? std::set<std::int64_t>() : results_of_diff(model.function);
  for (std::int64_t i = 0; i < std::ssize(description.results); ++i) {
    const ResultInfo& info = description.results[i];
    const bool is_wanted = plan.of ? std::ranges::binary_search(*plan.of, info.name)
                                   : info.kind == ResultInfo::Kind::always && info.type >= DType::f32;
    if (is_wanted && !refused.contains(i)) results.insert(i);
    if (is_wanted && refused.contains(i) && plan.of) {
      throw Error(fmt::format(
          "`{}` has no gradient: it follows from a `diff`, and a model gives first derivatives only",
          info.name));
    }
  }
}

}  // namespace kernelc::gradient
