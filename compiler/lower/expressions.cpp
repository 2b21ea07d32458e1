#include <algorithm>

#include "compiler/lower/evaluator.hpp"

namespace kernelc::lower {
namespace {

using dsl::Expr;
using dsl::Operation;

// Which operand gives a lazy operation's value once the first is known.
std::size_t arm(Operation operation, bool holds) {
  if (operation == Operation::choose) return holds ? 1 : 2;
  return holds == (operation == Operation::logical_and) ? 1 : 0;
}

}  // namespace

bool Evaluator::is_lazy(Operation operation) {
  return operation == Operation::choose || operation == Operation::logical_and ||
         operation == Operation::logical_or;
}

Value Evaluator::decide_element(Flow& flow, Operation operation,
                                const std::function<Value(std::size_t)>& operand) {
  const auto taken = [&](bool holds) {
    const std::size_t which = arm(operation, holds);
    return which == 0 ? flow.build.boolean(holds) : operand(which);
  };
  return flow.choose(operand(0), [&] { return taken(true); }, [&] { return taken(false); });
}

Tensor Evaluator::evaluate(const Expr& expr) {
  return std::visit([&](const auto& node) { return this->evaluate_node(node, expr); }, expr.node);
}

Tensor Evaluator::evaluate_for(const dsl::Variable& variable, const Expr& expr) {
  if (!expr.uses.draw) return evaluate(expr);
  drawing_for_ = variable.name;
  using enum dsl::Variable::Role;
  const bool is_input = variable.role == param || variable.role == array || variable.role == state;
  drawn_input_ = is_input && &expr == variable.definition ? &variable : nullptr;
  Tensor value = evaluate(expr);
  drawn_input_ = nullptr;
  return value;
}

Elements Evaluator::fused(const Expr& expr) {
  if (expr.type.is_scalar()) return [value = scalar(expr)](Value) { return value; };
  if (const auto* fill = std::get_if<dsl::Fill>(&expr.node)) return fused(*fill->value);
  if (const auto* apply = std::get_if<dsl::Apply>(&expr.node);
      apply != nullptr && !(is_lazy(apply->operation) && apply->operands[0]->type.is_scalar())) {
    return fused_apply(*apply, expr);
  }
  if (const auto* index = std::get_if<dsl::Index>(&expr.node)) return fused_index(*index, expr);
  return tensors.elements(evaluate(expr));
}

Elements Evaluator::fused_apply(const dsl::Apply& node, const Expr& expr) {
  std::vector<Elements> operands;
  for (const Expr* operand : node.operands) {
    operands.push_back(is_lazy(node.operation) && !operands.empty() ? fused_arm(*operand) : fused(*operand));
  }
  return [this, &node, &expr, operands = std::move(operands)](Value position) {
    if (is_lazy(node.operation))
      return decide_element(flow, node.operation,
                            [&](std::size_t which) { return operands[which](position); });
    Values scalars;
    for (const Elements& operand : operands) scalars.push_back(operand(position));
    const Probes::Scope at = lowering_.probes.at(expr, node.operands, scalars, position);
    return arithmetic.apply(node.operation, scalars, expr.span, node.function);
  };
}

Elements Evaluator::fused_arm(const Expr& expr) {
  Elements elements;
  const Value fault = flow.deferring_fault([&] { elements = fused(expr); });
  return [this, fault, elements = std::move(elements)](Value position) {
    flow.inherit(fault);
    return elements(position);
  };
}

Elements Evaluator::fused_index(const dsl::Index& node, const Expr& expr) {
  Tensor array = evaluate(*node.array);
  if (array.view) return tensors.elements(view_of_index(node, expr, array));
  Elements where =
      locate(array.shape, node.subscripts, node.is_trusted ? std::nullopt : std::optional(expr.span));
  return [this, array = std::move(array), where = std::move(where)](Value position) {
    return tensors.read(array, where(position));
  };
}

Elements Evaluator::locate(const Shape& shape, const std::vector<dsl::Subscript>& subscripts,
                           std::optional<dsl::Span> span) {
  Value corner = build_.integer(0);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Value start = scalar(*subscripts[axis].start);
    const Value not_below = build_(Op::less_equal, build_.integer(0), start);
    const Value fits =
        build_(Op::bit_and, not_below,
               build_(Op::less_equal, start, build_.integer(shape[axis] - subscripts[axis].length)));
    if (span) {
      const Probes::Scope at = lowering_.probes.at_subscript(*span, subscripts[axis], start, Value::none,
                                                             build_.integer(shape[axis]));
      flow.raise(build_(Op::logical_not, fits), Status::invalid, {*span, "this index is outside its array"});
    }
    corner = build_(Op::multiply, corner, build_.integer(shape[axis]));
    corner = build_(Op::add, corner, build_.select(fits, start, build_.integer(0)));
  }
  return [this, shape, &subscripts, corner](Value position) {
    const auto first_slice = static_cast<std::size_t>(
        std::ranges::find_if(subscripts, &dsl::Subscript::is_slice) - subscripts.begin());
    Value located = corner;
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
      if (!subscripts[axis].is_slice) continue;
      Value along = position;
      if (axis != first_slice) {
        const Value length = build_.integer(subscripts[axis].length);
        position = build_(Op::divide, along, length);
        along = build_(Op::subtract, along, build_(Op::multiply, position, length));
      }
      located = build_(Op::add, located, build_(Op::multiply, along, build_.integer(stride)));
    }
    return located;
  };
}

void Evaluator::iterate(const dsl::Iteration& iteration, bool unroll, const std::function<void(Value)>& turn,
                        std::optional<Flow::Slot> go) {
  const Value first = scalar(*iteration.first);
  const Value end = scalar(*iteration.end);
  // A sample that has failed must not hold up the run, however long it was going to take.
  const bool may_be_long = iteration.is_open() && !(build_.known(first) && build_.known(end));
  if (may_be_long && !go) go = flow.add_slot(build_.boolean(true));
  const auto indexed_turn = [&](Value index) {
    bound_[iteration.index] =
        tensors.scalar(build_.label(index, {iteration.index->name, iteration.index->span}));
    const Probes::Scope in_loop = lowering_.probes.in_loop(*iteration.index, index);
    turn(build_(Op::subtract, index, first));
    if (!may_be_long) return;
    const Value goes_on = build_(Op::bit_and, flow[*go], flow.is_sound());
    flow[*go] = goes_on;
  };
  apart(iteration.index->span, [&] { flow.repeat(first, end, unroll, indexed_turn, go); });
}

// Nothing in the IR can trap, so a `let` is worked out where its inputs are at hand, once for all the arms
// and loops that use it. Only a loop that might run for long stays under the conditions that guard it.
Tensor Evaluator::evaluate_named(const dsl::Variable& variable) {
  const Expr& definition = *variable.definition;
  Environment& home =
      definition.uses.solution || environment_.outer == nullptr ? environment_ : *environment_.outer;
  const auto earlier = home.named.find(&variable);
  if (earlier == home.named.end() || !build_.is_open(earlier->second.scope)) {
    build_.at_depth(definition.uses.open_loop ? build_.position().depth : home.depth, [&] {
      Evaluator at_home(lowering_, home);
      const Tensor value = at_home.evaluate(definition);
      tensors.label(value, {variable.name, variable.span});
      home.named[&variable] = {value, at_home.flow.fault(), build_.position()};
    });
  }
  const Environment::Named& named = home.named.at(&variable);
  flow.inherit(named.fault);
  return named.value;
}

// In an action, what a `let` stands for may change with each statement.
Tensor Evaluator::evaluate_named_now(const dsl::Variable& variable) {
  Environment now{environment_.outer, build_.position().depth, environment_.values};
  for (auto& [name, value] : now.values) {
    if (places_.contains(name)) value = tensors.contents(places_.at(name));
  }
  Evaluator evaluator(lowering_, now);
  Tensor value = evaluator.value_of(variable);
  flow.inherit(evaluator.flow.fault());
  return value;
}

Tensor Evaluator::decide(const dsl::Apply& node, const Expr& expr) {
  const Value condition = scalar(*node.operands[0]);
  const Probes::Scope at = lowering_.probes.at(expr, node.operands, {&condition, 1});
  const Flow::Frame frame(flow);
  const Place result = tensors.allocate(type_of(expr), expr.type.shape);
  const auto take = [&](bool holds) {
    const std::size_t operand = arm(node.operation, holds);
    tensors.assign(result, operand == 0 ? tensors.elements(tensors.scalar(build_.boolean(holds)))
                                        : fused(*node.operands[operand]));
  };
  apart(expr.span, [&] { flow.branch(condition, [&] { take(true); }, [&] { take(false); }); });
  return tensors.freeze(result);
}

Tensor Evaluator::evaluate_node(const dsl::Constant& node, const Expr& expr) {
  const auto [lowered, is_new] = lowering_.constants.try_emplace(&node);
  if (is_new) {
    Values values;
    for (const dsl::Number& number : node.elements)
      values.push_back(lowering_.constant(expr.type.kind, number));
    lowered->second = tensors.gather(type_of(expr), expr.type.shape, std::move(values));
  }
  return lowered->second;
}

Tensor Evaluator::value_of(const dsl::Variable& variable) {
  if (const auto found = captured_.find(&variable); found != captured_.end()) {
    flow.inherit(found->second.fault);
    return found->second.value;
  }
  using enum dsl::Variable::Role;
  switch (variable.role) {
    case named:
      return has_stopped && variable.definition->uses.solution ? evaluate_named_now(variable)
                                                               : evaluate_named(variable);
    case deferred: flow.inherit(deferred_faults_.at(&variable)); [[fallthrough]];
    case bound: return bound_.at(&variable);
    case assigned: return tensors.contents(places_.at(&variable));
    case param:
    case array:
    case size:
      return (environment_.outer != nullptr ? *environment_.outer : environment_).values.at(&variable);
    case state:
      if (has_stopped) return tensors.contents(places_.at(&variable));
      break;
    case time:
    case slope:
    case noise:
    case observed: break;
  }
  return environment_.values.at(&variable);
}

Tensor Evaluator::evaluate_node(const dsl::Reference& node, const Expr& /*expr*/) {
  return value_of(*node.variable);
}

Tensor Evaluator::evaluate_node(const dsl::Apply& node, const Expr& expr) {
  if (gives_view(expr)) return view_of_apply(node, expr);
  if (is_lazy(node.operation) && node.operands[0]->type.is_scalar()) return decide(node, expr);
  return tensors.generate(type_of(expr), expr.type.shape, fused_apply(node, expr));
}

Tensor Evaluator::evaluate_node(const dsl::Fill& node, const Expr& expr) {
  return tensors.generate(type_of(expr), expr.type.shape, fused(*node.value));
}

Tensor Evaluator::evaluate_node(const dsl::Index& node, const Expr& expr) {
  if (gives_view(expr)) return view_of_index(node, expr, evaluate(*node.array));
  return tensors.generate(type_of(expr), expr.type.shape, fused_index(node, expr));
}

Tensor Evaluator::evaluate_node(const dsl::Stack& node, const Expr& expr) {
  const Flow::Frame frame(flow);
  const Place result = tensors.allocate(type_of(expr), expr.type.shape);
  std::int64_t offset = 0;
  for (const Expr* item : node.items) {
    tensors.assign(slice(result, offset, item->type.shape), fused(*item));
    offset += item->type.size();
  }
  return tensors.freeze(result);
}

Tensor Evaluator::evaluate_node(const dsl::Generate& node, const Expr& expr) {
  if (!expr.type.is_sized()) return view_of_terms(node, expr);
  const Flow::Frame frame(flow);
  const bool is_short = expr.uses.turns <= lowering_.most_copies;
  const Place result = tensors.allocate(type_of(expr), expr.type.shape, !is_short);
  const std::int64_t item_size = node.term->type.size();
  iterate(node.iteration, is_short && !result.stored, [&](Value turn) {
    const Elements item = fused(*node.term);
    const Value offset = build_(Op::multiply, turn, build_.integer(item_size));
    tensors.for_each(item_size, [&](Value position) {
      const Value value = item(position);
      tensors.write(result, build_(Op::add, offset, position), value);
    });
  });
  return tensors.freeze(result);
}

Tensor Evaluator::evaluate_node(const dsl::Reduce& node, const Expr& expr) {
  if (!node.array->type.is_sized()) return reduce_view(node, expr);
  return tensors.scalar(
      tensors.fold(node.array->type.size(), fused(*node.array),
                   [&](Value total, Value term) { return combine(node.operation, total, term, expr.span); }));
}

Tensor Evaluator::evaluate_node(const dsl::ReduceTerms& node, const Expr& expr) {
  const Flow::Frame frame(flow);
  const Place total = tensors.allocate(type_of(expr), expr.type.shape);
  tensors.assign(total, fused(*node.initial));
  // `any` and `all` stop at the first term that settles them, as `or` and `and` do.
  std::optional<Flow::Slot> go;
  if (is_lazy(node.operation) && expr.type.is_scalar()) go = flow.add_slot(build_.boolean(true));
  const auto add_term = [&] {
    const Elements term = fused(*node.term);
    const Tensor so_far = tensors.contents(total);
    tensors.assign(total, [&](Value position) {
      const Value next = term(position);
      return combine(node.operation, tensors.read(so_far, position), next, expr.span);
    });
    if (!go) return;
    const Value holds = tensors.read(tensors.contents(total));
    flow[*go] = node.operation == Operation::logical_and ? holds : build_(Op::logical_not, holds);
  };
  iterate(
      node.iteration, expr.uses.turns <= lowering_.most_copies,
      [&](Value) { flow.branch(scalar(*node.filter), add_term); }, go);
  // The least of no reals is infinite, but no int stands for that.
  if (total.type == ir::Type::i64 && (node.operation == Operation::min || node.operation == Operation::max)) {
    const Value untouched = tensors.read(evaluate(*node.initial));
    flow.raise(build_(Op::equal, tensors.read(tensors.contents(total)), untouched), Status::invalid,
               {expr.span, "this has no terms"});
  }
  return tensors.freeze(total);
}

// In `put(put(a, i, a[j]), j, a[i])`, the inner call can change `a` in place only if `a[i]` is read first.
// Faults still count in the order written.
std::vector<Tensor> Evaluator::evaluate_arguments(const dsl::Call& node) {
  const auto gives_large_array = [&](const Expr* argument) {
    return std::holds_alternative<dsl::Call>(argument->node) && argument->type.is_sized() &&
           argument->type.size() > lowering_.spills.largest_in_registers && !argument->uses.draw;
  };
  std::vector<Tensor> arguments(node.arguments.size());
  if (std::ranges::none_of(node.arguments, gives_large_array)) {
    for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = evaluate(*node.arguments[i]);
    return arguments;
  }
  Values faults(arguments.size());
  for (const bool is_large : {false, true}) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (gives_large_array(node.arguments[i]) == is_large)
        faults[i] = flow.deferring_fault([&] { arguments[i] = evaluate(*node.arguments[i]); });
    }
  }
  for (const Value fault : faults) flow.inherit(fault);
  return arguments;
}

Tensor Evaluator::evaluate_node(const dsl::Call& node, const Expr& expr) {
  const std::vector<Tensor> arguments = evaluate_arguments(node);
  Discontinuities& discontinuities = lowering_.discontinuities;
  const auto outside = std::pair(discontinuities.is_in_smooth_function, discontinuities.library_call);
  if (node.function->is_smooth) discontinuities.is_in_smooth_function = true;
  if (node.function->is_library && !discontinuities.library_call) discontinuities.library_call = expr.span;
  Tensor value = evaluate_call(node, expr, arguments);
  std::tie(discontinuities.is_in_smooth_function, discontinuities.library_call) = outside;
  return value;
}

Tensor Evaluator::evaluate_call(const dsl::Call& node, const Expr& expr,
                                const std::vector<Tensor>& arguments) {
  const auto call_with = [&](const std::vector<Tensor>& given) {
    const Probes::Scope in_call = lowering_.probes.in_call(expr, node, given);
    const bool widens = node.mapped > 0 && node.function->is_in_f64;
    return widens ? call_in_f64(*node.function, given) : call(*node.function, given);
  };
  if (node.mapped == 0) return call_with(arguments);
  if (!expr.type.is_sized()) return view_of_call(node, expr, arguments);
  const Elements element = [&](Value position) {
    std::vector<Tensor> scalars = arguments;
    for (Tensor& argument : std::span(scalars).first(node.mapped))
      argument = tensors.scalar(tensors.read(argument, position));
    return tensors.read(call_with(scalars));
  };
  return node.function->is_in_f64 ? generate_in_loop(type_of(expr), expr.type.shape, element)
                                  : tensors.generate(type_of(expr), expr.type.shape, element);
}

Value derivative_of(ir::Builder& build, Value value, std::int64_t direction) {
  const Values whole = {value};
  Values slopes = build.parts(whole);
  for (Value& part : slopes) {
    // What is not a number has no derivative either.
    const Value slope = build.access(Op::derivative, build.type(part), direction, part);
    part = build.select(build(Op::equal, part, part), slope, part);
  }
  return build.paired(slopes, whole)[0];
}

Tensor Evaluator::evaluate_node(const dsl::Derivative& node, const Expr& expr) {
  if (!expr.type.is_sized()) return view_of_derivative(node, expr);
  const Tensor value = evaluate(*node.value);
  const std::int64_t directions = node.param->type.size();
  const std::int64_t first =
      (node.is_partial ? environment_.partial_directions : lowering_.directions).at(node.param);
  const Flow::Frame frame(flow);
  const Place result = tensors.allocate(value.type, expr.type.shape);
  tensors.for_each(value.size(), [&](Value position) {
    const Value element = tensors.read(value, position);
    const Value row = build_(Op::multiply, position, build_.integer(directions));
    for (std::int64_t i = 0; i < directions; ++i) {
      const Value slope = derivative_of(build_, element, first + i);
      tensors.write(result, build_(Op::add, row, build_.integer(i)), slope);
    }
  });
  return tensors.freeze(result);
}

Tensor Evaluator::evaluate_node(const dsl::With& node, const Expr& /*expr*/) {
  Tensor value = evaluate(*node.value);
  bound_[node.variable] = std::move(value);
  return evaluate(*node.body);
}

}  // namespace kernelc::lower
