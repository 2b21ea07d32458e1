#include "compiler/ir/inliner.hpp"

namespace kernelc::ir {

Inliner::Inliner(const Function& function, Builder& into, Linkage linkage)
    : Rewriter(function, into, Source::foreign),
      linkage_(std::move(linkage)),
      is_copied_(function.map(false)),
      is_dependent_buffer_(function.buffers.size()) {}

// A control moves whole or not at all, and takes with it every store to a buffer that it touches. Results
// stay, since a sample would have to carry them.
Inliner::Dependents Inliner::find_dependents() const {
  ValueMap<bool> is_dependent = source.map(false);
  const auto is_linked = [&](std::int64_t input) {
    return linkage_.inputs.contains(input) || linkage_.absent_inputs.contains(input);
  };
  std::vector<bool> is_written(source.buffers.size());
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    std::vector<bool> is_read(source.buffers.size());
    for (const Value outermost : source.body.nodes) {
      if (uses[outermost] == 0) continue;
      bool depends = false;
      source.each_read_within(outermost, [&](Value read) { depends |= is_dependent[read]; });
      source.walk({{outermost}}, [&](Value value) {
        const auto& [op, type, slots, which] = source[value];
        depends |= op == Op::output || ((op == Op::given || op == Op::input) && is_linked(which)) ||
                   ((op == Op::load || op == Op::store) && is_written[which]) ||
                   (op == Op::store && is_read[which]);
      });
      if (!depends) continue;
      has_grown |= !is_dependent[outermost];
      is_dependent[outermost] = true;
      for (const Value defined : source.defined_by(outermost)) is_dependent[defined] = true;
      source.walk({{outermost}}, [&](Value value) {
        if (source[value].op == Op::load) is_read[source[value].immediate] = true;
        if (source[value].op == Op::store) is_written[source[value].immediate] = true;
      });
    }
  }
  return {std::move(is_dependent), std::move(is_written)};
}

void Inliner::copy_invariants() {
  const Dependents dependents = find_dependents();
  is_dependent_buffer_ = dependents.buffers;
  for (const Value value : source.body.nodes) {
    is_copied_[value] = !dependents.nodes[value];
    if (is_copied_[value]) copy_node(value);
  }
}

void Inliner::copy(const Linkage& linkage) {
  // A sample would have to carry a buffer that two copies shared.
  for (BufferId buffer = 0; buffer < std::ssize(source.buffers); ++buffer) {
    if (is_dependent_buffer_[buffer]) define(buffer, build.add_buffer(source.buffers[buffer]));
  }
  in_force_ = &linkage;
  for (const Value value : source.body.nodes) {
    if (!is_copied_[value]) copy_node(value);
  }
  in_force_ = &linkage_;
}

Value Inliner::rewrite(Value /*old*/, const Node& node) {
  const Linkage& linkage = *in_force_;
  const std::int64_t which = node.immediate;
  const Value nothing = build.boolean(false);
  switch (node.op) {
    case Op::given:
      if (!linkage.inputs.contains(which) && !linkage.absent_inputs.contains(which)) break;
      return build.boolean(linkage.inputs.contains(which));
    case Op::input:
      if (!linkage.inputs.contains(which)) break;
      return build.load(linkage.inputs.at(which), node[0]);
    case Op::is_kept:
      if (!linkage.results.contains(which)) return build.boolean(linkage.stored_results.contains(which));
      return build.access(Op::is_kept, node.type, linkage.results.at(which));
    case Op::output:
      if (linkage.results.contains(which))
        return build.add({node.op, node.type, node.slots, linkage.results.at(which)});
      if (!linkage.stored_results.contains(which)) return nothing;
      return build.add({Op::store, node.type, node.slots, linkage.stored_results.at(which)});
    case Op::task:
    case Op::demand:
      if (linkage.is_principal) break;
      return nothing;
    case Op::seed:
      if (linkage.seed == Value::none) break;
      return linkage.seed;
    case Op::maths: {
      const Value result = build.add(node);
      if (linkage.see_maths) linkage.see_maths(node, result);
      return result;
    }
    case Op::waits: return nothing;
    default: break;
  }
  return build.add(node);
}

Values Inliner::rewrite_loop(Value old) {
  if (source[old].op != Op::steps) return Rewriter::rewrite_loop(old);
  return build.loop(build.integer(0), build.integer(IntRange{}.most), initial_values(old),
                    [&](Value index, const Values& carried) { return copy_iteration(old, index, carried); });
}

}  // namespace kernelc::ir
