#include "dsl/check/expressions/generators.hpp"

#include <functional>

#include "dsl/check/expressions/expressions.hpp"

namespace kernelc::dsl {

const Expr* Generators::check_array(const ast::Generator& generator, Span span) {
  if (!generator.bracketed) {
    return report_.error(span, "misplaced",
                         "only `sum`, `prod`, `min`, `max`, `any` and `all` take a bare `for`",
                         "put it in brackets to make an array: `[f(i) for i in 0..n]`");
  }
  const Expr* as_loop = nullptr;
  Exprs items;
  const std::function<void(std::size_t)> expand = [&](std::size_t position) {
    if (position == generator.clauses.size()) return items.push_back(expressions_.check(generator.term));
    const ast::Clause& clause = generator.clauses[position];
    std::optional<Bounds> bounds = expressions_.check_bounds(clause.range);
    // A filter or a second `for` decides the size, which only unrolling the loop can tell.
    const bool must_unroll = clause.filter != nullptr || generator.clauses.size() > 1;
    const bool follows_from_sizes =
        bounds && !must_unroll && !Iteration{nullptr, bounds->first, bounds->end}.is_open();
    if (bounds && !follows_from_sizes &&
        !(folding_.require_constant(bounds->first, clause.range->span, "the size of an array") &&
          folding_.require_constant(bounds->end, clause.range->span, "the size of an array"))) {
      bounds.reset();
    }
    unroller_.iterate(
        clause.variable, bounds, must_unroll,
        [&](Iteration iteration) {
          const Expr* term = position + 1 == generator.clauses.size()
                                 ? operations_.sized(expressions_.check(generator.term), generator.term->span,
                                                     "an array's item")
                                 : nullptr;
          as_loop = bounds && term != nullptr ? make_.generate(span, iteration, term) : nullptr;
          if (as_loop != nullptr && (term->uses.delay || term->uses.partial))
            as_loop = operations_.sized(as_loop, span, "an array of delayed values or partial derivatives");
          return true;
        },
        [&] {
          as_loop = nullptr;
          const auto kept = clause.filter == nullptr
                                ? 1
                                : folding_.require_constant(expressions_.check_condition(clause.filter),
                                                            clause.filter->span, "an array's filter");
          if (kept.value_or(0) != 0) expand(position + 1);
        });
  };
  const Reporter::Mark start = report_.mark();
  expand(0);
  if (report_.has_failed_since(start)) return nullptr;
  // Such an array is not stored, so each look at it would draw anew.
  if (as_loop != nullptr && as_loop->uses.draw) return operations_.sized(as_loop, span, "an array of draws");
  return as_loop != nullptr ? as_loop : operations_.stack(span, std::move(items));
}

const Expr* Generators::reduce_terms(Operation operation, ast::Name function, const ast::Generator& generator,
                                     std::size_t clause, Span span) {
  if (clause == generator.clauses.size())
    return operations_.reducible(
        operation, function,
        operations_.sized(expressions_.check(generator.term), generator.term->span, "a term"));
  const ast::Clause& loop = generator.clauses[clause];
  const auto filter = [&] {
    return loop.filter != nullptr ? expressions_.check_condition(loop.filter)
                                  : make_.constant(span, {Kind::boolean}, {Number(1)});
  };
  const auto term = [&] {
    const auto lazily = folding_.lazily(loop.filter != nullptr);
    return reduce_terms(operation, function, generator, clause + 1, span);
  };
  const bool takes_bools = operation == Operation::logical_and || operation == Operation::logical_or;
  const Expr* const nothing = make_.identity(span, operation, takes_bools ? Kind::boolean : Kind::integer);
  const std::optional<Bounds> bounds = expressions_.check_bounds(loop.range);
  const Expr* as_loop = nothing;
  std::optional<const Expr*> total;
  unroller_.iterate(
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
        value = operations_.operate(Operation::choose, function, span, {kept, value, skipped});
        total = total ? operations_.operate(operation, function, span, {*total, value}) : value;
      });
  return total.value_or(as_loop);
}

}  // namespace kernelc::dsl
