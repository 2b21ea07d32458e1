#include "dsl/check/values/builtins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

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

constexpr auto primitives = std::to_array<Builtin>({
    {"_copysign", Operation::copysign},
    {"_turns", Operation::turns},
    {"_multiply_add", Operation::multiply_add},
    {"_rarely", Operation::rarely},
    {"_unless_squared", Operation::unless_squared},
});

std::optional<Operation> find_builtin(std::span<const Builtin> builtins, std::string_view name) {
  const auto found = std::ranges::find(builtins, name, &Builtin::name);
  return found != builtins.end() ? std::optional(found->operation) : std::nullopt;
}

bool is_extreme(Operation operation) { return operation == Operation::min || operation == Operation::max; }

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
    {"truncnorm", "truncated_normal(mean, sd, lo, hi)"},
    {"gammaln", "lgamma(x)"},
    {"chol", "cholesky(a)"},
    {"imag", "im(z)"},
    {"angle", "arg(z)"},
    {"inv", "linsolve(a, b)"},
    {"delay", "delayed(value, tau)"},
    {"grad", "diff(value, param)"},
});

// `pow` and `fmod` are reached through `^` and `%`.
constexpr std::span named_maths(maths_names.data(), static_cast<std::size_t>(Maths::pow));

}  // namespace

std::optional<Operation> Builtins::reduction_named(std::string_view name) {
  return find_builtin(reductions, name);
}

bool Builtins::may_check_arguments(const ast::Call& call) {
  const std::size_t count = call.arguments.size();
  if (Tables::provides(call.function.text))
    return report_.count_matches(call.function, count, call.function.text == "digitize" ? 2 : 3);
  const std::optional<Operation> operation = reduction_named(call.function.text);
  return !operation || (is_extreme(*operation) && count > 1) ||
         report_.count_matches(call.function, count, 1);
}

const Expr* Builtins::call(const ast::Call& call, Span span, const Exprs& arguments) {
  const ast::Name name = call.function;
  // With a param called `beta`, `beta(x)` is more likely a product that lacks its `*`.
  if (const Distribution* distribution = find_distribution(name.text);
      distribution != nullptr &&
      (arguments.size() == distribution->arity || scopes_.find_local(name.text) == nullptr))
    return draws_.call(*distribution, name, span, arguments);
  if (Tables::provides(name.text)) return tables_.call(call, span, arguments);
  if (name.text == "peak" || name.text == "peak_time") return observations_.call_peak(call, span, arguments);
  if (name.text == "diff") return observations_.call_derivative(call, span, arguments);
  if (name.text == "delayed") return observations_.call_delayed(call, span, arguments);
  if (name.text == "len" || name.text == "size") return call_measure(name, span, arguments);
  if (name.text == "re" || name.text == "im" || name.text == "complex")
    return call_on_parts(name, span, arguments);
  if (name.text.starts_with('_') && scopes_.horizon().is_library)
    return call_primitive(name, span, arguments);
  if (const auto operation = reduction_named(name.text))
    return call_reduction(*operation, name, span, arguments);
  if (const auto operation = find_builtin(unary_functions, name.text))
    return report_.count_matches(name, arguments.size(), 1)
               ? operations_.operate(*operation, name, span, arguments)
               : nullptr;
  if (const auto found = std::ranges::find(named_maths, name.text); found != named_maths.end()) {
    const auto function = static_cast<Maths>(found - named_maths.begin());
    return report_.count_matches(name, arguments.size(), arity(function))
               ? operations_.operate(Operation::maths, name, span, arguments, function)
               : nullptr;
  }
  return unknown_function(name);
}

const Expr* Builtins::call_reduction(Operation operation, ast::Name name, Span span, const Exprs& arguments) {
  if (arguments.size() > 1) {
    const Expr* extreme = arguments[0];
    for (const Expr* next : std::span(arguments).subspan(1))
      extreme = operations_.operate(operation, name, span, {extreme, next});
    return extreme;
  }
  const Expr* array = operations_.reducible(operation, name, arguments[0]);
  if (array == nullptr) return nullptr;
  if (is_extreme(operation) && array->type.size() == 0 && !folding_.is_lazy()) {
    return report_.error(span, "shape", fmt::format("an empty array has no `{}`", name.text),
                         "give it at least one element");
  }
  if (is_extreme(operation)) warn_if_of_one(name, span, *array);
  return make_.reduce(span, operation, array);
}

void Builtins::warn_if_of_one(ast::Name function, Span span, const Expr& argument) {
  if (!argument.type.shape.empty() || !scopes_.is_in(BodyKind::model) || !observations_.is_in_output())
    return;
  report_.warn(span, "extreme-of-one", fmt::format("the `{}` of one value is that value", function.text),
               function.text == "mean"
                   ? "for the mean over time, add `state area; area' = x`, and divide that by the span"
                   : "over the whole run, the largest is `peak(x)`, and the least `-peak(-x)`");
}

const Expr* Builtins::call_on_parts(ast::Name name, Span span, const Exprs& arguments) {
  const bool fit = report_.count_matches(name, arguments.size(), name.text == "complex" ? 2 : 1) &&
                   std::ranges::count(arguments, nullptr) == 0 && operations_.shapes_agree(name, arguments);
  return fit ? complex_.call_on_parts(name, span, arguments) : nullptr;
}

const Expr* Builtins::call_measure(ast::Name name, Span span, const Exprs& arguments) {
  if (!report_.count_matches(name, arguments.size(), 1) || arguments[0] == nullptr) return nullptr;
  const Type& type = arguments[0]->type;
  if (name.text == "size") {
    const Expr* size = make_.integer(span, 1);
    for (std::size_t axis = 0; axis < type.shape.size(); ++axis)
      size = operations_.operate(Operation::multiply, name, span,
                                 {size, make_.extent(span, arguments[0], axis)});
    return size;
  }
  if (!type.is_scalar()) return make_.extent(span, arguments[0], 0);
  return report_.error(span, "shape", "a scalar has no `len`", "`size(x)` counts the elements of anything");
}

const Expr* Builtins::call_primitive(ast::Name name, Span span, const Exprs& arguments) {
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  if (const auto operation = find_builtin(primitives, name.text))
    return operations_.operate(*operation, name, span, arguments);
  const auto truth = [&](bool holds) {
    return make_.constant(span, {Kind::boolean}, {Number(std::int64_t{holds})});
  };
  if (name.text == "_is_complex") return truth(arguments.at(0)->type.kind == Kind::complex);
  // A value is exact if it is worked out here, with numbers of any size.
  if (name.text == "_is_exact") return truth(arguments.at(0)->constant() != nullptr);
  if (name.text == "_is_single") return make_.apply(span, Operation::is_single, Kind::boolean, {});
  if (name.text == "_interval" || name.text == "_bin")
    return make_.interval(span, {arguments.at(0), arguments.at(1), name.text == "_bin"});
  if (name.text == "_index") return make_.apply(span, Operation::to_index, Kind::integer, arguments);
  if (name.text != "_at") return unknown_function(name);
  // `_at(array, indices...)` is an element that the library knows to be there.
  std::vector<Subscript> subscripts;
  for (const Expr* index : std::span(arguments).subspan(1)) subscripts.push_back({index, 1, false});
  return make_.index(span, arguments[0], std::move(subscripts), true);
}

const Expr* Builtins::tabulate(ast::Name function, Span span, Exprs arguments) {
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  const Expr* count = std::exchange(
      arguments[0], make_.reference(make_.variable("", span, Variable::Role::bound, {Kind::integer})));
  const Function* instance =
      functions_.instantiate(*functions_.items().find(function, scopes_.horizon()), arguments, span);
  arguments.erase(arguments.begin());
  return instance != nullptr ? make_.tabulate(span, count, {instance, arguments}) : nullptr;
}

std::nullptr_t Builtins::unknown_function(ast::Name name) {
  if (scopes_.is_in(BodyKind::function) && scopes_.body().name == name.text) {
    return report_.error(name.span, "unknown-name", fmt::format("`{}` cannot call itself", name.text),
                         "use `for` or `while`");
  }
  if (scopes_.find_local(name.text) != nullptr && !unknown_.is_excused(name.text)) {
    return report_.error(
        name.span, "unknown-name", fmt::format("there is no function `{}`", name.text),
        fmt::format("`{0}` is a value: write it alone, index it as `{0}[i]`, or multiply as `{0} * (...)`",
                    name.text));
  }
  if (const auto* other = std::ranges::find(other_spellings, name.text, &OtherSpelling::name);
      other != other_spellings.end()) {
    return unknown_.report(name, "function", {}, fmt::format("write `{}`", other->ours));
  }
  std::vector<std::string> known = functions_.items().names(scopes_.horizon());
  known.insert(known.end(), named_maths.begin(), named_maths.end());
  for (const Distribution& distribution : distributions()) known.emplace_back(distribution.name);
  known.insert(known.end(), {"len", "size", "re", "im", "complex", "interp", "pchip", "spline", "digitize",
                             "diff", "delayed", "peak", "peak_time"});
  for (const Builtin& builtin : unary_functions) known.emplace_back(builtin.name);
  for (const Builtin& builtin : reductions) known.emplace_back(builtin.name);
  return unknown_.report(name, "function", known, "define it with `fn`, above its first use");
}

}  // namespace kernelc::dsl
