#include "compiler/ir/loop_plan.hpp"

#include <algorithm>

#include "compiler/ir/int_range.hpp"
#include "compiler/ir/linear_form.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/timing.hpp"
#include "compiler/ir/work.hpp"

namespace kernelc::ir {
namespace {

/// A solver's own searches have no end but their condition, and are short.
bool is_open_ended(const Function& function, Value loop) {
  return function.constant(function[loop][1]).value_or(Scalar{}).bits == IntRange{}.most;
}

std::optional<double> trip_count(const Function& function, Value loop) {
  const std::optional<Scalar> first = function.constant(function[loop][0]);
  const std::optional<Scalar> end = function.constant(function[loop][1]);
  if (!first || !end || is_open_ended(function, loop)) return std::nullopt;
  return static_cast<double>(end->bits) - static_cast<double>(first->bits);
}

bool holds_any(const Function& function, const Region& region, bool (*is_sought)(Op)) {
  bool is_found = false;
  function.walk(region, [&](Value value) { is_found |= is_sought(function[value].op); });
  return is_found;
}

/// A buffer's position can be clamped to its size, but an array's must have been checked.
bool reads_unchecked_at(const Function& function, const Control& loop,
                        const std::vector<std::int64_t>& increments,
                        const std::unordered_set<Value>& defined) {
  const auto is_arithmetic = [&](Value term) {
    return defined.contains(term) && function[term].op != Op::select;
  };
  bool is_found = false;
  function.walk(loop.body, [&](Value value) {
    const Op op = function[value].op;
    if (op != Op::element && op != Op::input && op != Op::recall) return;
    const LinearForm position = position_of(function, value, is_arithmetic);
    for (std::size_t i = 0; i < increments.size(); ++i)
      is_found |= increments[i] != 0 && position.multiples.contains(loop.parameters[i]);
  });
  return is_found;
}

/// The work of one of a loop's iterations, where `lanes` of them share it.
class SharedWork {
 public:
  SharedWork(const Function& function, Value loop, const LoopDependence& parts, int lanes)
      : function_(function), index_(function.control(loop).index), defined_(parts.defined), lanes_(lanes) {}

  [[nodiscard]] double of(const Region& region) const {
    double total = 0;
    for (const Value value : region.nodes) total += of(value);
    return total;
  }

 private:
  [[nodiscard]] double of(Value value) const {
    const Node& node = function_[value];
    const double work = work_in(function_, {{value}});
    if (is_control(node.op)) {
      const Control& parts = function_.control(value);
      if (is_rare(function_, value)) return of(parts.otherwise);
      if (node.op == Op::branch) return of(parts.body) + of(parts.otherwise);
      // `hoist_loads` will move these. Values are numbered in the order that they are made.
      const auto is_invariant_load = [&](Value inner) {
        return function_[inner].op == Op::load && function_[inner][0] < parts.index;
      };
      Region inside = parts.body;
      std::erase_if(inside.nodes, is_invariant_load);
      return of(inside) * work / std::max(1.0, work_in(function_, parts.body));
    }
    // The lanes take turns at these, and values must be moved out of them and back.
    constexpr double one_by_one = 2;
    const bool divides_ints = node.op == Op::divide && node.type == Type::i64;
    if (divides_ints) return one_by_one * work;
    return is_access(node.op) && is_scattered(value) ? one_by_one : work / lanes_;
  }

  [[nodiscard]] bool is_scattered(Value access) const {
    const std::int64_t widest_stride = function_[access].op == Op::element ? 4 : 1;
    const LinearForm position =
        position_of(function_, access, [&](Value term) { return defined_.contains(term); });
    return std::ranges::any_of(position.multiples, [&](const auto& entry) {
      const auto& [term, factor] = entry;
      if (term == index_) return factor < 0 || factor > widest_stride;
      return defined_.contains(term) && function_[term].op != Op::parameter;
    });
  }

  const Function& function_;
  Value index_;
  const std::unordered_set<Value>& defined_;
  int lanes_;
};

struct PlannedWork {
  double plain = 0;
  double least = 0;
  double expected = 0;

  void add(const PlannedWork& part, double times) {
    plain += times * part.plain;
    least += times * part.least;
    expected += times * part.expected;
  }
};

PlannedWork planned_work(const Function& function, const Region& region, int lanes) {
  // Who gives a kernel an array mostly gives a long one.
  constexpr double elements_of_an_array = 200;
  constexpr double iterations_of_a_while = 8;
  constexpr double steps_of_a_sample = 100;
  PlannedWork total;
  for (const Value value : region.nodes) {
    const Op op = function[value].op;
    if (is_task(function, value)) continue;
    if (!is_control(op)) {
      const double work = work_in(function, {{value}});
      total.add({work, work, work}, 1);
      continue;
    }
    const Control& parts = function.control(value);
    PlannedWork body = is_rare(function, value) ? PlannedWork{} : planned_work(function, parts.body, lanes);
    if (op == Op::branch) {
      const PlannedWork otherwise = planned_work(function, parts.otherwise, lanes);
      total.add(body.plain > otherwise.plain ? body : otherwise, 1);
    } else if (op == Op::steps) {
      total.add(body, steps_of_a_sample);
    } else {
      const std::optional<LoopPlan> plan = plan_loop(function, value, lanes);
      if (plan) body = {body.plain, body.plain * plan->least_cost, body.plain * plan->cost};
      const bool is_sweep = plan || function.constant(parts.body.yields[0]) || parts.is_invariant(0);
      const double guess = is_sweep ? elements_of_an_array : iterations_of_a_while;
      const double most = trip_count(function, value).value_or(guess);
      total.add(body, is_sweep ? most : std::min(most, guess));
    }
  }
  return total;
}

}  // namespace

std::optional<LoopPlan> plan_loop(const Function& function, Value loop, int lanes) {
  if (function[loop].op != Op::loop || is_open_ended(function, loop) ||
      trip_count(function, loop).value_or(lanes) < lanes)
    return std::nullopt;
  const Control& control = function.control(loop);
  LoopPlan plan{{function, loop}};
  const LoopDependence& parts = plan.parts;
  // An inner loop is then the better one to give the lanes. Past an exit, it might not even end.
  if (holds_any(function, parts.exits_early ? control.body : parts.recurrence,
                [](Op op) { return op == Op::loop; }))
    return std::nullopt;

  if (!holds_any(function, parts.recurrence, [](Op op) { return op == Op::store || has_effect(op); }))
    plan.prediction = predict(function, loop);
  if (plan.prediction && reads_unchecked_at(function, control, plan.prediction->increments, parts.defined))
    plan.prediction.reset();
  const SharedWork shared(function, loop, parts, lanes);
  // Values must be taken from their lanes for a recurrence that runs in order.
  const double extraction = parts.recurrence.nodes.empty() && control.parameters.size() == 1 ? 0 : 2;
  const double in_order = work_in(function, parts.recurrence) + extraction;
  const double plain = std::max(1.0, work_in(function, control.body));
  plan.least_cost = plan.cost =
      (shared.of(parts.parallel) + (plan.prediction ? shared.of(parts.recurrence) : in_order)) / plain;
  // One surprise puts the rest of its block in order.
  constexpr double usual_share_in_order = 0.125;
  if (plan.prediction)
    plan.cost += (plan.prediction->accumulates ? 1 : usual_share_in_order) * in_order / plain;
  constexpr double worth_its_code = 0.8;
  if (plan.least_cost > worth_its_code) return std::nullopt;
  return plan;
}

Speedup speedup_from_loops(const Function& function, int lanes) {
  const PlannedWork work = planned_work(function, function.body, lanes);
  return work.plain > 0 ? Speedup{work.plain / work.least, work.plain / work.expected} : Speedup{};
}

}  // namespace kernelc::ir
