#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {

std::optional<Checker::Bounds> Checker::check_bounds(const ast::Expr* range) {
  const auto* ends = std::get_if<ast::Range>(&range->node);
  if (ends == nullptr || ends->first == nullptr || ends->last == nullptr) {
    error(range->span, "type", "a `for` runs over a range of ints", "as in `for i in 0..len(x)`");
    return std::nullopt;
  }
  Bounds bounds{check_int(ends->first, "the start of a range"), check_int(ends->last, "the end of a range")};
  if (ends->includes_last) {
    bounds.end = operate(Operation::add, {"..=", range->span}, range->span,
                         {bounds.end, make_.integer(range->span, 1)});
  }
  if (bounds.first == nullptr || bounds.end == nullptr) return std::nullopt;
  return bounds;
}

// Checks a loop's body once, with `rolled`, so that it stays a loop. Where the body needs its index as a
// constant (`x[0..i]`), and `rolled` says that it may be, it is unrolled instead, with one `turn` each.
void Checker::iterate(ast::Name variable, const std::optional<Bounds>& bounds, bool must_unroll,
                      const std::function<bool(Iteration)>& rolled, const std::function<void()>& turn) {
  const bool is_fixed = bounds && bounds->first->constant() != nullptr && bounds->end->constant() != nullptr;
  const std::int64_t first = is_fixed ? *bounds->first->constant_int() : 0;
  const std::int64_t end = is_fixed ? *bounds->end->constant_int() : 0;
  const double turns = static_cast<double>(end) - static_cast<double>(first);

  if (!is_fixed || (!must_unroll && (turns < 1 || turns > static_cast<double>(eager_turns_)))) {
    const std::size_t reported = diagnostics_.all().size();
    const int missed = constants_missed_;
    const int picked = tables_picked_;
    const bool had_failed = context_.failed;
    {
      const Scope scope(*this);
      const Override lazily(lazy_, lazy_ || turns < 1);
      Variable* index = make_.variable(variable.text, variable.span, Variable::Role::bound, {Kind::integer});
      const Iteration iteration = bounds ? Iteration{index, bounds->first, bounds->end} : Iteration{};
      if (bounds) index->extremes = iteration.extremes_of_index();
      declare(variable, bounds ? make_.reference(index) : nullptr);
      const bool may_unroll = rolled(iteration);
      constexpr double most_tables = 16;
      const bool picks_tables = tables_picked_ != picked && turns >= 1 && turns <= most_tables;
      if (!is_fixed || !may_unroll || (constants_missed_ == missed && !picks_tables)) return;
      tables_picked_ = picked;
    }
    diagnostics_.keep_first(reported);
    constants_missed_ = missed;
    context_.failed = had_failed;
    std::erase_if(instances_, [](const auto& instance) { return instance.second == nullptr; });
  }

  const Override share(eager_turns_,
                       static_cast<std::int64_t>(static_cast<double>(eager_turns_) / std::max(turns, 1.0)));
  const std::size_t reported = diagnostics_.all().size();
  for (std::int64_t i = first; i < end && !diagnostics_.has_errors(reported); ++i) {
    const Scope scope(*this);
    const std::size_t before = program_.expressions.size();
    const std::size_t instances_before = instances_.size();
    declare(variable, make_.integer(variable.span, i));
    turn();
    // Turns differ in size, so a forecast needs a margin. Some also make what later ones share.
    constexpr double margin = 4;
    const double forecast = static_cast<double>(program_.expressions.size() - before) * turns;
    if (i > first && i < first + 16 && instances_.size() == instances_before &&
        forecast > margin * limits::expressions) {
      throw LimitExceeded{variable.span,
                          fmt::format("unrolled, this loop has more than {} operations", limits::expressions),
                          "it stays a loop if no size, and no filter of an array, depends on its index"};
    }
  }
}

const Expr* Checker::check_node(const ast::Generator& generator, Span span) {
  if (!generator.bracketed) {
    return error(span, "misplaced", "only `sum`, `prod`, `min`, `max`, `any` and `all` take a bare `for`",
                 "put it in brackets to make an array: `[f(i) for i in 0..n]`");
  }
  const Expr* as_loop = nullptr;
  Exprs items;
  const std::function<void(std::size_t)> expand = [&](std::size_t position) {
    if (position == generator.clauses.size()) return items.push_back(check(generator.term));
    const ast::Clause& clause = generator.clauses[position];
    std::optional<Bounds> bounds = check_bounds(clause.range);
    if (bounds && !(require_constant(bounds->first, clause.range->span, "the size of an array") &&
                    require_constant(bounds->end, clause.range->span, "the size of an array"))) {
      bounds.reset();
    }
    // A filter or a second `for` decides the size, which only unrolling the loop can tell.
    iterate(
        clause.variable, bounds, clause.filter != nullptr || generator.clauses.size() > 1,
        [&](Iteration iteration) {
          const Expr* term = position + 1 == generator.clauses.size()
                                 ? sized(check(generator.term), generator.term->span, "an array's item")
                                 : nullptr;
          as_loop = bounds && term != nullptr ? make_.generate(span, iteration, term) : nullptr;
          return true;
        },
        [&] {
          as_loop = nullptr;
          const auto kept = clause.filter == nullptr
                                ? 1
                                : require_constant(check_condition(clause.filter), clause.filter->span,
                                                   "an array's filter");
          if (kept.value_or(0) != 0) expand(position + 1);
        });
  };
  const bool had_failed = std::exchange(context_.failed, false);
  expand(0);
  const bool failed = context_.failed;
  context_.failed |= had_failed;
  if (failed) return nullptr;
  return as_loop != nullptr ? as_loop : stack(span, std::move(items));
}

// `sum` counts bools; everything else needs what its operation needs.
const Expr* Checker::reducible(Operation operation, ast::Name function, const Expr* value) {
  if (value == nullptr) return nullptr;
  if (operation == Operation::add && value->type.kind == Kind::boolean) {
    return operate(Operation::to_int, function, value->span, {value});
  }
  if (value->type.kind == Kind::complex && (operation == Operation::min || operation == Operation::max))
    return operate(operation, function, value->span, {value, value});
  const bool takes_bools = operation == Operation::logical_and || operation == Operation::logical_or;
  if (takes_bools == (value->type.kind == Kind::boolean)) return value;
  return error(function.span, "type",
               fmt::format("`{}` cannot take `{}`", function.text, to_string(value->type)),
               takes_bools ? "compare it with something, as in `x != 0`" : "for bools, use `any` or `all`");
}

const Expr* Checker::reduce_terms(Operation operation, ast::Name function, const ast::Generator& generator,
                                  std::size_t clause, Span span) {
  if (clause == generator.clauses.size())
    return reducible(operation, function, sized(check(generator.term), generator.term->span, "a term"));
  const ast::Clause& loop = generator.clauses[clause];
  const auto filter = [&] {
    return loop.filter != nullptr ? check_condition(loop.filter)
                                  : make_.constant(span, {Kind::boolean}, {Number(1)});
  };
  const auto term = [&] {
    const Override lazily(lazy_, lazy_ || loop.filter != nullptr);
    return reduce_terms(operation, function, generator, clause + 1, span);
  };
  const bool takes_bools = operation == Operation::logical_and || operation == Operation::logical_or;
  const Expr* const nothing = make_.identity(span, operation, takes_bools ? Kind::boolean : Kind::integer);
  const std::optional<Bounds> bounds = check_bounds(loop.range);
  const Expr* as_loop = nothing;
  std::optional<const Expr*> total;
  iterate(
      loop.variable, bounds, false,
      [&](Iteration iteration) {
        const Exprs parts = {filter(), term()};
        const bool whole = bounds && parts[0] != nullptr && parts[1] != nullptr;
        as_loop = whole ? make_.reduce_terms(span, operation, iteration, parts[0], parts[1]) : nullptr;
        return true;
      },
      [&] {
        as_loop = nothing;
        const Expr* kept = filter();
        if (kept != nullptr && kept->constant_int() == 0) return;
        const Expr* value = term();
        const Expr* skipped = value != nullptr ? make_.identity(span, operation, value->type.kind) : nullptr;
        value = operate(Operation::choose, function, span, {kept, value, skipped});
        total = total ? operate(operation, function, span, {*total, value}) : value;
      });
  return total.value_or(as_loop);
}

}  // namespace kernelc::dsl
