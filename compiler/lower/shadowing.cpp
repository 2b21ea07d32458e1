#include "compiler/lower/shadowing.hpp"

namespace kernelc::lower {

void Shadowing::define_shadows(const Tensor& argument, const std::vector<Tensor>& given) {
  for (std::size_t which = 0; which < given.size(); ++which) {
    if (argument.stored) shadow_buffers_[{argument.stored->buffer, which}] = given[which].stored->buffer;
    for (std::size_t i = 0; i < argument.elements.size(); ++i)
      shadows_[argument.elements[i]].push_back(given[which].elements[i]);
  }
}

Values Shadowing::shadows(Value old) const {
  const auto found = shadows_.find(old);
  return found != shadows_.end() ? found->second : Values{};
}

ir::BufferId Shadowing::shadow_buffer(ir::BufferId old, std::size_t which) {
  const auto [buffer, is_new] = shadow_buffers_.try_emplace({old, which});
  if (is_new) buffer->second = build.add_buffer(source.buffers[old]);
  return buffer->second;
}

Tensor Shadowing::shadow_of(Tensor result, std::size_t which, std::size_t count) {
  if (result.stored) result.stored->buffer = shadow_buffer(result.stored->buffer, which);
  for (Value& element : result.elements) element = shadows(element, count)[which];
  return result;
}

Value Shadowing::rewrite(Value old, const ir::Node& node) {
  const Value copy = build.add(node);
  const ir::BufferId buffer = source[old].immediate;
  if (node.op == Op::store) {
    const Values stored = shadows(source[old][1], width(flow.value_of(buffer)));
    for (std::size_t which = 0; which < stored.size(); ++which)
      build.access(Op::store, ir::Type::none, shadow_buffer(buffer, which), node[0], stored[which], node[2]);
  } else if (node.op == Op::load) {
    for (std::size_t which = 0; which < width(flow.value_of(buffer)); ++which)
      shadows_[old].push_back(build.load(shadow_buffer(buffer, which), node[0]));
  } else if (width(old) > 0) {
    set_shadows(old, make_shadows(old, node, copy));
  }
  return copy;
}

// `old` is what the control starts from, yields, carries or gives.
Values Shadowing::with_shadows(Values values, Value control, const Values& old) {
  for (const std::size_t i : live_positions(control)) {
    const Values more = shadows(old[i], width(source.control(control).results[i]));
    values.insert(values.end(), more.begin(), more.end());
  }
  values.insert(values.end(), tallies.begin(), tallies.end());
  return values;
}

Values Shadowing::without_shadows(Values values, Value control, const Values& old) {
  const std::vector<std::size_t> positions = live_positions(control);
  auto next = values.begin() + std::ssize(positions);
  for (const std::size_t i : positions) {
    const auto count = static_cast<std::ptrdiff_t>(width(source.control(control).results[i]));
    set_shadows(old[i], {next, next + count});
    next += count;
  }
  tallies.assign(next, values.end());
  values.resize(positions.size());
  return values;
}

Values Shadowing::rewrite_branch(Value old) {
  const ir::Control& parts = source.control(old);
  const Values before = tallies;
  const auto arm = [&](const ir::Region& region) {
    tallies = before;
    return with_shadows(copy_region(region, old), old, region.yields);
  };
  const Values results = build.branch(
      translate(source[old][0]), [&] { return arm(parts.body); }, [&] { return arm(parts.otherwise); });
  return without_shadows(results, old, parts.results);
}

Values Shadowing::rewrite_loop(Value old) {
  const ir::Control& parts = source.control(old);
  for (std::size_t i = 0; i < parts.initial.size(); ++i) {
    if (!parts.is_invariant(i)) continue;
    set_shadows(parts.parameters[i], shadows(parts.initial[i]));
    set_shadows(parts.results[i], shadows(parts.initial[i]));
  }
  const auto iteration = [&](Value index, const Values& all) {
    const Values carried = without_shadows(all, old, parts.parameters);
    return with_shadows(copy_iteration(old, index, carried), old, parts.body.yields);
  };
  const Values initial = with_shadows(initial_values(old), old, parts.initial);
  return without_shadows(repeat_as(old, initial, iteration), old, parts.results);
}

}  // namespace kernelc::lower
