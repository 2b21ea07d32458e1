#include "compiler/gradient/probe.hpp"

#include <bit>

#include "compiler/gradient/layout.hpp"
#include "compiler/ir/shared_words.hpp"

namespace kernelc::gradient {

using namespace ir;

Probe::Probe(Builder& build, Description& description, const Targets& targets)
    : build_(build), description_(description) {
  for (const std::int64_t input : targets.inputs) {
    const InputInfo& info = description.inputs[input];
    if (info.kind == InputInfo::Kind::array && is_small(info)) add_table(input, *fixed_size_of(info));
  }
}

void Probe::add_table(std::int64_t input, std::int64_t size) {
  const std::int64_t table = tables_[input] = std::ssize(description_.inputs);
  description_.inputs.push_back(
      {.kind = InputInfo::Kind::table, .type = part_type(description_.inputs[input].type), .shape = {0}});
  const Value zero = build_.integer(0);
  const auto fill = [&](Term i) {
    const Term value(build_, build_.access(Op::element, real_of(description_), input, i, zero, zero));
    build_.access(Op::fill, Type::none, table, i, rate_of(input, i, value));
  };
  only_if(build_, build_.access(Op::task, Type::boolean, table), [&] {
    build_.access(Op::publish, Type::none, shared_words::extents, build_.integer(size));
    only_if(build_, build_.access(Op::given, Type::boolean, table),
            [&] { for_each(build_, build_.integer(size), fill); });
  });
}

Term Probe::rate_of(std::int64_t input, Term position, Term value) const {
  constexpr auto golden = std::bit_cast<std::int64_t>(0x9E3779B97F4A7C15);
  constexpr auto sign_and_fraction = std::bit_cast<std::int64_t>(0x800FFFFFFFFFFFFF);
  const Term key = position + Term(build_, build_.integer((input + 1) << 32));
  const Term bits = key.with(Op::multiply, build_.integer(golden))
                        .with(Op::bit_and, build_.integer(sign_and_fraction))
                        .with(Op::bit_or, build_.integer(Scalar::of(1).bits));
  const Term size = abs(value.with(Op::hold).with(Op::isolate));
  return Term(build_, build_.bitcast(bits, Type::f64)).to(value.type()) *
         select(size > 0 && is_finite(size), size, 1);
}

Value Probe::moving(Value mark) const {
  const Node node = build_[mark];
  const auto at_rate = [&](Value rate) {
    return build_.access(Op::vary, node.type, probe_direction, mark, rate);
  };
  if (const auto table = tables_.find(node.immediate); table != tables_.end()) {
    const Node element = build_[node[0]];
    return at_rate(build_.add({Op::element, node.type, element.slots, table->second}));
  }
  Term position(build_, node[1]);
  // Where a sample's rows lie must not change its steps.
  if (description_.inputs[node.immediate].has_rows())
    position = position - first_own_element(build_, description_, node.immediate);
  return at_rate(rate_of(node.immediate, position, {build_, node[0]}));
}

}  // namespace kernelc::gradient
