#include "compiler/gradient/probes.hpp"

#include <bit>

#include "compiler/gradient/layout.hpp"
#include "compiler/ir/shared_words.hpp"
#include "compiler/lower/random.hpp"

namespace kernelc::gradient {

using namespace ir;

namespace {

/// From 1 to 2 in size, with either sign. After only one round of mixing, neighbours can all but cancel in
/// `a + b - c - d`.
Term scattered(Builder& build, Term key) {
  const Value mask = build.integer(std::bit_cast<std::int64_t>(0x800FFFFFFFFFFFFF));
  const Term sign_and_fraction =
      lower::mixed_bits(build, lower::mixed_bits(build, key)).with(Op::bit_and, mask);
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
  // The probes differ in their keys, so that what nearly cancels in one does not in the other.
  const Term stream(build_, build_.integer(input * std::ssize(all_probes) + direction_of(probe) + 1));
  const Term rate = scattered(build_, lower::mixed_bits(build_, stream) + position).to(value.type());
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
