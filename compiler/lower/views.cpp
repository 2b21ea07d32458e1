// Arrays that follow from `array` inputs are never copied: each operation wraps its operands' views in
// another.

#include "compiler/lower/views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/ir/term.hpp"
#include "compiler/lower/evaluator.hpp"

namespace kernelc::lower {
namespace {

using ir::Term;

// Neighbouring elements, such as a spline's taps, differ only in the parts of the address that all samples
// share.
Value read_input(ir::Builder& build, std::int64_t input, ir::Type type, const Values& extents,
                 const Values& indices) {
  Term own(build, build.integer(0));
  Term rows = own;
  Term along = own;
  Term stride = own.like(is_complex(type) ? 2 : 1);
  for (std::size_t axis = extents.size(); axis-- > 0; stride = stride * Term(build, extents[axis])) {
    const Value index = clamped(build, indices[axis], extents[axis]);
    // With no first row, there is nothing in it either.
    const bool is_proved = index == indices[axis] && !build.known(index);
    const Term is_empty = is_proved ? Term(build, build.boolean(false)) : Term(build, extents[axis]).is(0);
    for (Term* inner : {&own, &rows, &along}) *inner = select(!is_empty, *inner, 0);

    const auto [base, amount] = build.as_offset(index);
    Term& shared = axis + 1 == extents.size() ? along : rows;
    if (amount != 0) shared = shared + Term(build, build.integer(amount)) * stride;
    Term& sum = build.is_fixed(base) ? shared : own;
    sum = sum + Term(build, base) * stride;
  }
  const auto part = [&](double which) {
    return build.access(Op::element, part_type(type), input, own, rows, along + which);
  };
  const Value first = part(0);
  return is_complex(type) ? build.pair(first, part(1)) : first;
}

std::optional<std::string> key_of(const ir::Builder& build, const Tensor& tensor) {
  if (tensor.view) return tensor.view->key;
  std::string key = to_string(tensor.shape);
  if (tensor.stored) {
    if (build.function().buffers[tensor.stored->buffer].contents.empty()) return std::nullopt;
    return fmt::format("{} table {} {}", key, tensor.stored->buffer, tensor.stored->offset);
  }
  for (const Value value : tensor.elements) {
    if (!build.is_fixed(value)) return std::nullopt;
    key += fmt::format(" %{}", static_cast<std::uint32_t>(value));
  }
  return key;
}

Value element_of(Flow& flow, const Tensor& operand, const Values& indices) {
  return operand.view ? operand.view->element(flow, indices) : operand.elements[0];
}

}  // namespace

Value clamped(ir::Builder& build, Value index, Value extent) {
  // Only an empty table has no such interval, and there it is 0.
  if (build[index].op == Op::interval && build[index][1] == extent) return index;
  const Term term(build, index);
  const Term not_below = term >= 0;
  return select(not_below && term < Term(build, extent), term, 0);
}

Tensor view_of_input(std::int64_t input, ir::Type type, Shape shape, Values extents, std::string origin) {
  const auto element = [=](Flow& flow, const Values& indices) {
    return read_input(flow.build, input, type, extents, indices);
  };
  return as_tensor(type, std::move(shape),
                   {std::move(extents), element, fmt::format("input {}", input), std::move(origin), input});
}

Tensor as_view(Lowering& lowering, const Tensor& tensor) {
  if (tensor.view) return tensor;
  View view{.key = key_of(lowering.build, tensor)};
  for (const std::int64_t extent : tensor.shape) view.extents.push_back(lowering.build.integer(extent));
  view.element = [&lowering, tensor, extents = view.extents](Flow& flow, const Values& indices) {
    Term position(flow.build, flow.build.integer(0));
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      position = position * Term(flow.build, extents[axis]);
      position = position + Term(flow.build, clamped(flow.build, indices[axis], extents[axis]));
    }
    return Tensors(flow, lowering.spills).read(tensor, position);
  };
  return as_tensor(tensor.type, tensor.shape, std::move(view));
}

Tensor as_tensor(ir::Type type, Shape shape, View view) {
  struct Read {
    Values indices;
    ir::Builder::Position scope;
    Value value = Value::none;
    Value fault = Value::none;
  };
  view.element = [element = std::move(view.element), latest = std::make_shared<Read>()](
                     Flow& flow, const Values& indices) {
    // A task's region lies in the outermost one, but cannot read what a sample works out there.
    const bool is_in_reach =
        flow.build.is_open(latest->scope) && (latest->scope.depth > 0 || flow.build.position().depth == 0);
    if (latest->value == Value::none || latest->indices != indices || !is_in_reach) {
      Value value = Value::none;
      const Value fault = flow.deferring_fault([&] { value = element(flow, indices); });
      *latest = {indices, flow.build.position(), value, fault};
    }
    flow.inherit(latest->fault);
    return latest->value;
  };
  return {.type = type, .shape = std::move(shape), .view = std::make_shared<const View>(std::move(view))};
}

View derived_view(Lowering& lowering, std::string_view what, std::span<const Tensor> operands) {
  View view{.key = std::string(what)};
  for (const Tensor& operand : operands) {
    const std::optional<std::string> key = key_of(lowering.build, operand);
    view.key = view.key && key ? std::optional(fmt::format("{} ({})", *view.key, *key)) : std::nullopt;
    if (operand.view && view.origin.empty()) view.origin = operand.view->origin;
  }
  if (view.key)
    view.key = std::to_string(
        lowering.derivations.try_emplace(*view.key, lowering.derivations.size()).first->second);
  return view;
}

// Small arrays are better off in registers.
bool Evaluator::gives_view(const dsl::Expr& expr) const {
  if (!expr.type.is_sized()) return true;
  if (const auto* reference = std::get_if<dsl::Reference>(&expr.node)) {
    const dsl::Variable& variable = *reference->variable;
    if (variable.role == dsl::Variable::Role::named) return gives_view(*variable.definition);
    const auto bound = bound_.find(&variable);
    return variable.role == dsl::Variable::Role::array || (bound != bound_.end() && bound->second.view);
  }
  if (expr.type.size() <= lowering_.spills.largest_in_registers) return false;
  if (const auto* index = std::get_if<dsl::Index>(&expr.node)) return gives_view(*index->array);
  const auto* apply = std::get_if<dsl::Apply>(&expr.node);
  return apply != nullptr && std::ranges::all_of(apply->operands, [&](const dsl::Expr* operand) {
           return operand->type.is_scalar() || gives_view(*operand);
         });
}

Values Evaluator::common_extents(std::span<const Tensor> operands, dsl::Span span) {
  Values extents;
  for (const Tensor& operand : operands) {
    if (!operand.view) continue;
    if (extents.empty()) extents = operand.view->extents;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const Probes::Scope at = lowering_.probes.at_lengths(span, extents[axis], operand.view->extents[axis]);
      flow.raise(build_(Op::not_equal, extents[axis], operand.view->extents[axis]), Status::invalid,
                 {span, "these arrays differ in size"});
    }
  }
  return extents;
}

Tensor Evaluator::view_of_apply(const dsl::Apply& node, const dsl::Expr& expr) {
  const bool lazy = is_lazy(node.operation);
  std::vector<Tensor> operands;
  std::vector<Tensor> faults;
  for (const dsl::Expr* operand : node.operands) {
    const Value fault = flow.deferring_fault([&] { operands.push_back(evaluate(*operand)); });
    const bool may_be_skipped = lazy && operands.size() > 1;
    if (!may_be_skipped) flow.inherit(fault);
    faults.push_back(tensors.scalar(may_be_skipped ? fault : build_.integer(0)));
  }
  View view = derived_view(
      lowering_,
      fmt::format("apply {} {}", static_cast<int>(node.operation), static_cast<int>(node.function)),
      operands);
  if (!derived_view(lowering_, "", faults).key) view.key.reset();
  if (node.operation == dsl::Operation::choose && !operands[0].view && operands[1].view && operands[2].view) {
    const Value condition = operands[0].elements[0];
    flow.inherit(build_.select(condition, faults[1].elements[0], faults[2].elements[0]));
    for (std::size_t axis = 0; axis < expr.type.shape.size(); ++axis)
      view.extents.push_back(
          build_.select(condition, operands[1].view->extents[axis], operands[2].view->extents[axis]));
  } else {
    view.extents = common_extents(operands, expr.span);
    // A bad slice is empty. No element would report it, and the result would have its size.
    for (std::size_t i = 1; lazy && i < operands.size(); ++i) {
      for (const Value extent : operands[i].view ? operands[i].view->extents : Values{})
        flow.inherit(select(Term(build_, extent).is(0), Term(build_, faults[i].elements[0]), 0));
    }
  }
  view.element = [&lowering = lowering_, &node, &expr, lazy, operands, faults](Flow& reader,
                                                                               const Values& indices) {
    const auto operand = [&](std::size_t which) {
      reader.inherit(faults[which].elements[0]);
      return element_of(reader, operands[which], indices);
    };
    if (lazy) return decide_element(reader, node.operation, operand);
    Values scalars;
    while (scalars.size() < operands.size()) scalars.push_back(operand(scalars.size()));
    const Probes::Scope at =
        lowering.probes.at(expr, node.operands, scalars, indices.size() == 1 ? indices[0] : Value::none);
    return Arithmetic(reader, lowering).apply(node.operation, scalars, expr.span, node.function);
  };
  return as_tensor(type_of(expr), expr.type.shape, std::move(view));
}

Tensor Evaluator::view_of_call(const dsl::Call& node, const dsl::Expr& expr,
                               const std::vector<Tensor>& arguments) {
  View view = derived_view(lowering_, node.function->name, arguments);
  view.extents = common_extents(std::span(arguments).first(node.mapped), expr.span);
  view.element = [&lowering = lowering_, &node, &expr, arguments](Flow& reader, const Values& indices) {
    std::vector<Tensor> scalars = arguments;
    for (Tensor& argument : std::span(scalars).first(node.mapped))
      argument = {argument.type, {}, {element_of(reader, argument, indices)}};
    const Probes::Scope in_call = lowering.probes.in_call(expr, node, scalars);
    return call_apart(lowering, reader, *node.function, scalars);
  };
  return as_tensor(type_of(expr), expr.type.shape, std::move(view));
}

Tensor Evaluator::view_of_index(const dsl::Index& node, const dsl::Expr& expr, const Tensor& array) {
  const std::shared_ptr<const View> whole = array.view;
  std::vector<Tensor> identity = {array};
  Values starts;
  Values extents;
  for (const dsl::Subscript& subscript : node.subscripts) {
    const Term extent(build_, whole->extents[starts.size()]);
    const Term start(build_, scalar(*subscript.start));
    Term length = start.like(static_cast<double>(subscript.length));
    Term fits = start >= 0;
    Term end = extent;
    if (subscript.length == dsl::unknown_extent) {
      if (subscript.end != nullptr) end = Term(build_, scalar(*subscript.end));
      fits = fits && start <= end;
      fits = fits && end <= extent;
      length = start == build_.integer(0) && subscript.end == nullptr ? extent : select(fits, end - start, 0);
    } else {
      fits = fits && (subscript.length == 1 ? start < extent : start <= extent - length);
    }
    const Probes::Scope at = lowering_.probes.at_subscript(expr.span, subscript, start, end, extent);
    if (!node.is_trusted) flow.raise(!fits, Status::invalid, {expr.span, "this index is outside its array"});
    starts.push_back(start);
    if (subscript.is_slice) extents.push_back(length);
    identity.push_back(tensors.scalar(start));
    identity.push_back(tensors.scalar(subscript.is_slice ? length : build_.integer(-1)));
  }
  View view = derived_view(lowering_, "index", identity);
  view.extents = std::move(extents);
  view.element = [whole, &node, starts](Flow& reader, const Values& indices) {
    Values located = starts;
    auto index = indices.begin();
    for (std::size_t axis = 0; axis < located.size(); ++axis) {
      if (node.subscripts[axis].is_slice) located[axis] = reader.build(Op::add, *index++, located[axis]);
    }
    return whole->element(reader, located);
  };
  return as_tensor(array.type, expr.type.shape, std::move(view));
}

Tensor Evaluator::view_of_derivative(const dsl::Derivative& node, const dsl::Expr& expr) {
  const std::shared_ptr<const View> whole = evaluate(*node.value).view;
  View view{whole->extents};
  for (const std::int64_t extent : node.param->type.shape) view.extents.push_back(build_.integer(extent));
  view.element = [whole, &param = *node.param, first = lowering_.directions.at(node.param)](
                     Flow& reader, const Values& indices) {
    ir::Builder& build = reader.build;
    const auto rank = std::ssize(whole->extents);
    const Value element = whole->element(reader, {indices.begin(), indices.begin() + rank});
    Term chosen(build, build.integer(0));
    for (std::size_t axis = 0; axis < param.type.shape.size(); ++axis)
      chosen = chosen * static_cast<double>(param.type.shape[axis]) + Term(build, indices[rank + axis]);
    Value slope = derivative_of(build, element, first);
    for (std::int64_t i = 1; i < param.type.size(); ++i)
      slope =
          build.select(chosen.is(static_cast<double>(i)), derivative_of(build, element, first + i), slope);
    return slope;
  };
  return as_tensor(type_of(expr), expr.type.shape, std::move(view));
}

Tensor Evaluator::reduce_view(const dsl::Reduce& node, const dsl::Expr& expr) {
  const Tensor array = evaluate(*node.array);
  const Flow::Frame frame(flow);
  // In f32, a long sum would lose its later terms.
  const ir::Type part = node.operation == dsl::Operation::add && is_real(part_type(array.type))
                            ? ir::Type::f64
                            : part_type(array.type);
  const auto as = [&](ir::Type type, Value value) {
    const Values whole = {value};
    Values parts = build_.parts(whole);
    for (Value& each : parts) each = build_.convert(each, type);
    return build_.paired(parts, whole)[0];
  };
  const Flow::Slot total = flow.add_slot(as(part, scalar(*node.initial)));
  apart(expr.span, [&] {
    tensors.for_each_index(array.view->extents, [&](const Values& indices) {
      const Value term = as(part, array.view->element(flow, indices));
      const Value combined = combine(node.operation, flow[total], term, expr.span);
      flow[total] = combined;
    });
  });
  // The least of no reals is infinite, but no int stands for that.
  if (array.type == ir::Type::i64 &&
      (node.operation == dsl::Operation::min || node.operation == dsl::Operation::max)) {
    for (const Value extent : array.view->extents)
      flow.raise(Term(build_, extent).is(0), Status::invalid, {expr.span, "this has no terms"});
  }
  return tensors.scalar(as(part_type(array.type), flow[total]));
}

Tensor Evaluator::evaluate_node(const dsl::Extent& node, const dsl::Expr& /*expr*/) {
  return tensors.scalar(evaluate(*node.array).view->extents[node.axis]);
}

}  // namespace kernelc::lower
