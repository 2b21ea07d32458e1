#include "compiler/gradient/layout.hpp"

#include <algorithm>

namespace kernelc::gradient {

using namespace ir;

std::optional<std::int64_t> fixed_size_of(const InputInfo& input) {
  if (input.is_fitted() || std::ranges::any_of(input.shape, [](std::int64_t extent) { return extent < 0; }))
    return std::nullopt;
  return element_count(input.shape) * parts_of(input.type);
}

bool is_small(const InputInfo& input) {
  constexpr std::int64_t largest = 8192;
  return fixed_size_of(input).value_or(largest + 1) <= largest;
}

std::int64_t add_result(Description& description, ResultInfo info) {
  description.results.push_back(std::move(info));
  return std::ssize(description.results) - 1;
}

Term conjugated(Term part, Term position, DType array) {
  return is_complex(array) ? select(position.with(Op::bit_and, position.like(1)).is(0), part, -part) : part;
}

OwnRows::OwnRows(Builder& build, const Description& description, std::size_t size)
    : count(build, build.access(Op::extent, Type::i64, static_cast<std::int64_t>(size))),
      first(count.like(0)),
      is_ragged(description.is_ragged({named_extent(size)})) {
  const auto read = [&](InputInfo::Kind kind) {
    const InputInfo* input = description.input_of_size(kind, {named_extent(size)});
    return Term(build,
                build.access(Op::input, Type::i64, input - description.inputs.data(), build.integer(0)));
  };
  if (description.input_of_size(InputInfo::Kind::start, {named_extent(size)}) != nullptr)
    first = read(InputInfo::Kind::start);
  if (is_ragged) count = read(InputInfo::Kind::length);
}

Term first_own_element(Builder& build, const Description& description, std::int64_t input) {
  const InputInfo& info = description.inputs[input];
  const std::int64_t width = element_count({info.shape.begin() + 1, info.shape.end()}) * parts_of(info.type);
  const Term is_shared(build, build.access(Op::is_shared, Type::boolean, input));
  const OwnRows rows(build, description, size_named_by(info.shape[0]));
  return select(!is_shared, rows.first * static_cast<double>(width), 0);
}

void for_each(Builder& build, Value count, const std::function<void(Term)>& action) {
  constexpr std::int64_t most_unrolled = 4;
  if (const std::optional<Scalar> known = build.known(count); known && known->bits <= most_unrolled) {
    for (std::int64_t i = 0; i < known->bits; ++i) action({build, build.integer(i)});
    return;
  }
  build.loop(build.integer(0), count, {build.boolean(true)}, [&](Value index, const Values& carried) {
    action({build, index});
    return carried;
  });
}

Values count_down(Builder& build, Term count, const Values& initial,
                  const std::function<Values(Term index, const Values& carried)>& iteration) {
  const auto going_on = [&](Values values) {
    values.insert(values.begin(), build.boolean(true));
    return values;
  };
  const Term most = build.is_fixed(count) ? count : count.with(Op::lane_max);
  const Values results =
      build.loop(count.like(0), most, going_on(initial), [&](Value done, const Values& all) {
        const Term index = most - 1 - Term(build, done);
        const Values carried(all.begin() + 1, all.end());
        const Value is_due = build.is_fixed(count) ? build.boolean(true) : index < count;
        return going_on(
            build.branch(is_due, [&] { return iteration(index, carried); }, [&] { return Values(carried); }));
      });
  return {results.begin() + 1, results.end()};
}

void keep_between_steps(Builder& build, BufferId buffer) {
  build.store(buffer, build.integer(0), build.constant(build.function().buffers[buffer].type, {}));
}

void only_if(Builder& build, Value condition, const std::function<void()>& action) {
  const auto arm = [&] {
    action();
    return Values{};
  };
  build.branch(condition, arm, [] { return Values{}; });
}

}  // namespace kernelc::gradient
