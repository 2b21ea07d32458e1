#include <algorithm>
#include <array>

#include "dsl/check/checker.hpp"

namespace kernelc::dsl {
namespace {

struct Builtin {
  std::string_view name;
  Operation operation;
};

constexpr auto unary_functions = std::to_array<Builtin>({
    {"abs", Operation::abs},
    {"sign", Operation::sign},
    {"sqrt", Operation::sqrt},
    {"floor", Operation::floor},
    {"ceil", Operation::ceil},
    {"round", Operation::round},
    {"isnan", Operation::isnan},
    {"isfinite", Operation::isfinite},
    {"int", Operation::to_int},
    {"real", Operation::to_real},
});

constexpr auto reductions = std::to_array<Builtin>({
    {"sum", Operation::add},
    {"prod", Operation::multiply},
    {"min", Operation::min},
    {"max", Operation::max},
    {"any", Operation::logical_or},
    {"all", Operation::logical_and},
});

struct OtherSpelling {
  std::string_view name;
  std::string_view ours;
};

constexpr auto other_spellings = std::to_array<OtherSpelling>({
    {"pow", "a^b"},
    {"power", "a^b"},
    {"fmod", "a % b"},
    {"mod", "a % b"},
    {"ln", "log(x)"},
    {"fabs", "abs(x)"},
    {"arcsin", "asin(x)"},
    {"arccos", "acos(x)"},
    {"arctan", "atan(x)"},
    {"arctan2", "atan2(y, x)"},
    {"maximum", "max(a, b)"},
    {"minimum", "min(a, b)"},
    {"clip", "clamp(x, lo, hi)"},
    {"where", "if c then a else b"},
    {"range", "a..b"},
    {"rand", "uniform(0, 1)"},
    {"imag", "im(z)"},
    {"angle", "arg(z)"},
    {"inv", "linsolve(a, b)"},
    {"grad", "diff(value, param)"},
});

// `pow` and `fmod` are reached through `^` and `%`.
constexpr std::span named_maths(maths_names.data(), static_cast<std::size_t>(Maths::pow));

}  // namespace

const Expr* Checker::call_builtin(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  if (name.text == "uniform" || name.text == "normal") return call_draw(call, span);
  if (name.text == "len" || name.text == "size") return call_measure(call, span);
  if (name.text == "re" || name.text == "im" || name.text == "complex") return call_on_parts(call, span);
  if (name.text == "interp" || name.text == "pchip") return call_interpolation(call, span);
  if (name.text == "spline") return call_spline(call, span);
  if (name.text == "peak" || name.text == "peak_time") return call_peak(call, span);
  if (name.text == "diff") return call_derivative(call, span);
  if (name.text.starts_with('_') && context_.horizon.is_library) return call_primitive(call, span);
  if (const auto* found = std::ranges::find(reductions, name.text, &Builtin::name);
      found != reductions.end()) {
    return call_reduction(found->operation, call, span);
  }
  const Exprs arguments = check_all(call.arguments);
  if (const auto* found = std::ranges::find(unary_functions, name.text, &Builtin::name);
      found != unary_functions.end()) {
    return count_matches(name, arguments.size(), 1) ? operate(found->operation, name, span, arguments)
                                                    : nullptr;
  }
  if (const auto found = std::ranges::find(named_maths, name.text); found != named_maths.end()) {
    const auto function = static_cast<Maths>(found - named_maths.begin());
    return count_matches(name, arguments.size(), arity(function))
               ? operate(Operation::maths, name, span, arguments, function)
               : nullptr;
  }
  return unknown_function(name);
}

const Expr* Checker::call_reduction(Operation operation, const ast::Call& call, Span span) {
  const bool is_extreme = operation == Operation::min || operation == Operation::max;
  if (is_extreme && call.arguments.size() > 1) {
    const Exprs arguments = check_all(call.arguments);
    const Expr* extreme = arguments[0];
    for (const Expr* next : std::span(arguments).subspan(1))
      extreme = operate(operation, call.function, span, {extreme, next});
    return extreme;
  }
  if (!count_matches(call.function, call.arguments.size(), 1)) return nullptr;
  if (const auto* terms = std::get_if<ast::Generator>(&call.arguments[0]->node);
      terms != nullptr && !terms->bracketed) {
    return reduce_terms(operation, call.function, *terms, 0, span);
  }
  const Expr* array = reducible(operation, call.function, check(call.arguments[0]));
  if (array == nullptr) return nullptr;
  if (is_extreme && array->type.size() == 0 && !lazy_) {
    return error(span, "shape", fmt::format("an empty array has no `{}`", call.function.text),
                 "give it at least one element");
  }
  if (is_extreme && array->type.shape.empty() && context_.model != nullptr && context_.in_output) {
    warn(span, "extreme-of-one", fmt::format("the `{}` of one value is that value", call.function.text),
         "over the whole run, the largest is `peak(x)`, and the least `-peak(-x)`");
  }
  return make_.reduce(span, operation, array);
}

const Expr* Checker::call_draw(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  const Exprs arguments = check_all(call.arguments);
  if (!context_.may_draw && context_.kernel != nullptr) {
    return error(name.span, "draw",
                 "a random draw stands only in the value of a declaration or an assignment",
                 fmt::format("write `let u = {}(...)` above, and use `u`", name.text));
  }
  if (!context_.may_draw) {
    return error(
        name.span, "draw", "a random draw stands only in a param's default, an initial value or a kernel",
        fmt::format("`param u = {}(...)` would be drawn once for each sample and stay constant through "
                    "the run: that is an uncertain value, and not noise",
                    name.text));
  }
  if (!count_matches(name, arguments.size(), 2) || std::ranges::count(arguments, nullptr) > 0 ||
      !shapes_agree(name, arguments)) {
    return nullptr;
  }
  for (const Expr* argument : arguments) {
    if (sized(argument, span, "a random draw") == nullptr) return nullptr;
    if (argument->type.kind != Kind::complex) continue;
    return error(span, "type", fmt::format("`{}` cannot take `{}`", name.text, to_string(argument->type)),
                 "draw each part, and join them with `complex(x, y)`");
  }
  const bool is_normal = name.text == "normal";
  const Expr* standard =
      make_.draw(span, is_normal, arguments[arguments[0]->type.is_scalar() ? 1 : 0]->type.shape);
  return make_.sharing(make_.promote(arguments[0], Kind::real), [&](const Expr* offset) {
    const Expr* scale =
        is_normal ? arguments[1] : operate(Operation::subtract, name, span, {arguments[1], offset});
    return operate(Operation::add, name, span,
                   {offset, operate(Operation::multiply, name, span, {scale, standard})});
  });
}

const Expr* Checker::call_measure(const ast::Call& call, Span span) {
  const Exprs arguments = check_all(call.arguments);
  if (!count_matches(call.function, arguments.size(), 1) || arguments[0] == nullptr) return nullptr;
  const Type& type = arguments[0]->type;
  if (call.function.text == "size") {
    const Expr* size = make_.integer(span, 1);
    for (std::size_t axis = 0; axis < type.shape.size(); ++axis)
      size =
          operate(Operation::multiply, call.function, span, {size, make_.extent(span, arguments[0], axis)});
    return size;
  }
  if (!type.is_scalar()) return make_.extent(span, arguments[0], 0);
  return error(span, "shape", "a scalar has no `len`", "`size(x)` counts the elements of anything");
}

// What the library is written with, beyond the language.
const Expr* Checker::call_primitive(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  if (name.text == "_is_single") return make_.apply(span, Operation::is_single, Kind::boolean, {});
  if (name.text == "_copysign") return operate(Operation::copysign, name, span, check_all(call.arguments));
  if (name.text == "_turns") return operate(Operation::turns, name, span, check_all(call.arguments));
  if (name.text == "_multiply_add")
    return operate(Operation::multiply_add, name, span, check_all(call.arguments));
  if (name.text == "_rarely") return operate(Operation::rarely, name, span, check_all(call.arguments));
  if (name.text == "_unless_squared")
    return operate(Operation::unless_squared, name, span, check_all(call.arguments));
  if (name.text != "_is_complex" && name.text != "_is_exact") return call_table_primitive(call, span);
  const Expr* value = check(call.arguments.at(0));
  if (value == nullptr) return nullptr;
  // A value is exact if it is worked out here, with numbers of any size.
  const bool holds =
      name.text == "_is_exact" ? value->constant() != nullptr : value->type.kind == Kind::complex;
  return make_.constant(span, {Kind::boolean}, {Number(std::int64_t{holds})});
}

std::nullptr_t Checker::unknown_function(ast::Name name) {
  if (context_.function != nullptr && context_.function->name == name.text) {
    return error(name.span, "unknown-name", fmt::format("`{}` cannot call itself", name.text),
                 "use `for` or `while`");
  }
  if (find_local(name.text) != nullptr && !broken_names_.contains(name.text)) {
    return error(
        name.span, "unknown-name", fmt::format("there is no function `{}`", name.text),
        fmt::format("`{0}` is a value: write it alone, index it as `{0}[i]`, or multiply as `{0} * (...)`",
                    name.text));
  }
  if (const auto* other = std::ranges::find(other_spellings, name.text, &OtherSpelling::name);
      other != other_spellings.end()) {
    return unknown(name, "function", {}, fmt::format("write `{}`", other->ours));
  }
  std::vector<std::string> known = functions_.names(context_.horizon);
  known.insert(known.end(), named_maths.begin(), named_maths.end());
  known.insert(known.end(), {"uniform", "normal", "len", "size", "re", "im", "complex", "interp", "pchip",
                             "spline", "diff", "peak", "peak_time"});
  for (const Builtin& builtin : unary_functions) known.emplace_back(builtin.name);
  for (const Builtin& builtin : reductions) known.emplace_back(builtin.name);
  return unknown(name, "function", known, "define it with `fn`, above its first use");
}

}  // namespace kernelc::dsl
