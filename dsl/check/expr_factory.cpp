#include "dsl/check/expr_factory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <span>

#include "dsl/fold.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

// Larger arrays are cheaper to describe than to list.
constexpr std::int64_t largest_folded = 4096;
// Work on a longer array counts as a loop.
constexpr std::int64_t longest_vector = 8;

bool all_constant(const std::vector<const Expr*>& values) {
  return std::ranges::all_of(values, [](const Expr* value) { return value->constant() != nullptr; });
}

void check_size(Span span, const Shape& shape) {
  if (shape.size() > limits::array_axes)
    throw LimitExceeded{span, fmt::format("this array has more than {} axes", limits::array_axes),
                        "give it fewer"};
  std::int64_t size = 1;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(size, std::max<std::int64_t>(extent, 1), &size) ||
        size > limits::array_elements) {
      throw LimitExceeded{span, fmt::format("this array has more than {} elements", limits::array_elements),
                          "only an `array` input may be larger, and so may an output that is saved `at` one"};
    }
  }
}

std::optional<std::vector<Number>> fold_elements(Operation operation, const Type& type,
                                                 const std::vector<const Expr*>& operands) {
  if (!all_constant(operands) || type.size() > largest_folded) return std::nullopt;
  std::vector<Number> elements;
  std::vector<const Number*> scalars(operands.size());
  for (std::int64_t i = 0; i < type.size(); ++i) {
    std::ranges::transform(operands, scalars.begin(), [i](const Expr* operand) {
      return &operand->constant()->elements[operand->type.is_scalar() ? 0 : i];
    });
    std::optional<Number> folded = fold(operation, type.kind, scalars);
    if (!folded) return std::nullopt;
    elements.push_back(std::move(*folded));
  }
  return elements;
}

Type with_first_axis(Type type, std::int64_t extent) {
  type.shape.insert(type.shape.begin(), extent);
  return type;
}

}  // namespace

Shape selected_shape(const std::vector<Subscript>& subscripts) {
  Shape shape;
  for (const Subscript& subscript : subscripts) {
    if (subscript.is_slice) shape.push_back(subscript.length);
  }
  return shape;
}

std::optional<std::vector<std::int64_t>> selected_positions(const Shape& shape,
                                                            const std::vector<Subscript>& subscripts) {
  std::vector<std::int64_t> positions = {0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Subscript& subscript = subscripts[axis];
    const std::optional<std::int64_t> start = subscript.start->constant_int();
    if (!start || *start < 0 || *start > shape[axis] - subscript.length) return std::nullopt;
    std::vector<std::int64_t> deeper;
    for (const std::int64_t outer : positions) {
      for (std::int64_t i = 0; i < subscript.length; ++i) deeper.push_back(outer * shape[axis] + *start + i);
    }
    positions = std::move(deeper);
  }
  return positions;
}

const Expr* ExprFactory::make(Span span, Type type, Expr::Node node, const std::vector<const Expr*>& parts,
                              Uses uses) {
  for (const Expr* part : parts) {
    if (part != nullptr) uses.include(part->uses);
  }
  check_size(span, type.shape);
  const bool only_names = std::holds_alternative<Reference>(node) || std::holds_alternative<Constant>(node);
  if (!only_names && type.is_sized() && type.size() > longest_vector)
    uses.turns = std::max(uses.turns, type.size());
  if (const auto* call = std::get_if<Call>(&node)) inlined_size += call->function->inlined_size;
  inlined_size += only_names ? 0 : 1;
  if (inlined_size > limits::expressions) {
    throw LimitExceeded{
        span,
        fmt::format("with its functions inlined, this has more than {} operations", limits::expressions),
        "each call makes a copy of its function; write what repeats with `for`"};
  }
  if (uses.depth > limits::expression_depth) {
    throw LimitExceeded{span, fmt::format("this chains more than {} operations", limits::expression_depth)};
  }
  if (program_.expressions.size() >= limits::expressions) {
    throw LimitExceeded{span, fmt::format("the program grows past {} operations here", limits::expressions)};
  }
  return &program_.expressions.emplace_back(Expr{std::move(type), span, uses, std::move(node)});
}

const Expr* ExprFactory::constant(Span span, Type type, std::vector<Number> elements) {
  return make(span, std::move(type), Constant{std::move(elements)}, {});
}

const Expr* ExprFactory::integer(Span span, std::int64_t value) {
  return constant(span, {Kind::integer}, {Number(value)});
}

Variable* ExprFactory::variable(std::string_view name, Span span, Variable::Role role, Type type,
                                const Expr* definition) {
  check_size(span, type.shape);
  return &program_.variables.emplace_back(
      Variable{std::string(name), span, role, std::move(type), definition});
}

const Expr* ExprFactory::reference(const Variable* variable) {
  using enum Variable::Role;
  Uses uses{.solution = variable->role >= state,
            .slope = variable->role == slope,
            .observed = variable->role == observed,
            .noise = variable->role == noise};
  // It is worked out where it is declared, so only what it is made of carries over, and not the work.
  if (variable->role == deferred) {
    const Uses& own = variable->definition->uses;
    uses = {.slope = own.slope, .partial = own.partial, .noise = own.noise, .delay = own.delay};
  }
  return make(variable->span, variable->type, Reference{variable},
              {variable->role == named || variable->role == observed ? variable->definition : nullptr}, uses);
}

const Expr* ExprFactory::named(ast::Name name, const Expr* value) {
  if (value == nullptr || value->constant() != nullptr) return value;
  return reference(variable(name.text, name.span, Variable::Role::named, value->type, value));
}

// A constant condition decides the value even where the operand that it skips has none.
const Expr* ExprFactory::short_circuit(Operation operation, const Type& type,
                                       const std::vector<const Expr*>& operands) {
  const std::optional<std::int64_t> condition = operands.empty() ? std::nullopt : operands[0]->constant_int();
  if (!condition) return nullptr;
  const Expr* decided = nullptr;
  if (operation == Operation::choose) decided = operands[*condition != 0 ? 1 : 2];
  if (operation == Operation::logical_and) decided = operands[*condition != 0 ? 1 : 0];
  if (operation == Operation::logical_or) decided = operands[*condition != 0 ? 0 : 1];
  if (decided == nullptr || (decided->type.is_scalar() && !type.is_sized())) return nullptr;
  return fill(decided, type.shape);
}

const Expr* ExprFactory::apply(Span span, Operation operation, Kind result, std::vector<const Expr*> operands,
                               Maths function) {
  Type type{result};
  for (const Expr* operand : operands) {
    if (!operand->type.is_scalar()) type.shape = operand->type.shape;
  }
  if (const Expr* decided = short_circuit(operation, type, operands)) return decided;
  if (auto elements = fold_elements(operation, type, operands))
    return constant(span, type, std::move(*elements));
  const std::vector<const Expr*> parts = operands;
  return make(span, type, Apply{operation, std::move(operands), function}, parts);
}

const Expr* ExprFactory::promote(const Expr* value, Kind kind) {
  if (value->type.kind == Kind::boolean || value->type.kind >= kind) return value;
  if (kind == Kind::complex) {
    return apply(value->span, Operation::compose, kind,
                 {promote(value, Kind::real), constant(value->span, {}, {Number()})});
  }
  if (value->constant() != nullptr)
    return constant(value->span, {kind, value->type.shape}, value->constant()->elements);
  return apply(value->span, Operation::to_real, kind, {value});
}

const Expr* ExprFactory::fill(const Expr* value, const Shape& shape) {
  if (!value->type.is_scalar() || shape.empty()) return value;
  check_size(value->span, shape);
  const Type type{value->type.kind, shape};
  if (value->constant() == nullptr || type.size() > largest_folded)
    return make(value->span, type, Fill{value}, {value});
  return constant(value->span, type, std::vector<Number>(type.size(), value->constant()->elements[0]));
}

const Expr* ExprFactory::stack(Span span, std::vector<const Expr*> items) {
  const Type type = with_first_axis(items.empty() ? Type{} : items[0]->type, std::ssize(items));
  check_size(span, type.shape);
  if (!all_constant(items)) {
    const std::vector<const Expr*> parts = items;
    return make(span, type, Stack{std::move(items)}, parts);
  }
  std::vector<Number> elements;
  for (const Expr* item : items) std::ranges::copy(item->constant()->elements, std::back_inserter(elements));
  return constant(span, type, std::move(elements));
}

Subscript ExprFactory::whole_axis(Span span, std::int64_t extent) { return {integer(span, 0), extent, true}; }

const Expr* ExprFactory::index(Span span, const Expr* array, std::vector<Subscript> subscripts,
                               bool is_trusted) {
  const Shape& shape = array->type.shape;
  while (subscripts.size() < shape.size()) subscripts.push_back(whole_axis(span, shape[subscripts.size()]));
  const Type type{array->type.kind, selected_shape(subscripts)};
  if (array->constant() != nullptr) {
    if (const auto positions = selected_positions(shape, subscripts)) {
      std::vector<Number> elements;
      for (const std::int64_t position : *positions)
        elements.push_back(array->constant()->elements[position]);
      return constant(span, type, std::move(elements));
    }
  }
  std::vector<const Expr*> parts = {array};
  for (const Subscript& subscript : subscripts) parts.insert(parts.end(), {subscript.start, subscript.end});
  return make(span, type, Index{array, std::move(subscripts), is_trusted}, parts);
}

const Expr* ExprFactory::extent(Span span, const Expr* array, std::size_t axis) {
  const std::int64_t known = array->type.shape[axis];
  return known != unknown_extent ? integer(span, known)
                                 : make(span, {Kind::integer}, Extent{array, axis}, {array});
}

const Expr* ExprFactory::generate(Span span, Iteration iteration, const Expr* term) {
  if (iteration.first->constant() == nullptr || iteration.end->constant() == nullptr) {
    return make(span, with_first_axis(term->type, unknown_extent), Generate{iteration, term},
                {iteration.first, iteration.end, term});
  }
  std::int64_t count = 0;
  if (__builtin_sub_overflow(*iteration.end->constant_int(), *iteration.first->constant_int(), &count)) {
    count = std::numeric_limits<std::int64_t>::max();
  }
  const Type type = with_first_axis(term->type, std::max<std::int64_t>(count, 0));
  if (term->constant() != nullptr && term->type.is_scalar()) return fill(term, type.shape);
  return make(span, type, Generate{iteration, term}, {term}, {.turns = iteration.turns(term->uses.turns)});
}

const Expr* ExprFactory::identity(Span span, Operation operation, Kind kind) {
  if (operation != Operation::min && operation != Operation::max) {
    const bool one = operation == Operation::multiply || operation == Operation::logical_and;
    return promote(constant(span, {std::min(kind, Kind::real)}, {Number(std::int64_t{one})}), kind);
  }
  using Ints = std::numeric_limits<std::int64_t>;
  if (kind == Kind::integer) return integer(span, operation == Operation::min ? Ints::max() : Ints::min());
  const Expr* infinity = apply(span, Operation::infinity, kind, {});
  return operation == Operation::min ? infinity : apply(span, Operation::negate, kind, {infinity});
}

const Expr* ExprFactory::reduce(Span span, Operation operation, const Expr* array) {
  const Kind kind = array->type.kind;
  if (array->type.is_scalar()) return array;
  if (array->type.size() == 0) return identity(span, operation, kind);
  if (const Constant* known = array->constant()) {
    std::optional<Number> total = known->elements[0];
    for (std::size_t i = 1; total && i < known->elements.size(); ++i) {
      total = fold(operation, kind, std::array<const Number*, 2>{&*total, &known->elements[i]});
    }
    if (total) return constant(span, {kind}, {*total});
  }
  return make(span, {kind},
              Reduce{operation, array, array->type.is_sized() ? nullptr : identity(span, operation, kind)},
              {array});
}

const Expr* ExprFactory::reduce_terms(Span span, Operation operation, Iteration iteration, const Expr* filter,
                                      const Expr* term) {
  const Expr* initial = fill(identity(span, operation, term->type.kind), term->type.shape);
  return make(span, term->type, ReduceTerms{operation, initial, iteration, filter, term},
              {iteration.first, iteration.end, filter, term},
              {.open_loop = iteration.is_open(),
               .turns = iteration.turns(std::max(filter->uses.turns, term->uses.turns))});
}

const Expr* ExprFactory::call(Span span, Call call) {
  const Function& function = *call.function;
  Type type = function.result;
  for (const Expr* argument : std::span(call.arguments).first(call.mapped)) {
    if (!argument->type.is_scalar()) type.shape = argument->type.shape;
  }
  const auto* first = function.body.empty() ? nullptr : std::get_if<Return>(&function.body[0].node);
  if (first != nullptr && first->value->constant() != nullptr && type == function.result &&
      std::ranges::none_of(call.arguments, [](const Expr* argument) { return argument->uses.draw; })) {
    return promote(first->value, type.kind);
  }
  const std::vector<const Expr*> parts = call.arguments;
  return make(span, type, std::move(call), parts, function.uses);
}

const Expr* ExprFactory::tabulate(Span span, const Expr* count, Call call) {
  std::vector<const Expr*> parts = call.arguments;
  parts.push_back(count);
  const Type type{call.function->result.kind, {unknown_extent}};
  return make(span, type, Tabulate{count, std::move(call)}, parts);
}

const Expr* ExprFactory::prefilter(Span span, const Expr* array, int order) {
  return make(span, {Kind::real, Shape(array->type.shape.size(), unknown_extent)}, Prefilter{array, order},
              {array});
}

const Expr* ExprFactory::interval(Span span, Interval interval) {
  return make(span, {Kind::integer}, interval, {interval.x, interval.knots});
}

const Expr* ExprFactory::demand(Span span, Demand demand) {
  const std::vector<const Expr*> parts = {demand.condition, demand.value};
  return make(span, parts[1]->type, std::move(demand), parts);
}

const Expr* ExprFactory::derivative(Span span, const Expr* value, const Variable* param) {
  Type type = value->type;
  type.shape.insert(type.shape.end(), param->type.shape.begin(), param->type.shape.end());
  return make(span, type, Derivative{value, param}, {value}, {.derivative = true});
}

const Expr* ExprFactory::partial(Span span, const Expr* value, const Variable* state) {
  Type type = value->type;
  type.shape.insert(type.shape.end(), state->type.shape.begin(), state->type.shape.end());
  return make(span, type, Derivative{value, state, true}, {value}, {.solution = true, .partial = true});
}

const Expr* ExprFactory::delayed(Span span, Delayed delayed) {
  const std::vector<const Expr*> parts = {delayed.value, delayed.lag, delayed.before};
  return make(span, parts[0]->type, std::move(delayed), parts, {.solution = true, .delay = true});
}

const Expr* ExprFactory::draw(Span span, Draw draw, Shape shape) {
  return make(span, {Kind::real, std::move(shape)}, draw, {}, {.draw = true});
}

const Expr* ExprFactory::sharing(const Expr* value, const std::function<const Expr*(const Expr*)>& body) {
  if (value->constant() != nullptr || std::holds_alternative<Reference>(value->node)) return body(value);
  const Variable* shared = variable("", value->span, Variable::Role::bound, value->type);
  const Expr* result = body(reference(shared));
  return result != nullptr ? make(result->span, result->type, With{shared, value, result}, {value, result})
                           : nullptr;
}

}  // namespace kernelc::dsl
