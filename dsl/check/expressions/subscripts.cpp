#include "dsl/check/expressions/subscripts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/check/expressions/expressions.hpp"

namespace kernelc::dsl {
namespace {

/// `i - 1` as the text `i` and the syntax of `-1`, so that `i - 1..i + 2` is seen to have a fixed length.
struct Shifted {
  const ast::Expr* base;
  const ast::Expr* shift = nullptr;
  bool downward = false;
};

Shifted as_shifted(const ast::Expr* syntax) {
  const auto* sum = std::get_if<ast::Operator>(&syntax->node);
  if (sum == nullptr || (sum->operation != Operation::add && sum->operation != Operation::subtract))
    return {syntax};
  return {sum->operands[0], sum->operands[1], sum->operation == Operation::subtract};
}

}  // namespace

const Expr* Subscripts::check_index(const ast::Index& index, Span span) {
  const Expr* array = expressions_.check(index.array);
  if (array == nullptr) {
    for (const ast::Expr* subscript : index.subscripts) {
      if (!std::holds_alternative<ast::Range>(subscript->node)) expressions_.check(subscript);
    }
    return nullptr;
  }
  auto subscripts = check_subscripts(array->type, index.subscripts);
  if (!subscripts) return nullptr;
  const bool is_picked = std::ranges::any_of(*subscripts, [](const Subscript& subscript) {
    return !subscript.is_slice && subscript.start->constant() == nullptr;
  });
  const auto* whole = std::get_if<Reference>(&array->node);
  const Expr* part = make_.index(span, array, std::move(*subscripts));
  const bool is_of_input =
      !part->type.is_sized() || (whole != nullptr && whole->variable->role == Variable::Role::array);
  if (is_picked && is_of_input && !part->type.is_scalar()) folding_.note_picked_table();
  return part;
}

std::optional<std::vector<Subscript>> Subscripts::check_subscripts(
    const Type& type, const std::vector<const ast::Expr*>& syntax) {
  if (syntax.size() > type.shape.size()) {
    report_.error(syntax[type.shape.size()]->span, "shape",
                  fmt::format("this is one index too many for `{}`", to_string(type)),
                  type.is_scalar() ? "only an array takes an index; declare one as `x[3]`"
                                   : "give one index for each axis");
    return std::nullopt;
  }
  std::vector<Subscript> subscripts;
  for (const std::int64_t extent : type.shape) {
    if (subscripts.size() >= syntax.size()) {
      subscripts.push_back(make_.whole_axis(syntax.back()->span, extent));
      continue;
    }
    const ast::Expr* written = syntax[subscripts.size()];
    const auto* range = std::get_if<ast::Range>(&written->node);
    const std::optional<Subscript> subscript =
        range != nullptr ? check_slice(*range, written->span, extent, type.is_sized())
                         : Subscript{expressions_.check_int(written, "an index"), 1, false};
    if (!subscript || subscript->start == nullptr) return std::nullopt;
    const std::optional<std::int64_t> start = subscript->start->constant_int();
    if (extent == unknown_extent) {
      if (start.value_or(0) < 0 && !folding_.is_lazy()) {
        report_.error(written->span, "index", "an index is never negative",
                      "the last element is `x[len(x) - 1]`");
        return std::nullopt;
      }
    } else if (subscript->length > extent ||
               (!folding_.is_lazy() && start && (*start < 0 || *start > extent - subscript->length))) {
      report_.error(
          written->span, "index",
          fmt::format("{} is outside an axis of {} elements",
                      range != nullptr || !start ? "this subscript" : fmt::format("index {}", *start),
                      extent),
          fmt::format("indices run from 0 to {}, and `a..b` leaves `b` out", extent - 1));
      return std::nullopt;
    }
    subscripts.push_back(*subscript);
  }
  return subscripts;
}

std::optional<Subscript> Subscripts::check_slice(const ast::Range& range, Span span, std::int64_t extent,
                                                 bool is_sized) {
  const auto end_or = [&](const ast::Expr* syntax, std::int64_t fallback) {
    return syntax != nullptr ? expressions_.check_int(syntax, "the end of a slice")
                             : make_.integer(span, fallback);
  };
  const Expr* start = end_or(range.first, 0);
  const Expr* from = start;
  const Expr* to = end_or(range.last, extent);
  if (from == nullptr || to == nullptr) return std::nullopt;
  if (range.last == nullptr && extent == unknown_extent) return Subscript{start, unknown_extent, true};
  const Expr* const written_end = to;
  if (range.first != nullptr && range.last != nullptr && from->constant() == nullptr) {
    const Shifted last = as_shifted(range.last);
    const bool from_is_base = sources_.text(range.first->span) == sources_.text(last.base->span);
    const Shifted first = from_is_base ? Shifted{range.first} : as_shifted(range.first);
    const auto shift = [&](const Shifted& end) {
      const Expr* amount = end_or(end.shift, 0);
      return end.downward ? operations_.operate(Operation::negate, {"-", span}, span, {amount}) : amount;
    };
    if (sources_.text(first.base->span) == sources_.text(last.base->span)) {
      from = shift(first);
      to = shift(last);
    }
  }
  const Expr* difference = operations_.operate(Operation::subtract, {"..", span}, span, {to, from});
  if (difference != nullptr && difference->constant() == nullptr && !is_sized) {
    const Expr* last_step = make_.integer(span, std::int64_t{range.includes_last});
    return Subscript{start, unknown_extent, true,
                     operations_.operate(Operation::add, {"..", span}, span, {written_end, last_step})};
  }
  const std::optional<std::int64_t> length =
      folding_.require_constant(difference, span, "the length of a slice");
  if (!length) return std::nullopt;
  const std::int64_t too_long = extent == unknown_extent ? Uses::countless : extent + 1;
  const std::int64_t count = std::min(*length, too_long) + std::int64_t{range.includes_last};
  if (count >= 0) return Subscript{start, count, true};
  report_.error(span, "index", "this slice ends before it starts",
                "indices count up from 0 and are never negative");
  return std::nullopt;
}

}  // namespace kernelc::dsl
