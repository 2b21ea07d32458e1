// A table that the run's arrays fix is filled by a task, before any sample, and then read like another array.

#include <fmt/format.h>

#include "compiler/ir/shared_words.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/lower/evaluator.hpp"
#include "compiler/lower/views.hpp"

namespace kernelc::lower {
namespace {

using ir::Term;

void fill_table(Lowering& lowering, Flow& flow, std::int64_t input, const Tensor& table) {
  ir::Builder& build = lowering.build;
  const View& view = *table.view;
  Tensors(flow, lowering.spills).for_each_index(view.extents, [&](const Values& indices) {
    Term position(build, build.integer(0));
    for (std::size_t axis = 0; axis < indices.size(); ++axis)
      position = position * Term(build, view.extents[axis]) + Term(build, indices[axis]);
    Value value = Value::none;
    const Term fault(build, flow.deferring_fault([&] { value = view.element(flow, indices); }));
    flow.branch(!fault.is(0), [&] {
      const std::int64_t refusal = lowering.add_refusal(
          view.origin, "one of its elements has a bad index, or an int that is out of range or divided by 0");
      build.access(Op::publish, ir::Type::none, ir::shared_words::refusal, build.integer(refusal + 1));
    });
    write_parts(build, position, value,
                [&](Value at, Value part) { build.access(Op::fill, ir::Type::none, input, at, part); });
  });
}

/// Adds a table with the elements of `source`, or a spline of that whole input, and its task.
std::int64_t add_task(Lowering& lowering, InputInfo info, const Tensor& source) {
  ir::Builder& build = lowering.build;
  const Values& extents = source.view->extents;
  info.shape.resize(extents.size());
  const bool is_filled = info.kind == InputInfo::Kind::table;
  std::int64_t input = 0;
  build.at_depth(0, [&] {
    Flow flow(build, lowering.sites);
    // Any tables that this one reads must come before it.
    if (is_filled) source.view->element(flow, Values(extents.size(), build.integer(0)));
    flow.take_fault();
    input = lowering.add_input(info, source.type);
    flow.branch(build.access(Op::task, ir::Type::boolean, input), [&] {
      for (std::int64_t axis = 0; axis < std::ssize(extents); ++axis)
        build.access(Op::publish, ir::Type::none, ir::shared_words::extents + axis, extents[axis]);
      if (is_filled)
        flow.branch(build.access(Op::given, ir::Type::boolean, input),
                    [&] { fill_table(lowering, flow, input, source); });
    });
  });
  return input;
}

Tensor fitted_table(Lowering& lowering, const Tensor& source) {
  const View& view = *source.view;
  if (view.input) return source;
  if (!lowering.fitted.contains(*view.key)) {
    const std::int64_t input = add_task(lowering, {.kind = InputInfo::Kind::table}, source);
    lowering.fitted[*view.key] = view_of_input(input, source.type, source.shape, view.extents, view.origin);
  }
  return lowering.fitted.at(*view.key);
}

}  // namespace

Tensor Evaluator::evaluate_node(const dsl::Tabulate& node, const dsl::Expr& expr) {
  const Term count(build_, scalar(*node.count));
  std::vector<Tensor> arguments = {tensors.scalar(select(count >= 0, count, 0))};
  for (const dsl::Expr* argument : node.call.arguments)
    arguments.push_back(tensors.snapshot(evaluate(*argument)));
  View view = derived_view(lowering_, node.call.function->name, arguments);
  view.extents = arguments[0].elements;
  view.element = [&lowering = lowering_, &node, arguments](Flow& reader, const Values& indices) {
    std::vector<Tensor> at_index = arguments;
    at_index[0].elements = indices;
    return call_apart(lowering, reader, *node.call.function, at_index);
  };
  const Tensor table = as_tensor(type_of(expr), expr.type.shape, std::move(view));
  return table.view->key ? fitted_table(lowering_, table) : table;
}

Tensor Evaluator::evaluate_node(const dsl::Prefilter& node, const dsl::Expr& expr) {
  Tensor box = as_view(lowering_, evaluate(*node.array));
  if (!box.view->key) {
    lowering_.errors.push_back(
        {expr.span, "table",
         "a spline's coefficients are fitted once, but this box depends on a param, a variable or a "
         "reduction",
         "give an `array`, or a slice or an element-wise expression of arrays and constants"});
    return box;
  }
  const std::string key = fmt::format("spline {} ({})", node.order, *box.view->key);
  if (!lowering_.fitted.contains(key)) {
    const Tensor source = fitted_table(lowering_, box);
    const std::int64_t input = add_task(lowering_,
                                        {.kind = InputInfo::Kind::spline,
                                         .source = static_cast<int>(*source.view->input),
                                         .order = node.order},
                                        source);
    Values extents;
    // The runtime refuses an empty box, and knowing that lets the checks of the taps fold away.
    for (const Value extent : box.view->extents)
      extents.push_back(greater(Term(build_, extent), 1) + node.order);
    lowering_.fitted[key] = view_of_input(input, box.type, expr.type.shape, extents, box.view->origin);
  }
  return lowering_.fitted.at(key);
}

Tensor Evaluator::evaluate_node(const dsl::Interval& node, const dsl::Expr& expr) {
  const Value x = scalar(*node.x);
  const Tensor table = evaluate(*node.knots);
  const View& knots = *table.view;
  const Value found = knots.input
                          ? build_.access(Op::interval, ir::Type::i64, *knots.input, x, knots.extents[0])
                          : bisect(knots, x);
  const auto knot = [&](Value index) { return knots.element(flow, {index}); };
  return tensors.scalar(
      lowering_.discontinuities.equations
          ? lowering_.discontinuities.interval(found, x, knots.extents[0], knot, node.may_jump, expr.span)
          : found);
}

Value Evaluator::bisect(const View& knots, Value place) {
  const Term x(build_, place);
  const Term count(build_, knots.extents[0]);
  // It takes the same number of turns for every `x`.
  constexpr int most_turns = 64;
  const Flow::Frame frame(flow);
  const Flow::Slot first = flow.add_slot(count.like(0));
  const Flow::Slot span = flow.add_slot(count - 1);
  const Flow::Slot go = flow.add_slot(count > 2);
  const auto halve = [&](Value) {
    const Term half = Term(build_, flow[span]).with(Op::shift_right, count.like(1));
    const Term middle = Term(build_, flow[first]) + half;
    const Term knot(build_, knots.element(flow, {middle}));
    flow[first] = select(knot <= x, middle, Term(build_, flow[first]));
    flow[span] = Term(build_, flow[span]) - half;
    flow[go] = Term(build_, flow[span]) > 1;
  };
  flow.repeat(count.like(0), count.like(most_turns), false, halve, go);
  return flow[first];
}

Tensor Evaluator::evaluate_node(const dsl::Demand& node, const dsl::Expr& expr) {
  const Tensor subject = node.subject != nullptr ? evaluate(*node.subject) : Tensor();
  const Value holds = scalar(*node.condition);
  if (holds != build_.boolean(true)) {
    const bool is_shown = node.subject != nullptr && node.subject->type.is_scalar();
    if (node.subject != nullptr && !is_shown) {
      build_.access(Op::demand, ir::Type::none,
                    lowering_.add_refusal(subject.view ? subject.view->origin : "", node.reason), holds);
    }
    const Probes::Scope at =
        is_shown ? lowering_.probes.showing(*node.subject, tensors.read(subject)) : Probes::Scope();
    flow.raise(build_(Op::logical_not, holds), Status::invalid, {expr.span, node.reason});
  }
  return evaluate(*node.value);
}

}  // namespace kernelc::lower
