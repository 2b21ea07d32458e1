#include "dsl/check/values/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <span>

namespace kernelc::dsl {
namespace {

/// What an operation takes and gives.
enum class Rule {
  numbers,   ///< ints give an int; with any real, a real
  reals,     ///< ints are taken as reals
  order,     ///< numbers to bool
  equality,  ///< numbers or bools to bool
  logic,     ///< bools to bool
  test,      ///< real to bool
  choice,    ///< a bool, then two alike
  conversion,
};

Rule rule_of(Operation operation) {
  using enum Operation;
  switch (operation) {
    case negate:
    case add:
    case subtract:
    case multiply:
    case floor_divide:
    case modulo:
    case Operation::abs:
    case sign:
    case Operation::min:
    case Operation::max: return Rule::numbers;
    case less:
    case less_equal:
    case greater:
    case greater_equal: return Rule::order;
    case equal:
    case not_equal: return Rule::equality;
    case logical_not:
    case rarely:
    case logical_and:
    case logical_or: return Rule::logic;
    case Operation::isnan:
    case Operation::isfinite: return Rule::test;
    case choose: return Rule::choice;
    case to_real:
    case to_int: return Rule::conversion;
    case infinity:
    case Operation::nan:
    case is_single:
    case unless_squared:
    case multiply_add:
    case to_index:
    case compose:
    case real_part:
    case imaginary_part:
    case Operation::copysign:
    case turns:
    case divide:
    case power:
    case Operation::sqrt:
    case Operation::floor:
    case Operation::ceil:
    case Operation::round:
    case maths: break;
  }
  return Rule::reals;
}

bool is_bool(const Expr* value) { return value->type.kind == Kind::boolean; }
bool is_real(const Expr* value) { return value->type.kind == Kind::real; }
bool is_complex(const Expr* value) { return value->type.kind == Kind::complex; }

constexpr const char* compare_hint = "compare it with something, as in `x != 0`";

}  // namespace

const Expr* Operations::operate(Operation operation, ast::Name symbol, Span span, Exprs operands,
                                Maths function) {
  if (std::ranges::count(operands, nullptr) > 0 || !shapes_agree(symbol, operands)) return nullptr;
  const Rule rule = rule_of(operation);
  if (rule == Rule::conversion) {
    if (is_complex(operands[0])) return complex_.operate(operation, symbol, span, operands, function);
    const Kind kind = operation == Operation::to_int ? Kind::integer : Kind::real;
    return operands[0]->type.kind == kind ? operands[0] : make_.apply(span, operation, kind, operands);
  }
  const std::span conditions(operands.data(),
                             rule == Rule::logic ? operands.size() : std::size_t{rule == Rule::choice});
  if (const auto other = std::ranges::find_if_not(conditions, is_bool); other != conditions.end()) {
    return report_.error(
        symbol.span, "type",
        fmt::format("`{}` needs a `bool`, but gets `{}`", symbol.text, to_string((*other)->type)),
        compare_hint);
  }
  const std::span values = std::span(operands).subspan(conditions.size());
  if ((rule == Rule::logic || rule == Rule::equality || rule == Rule::choice) &&
      std::ranges::all_of(values, is_bool)) {
    return make_.apply(span, operation, Kind::boolean, operands);
  }
  if (std::ranges::any_of(values, is_bool)) {
    return report_.error(symbol.span, "type",
                         fmt::format("`{}` gets a `bool` where it needs a number", symbol.text),
                         "write `if c then 1 else 0`, or `int(c)`");
  }
  if (std::ranges::any_of(values, is_complex))
    return complex_.operate(operation, symbol, span, operands, function);
  const bool as_reals = rule == Rule::reals || rule == Rule::test || std::ranges::any_of(values, is_real);
  const Kind kind = as_reals ? Kind::real : Kind::integer;
  for (const Expr*& value : values) value = make_.promote(value, kind);
  const bool gives_bool = rule == Rule::order || rule == Rule::equality || rule == Rule::test;
  return make_.apply(span, operation, gives_bool ? Kind::boolean : kind, operands, function);
}

// Every case comes down to the dot product of two vectors.
const Expr* Operations::multiply_matrices(Span span, const Exprs& operands) {
  if (std::ranges::count(operands, nullptr) > 0) return nullptr;
  const Shape& left = operands[0]->type.shape;
  const Shape& right = operands[1]->type.shape;
  if (left.empty() || right.empty() || left.size() > 2 || right.size() > 2 || left.back() != right.front()) {
    return report_.error(
        span, "shape",
        fmt::format("`@` cannot multiply `{}` by `{}`", to_string(operands[0]->type),
                    to_string(operands[1]->type)),
        "it takes vectors and matrices, and the left's last axis must match the right's first");
  }
  if ((left.size() == 2 && left[0] == unknown_extent) || (right.size() == 2 && right[1] == unknown_extent)) {
    return report_.error(span, "shape", "the size of this product is not known when compiling",
                         "multiply one row at a time, in a `for`");
  }
  const auto dot = [&](const Expr* row, const Expr* column) {
    const Expr* terms = operate(Operation::multiply, {"@", span}, span, {row, column});
    return terms != nullptr ? make_.reduce(span, Operation::add, terms) : nullptr;
  };
  // Applies `each` to a vector, or to every row (axis 0) or column (axis 1) of a matrix.
  const auto along = [&](const Expr* array, std::size_t axis,
                         const std::function<const Expr*(const Expr*)>& each) {
    const Shape& shape = array->type.shape;
    if (shape.size() == 1) return each(array);
    const Variable* index = make_.variable("", span, Variable::Role::bound, {Kind::integer});
    std::vector<Subscript> subscripts = {make_.whole_axis(span, shape[0]), make_.whole_axis(span, shape[1])};
    subscripts[axis] = {make_.reference(index), 1, false};
    const Expr* term = each(make_.index(span, array, subscripts));
    return term != nullptr
               ? make_.generate(span, {index, make_.integer(span, 0), make_.integer(span, shape[axis])}, term)
               : nullptr;
  };
  return make_.sharing(operands[0], [&](const Expr* a) {
    return make_.sharing(operands[1], [&](const Expr* b) {
      return along(a, 0, [&](const Expr* row) {
        return along(b, 1, [&](const Expr* column) { return dot(row, column); });
      });
    });
  });
}

const Expr* Operations::stack(Span span, Exprs items) {
  if (std::ranges::count(items, nullptr) > 0) return nullptr;
  Kind widest = Kind::integer;
  for (const Expr* item : items) widest = std::max(widest, item->type.kind);
  for (const Expr*& item : items) {
    if (sized(item, span, "an array's item") == nullptr) return nullptr;
    item = make_.promote(item, widest);
    if (item->type == items[0]->type) continue;
    return report_.error(
        span, item->type.shape == items[0]->type.shape ? "type" : "shape",
        fmt::format("this array mixes `{}` with `{}`", to_string(items[0]->type), to_string(item->type)),
        "its items must all have one shape, and be all numbers or all bools");
  }
  return make_.stack(span, std::move(items));
}

const Expr* Operations::convert(const Expr* value, const Type& type, Span span, std::string_view target) {
  if (value == nullptr) return nullptr;
  const auto mismatch = [&](const char* code, const char* hint) {
    return report_.error(
        span, code,
        fmt::format("{} is `{}`, but this is `{}`", target, to_string(type), to_string(value->type)), hint);
  };
  if (!value->type.is_sized() && value->type.shape != type.shape && !type.is_scalar())
    return mismatch("shape", "take a slice of a known length, as in `x[0..3]`");
  if (!value->type.is_scalar() && value->type.shape != type.shape) {
    return mismatch("shape", type.is_scalar() ? "pick one element, as in `x[0]`"
                                              : "give that many elements, or a scalar to fill them");
  }
  if (value->type.is_scalar() && type.size() > 1 && value->uses.draw) {
    return report_.error(
        span, "draw", fmt::format("one random draw would fill all of {}", target),
        fmt::format("give the draw a shape, as in `uniform(zeros({}), 1)`", type.shape.back()));
  }
  const Constant* known = value->constant();
  if (type.kind == Kind::integer && is_real(value) && known != nullptr &&
      std::ranges::all_of(known->elements,
                          [](const Number& number) { return number.to_int().has_value(); })) {
    value = make_.constant(span, {Kind::integer, value->type.shape}, known->elements);
  }
  value = make_.promote(value, type.kind);
  if (value->type.kind == type.kind) return make_.fill(value, type.shape);
  if (type.kind == Kind::boolean) return mismatch("type", compare_hint);
  if (is_complex(value))
    return mismatch("type", "declare it `: complex`, or take `re(z)`, `im(z)` or `abs(z)`");
  return mismatch(
      "type", is_bool(value) ? "`int(c)` gives 1 or 0" : "`int(x)` truncates a real, and `//` divides ints");
}

const Expr* Operations::sized(const Expr* value, Span span, std::string_view what) {
  if (value == nullptr || value->type.is_sized()) return value;
  return report_.error(span, "shape",
                       fmt::format("{} needs a size that is known when compiling, but this is `{}`", what,
                                   to_string(value->type)),
                       "reduce it, index it, or take a slice of a known length");
}

const Expr* Operations::condition(const Expr* value, Span span) {
  if (value == nullptr || value->type == Type{Kind::boolean}) return value;
  return report_.error(span, "type",
                       fmt::format("a condition is one `bool`, but this is `{}`", to_string(value->type)),
                       is_bool(value) ? "use `any(...)` or `all(...)`" : compare_hint);
}

// `sum` counts bools; everything else needs what its operation needs.
const Expr* Operations::reducible(Operation operation, ast::Name function, const Expr* value) {
  if (value == nullptr) return nullptr;
  if (operation == Operation::add && value->type.kind == Kind::boolean) {
    return operate(Operation::to_int, function, value->span, {value});
  }
  if (value->type.kind == Kind::complex && (operation == Operation::min || operation == Operation::max))
    return operate(operation, function, value->span, {value, value});
  const bool takes_bools = operation == Operation::logical_and || operation == Operation::logical_or;
  if (takes_bools == (value->type.kind == Kind::boolean)) return value;
  return report_.error(
      function.span, "type", fmt::format("`{}` cannot take `{}`", function.text, to_string(value->type)),
      takes_bools ? "compare it with something, as in `x != 0`" : "for bools, use `any` or `all`");
}

bool Operations::shapes_agree(ast::Name symbol, const Exprs& operands) {
  const Expr* array = nullptr;
  for (const Expr* operand : operands) {
    if (operand->type.is_scalar()) continue;
    if (array != nullptr && array->type.shape != operand->type.shape) {
      report_.error(symbol.span, "shape",
                    fmt::format("`{}` cannot combine `{}` with `{}`", symbol.text, to_string(array->type),
                                to_string(operand->type)),
                    array->type.is_sized() == operand->type.is_sized()
                        ? "arrays must have the same shape; only a scalar is spread over an array"
                        : "only the data decide a `?`; take a slice of a known length, as in `x[0..3]`");
      return false;
    }
    array = operand;
  }
  return true;
}

}  // namespace kernelc::dsl
