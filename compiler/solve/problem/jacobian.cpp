#include "compiler/solve/problem/jacobian.hpp"

#include <algorithm>

#include "compiler/ir/activity.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/solve/problem/unrolling.hpp"

namespace kernelc::solve {
namespace {

using Entries = std::vector<Linearisation::Entry>;

void add_entry(Entries& entries, std::int64_t row, std::int64_t column) {
  // None takes fewer nodes than this.
  if (4 * entries.size() > ir::most_nodes) throw ir::TooLarge();
  entries.push_back({row, column});
}

/// A function's values, where each element of `x` moves in a direction of its own, counted from `first`.
/// Nothing if it is too long to show what each of them depends on.
std::optional<ir::Function> capture_moving(ir::Builder& build, const Tensor& x, std::int64_t first,
                                           const VectorFunction& function) {
  constexpr std::int64_t most_iterations_for_each = 64;
  const auto moving = [&](Value value, std::int64_t column) {
    return build.access(Op::vary, x.type, first + column, value, build.real(x.type, 1));
  };
  Tensor result;
  ir::Function captured = build.capture(false, [&] {
    Tensor point = x;
    if (x.stored) point.stored = {build.add_buffer({x.type, x.size()})};
    for (std::int64_t i = 0; i < x.size(); ++i) {
      if (x.stored) {
        const Value element = build.load(x.stored->buffer, build.integer(x.stored->offset + i));
        build.store(point.stored->buffer, build.integer(i), moving(element, i));
      } else {
        point.elements[i] = moving(x.elements[i], i);
      }
    }
    result = function(point);
    Values rows = result.elements;
    for (std::int64_t i = 0; result.stored && i < result.size(); ++i)
      rows.push_back(build.load(result.stored->buffer, build.integer(i)));
    return rows;
  });
  if (!x.stored && !result.stored) return captured;
  return name_each_element(captured, build,
                           most_iterations_for_each * (std::max(x.size(), result.size()) + 64));
}

Entries entries_of(const ir::Function& slope, std::int64_t first) {
  const ir::Activity activity(slope, ir::Dataflow(slope),
                              [&](std::int64_t direction) { return direction >= first; });
  Entries entries;
  for (std::int64_t row = 0; row < std::ssize(slope.body.yields); ++row) {
    for (const std::int64_t direction : activity.directions(slope.body.yields[row]))
      add_entry(entries, row, direction - first);
  }
  return entries;
}

void differentiate_entries(const ir::Function& slope, ir::Builder& build, std::int64_t first,
                           Entries& entries) {
  const ir::Function derivatives = build.capture(false, [&] {
    const Values rows = ir::Rewriter(slope, build).splice(slope.body.yields.size());
    Values all;
    for (const Linearisation::Entry& entry : entries)
      all.push_back(derivative_inside(build, first + entry.column, rows[entry.row]));
    return all;
  });
  const Values values = passes::splice_differentiated(derivatives, build, true);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].value = values[i];
}

bool slope_reads_time(const lower::Routine& equations) {
  const ir::Dataflow flow(equations.function());
  return flow.smooth_dependents([&](Value value) {
    return equations.reads_argument(value, 0);
  })[flow.value_of(equations.result(0).stored->buffer)];
}

}  // namespace

Pattern sparsity_of(lower::Lowering& lowering, const Tensor& x, std::int64_t rows,
                    const VectorFunction& function) {
  const std::int64_t first = std::exchange(lowering.directions_used, lowering.directions_used + x.size());
  const std::optional<ir::Function> moving = capture_moving(lowering.build, x, first, function);
  Entries entries;
  if (moving) entries = entries_of(*moving, first);
  for (std::int64_t i = 0; !moving && i < rows * x.size(); ++i)
    add_entry(entries, i / x.size(), i % x.size());
  Pattern pattern(rows);
  for (const Linearisation::Entry& entry : entries) pattern[entry.row].push_back(entry.column);
  return pattern;
}

Linearisation linearise(Ode& ode, lower::Lowering& lowering, Value t, const Tensor& y,
                        const EntryFilter& is_wanted) {
  ir::Builder& build = lowering.build;
  const std::int64_t size = ode.size();
  const std::int64_t first = lowering.directions_used;
  lowering.directions_used += size + 1;
  // In registers, time moves too, in the next direction.
  const std::optional<ir::Function> slope = capture_moving(build, y, first, [&](const Tensor& point) {
    const Value time = y.stored ? t : build.access(Op::vary, y.type, first + size, t, build.real(y.type, 1));
    return ode.right_side(time, point).slope;
  });

  Linearisation linear;
  if (slope) linear.by_state = entries_of(*slope, first);
  for (std::int64_t i = 0; !slope && i < size * size; ++i) {
    if (is_wanted(i / size, i % size)) add_entry(linear.by_state, i / size, i % size);
  }
  // Each column costs an evaluation, which for a small network of many reactions is more than all the
  // entries.
  linear.has_values = slope && (!y.stored || !is_dense(size, linear.by_state.size()) ||
                                (ode.is_rerolled() && slope->body.nodes.size() > linear.by_state.size()));
  std::erase_if(linear.by_state,
                [&](const Linearisation::Entry& entry) { return !is_wanted(entry.row, entry.column); });
  if (linear.has_values) differentiate_entries(*slope, build, first, linear.by_state);

  if (y.stored && slope_reads_time(ode.equations())) {
    linear.by_time =
        ode.rate_of(t, y, {}, [&](Value time, const Tensor&) { return ode.right_side(time, y).slope; }, true);
  }
  for (const Linearisation::Entry& entry : linear.by_state) {
    if (entry.column < size) continue;
    if (!linear.by_time) linear.by_time = {y.type, y.shape, Values(size, Value::none)};
    linear.by_time->elements[entry.row] = entry.value;
  }
  std::erase_if(linear.by_state, [&](const Linearisation::Entry& entry) { return entry.column == size; });
  return linear;
}

Tensor jacobian_column(Ode& ode, lower::Tensors& tensors, ir::Term t, const Tensor& y, ir::Term index) {
  const Tensor unit = tensors.generate(
      y.type, y.shape, [&](Value i) -> Value { return select(index.with(Op::equal, i), t.like(1), 0); });
  return ode.rate_of(
      t, y, unit, [&](Value, const Tensor& moving) { return ode.right_side(t, moving).slope; }, true);
}

}  // namespace kernelc::solve
