#include "compiler/ir/rewriter.hpp"

#include <stdexcept>

namespace kernelc::ir {

Rewriter::Rewriter(const Function& function)
    : source(function),
      flow(source),
      uses(flow.count_uses()),
      own_builder(std::make_unique<Builder>(source.origins.size() > 0)),
      build(*own_builder),
      translated_(source.map(Value::none)) {}

Rewriter::Rewriter(const Function& function, Builder& into, Source kind)
    : source(function),
      flow(source),
      uses(flow.count_uses()),
      build(into),
      translated_(source.map(Value::none)) {
  for (BufferId buffer = 0; kind == Source::captured && buffer < std::ssize(source.buffers); ++buffer) {
    if (flow.inputs_of(flow.value_of(buffer)).empty()) buffers_[buffer] = buffer;
  }
}

Values Rewriter::splice(std::size_t count) {
  copy_nodes(source.body);
  Values yields;
  for (const Value old : std::span(source.body.yields).first(count)) yields.push_back(translate(old));
  return yields;
}

BufferId Rewriter::translate(BufferId old) {
  const auto [buffer, is_new] = buffers_.try_emplace(old);
  if (is_new) buffer->second = build.add_buffer(source.buffers[old]);
  return buffer->second;
}

Function Rewriter::run() {
  copy_nodes(source.body);
  return build.finish();
}

Value Rewriter::rewrite(Value /*old*/, const Node& node) { return build.add(node); }

Value Rewriter::translate(Value old) {
  if (source[old].op == Op::constant) return build.add(source[old]);
  if (translated_[old] == Value::none && !own_builder) return old;
  if (translated_[old] == Value::none) throw std::logic_error("a value is used before it is defined");
  return translated_[old];
}

void Rewriter::define(Value old, Value replacement) {
  translated_[old] = build.label(replacement, source.labels[old]);
}

std::vector<std::size_t> Rewriter::live_positions(Value control) const {
  const Control& parts = source.control(control);
  const bool is_branch = source[control].op == Op::branch;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < parts.results.size(); ++i) {
    if (is_branch ? uses[parts.results[i]] > 0
                  : i == 0 || (uses[parts.parameters[i]] > 0 && !parts.is_invariant(i))) {
      positions.push_back(i);
    }
  }
  return positions;
}

void Rewriter::copy_nodes(const Region& region) {
  for (const Value old : region.nodes) copy_node(old);
}

void Rewriter::copy_node(Value old) {
  if (uses[old] == 0) return;
  if (source.origins.size() == 0) return copy_live_node(old);
  Origin origin = source.origins[old];
  for (Value& operand : origin.operands) {
    if (operand == Value::none) continue;
    const bool is_from_outside = !own_builder && uses[operand] > 0;
    operand = is_from_outside || source.constant(operand) ? translate(operand) : translated_[operand];
  }
  std::swap(build.origin, origin);
  copy_live_node(old);
  build.origin = std::move(origin);
}

void Rewriter::copy_live_node(Value old) {
  Node node = source[old];
  if (is_control(node.op)) {
    const Values results = node.op == Op::branch ? rewrite_branch(old) : rewrite_loop(old);
    auto result = results.begin();
    for (const std::size_t i : live_positions(old)) define(source.control(old).results[i], *result++);
    return;
  }
  for (Value& operand : node.slots) operand = operand == Value::none ? operand : translate(operand);
  if (node.op == Op::table || node.op == Op::load || node.op == Op::store)
    node.immediate = translate(node.immediate);
  define(old, rewrite(old, node));
}

Values Rewriter::copy_region(const Region& region, Value control) {
  copy_nodes(region);
  Values yields;
  for (const std::size_t i : live_positions(control)) yields.push_back(translate(region.yields[i]));
  return yields;
}

Values Rewriter::rewrite_branch(Value old) {
  const Control& parts = source.control(old);
  return build.branch(
      translate(source[old][0]), [&] { return copy_region(parts.body, old); },
      [&] { return copy_region(parts.otherwise, old); });
}

Values Rewriter::initial_values(Value loop) {
  const Control& parts = source.control(loop);
  for (std::size_t i = 0; i < parts.initial.size(); ++i) {
    if (uses[parts.parameters[i]] == 0 || !parts.is_invariant(i)) continue;
    translated_[parts.parameters[i]] = translated_[parts.results[i]] = translate(parts.initial[i]);
  }
  Values initial;
  for (const std::size_t i : live_positions(loop)) initial.push_back(translate(parts.initial[i]));
  return initial;
}

Values Rewriter::copy_iteration(Value loop, Value index, const Values& carried) {
  const Control& parts = source.control(loop);
  if (parts.index != Value::none) define(parts.index, index);
  auto value = carried.begin();
  for (const std::size_t i : live_positions(loop)) define(parts.parameters[i], *value++);
  return copy_region(parts.body, loop);
}

Values Rewriter::repeat_as(Value loop, const Values& initial, const Builder::LoopBody& iteration) {
  if (source[loop].op == Op::steps) return build.steps(initial, iteration);
  const Value first = translate(source[loop][0]);
  return build.loop(first, translate(source[loop][1]), initial, iteration);
}

Values Rewriter::rewrite_loop(Value old) {
  return repeat_as(old, initial_values(old),
                   [&](Value index, const Values& carried) { return copy_iteration(old, index, carried); });
}

}  // namespace kernelc::ir
