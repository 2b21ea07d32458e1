#include "compiler/print/strip_plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/timing.hpp"
#include "compiler/print/strip_cuts.hpp"

namespace kernelc::print {
namespace {

using namespace ir;
using Pieces = std::vector<StripPlan::Piece>;

/// Goes through the step in the order that it is printed.
class Planner {
 public:
  Planner(const Function& function, const Phases& phases, const ValueMap<bool>& varying)
      : function_(function),
        steps_(function.control(phases.steps)),
        varying_(varying),
        is_from_start_(function.map(false)),
        reads_left_(function.map(0)) {
    for (const Value value : phases.repeated.nodes) is_from_start_[value] = true;
    for (const Value value : phases.kept) {
      is_from_start_[value] = true;
      plan_.homes[value] = value;
    }
    for (const Value value : steps_.parameters) plan_.homes[value] = value;
    for (const Value value : steps_.body.nodes)
      function.each_read_within(value, [&](Value read) { ++reads_left_[read]; });
    for (const Value value : steps_.body.yields) ++reads_left_[value];
  }

  StripPlan run() {
    plan_.pieces = plan_region(steps_.body, {steps_.parameters.begin(), steps_.parameters.end()});
    return std::move(plan_);
  }

 private:
  using Home = StripPlan::Home;
  using Strip = StripPlan::Strip;

  [[nodiscard]] bool is_fork(Value value) const {
    constexpr double least_cycles = 10;
    return function_[value].op == Op::branch && is_from_start_[function_[value][0]] &&
           timing_of(function_, value).to_issue >= least_cycles;
  }

  /// Leaves the region's yields at the `targets`.
  Pieces plan_region(const Region& region, const std::vector<Home>& targets) {
    std::vector<StripPlan::Copy> owed;
    for (std::size_t i = 0; i < targets.size(); ++i) owed.push_back({targets[i], region.yields[i]});

    Pieces pieces;
    for (std::span rest(region.nodes);; rest = rest.subspan(1)) {
      const auto length = static_cast<std::size_t>(
          std::ranges::find_if(rest, [&](Value value) { return is_fork(value); }) - rest.begin());
      std::vector<Values> strips = cut_into_strips(function_, rest.first(length), reads_left_);
      rest = rest.subspan(length);
      if (rest.empty() && strips.empty()) strips.emplace_back();
      for (const Values& nodes : strips)
        pieces.emplace_back(plan_strip(nodes, owed, rest.empty() && &nodes == &strips.back()));
      if (rest.empty()) return pieces;
      pieces.emplace_back(plan_fork(rest.front()));
    }
  }

  StripPlan::Fork plan_fork(Value branch) {
    const Control& control = function_.control(branch);
    std::vector<Home> targets;
    for (const Value result : control.results) targets.push_back(plan_.homes[result] = take_slot(result));
    --reads_left_[function_[branch][0]];
    Pieces body = plan_region(control.body, targets);
    return {function_[branch][0], std::move(body), plan_region(control.otherwise, targets)};
  }

  Strip plan_strip(const Values& nodes, std::vector<StripPlan::Copy>& owed, bool is_last) {
    std::set<Value> recalled;
    const auto read = [&](Value value) {
      --reads_left_[value];
      if (plan_.homes.contains(value)) recalled.insert(value);
    };
    for (const Value value : nodes) function_.each_read_within(value, read);
    Strip strip{.nodes = nodes};
    if (is_last) strip.copies = std::exchange(owed, {});
    for (const StripPlan::Copy& copy : strip.copies) read(copy.value);
    strip.recalled = {recalled.begin(), recalled.end()};

    for (const Value node : nodes) {
      for (const Value value : function_.defined_by(node)) {
        if (reads_left_[value] > 0) give_home(value, recalled, owed);
      }
    }
    for (const Value value : recalled) {
      const auto* slot = std::get_if<std::size_t>(&plan_.homes[value]);
      if (slot != nullptr && reads_left_[value] == 0 && owners_[*slot] == value) owners_[*slot] = Value::none;
    }
    return strip;
  }

  // A yield goes straight to its target if nothing needs what lies there.
  void give_home(Value value, const std::set<Value>& recalled, std::vector<StripPlan::Copy>& owed) {
    const auto direct = std::ranges::find_if(owed, [&](const StripPlan::Copy& copy) {
      const auto* field = std::get_if<Value>(&copy.to);
      return copy.value == value && varying_[value] &&
             (field == nullptr || (reads_left_[*field] == 0 && !recalled.contains(*field)));
    });
    if (direct == owed.end()) {
      plan_.homes[value] = take_slot(value);
      return;
    }
    plan_.homes[value] = direct->to;
    --reads_left_[value];
    owed.erase(direct);
  }

  std::size_t take_slot(Value value) {
    const auto fits = [&](std::size_t slot) {
      const Value model = plan_.slots[slot];
      return owners_[slot] == Value::none && function_[model].type == function_[value].type &&
             varying_[model] == varying_[value];
    };
    std::size_t slot = 0;
    while (slot < owners_.size() && !fits(slot)) ++slot;
    if (slot == owners_.size()) {
      plan_.slots.push_back(value);
      owners_.emplace_back();
    }
    owners_[slot] = value;
    return slot;
  }

  const Function& function_;
  const Control& steps_;
  const ValueMap<bool>& varying_;
  ValueMap<bool> is_from_start_;
  ValueMap<int> reads_left_;
  /// What each slot holds now.
  Values owners_;
  StripPlan plan_;
};

}  // namespace

StripPlan plan_strips(const Function& function, const Phases& phases, const ValueMap<bool>& varying) {
  return Planner(function, phases, varying).run();
}

}  // namespace kernelc::print
