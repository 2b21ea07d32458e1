#include "compiler/print/nameless_text.hpp"

namespace kernelc::print {

using namespace ir;

namespace {

int instructions_of(const Node& node) {
  switch (node.op) {
    case Op::bitcast:
    case Op::rarely: return 0;
    case Op::select: return 2;
    case Op::branch:
    case Op::load:
    case Op::store:
    case Op::input:
    case Op::recall:
    case Op::output: return 3;
    case Op::divide:
    case Op::sqrt:
    case Op::maths:
    case Op::random:
    case Op::loop: return 6;
    default: return 1;
  }
}

}  // namespace

NamelessText::NamelessText(const Function& function, const Phases& phases)
    : function_(function),
      extents_(function.map(Extent{})),
      last_mention_(function.map(-1)),
      definitions_(function.map(-1)),
      is_unique_(function.map(false)) {
  // These are printed in several phases, among other neighbours in each.
  for (const Value value : phases.repeated.nodes) is_unique_[value] = true;
  for (const Phases::Task& task : phases.tasks) {
    for (const Value value : task.region.nodes) is_unique_[value] = true;
    add_node(task.region.nodes.back());
  }
  for (const Region* region : {&phases.start, &function.control(phases.steps).body, &phases.finish})
    add_region(*region);
}

std::strong_ordering NamelessText::compare(Nodes a, Nodes b, std::size_t position) const {
  const Extent in_a = extents_[a[position]];
  const Extent in_b = extents_[b[position]];
  std::strong_ordering order = in_a.end - in_a.begin <=> in_b.end - in_b.begin;
  for (int i = 0, offset = in_a.begin - begin(a); std::is_eq(order) && in_a.begin + i < in_a.end; ++i)
    order = tokens_[in_a.begin + i].within(offset + i) <=> tokens_[in_b.begin + i].within(offset + i);
  return order;
}

void NamelessText::add(Token token, int instructions) {
  const int position = static_cast<int>(tokens_.size());
  if (token.value != Value::none) {
    if (token.op == Op::parameter && last_mention_[token.value] >= 0)
      token.distance = position - last_mention_[token.value];
    last_mention_[token.value] = position;
    if (token.op != Op::parameter) definitions_[token.value] = position;
  }
  tokens_.push_back(token);
  instructions_before_.push_back(instructions_before_.back() + instructions);
}

void NamelessText::add_reads(std::span<const Value> values) {
  for (const Value value : values) {
    const Node& node = function_[value];
    add(node.op == Op::constant ? Token{{node.op, node.type, node.immediate}}
                                : Token{{Op::parameter, node.type}, value});
  }
}

void NamelessText::add_definitions(std::span<const Value> values) {
  for (const Value value : values) add({{Op::result, function_[value].type}, value});
}

void NamelessText::add_region(const Region& region) {
  for (Nodes rest = region.nodes; !rest.empty(); rest = rest.subspan(1)) {
    suffixes_.push_back(rest);
    add_node(rest.front());
  }
  add_reads(region.yields);
  add({{Op::steps}});
}

void NamelessText::add_node(Value value) {
  const Node& node = function_[value];
  extents_[value].begin = static_cast<int>(tokens_.size());
  if (is_unique_[value]) add({{Op::task, Type::none, static_cast<std::int64_t>(value)}});
  add_reads(node.operands());
  if (is_control(node.op)) {
    const Control& control = function_.control(value);
    add({{node.op}}, instructions_of(node));
    add_reads(control.initial);
    if (control.index != Value::none) add_definitions({&control.index, 1});
    add_definitions(control.parameters);
    add_region(control.body);
    add_region(control.otherwise);
    add_definitions(control.results);
  } else {
    add({{node.op, node.type, node.immediate}, value}, instructions_of(node));
  }
  extents_[value].end = static_cast<int>(tokens_.size());
}

}  // namespace kernelc::print
