#include "compiler/lower/routine.hpp"

#include <algorithm>

namespace kernelc::lower {

Routine::Routine(Lowering& lowering, const std::vector<Tensor>& examples, const Body& body)
    : build_(lowering.build) {
  function_ = build_.capture(true, [&] {
    for (const Tensor& example : examples) {
      Tensor& argument = arguments_.emplace_back(Tensor{example.type, example.shape});
      if (example.stored)
        argument.stored = {build_.add_buffer(build_.function().buffers[example.stored->buffer])};
      Values parts = build_.parts(example.elements);
      for (Value& part : parts) part = build_.placeholder(build_.type(part));
      argument.elements = build_.paired(parts, example.elements);
    }
    results_ = body(arguments_);

    Values yields;
    for (const Tensor& result : results_) std::ranges::copy(result.elements, std::back_inserter(yields));
    result_values_ = yields.size();
    // The rest are yielded only so that they count as used.
    for (const Tensor& result : results_) {
      if (result.stored) yields.push_back(build_.load(result.stored->buffer, build_.integer(0)));
    }
    for (const auto& mark : lowering.discontinuities.event_functions) yields.push_back(mark.node);
    return yields;
  });
}

void Routine::drop(const Values& stores) {
  std::erase_if(function_.body.nodes, [&](Value node) { return std::ranges::binary_search(stores, node); });
}

std::size_t Routine::length() const {
  const ir::Dataflow flow(function_);
  const ir::ValueMap<bool> is_needed = flow.sources_of(function_.body.yields, {flow.size(), true});
  std::size_t nodes = 0;
  function_.walk(function_.body, [&](Value value) { nodes += is_needed[value] ? 1 : 0; });
  return nodes;
}

bool Routine::reads_argument(Value value, std::size_t argument) const {
  const Tensor& given = arguments_[argument];
  const ir::Node& node = function_[value];
  if (given.stored) return node.op == Op::load && node.immediate == given.stored->buffer;
  return node.op == Op::parameter && std::ranges::count(given.elements, value) > 0;
}

std::vector<Tensor> Routine::call(ir::Rewriter& copier, const std::vector<Tensor>& arguments) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments_[i].stored) copier.define(arguments_[i].stored->buffer, arguments[i].stored->buffer);
    const Values placeholders = build_.parts(arguments_[i].elements);
    const Values parts = build_.parts(arguments[i].elements);
    for (std::size_t k = 0; k < parts.size(); ++k) copier.define(placeholders[k], parts[k]);
  }
  const Values values = copier.splice(result_values_);
  std::vector<Tensor> results = results_;
  auto next = values.begin();
  for (Tensor& result : results) {
    for (Value& element : result.elements) element = *next++;
    if (result.stored) result.stored->buffer = copier.translate(result.stored->buffer);
  }
  return results;
}

Values values_of(const ir::Dataflow& flow, const Tensor& tensor) {
  return tensor.stored ? Values{flow.value_of(tensor.stored->buffer)} : tensor.elements;
}

bool is_any_of(const ir::Dataflow& flow, const Tensor& tensor, const ir::ValueMap<bool>& set) {
  return std::ranges::any_of(values_of(flow, tensor), [&](Value value) -> bool { return set[value]; });
}

}  // namespace kernelc::lower
