#include <algorithm>
#include <cmath>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"
#include "support/large_stack.hpp"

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

const Expr* Checker::check(const ast::Expr* syntax) {
  if (syntax == nullptr) return nullptr;
  const Override deeper(depth_, depth_ + 1);
  if (depth_ > limits::expression_depth) {
    throw LimitExceeded{syntax->span,
                        fmt::format("this chains more than {} operations", limits::expression_depth)};
  }
  const Expr* value = nullptr;
  const auto visit = [&] {
    value = std::visit([&](const auto& node) { return this->check_node(node, syntax->span); }, syntax->node);
  };
  depth_ % levels_on_large_stack == 0 ? run_on_large_stack(visit) : visit();
  return noted(value);
}

const Expr* Checker::check_lazy(const ast::Expr* syntax) {
  const Override lazily(lazy_, true);
  return check(syntax);
}

const Expr* Checker::check_eagerly(const ast::Expr* syntax) {
  constexpr std::int64_t turns = 4096;
  const Override eagerly(eager_turns_, turns);
  return check(syntax);
}

const Expr* Checker::check_condition(const ast::Expr* syntax) {
  const Expr* value = check(syntax);
  if (value == nullptr || value->type == Type{Kind::boolean}) return value;
  return error(syntax->span, "type",
               fmt::format("a condition is one `bool`, but this is `{}`", to_string(value->type)),
               is_bool(value) ? "use `any(...)` or `all(...)`" : compare_hint);
}

const Expr* Checker::check_int(const ast::Expr* syntax, std::string_view what) {
  return convert(check(syntax), {Kind::integer}, syntax->span, what);
}

std::optional<std::int64_t> Checker::require_constant(const Expr* value, Span span, std::string_view what) {
  if (value == nullptr) return std::nullopt;
  if (value->constant_int()) return value->constant_int();
  ++constants_missed_;
  error(span, "not-constant", fmt::format("{} must be known when compiling", what),
        "make it by exact arithmetic on numbers, `const`s and `len`; a `param`, a `var` or the index of a "
        "loop with a `break` has no value yet");
  return std::nullopt;
}

const Expr* Checker::convert(const Expr* value, const Type& type, Span span, std::string_view target) {
  if (value == nullptr) return nullptr;
  const auto mismatch = [&](const char* code, const char* hint) {
    return error(span, code,
                 fmt::format("{} is `{}`, but this is `{}`", target, to_string(type), to_string(value->type)),
                 hint);
  };
  if (!value->type.is_sized() && value->type.shape != type.shape && !type.is_scalar())
    return mismatch("shape", "take a slice of a known length, as in `x[0..3]`");
  if (!value->type.is_scalar() && value->type.shape != type.shape) {
    return mismatch("shape", type.is_scalar() ? "pick one element, as in `x[0]`"
                                              : "give that many elements, or a scalar to fill them");
  }
  if (value->type.is_scalar() && type.size() > 1 && value->uses.draw) {
    return error(span, "draw", fmt::format("one random draw would fill all of {}", target),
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

const Expr* Checker::sized(const Expr* value, Span span, std::string_view what) {
  if (value == nullptr || value->type.is_sized()) return value;
  return error(span, "shape",
               fmt::format("{} needs a size that is known when compiling, but this is `{}`", what,
                           to_string(value->type)),
               "reduce it, index it, or take a slice of a known length");
}

const Expr* Checker::check_node(const ast::Literal& literal, Span span) {
  if (literal.text == "true" || literal.text == "false") {
    return make_.constant(span, {Kind::boolean}, {Number(std::int64_t{literal.text == "true"})});
  }
  const bool is_imaginary = literal.text.ends_with('i');
  const std::optional<Number> number =
      parse_number(literal.text.substr(0, literal.text.size() - std::size_t{is_imaginary}));
  if (!number || std::isinf(number->to_f64())) {
    return error(span, "limit", "this number is outside the range of a real",
                 "reals reach from 5e-324 to 1.8e308; beyond is `inf`");
  }
  if (is_imaginary) {
    return make_.apply(span, Operation::compose, Kind::complex,
                       {make_.constant(span, {}, {Number()}), make_.constant(span, {}, {*number})});
  }
  const bool is_int = literal.text.find_first_of(".eE") == std::string_view::npos && number->to_int();
  return make_.constant(span, {is_int ? Kind::integer : Kind::real}, {*number});
}

const Expr* Checker::check_node(const ast::Operator& node, Span span) {
  // The library chooses by type in this way, so only the arm taken has a say in the result's.
  const auto* test =
      node.operation == Operation::choose ? std::get_if<ast::Call>(&node.operands[0]->node) : nullptr;
  if (test != nullptr && test->function.text == "_is_complex" && context_.horizon.is_library) {
    const Expr* holds = check(node.operands[0]);
    return holds != nullptr ? check(node.operands[holds->constant_int() != 0 ? 1 : 2]) : nullptr;
  }
  const bool decides = node.operation == Operation::choose || rule_of(node.operation) == Rule::logic;
  Exprs operands;
  for (const ast::Expr* operand : node.operands) {
    operands.push_back(decides && !operands.empty() ? check_lazy(operand) : check(operand));
  }
  if (node.operation == Operation::add || node.operation == Operation::subtract)
    warn_of_spread_draw(node.symbol, operands);
  const Expr* value = operate(node.operation, node.symbol, span, std::move(operands));
  // `-k * y // rate` would otherwise run.
  if (node.operation == Operation::floor_divide && !node.is_bracketed && value != nullptr && is_real(value)) {
    return error(node.symbol.span, "syntax", "this `//` of reals may be meant as a comment",
                 "comments start with `#`; to divide and round down, put it in brackets: `(a // b)`");
  }
  return value;
}

// `position + normal(0, 1)` is legal, but seldom what was meant.
void Checker::warn_of_spread_draw(ast::Name symbol, const Exprs& operands) {
  if (std::ranges::count(operands, nullptr) > 0) return;
  const auto [scalar, array] = std::minmax(operands[0], operands[1], [](const Expr* a, const Expr* b) {
    return a->type.shape.size() < b->type.shape.size();
  });
  if (!scalar->type.is_scalar() || !scalar->uses.draw || array->type.size() < 2 || !array->type.is_sized())
    return;
  warn(symbol.span, "draw", "every element gets the same random draw",
       fmt::format("for one each, give the draw a shape, as in `normal(zeros({}), 1)`; for one in all, make "
                   "it a `param`",
                   array->type.shape.back()));
}

const Expr* Checker::check_node(const ast::Comparisons& chain, Span span) {
  if (std::ssize(chain.links) > limits::nesting)
    throw LimitExceeded{span, "this chain of comparisons is too long"};
  return compare_from(check(chain.links[0].operands[0]), chain.links, span);
}

const Expr* Checker::compare_from(const Expr* left, std::span<const ast::Operator> links, Span span) {
  const ast::Operator& link = links[0];
  const Expr* right = check(link.operands[1]);
  if (links.size() == 1 || right == nullptr) return operate(link.operation, link.symbol, span, {left, right});
  return make_.sharing(right, [&](const Expr* middle) {
    const Expr* first = operate(link.operation, link.symbol, span, {left, middle});
    const Override lazily(lazy_, true);
    return operate(Operation::logical_and, link.symbol, span,
                   {first, compare_from(middle, links.subspan(1), span)});
  });
}

bool Checker::shapes_agree(ast::Name symbol, const Exprs& operands) {
  const Expr* array = nullptr;
  for (const Expr* operand : operands) {
    if (operand->type.is_scalar()) continue;
    if (array != nullptr && array->type.shape != operand->type.shape) {
      error(symbol.span, "shape",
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

const Expr* Checker::operate(Operation operation, ast::Name symbol, Span span, Exprs operands,
                             Maths function) {
  if (std::ranges::count(operands, nullptr) > 0 || !shapes_agree(symbol, operands)) return nullptr;
  const Rule rule = rule_of(operation);
  if (rule == Rule::conversion) {
    if (is_complex(operands[0])) return operate_on_complex(operation, symbol, span, operands, function);
    const Kind kind = operation == Operation::to_int ? Kind::integer : Kind::real;
    return operands[0]->type.kind == kind ? operands[0] : make_.apply(span, operation, kind, operands);
  }
  const std::span conditions(operands.data(),
                             rule == Rule::logic ? operands.size() : std::size_t{rule == Rule::choice});
  if (const auto other = std::ranges::find_if_not(conditions, is_bool); other != conditions.end()) {
    return error(symbol.span, "type",
                 fmt::format("`{}` needs a `bool`, but gets `{}`", symbol.text, to_string((*other)->type)),
                 compare_hint);
  }
  const std::span values = std::span(operands).subspan(conditions.size());
  if ((rule == Rule::logic || rule == Rule::equality || rule == Rule::choice) &&
      std::ranges::all_of(values, is_bool)) {
    return make_.apply(span, operation, Kind::boolean, operands);
  }
  if (std::ranges::any_of(values, is_bool)) {
    return error(symbol.span, "type", fmt::format("`{}` gets a `bool` where it needs a number", symbol.text),
                 "write `if c then 1 else 0`, or `int(c)`");
  }
  if (std::ranges::any_of(values, is_complex))
    return operate_on_complex(operation, symbol, span, operands, function);
  const bool as_reals = rule == Rule::reals || rule == Rule::test || std::ranges::any_of(values, is_real);
  const Kind kind = as_reals ? Kind::real : Kind::integer;
  for (const Expr*& value : values) value = make_.promote(value, kind);
  const bool gives_bool = rule == Rule::order || rule == Rule::equality || rule == Rule::test;
  return make_.apply(span, operation, gives_bool ? Kind::boolean : kind, operands, function);
}

}  // namespace kernelc::dsl
