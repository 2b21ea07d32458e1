#include "dsl/check/values/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {
namespace {

bool increases(const Constant& knots) {
  return std::ranges::adjacent_find(knots.elements, std::greater_equal<>(), &Number::value) ==
         knots.elements.end();
}

}  // namespace

const Expr* Tables::call(const ast::Call& call, Span span, const Exprs& arguments) {
  return call.function.text == "spline" ? call_spline(call, span, arguments)
                                        : call_interpolation(call, span, arguments);
}

const Expr* Tables::as_table(const Expr* table, Span span, std::size_t largest_rank, Kind widest,
                             std::string_view what) {
  if (table == nullptr) return nullptr;
  const Type& type = table->type;
  const bool is_numeric = type.kind != Kind::boolean && type.kind <= widest;
  if (is_numeric && !type.is_scalar() && type.shape.size() <= largest_rank)
    return make_.promote(table, Kind::real);
  return report_.error(span, is_numeric ? "shape" : "type",
                       fmt::format("{} cannot be `{}`", what, to_string(type)),
                       largest_rank == 1 ? "give a vector of reals, such as the column `table[.., 0]`"
                                         : "give an `array` of reals with 1 to 3 axes");
}

const Expr* Tables::call_interpolation(const ast::Call& call, Span span, const Exprs& arguments) {
  const ast::Name name = call.function;
  const bool is_linear = name.text == "interp";
  const Expr* x = arguments[0];
  if (x != nullptr)
    x = operations_.convert(x, {Kind::real, x->type.shape}, call.arguments[0]->span, "the place to look up");
  const Expr* xs = as_table(arguments[1], call.arguments[1]->span, 1, Kind::real, "the knots");
  // `digitize` has no values, so its knots stand in for them.
  const Expr* ys = arguments.size() < 3 ? xs
                                        : as_table(arguments[2], call.arguments[2]->span, 1,
                                                   is_linear ? Kind::complex : Kind::real, "the values");
  if (x == nullptr || xs == nullptr || ys == nullptr) return nullptr;

  const std::int64_t least = name.text == "pchip" ? 2 : 1;
  const std::string order =
      fmt::format("the knots of `{}` must be finite and increase, in the precision of the run", name.text);
  const std::string count =
      fmt::format("`{}` needs at least {} knot{}{}", name.text, least, least == 1 ? "" : "s",
                  arguments.size() < 3 ? "" : ", and as many values as knots");
  const bool are_sized = xs->type.is_sized() && ys->type.is_sized();
  if ((are_sized && xs->type.shape != ys->type.shape) || xs->type.size() < least)
    return report_.error(call.arguments[1]->span, "table", count, "give one value for each knot");
  if (xs->constant() != nullptr && !increases(*xs->constant()))
    return report_.error(call.arguments[1]->span, "table", order,
                         "sort the table by its knots, and drop repeats");
  return make_.sharing(xs, [&](const Expr* knots) {
    return make_.sharing(ys, [&](const Expr* values) -> const Expr* {
      const Expr* is_sorted = functions_.call_library("_is_sorted", span, {knots});
      const Expr* is_whole =
          functions_.call_library("_is_whole", span, {knots, values, make_.integer(span, least)});
      const Expr* value = functions_.call_library(fmt::format("_{}", name.text), span,
                                                  {x, functions_.call_library("_table", span, {knots}),
                                                   functions_.call_library("_table", span, {values})},
                                                  1);
      if (is_sorted == nullptr || is_whole == nullptr || value == nullptr) return nullptr;
      return make_.demand(span,
                          {is_sorted, knots, order, make_.demand(span, {is_whole, knots, count, value})});
    });
  });
}

const Expr* Tables::call_spline(const ast::Call& call, Span span, const Exprs& arguments) {
  constexpr std::int64_t highest_order = 5;
  const Expr* box = as_table(arguments[0], call.arguments[0]->span, 3, Kind::real, "the box of `spline`");
  const Expr* place = arguments[1];
  const Span order_span = call.arguments[2]->span;
  const auto order =
      folding_.require_constant(operations_.convert(arguments[2], {Kind::integer}, order_span, "an order"),
                                order_span, "the order of a spline");
  if (order && (*order < 0 || *order > highest_order))
    return report_.error(order_span, "table", fmt::format("the order of a spline is 0 to {}", highest_order),
                         "3 is cubic");
  if (box == nullptr || place == nullptr || !order) return nullptr;

  const auto rank = std::ssize(box->type.shape);
  if (rank > 1 && place->type.is_scalar()) {
    return report_.error(call.arguments[1]->span, "shape",
                         fmt::format("a place in this box has {} coordinates", rank),
                         "give them as one array, as in `[x, y]`");
  }
  place = operations_.convert(place, {Kind::real, {rank}}, call.arguments[1]->span, "a place in this box");
  return make_.sharing(box, [&](const Expr* samples) -> const Expr* {
    // Below the second order a spline passes through its coefficients.
    const Expr* coefficients =
        *order < 2 ? samples : make_.prefilter(call.arguments[0]->span, samples, static_cast<int>(*order));
    const Expr* is_sound = functions_.call_library("_has_cells", span, {samples});
    const Expr* value = functions_.call_library(fmt::format("_spline_{}d", rank), span,
                                                {coefficients, place, make_.integer(span, *order)});
    if (is_sound == nullptr || value == nullptr) return nullptr;
    return make_.demand(span, {is_sound, samples, "the box of `spline` cannot be empty", value});
  });
}

}  // namespace kernelc::dsl
