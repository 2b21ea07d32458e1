#include "compiler/gradient/shared_loops.hpp"

#include <algorithm>
#include <map>

#include "compiler/gradient/layout.hpp"
#include "compiler/gradient/nesting.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/shared_words.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

class LoopTabulator : private Rewriter {
 public:
  explicit LoopTabulator(SampleProgram& kernel)
      : Rewriter(kernel.function),
        description_(kernel.description),
        nesting_(source),
        is_shared_(source.map(false)) {
    find_shared(source.body);
  }

  std::optional<Function> tabulate() {
    if (entries_.empty()) return std::nullopt;
    description_.inputs.push_back({.kind = InputInfo::Kind::table,
                                   .type = description_.precision == Precision::f32 ? DType::f32 : DType::f64,
                                   .shape = {0}});
    copy_nodes(source.body);
    return build.finish();
  }

 private:
  [[nodiscard]] bool follows_from_arrays(Value node) const {
    bool follows = true;
    source.walk({{node}}, [&](Value value) {
      const Node& inner = source[value];
      const bool is_plain = info(inner.op).is_pure && inner.op != Op::vary && inner.op != Op::derivative &&
                            (!inner.operands().empty() || inner.op == Op::extent);
      follows &= is_plain || inner.op == Op::branch || inner.op == Op::loop;
    });
    source.each_read_within(node, [&](Value read) {
      follows &=
          is_shared_[read] || source.constant(read) || nesting_.inside(node).holds(nesting_.place(read));
    });
    return follows;
  }

  void find_shared(const Region& region) {
    for (const Value node : region.nodes) {
      if (uses[node] == 0 || is_task(source, node)) continue;
      if (follows_from_arrays(node)) {
        add_shared(node);
      } else if (is_control(source[node].op)) {
        find_shared(source.control(node).body);
        find_shared(source.control(node).otherwise);
      }
    }
  }

  void add_shared(Value node) {
    shared_.nodes.push_back(node);
    bool has_loop = false;
    source.walk({{node}}, [&](Value value) { has_loop |= source[value].op == Op::loop; });
    for (const Value value : source.defined_by(node)) {
      is_shared_[value] = true;
      if (has_loop && uses[value] > 0 && is_real(source[value].type))
        entries_.emplace(value, std::ssize(entries_));
    }
  }

  void add_task() {
    const auto fill = [&] {
      Rewriter::copy_nodes(shared_);
      for (const auto& [value, entry] : entries_)
        build.access(Op::fill, Type::none, table_, build.integer(entry),
                     build.convert(translate(value), real_of(description_)));
    };
    is_in_task_ = true;
    only_if(build, build.access(Op::task, Type::boolean, table_), [&] {
      build.access(Op::publish, Type::none, shared_words::extents, build.integer(std::ssize(entries_)));
      only_if(build, build.access(Op::given, Type::boolean, table_), fill);
    });
    is_in_task_ = false;
  }

  void copy_nodes(const Region& region) override {
    if (is_in_task_) return Rewriter::copy_nodes(region);
    if (&region == &source.body) add_task();
    const Value zero = build.integer(0);
    for (const Value node : region.nodes) {
      copy_node(node);
      for (const Value value : source.defined_by(node)) {
        if (!entries_.contains(value)) continue;
        const Value entry = build.access(Op::element, real_of(description_), table_, zero, zero,
                                         build.integer(entries_.at(value)));
        define(value, build.convert(entry, source[value].type));
      }
    }
  }

  Description& description_;
  const std::int64_t table_ = std::ssize(description_.inputs);
  const Nesting nesting_;
  ValueMap<bool> is_shared_;
  Region shared_;
  std::map<Value, std::int64_t> entries_;
  bool is_in_task_ = false;
};

}  // namespace

void tabulate_shared_loops(SampleProgram& kernel) {
  if (std::optional<Function> tabulated = LoopTabulator(kernel).tabulate())
    kernel.function = std::move(*tabulated);
}

}  // namespace kernelc::gradient
