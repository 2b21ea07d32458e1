#include "dsl/check/units/slopes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "dsl/check/expr_factory.hpp"
#include "dsl/walk.hpp"

namespace kernelc::dsl {
namespace {

struct Access {
  const Variable* variable;
  std::optional<std::vector<std::int64_t>> elements;  ///< none if it may be any
};

/// The variables that the statements read, through any `let`s.
std::vector<Access> reads_of(std::span<const Stmt> statements) {
  std::vector<Access> reads;
  each_part(values_in(statements), [&](const Expr& value) {
    const auto* index = std::get_if<Index>(&value.node);
    const auto* name = std::get_if<Reference>(&(index != nullptr ? *index->array : value).node);
    if (name == nullptr || name->variable->role == Variable::Role::named) return true;
    auto elements =
        index != nullptr ? selected_positions(name->variable->type.shape, index->subscripts) : std::nullopt;
    if (index != nullptr && !elements) return true;
    reads.push_back({name->variable, std::move(elements)});
    return false;
  });
  return reads;
}

/// What each top-level statement of the equations needs of the others.
class EquationGraph {
 public:
  struct Need {
    std::size_t statement;
    const State* state;  ///< null for a `let` of an unrolled loop
    std::int64_t element;
  };

  explicit EquationGraph(const Model& model) : equations_(model.equations) {
    for (const State& state : model.states) states_[state.slope] = &state;
    for (std::size_t i = 0; i < equations_.size(); ++i) {
      if (const auto* declare = std::get_if<Declare>(&equations_[i].node)) lets_[declare->variable] = i;
      each_statement(equations_[i], [&](const Stmt& one) {
        if (const auto* assign = std::get_if<Assign>(&one.node))
          writers_[assign->span].emplace_back(
              i, assign->subscripts.empty()
                     ? std::nullopt
                     : selected_positions(assign->variable->type.shape, assign->subscripts));
      });
    }
  }

  [[nodiscard]] std::vector<Need> needs_of(std::size_t statement) const {
    std::vector<Need> needs;
    for (Access& read : reads_of({&equations_[statement], 1})) {
      if (lets_.contains(read.variable)) needs.push_back({lets_.at(read.variable), nullptr, 0});
      if (read.variable->role != Variable::Role::slope) continue;
      if (!read.elements) {
        read.elements.emplace(read.variable->type.size());
        std::iota(read.elements->begin(), read.elements->end(), 0);
      }
      const State* state = states_.at(read.variable);
      for (const std::int64_t element : *read.elements) {
        if (state->is_algebraic[element]) {
          needs.push_back({statement, state, element});
          continue;
        }
        for (const auto& [writer, elements] : writers_.at(state->equations[element])) {
          if (!elements || std::ranges::binary_search(*elements, element))
            needs.push_back({writer, state, element});
        }
      }
    }
    return needs;
  }

 private:
  const Block& equations_;
  std::unordered_map<const Variable*, const State*> states_;  ///< by their slopes
  std::unordered_map<const Variable*, std::size_t> lets_;
  /// For each equation, the statements that hold a copy of it, with the elements that it gives if they are
  /// known.
  std::map<Span, std::vector<std::pair<std::size_t, std::optional<std::vector<std::int64_t>>>>> writers_;
};

void report_cycle(const EquationGraph::Need& need, const Block& equations, Reporter& report) {
  const std::string name = element_name(*need.state->value, need.element);
  const Span span = need.state->equations[need.element];
  if (need.state->is_algebraic[need.element]) {
    // A bare name has the span of its declaration, so an equation's own is better.
    const auto* equation = std::get_if<Assign>(&equations[need.statement].node);
    report.error(equation != nullptr ? equation->span : own_values(equations[need.statement]).front()->span,
                 "index", fmt::format("this needs `{0}'`, but `{0}` has no equation of its own", name),
                 "equations and constraints may read only the derivatives that equations give");
  } else if (std::holds_alternative<Assign>(equations[need.statement].node)) {
    report.error(span, "cycle", fmt::format("the equation of `{0}` needs `{0}'` itself", name),
                 "solve for the derivatives, by hand or with `linsolve`, and give each explicitly");
  } else {
    report.error(
        span, "cycle", fmt::format("`{}'` is needed by the same `for` or `if` that gives it", name),
        "name the right-hand side with `let`, or move the equation that reads it to a block of its own");
  }
}

bool reads_slope(const Stmt& statement) {
  return std::ranges::any_of(own_values(statement), [](const Expr* value) { return value->uses.slope; });
}

/// Follows an action's statements in the order that they may run.
class StaleSlopeSearch {
 public:
  StaleSlopeSearch(const std::unordered_set<const Variable*>& read_by_equations, Reporter& report)
      : read_by_equations_(read_by_equations), report_(report) {}

  /// `change` is an assignment that may have changed the slopes before the block. Gives one that may have by
  /// its end.
  const Assign* follow(const Block& block, const Assign* change) {
    for (const Stmt& statement : block) {
      const bool is_loop =
          std::holds_alternative<For>(statement.node) || std::holds_alternative<While>(statement.node);
      // A later turn follows all the assignments of a loop.
      if (is_loop) each_statement(statement, [&](const Stmt& one) { change = after(one, change); });
      if (const auto* branch = std::get_if<If>(&statement.node)) {
        check(statement, change);
        const Assign* in_then = follow(branch->then_block, change);
        const Assign* in_else = follow(branch->else_block, change);
        change = in_then != nullptr ? in_then : in_else;
        continue;
      }
      each_statement(statement, [&](const Stmt& one) { check(one, change); });
      change = after(statement, change);
    }
    return change;
  }

 private:
  [[nodiscard]] const Assign* after(const Stmt& statement, const Assign* change) const {
    const auto* assign = std::get_if<Assign>(&statement.node);
    return assign != nullptr && read_by_equations_.contains(assign->variable) ? assign : change;
  }

  void check(const Stmt& statement, const Assign* change) {
    if (change == nullptr || !reads_slope(statement)) return;
    report_.error(
        change->span, "misplaced",
        fmt::format("this action reads a state's derivative after it sets `{}`, which the equations use",
                    change->variable->name),
        "read it first, as in `let rate = x'`; for its value afterwards, name the right-hand side with the "
        "model's `let`");
  }

  const std::unordered_set<const Variable*>& read_by_equations_;
  Reporter& report_;
};

}  // namespace

// A depth-first search, which keeps the order written wherever it can.
void order_equations(Model& model, Reporter& report) {
  enum class Progress { waiting, open, placed };
  struct Visit {
    EquationGraph::Need need;
    std::vector<EquationGraph::Need> unmet;
  };
  const EquationGraph graph(model);
  std::vector<Progress> progress(model.equations.size());
  std::vector<std::size_t> order;
  std::vector<Visit> path(1);
  for (std::size_t i = progress.size(); i-- > 0;) path[0].unmet.push_back({i, nullptr, 0});
  while (order.size() < progress.size()) {
    if (path.back().unmet.empty()) {
      order.push_back(path.back().need.statement);
      progress[order.back()] = Progress::placed;
      path.pop_back();
      continue;
    }
    EquationGraph::Need need = path.back().unmet.back();
    path.back().unmet.pop_back();
    if (progress[need.statement] == Progress::open) {
      // A `let` needs only earlier ones, so a slope is part of every cycle.
      for (auto visit = path.rbegin(); need.state == nullptr; ++visit) need = visit->need;
      return report_cycle(need, model.equations, report);
    }
    if (progress[need.statement] == Progress::placed) continue;
    progress[need.statement] = Progress::open;
    path.push_back({need, graph.needs_of(need.statement)});
  }
  Block ordered;
  for (const std::size_t i : order) ordered.push_back(std::move(model.equations[i]));
  model.equations = std::move(ordered);
}

void check_slopes_in_actions(const Model& model, Reporter& report) {
  std::unordered_set<const Variable*> read_by_equations;
  for (const Access& read : reads_of(model.equations)) read_by_equations.insert(read.variable);
  for (const Action& action : model.actions)
    StaleSlopeSearch(read_by_equations, report).follow(action.body, nullptr);
}

}  // namespace kernelc::dsl
