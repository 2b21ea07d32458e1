#include "dsl/check/expressions/unroller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "dsl/limits.hpp"

namespace kernelc::dsl {

void Unroller::iterate(ast::Name variable, const std::optional<Bounds>& bounds, bool must_unroll,
                       const std::function<bool(Iteration)>& rolled, const std::function<void()>& turn) {
  const bool is_fixed = bounds && bounds->first->constant() != nullptr && bounds->end->constant() != nullptr;
  const std::int64_t first = is_fixed ? *bounds->first->constant_int() : 0;
  const std::int64_t end = is_fixed ? *bounds->end->constant_int() : 0;
  const double turns = static_cast<double>(end) - static_cast<double>(first);

  if (!is_fixed || (!must_unroll && (turns < 1 || turns > static_cast<double>(folding_.eager_turns())))) {
    const Reporter::Mark start = report_.mark();
    const Folding::Wants before = folding_.wants();
    {
      const Scopes::Nested scope(scopes_);
      const auto lazily = folding_.lazily(turns < 1);
      Variable* index = make_.variable(variable.text, variable.span, Variable::Role::bound, {Kind::integer});
      const Iteration iteration = bounds ? Iteration{index, bounds->first, bounds->end} : Iteration{};
      if (bounds) index->extremes = iteration.extremes_of_index();
      scopes_.declare(variable, bounds ? make_.reference(index) : nullptr);
      const bool may_unroll = rolled(iteration);
      constexpr double most_tables = 16;
      const bool picks_tables =
          folding_.wants().tables != before.tables && turns >= 1 && turns <= most_tables;
      if (!is_fixed || !may_unroll || (folding_.wants().constants == before.constants && !picks_tables))
        return;
    }
    report_.rewind(start);
    folding_.rewind(before);
    functions_.forget_failed_instances();
  }

  const auto share = folding_.eagerly(
      static_cast<std::int64_t>(static_cast<double>(folding_.eager_turns()) / std::max(turns, 1.0)));
  const Reporter::Mark start = report_.mark();
  for (std::int64_t i = first; i < end && !report_.has_errors_since(start); ++i) {
    const Scopes::Nested scope(scopes_);
    const std::size_t before = make_.count();
    const std::size_t instances_before = functions_.instance_count();
    scopes_.declare(variable, make_.integer(variable.span, i));
    turn();
    // Turns differ in size, so a forecast needs a margin. Some also make what later ones share.
    constexpr double margin = 4;
    const double forecast = static_cast<double>(make_.count() - before) * turns;
    if (i > first && i < first + 16 && functions_.instance_count() == instances_before &&
        forecast > margin * limits::expressions) {
      throw LimitExceeded{variable.span,
                          fmt::format("unrolled, this loop has more than {} operations", limits::expressions),
                          "it stays a loop if no size, and no filter of an array, depends on its index"};
    }
  }
}

}  // namespace kernelc::dsl
