#include "dsl/check/values/complex_operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

std::optional<std::string_view> library_name(Operation operation, Maths function) {
  if (operation == Operation::divide) return "divide";
  if (operation == Operation::abs) return "abs";
  if (operation == Operation::sqrt) return "sqrt";
  const bool is_trigonometric = function >= Maths::sin && function <= Maths::atanh;
  if (operation == Operation::maths && (function == Maths::exp || function == Maths::log || is_trigonometric))
    return name_of(function);
  return std::nullopt;
}

struct Exact {
  Number re;
  Number im;
};

std::optional<Exact> exact_value(const Expr* value) {
  if (!value->type.is_scalar()) return std::nullopt;
  if (const Constant* real = value->constant()) return Exact{real->elements[0], {}};
  if (const auto* named = std::get_if<Reference>(&value->node);
      named != nullptr && named->variable->role == Variable::Role::named) {
    return exact_value(named->variable->definition);
  }
  const auto* parts = std::get_if<Apply>(&value->node);
  if (parts == nullptr || parts->operation != Operation::compose) return std::nullopt;
  const Constant* re = parts->operands[0]->constant();
  const Constant* im = parts->operands[1]->constant();
  if (re == nullptr || im == nullptr) return std::nullopt;
  return Exact{re->elements[0], im->elements[0]};
}

std::optional<Exact> combine(Operation operation, const Exact& a, const Exact& b) {
  if (operation == Operation::add) return Exact{a.re + b.re, a.im + b.im};
  if (operation == Operation::subtract) return Exact{a.re - b.re, a.im - b.im};
  if (operation == Operation::multiply) return Exact{a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  const Number squared = b.re * b.re + b.im * b.im;
  if (operation != Operation::divide || squared.value == 0) return std::nullopt;
  return combine(Operation::multiply, a, {b.re / squared, -b.im / squared});
}

}  // namespace

const Expr* ComplexOperations::call_on_parts(ast::Name name, Span span, Exprs arguments) {
  const bool composes = name.text == "complex";
  const Kind kind = arguments[0]->type.kind;
  if (name.text == "re" && (kind == Kind::integer || kind == Kind::real)) return arguments[0];
  for (const Expr*& argument : arguments) {
    argument = make_.promote(argument, composes ? Kind::real : Kind::complex);
    if (argument->type.kind == (composes ? Kind::real : Kind::complex)) continue;
    return report_.error(span, "type",
                         fmt::format("`{}` cannot take `{}`", name.text, to_string(argument->type)),
                         composes ? "it takes the real and the imaginary part" : "it takes a number");
  }
  if (composes) return make_.apply(span, Operation::compose, Kind::complex, arguments);
  if (const std::optional<Exact> known = exact_value(arguments[0]))
    return make_.constant(span, {}, {name.text == "re" ? known->re : known->im});
  return make_.apply(span, name.text == "re" ? Operation::real_part : Operation::imaginary_part, Kind::real,
                     arguments);
}

const Expr* ComplexOperations::fold_exactly(Operation operation, Span span, const Exprs& operands) {
  if (operands.size() != 2) return nullptr;
  const std::optional<Exact> a = exact_value(operands[0]);
  const std::optional<Exact> b = exact_value(operands[1]);
  const std::optional<Exact> result = a && b ? combine(operation, *a, *b) : std::nullopt;
  if (!result || std::max(result->re.bits(), result->im.bits()) > limits::exact_bits) return nullptr;
  return make_.apply(span, Operation::compose, Kind::complex,
                     {make_.constant(span, {}, {result->re}), make_.constant(span, {}, {result->im})});
}

const Expr* ComplexOperations::operate(Operation operation, ast::Name symbol, Span span, Exprs operands,
                                       Maths function) {
  using enum Operation;
  if (operation == power)
    return functions_.call_library("_complex_power", span,
                                   {make_.promote(operands[0], Kind::real), operands[1]}, 2);
  for (const Expr*& operand : operands) operand = make_.promote(operand, Kind::real);
  if (const Expr* folded = fold_exactly(operation, span, operands)) return folded;
  // A real factor or divisor scales each part.
  if (operation == multiply || (operation == divide && operands[1]->type.kind == Kind::real))
    return make_.apply(span, operation, Kind::complex, operands);
  if (const std::optional<std::string_view> name = library_name(operation, function))
    return functions_.call_library(fmt::format("_complex_{}", *name), span, operands, operands.size());

  constexpr std::array giving_complex = {negate, add, subtract, choose};
  constexpr std::array giving_bool = {equal, not_equal, Operation::isnan, Operation::isfinite};
  const bool gives_bool = std::ranges::count(giving_bool, operation) > 0;
  if (!gives_bool && std::ranges::count(giving_complex, operation) == 0) {
    return report_.error(symbol.span, "type", fmt::format("`{}` cannot take a `complex`", symbol.text),
                         "give it `re(z)`, `im(z)` or `abs(z)`");
  }
  for (const Expr*& operand : operands) operand = make_.promote(operand, Kind::complex);
  return make_.apply(span, operation, gives_bool ? Kind::boolean : Kind::complex, operands);
}

}  // namespace kernelc::dsl
