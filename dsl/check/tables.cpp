// `interp`, `pchip` and `spline` are written in std/tables.dsl and std/splines.dsl. Here their arguments are
// checked, and the few primitives that they need are defined.

#include <algorithm>

#include "dsl/check/checker.hpp"

namespace kernelc::dsl {
namespace {

bool increases(const Constant& knots) {
  return std::ranges::adjacent_find(knots.elements, std::greater_equal<>(), &Number::value) ==
         knots.elements.end();
}

}  // namespace

const Expr* Checker::check_table(const ast::Expr* syntax, std::size_t largest_rank, Kind widest,
                                 std::string_view what) {
  const Expr* table = check(syntax);
  if (table == nullptr) return nullptr;
  const Type& type = table->type;
  const bool is_numeric = type.kind != Kind::boolean && type.kind <= widest;
  if (is_numeric && !type.is_scalar() && type.shape.size() <= largest_rank)
    return make_.promote(table, Kind::real);
  return error(syntax->span, is_numeric ? "shape" : "type",
               fmt::format("{} cannot be `{}`", what, to_string(type)),
               largest_rank == 1 ? "give a vector of reals, such as the column `table[.., 0]`"
                                 : "give an `array` of reals with 1 to 3 axes");
}

const Expr* Checker::call_interpolation(const ast::Call& call, Span span) {
  const ast::Name name = call.function;
  if (!count_matches(name, call.arguments.size(), 3)) return nullptr;
  const bool is_linear = name.text == "interp";
  const Expr* x = check(call.arguments[0]);
  if (x != nullptr)
    x = convert(x, {Kind::real, x->type.shape}, call.arguments[0]->span, "the place to look up");
  const Expr* xs = check_table(call.arguments[1], 1, Kind::real, "the knots");
  const Expr* ys = check_table(call.arguments[2], 1, is_linear ? Kind::complex : Kind::real, "the values");
  if (x == nullptr || xs == nullptr || ys == nullptr) return nullptr;

  const std::int64_t least = is_linear ? 1 : 2;
  const std::string order =
      fmt::format("the knots of `{}` must be finite and increase, in the precision of the run", name.text);
  const std::string count = fmt::format("`{}` needs at least {} knot{}, and as many values as knots",
                                        name.text, least, is_linear ? "" : "s");
  const bool are_sized = xs->type.is_sized() && ys->type.is_sized();
  if ((are_sized && xs->type.shape != ys->type.shape) || xs->type.size() < least)
    return error(call.arguments[1]->span, "table", count, "give one value for each knot");
  if (xs->constant() != nullptr && !increases(*xs->constant()))
    return error(call.arguments[1]->span, "table", order, "sort the table by its knots, and drop repeats");
  return make_.sharing(xs, [&](const Expr* knots) {
    return make_.sharing(ys, [&](const Expr* values) -> const Expr* {
      const Expr* is_sorted = call_library("_is_sorted", span, {knots});
      const Expr* is_whole = call_library("_is_whole", span, {knots, values, make_.integer(span, least)});
      const Expr* value =
          call_library(fmt::format("_{}", name.text), span,
                       {x, call_library("_table", span, {knots}), call_library("_table", span, {values})}, 1);
      if (is_sorted == nullptr || is_whole == nullptr || value == nullptr) return nullptr;
      return make_.demand(span,
                          {is_sorted, knots, order, make_.demand(span, {is_whole, knots, count, value})});
    });
  });
}

const Expr* Checker::call_spline(const ast::Call& call, Span span) {
  constexpr std::int64_t highest_order = 5;
  if (!count_matches(call.function, call.arguments.size(), 3)) return nullptr;
  const Expr* box = check_table(call.arguments[0], 3, Kind::real, "the box of `spline`");
  const Expr* place = check(call.arguments[1]);
  const Span order_span = call.arguments[2]->span;
  const auto order =
      require_constant(check_int(call.arguments[2], "an order"), order_span, "the order of a spline");
  if (order && (*order < 0 || *order > highest_order))
    return error(order_span, "table", fmt::format("the order of a spline is 0 to {}", highest_order),
                 "3 is cubic");
  if (box == nullptr || place == nullptr || !order) return nullptr;

  const auto rank = std::ssize(box->type.shape);
  if (rank > 1 && place->type.is_scalar()) {
    return error(call.arguments[1]->span, "shape",
                 fmt::format("a place in this box has {} coordinates", rank),
                 "give them as one array, as in `[x, y]`");
  }
  place = convert(place, {Kind::real, {rank}}, call.arguments[1]->span, "a place in this box");
  return make_.sharing(box, [&](const Expr* samples) -> const Expr* {
    // Below the second order a spline passes through its coefficients.
    const Expr* coefficients =
        *order < 2 ? samples : make_.prefilter(call.arguments[0]->span, samples, static_cast<int>(*order));
    const Expr* is_sound = call_library("_has_cells", span, {samples});
    const Expr* value = call_library(fmt::format("_spline_{}d", rank), span,
                                     {coefficients, place, make_.integer(span, *order)});
    if (is_sound == nullptr || value == nullptr) return nullptr;
    return make_.demand(span, {is_sound, samples, "the box of `spline` cannot be empty", value});
  });
}

// `_tabulate(f, n, more...)` is the table of `f(k, more...)` for `k` in `0..n`, `_interval(x, knots)` is an
// `Interval`, `_index(x)` is `Operation::to_index`, and `_at(array, indices...)` is an element that the
// library knows to be there.
const Expr* Checker::call_table_primitive(const ast::Call& call, Span span) {
  const bool tabulates = call.function.text == "_tabulate";
  Exprs arguments = check_all({call.arguments.begin() + int{tabulates}, call.arguments.end()});
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  if (tabulates) {
    const Expr* count = std::exchange(
        arguments[0], make_.reference(make_.variable("", span, Variable::Role::bound, {Kind::integer})));
    const FunctionItem* item = find_item(functions_, std::get<ast::Name>(call.arguments[0]->node));
    const Function* function = instantiate(*item, arguments, span);
    arguments.erase(arguments.begin());
    return function != nullptr ? make_.tabulate(span, count, {function, arguments}) : nullptr;
  }
  if (call.function.text == "_interval") return make_.interval(span, arguments.at(0), arguments.at(1));
  if (call.function.text == "_index") return make_.apply(span, Operation::to_index, Kind::integer, arguments);
  if (call.function.text != "_at") return unknown_function(call.function);
  std::vector<Subscript> subscripts;
  for (const Expr* index : std::span(arguments).subspan(1)) subscripts.push_back({index, 1, false});
  return make_.index(span, arguments[0], std::move(subscripts), true);
}

}  // namespace kernelc::dsl
