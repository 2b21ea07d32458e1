#include "compiler/gradient/probes.hpp"

#include <bit>

#include "compiler/gradient/layout.hpp"
#include "compiler/ir/shared_words.hpp"

namespace kernelc::gradient {

using namespace ir;

namespace {

/// From 1 to 2 in size, with either sign. The mixing is SplitMix64's (Steele, Lea and Flood, 2014): under a
/// linear one, the rates of four neighbours would cancel in `a + b - c - d`.
Term scattered(Builder& build, Term key) {
  const auto word = [&](std::uint64_t bits) { return build.integer(std::bit_cast<std::int64_t>(bits)); };
  const auto stirred = [&](Term bits, std::uint64_t shift, std::uint64_t factor) {
    return bits.with(Op::bit_xor, bits.with(Op::shift_right, word(shift))).with(Op::multiply, word(factor));
  };
  const Term spread = key.with(Op::multiply, word(0x9E3779B97F4A7C15));
  const Term mixed = stirred(stirred(spread, 30, 0xBF58476D1CE4E5B9), 27, 0x94D049BB133111EB);
  const Term sign_and_fraction = mixed.with(Op::bit_and, word(0x800FFFFFFFFFFFFF));
  return {build,
          build.bitcast(sign_and_fraction.with(Op::bit_or, build.integer(Scalar::of(1).bits)), Type::f64)};
}

}  // namespace

Probes::Probes(Builder& build, Description& description, const Targets& targets)
    : build_(build), description_(description) {
  for (const std::int64_t input : targets.inputs) {
    const InputInfo& info = description.inputs[input];
    if (info.kind != InputInfo::Kind::array || !is_small(info)) continue;
    const std::int64_t size = *fixed_size_of(info);
    for (const Probe probe : all_probes) add_table(probe, input, size);
  }
}

void Probes::add_table(Probe probe, std::int64_t input, std::int64_t size) {
  const std::int64_t table = tables_[{probe, input}] = std::ssize(description_.inputs);
  description_.inputs.push_back(
      {.kind = InputInfo::Kind::table, .type = part_type(description_.inputs[input].type), .shape = {0}});
  const Value zero = build_.integer(0);
  const auto fill = [&](Term i) {
    const Term value(build_, build_.access(Op::element, real_of(description_), input, i, zero, zero));
    build_.access(Op::fill, Type::none, table, i, rate_of(probe, input, i, value));
  };
  only_if(build_, build_.access(Op::task, Type::boolean, table), [&] {
    build_.access(Op::publish, Type::none, shared_words::extents, build_.integer(size));
    only_if(build_, build_.access(Op::given, Type::boolean, table),
            [&] { for_each(build_, build_.integer(size), fill); });
  });
}

Term Probes::rate_of(Probe probe, std::int64_t input, Term position, Term value) const {
  const Term key = position + Term(build_, build_.integer((input + 1) << 32));
  const Term rate = scattered(build_, key).to(value.type());
  if (probe == Probe::absolute) return rate;
  const Term size = abs(value.with(Op::hold).with(Op::isolate));
  return rate * select(size > 0 && is_finite(size), size, 1);
}

Value Probes::rate_at(Probe probe, const Node& mark) const {
  if (const auto table = tables_.find({probe, mark.immediate}); table != tables_.end()) {
    const Node element = build_[mark[0]];
    return build_.add({Op::element, mark.type, element.slots, table->second});
  }
  Term position(build_, mark[1]);
  // Where a sample's rows lie must not change its steps.
  if (description_.inputs[mark.immediate].has_rows())
    position = position - first_own_element(build_, description_, mark.immediate);
  return rate_of(probe, mark.immediate, position, {build_, mark[0]});
}

Value Probes::moving(Value mark) const {
  const Node node = build_[mark];
  for (const Probe probe : all_probes)
    mark = build_.access(Op::vary, node.type, direction_of(probe), mark, rate_at(probe, node));
  return mark;
}

}  // namespace kernelc::gradient
