#include "compiler/print/strip_plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/timing.hpp"
#include "compiler/print/detours.hpp"

namespace kernelc::print {
namespace {

using namespace ir;
using Pieces = std::vector<StripPlan::Piece>;

/// Goes through the step in the order that it is printed.
class Planner {
 public:
  Planner(const Function& function, const Phases& phases, const ValueMap<bool>& varying,
          std::optional<StripLimits> limits)
      : function_(function),
        steps_(function.control(phases.steps)),
        varying_(varying),
        limits_(limits),
        detours_(find_detours(function, phases)),
        is_from_start_(function.map(false)),
        reads_left_(function.map(0)) {
    for (const Value value : phases.repeated.nodes) is_from_start_[value] = true;
    for (const Value value : phases.kept) {
      is_from_start_[value] = true;
      plan_.homes[value] = value;
    }
    for (const Value value : steps_.parameters) settle(value, value);
    for (const Value value : steps_.body.nodes) {
      if (!detours_.contains(value)) {
        function.each_read_within(value, [&](Value read) { ++reads_left_[read]; });
        continue;
      }
      for (const Value read : detours_.at(value).reads) ++reads_left_[read];
      const Control& detour = function.control(value);
      for (std::size_t i = 0; i < detour.results.size(); ++i)
        replaced_by_[detour.otherwise.yields[i]] = detour.results[i];
    }
    for (const Value value : steps_.body.yields) ++reads_left_[value];
  }

  StripPlan run() {
    plan_.pieces = plan_region(steps_.body, {steps_.parameters.begin(), steps_.parameters.end()});
    return std::move(plan_);
  }

 private:
  using Home = StripPlan::Home;
  using Copy = StripPlan::Copy;
  using Strip = StripPlan::Strip;

  [[nodiscard]] bool is_fork(Value value) const {
    constexpr double least_cycles = 10;
    return limits_ && function_[value].op == Op::branch && is_from_start_[function_[value][0]] &&
           timing_of(function_, value).to_issue >= least_cycles;
  }

  /// Leaves the region's yields at the `targets`.
  Pieces plan_region(const Region& region, const std::vector<Home>& targets) {
    std::vector<Copy> owed;
    for (std::size_t i = 0; i < targets.size(); ++i) owed.push_back({targets[i], region.yields[i]});

    Pieces pieces;
    const auto ends_run = [&](Value value) { return is_fork(value) || detours_.contains(value); };
    for (std::span rest(region.nodes);; rest = rest.subspan(1)) {
      const std::span run(rest.begin(), std::ranges::find_if(rest, ends_run));
      std::vector<Values> strips;
      if (limits_) strips = cut_into_strips(function_, run, reads_left_, *limits_);
      rest = rest.subspan(run.size());
      if (strips.empty() && (rest.empty() || !run.empty())) strips.emplace_back(run.begin(), run.end());
      for (const Values& nodes : strips) {
        Strip strip = plan_strip(nodes, owed, rest.empty() && &nodes == &strips.back());
        if (!nodes.empty() || !strip.copies.empty()) pieces.emplace_back(std::move(strip));
      }
      if (rest.empty()) return pieces;
      if (is_fork(rest.front())) {
        pieces.emplace_back(plan_fork(rest.front()));
      } else {
        plan_detour(rest.front(), pieces);
      }
    }
  }

  StripPlan::Fork plan_fork(Value branch) {
    const Control& control = function_.control(branch);
    std::vector<Home> targets;
    for (const Value result : control.results) targets.push_back(settle(result, free_slot(result)));
    --reads_left_[function_[branch][0]];
    Pieces body = plan_region(control.body, targets);
    return {function_[branch][0], std::move(body), plan_region(control.otherwise, targets)};
  }

  void plan_detour(Value branch, Pieces& pieces) {
    const Control& control = function_.control(branch);
    std::set<Value> recalled;
    const DetourCode& code = detours_.at(branch);
    for (const Value value : code.reads) read(value, recalled);
    StripPlan::Detour detour{function_[branch][0], {recalled.begin(), recalled.end()}, code.nodes};
    for (std::size_t i = 0; i < control.results.size(); ++i) {
      const Value result = control.results[i];
      const Value replaced = control.otherwise.yields[i];
      const bool is_in_place =
          is_settled(replaced) && reads_left_[replaced] == 0 && is_alike(replaced, result);
      const Home home = settle(result, is_in_place ? plan_.homes[replaced] : free_slot(result));
      detour.copies.push_back({home, control.body.yields[i]});
      if (!is_in_place) append({home, replaced}, pieces);
    }
    vacate(recalled);
    pieces.emplace_back(std::move(detour));
  }

  /// Adds a copy to the last strip, so that it needs none of its own.
  void append(const Copy& copy, Pieces& pieces) const {
    if (pieces.empty() || !std::holds_alternative<Strip>(pieces.back())) pieces.emplace_back(Strip{});
    Strip& strip = std::get<Strip>(pieces.back());
    const bool is_at_hand = std::ranges::count(strip.recalled, copy.value) > 0 ||
                            std::ranges::any_of(strip.nodes, [&](Value node) {
                              return std::ranges::count(function_.defined_by(node), copy.value) > 0;
                            });
    if (plan_.homes.contains(copy.value) && !is_at_hand) strip.recalled.push_back(copy.value);
    strip.copies.push_back(copy);
  }

  Strip plan_strip(const Values& nodes, std::vector<Copy>& owed, bool is_last) {
    std::set<Value> recalled;
    for (const Value value : nodes)
      function_.each_read_within(value, [&](Value used) { read(used, recalled); });
    Strip strip{.nodes = nodes};
    for (const Copy& copy : std::exchange(owed, {})) {
      if (!is_last && !is_due(copy)) {
        owed.push_back(copy);
      } else if (plan_.homes.contains(copy.value) && plan_.homes[copy.value] == copy.to) {
        --reads_left_[copy.value];
      } else {
        read(copy.value, recalled);
        strip.copies.push_back(copy);
      }
    }
    strip.recalled = {recalled.begin(), recalled.end()};

    // A value that waits for the strip's end to go home may be spilled meanwhile.
    std::multiset<Value> read_later;
    for (const Value node : nodes)
      function_.each_read_within(node, [&](Value used) { read_later.insert(used); });
    for (const Copy& copy : strip.copies) read_later.insert(copy.value);
    for (const Value node : nodes) {
      function_.each_read_within(node, [&](Value used) { read_later.erase(read_later.find(used)); });
      for (const Value value : function_.defined_by(node)) {
        if (reads_left_[value] > 0) give_home(value, read_later, owed, strip);
      }
    }
    vacate(recalled);
    return strip;
  }

  /// Whether a yield waits in a slot for a field that is now free. No other yield is owed to that field.
  [[nodiscard]] bool is_due(const Copy& copy) const {
    return std::holds_alternative<Value>(copy.to) && is_settled(copy.value) &&
           std::holds_alternative<std::size_t>(plan_.homes.at(copy.value)) &&
           reads_left_[occupants_.at(copy.to)] == 0;
  }

  // A yield goes straight to its target, if nothing later needs what lies there. So does a value that
  // becomes a yield when no detour is taken.
  void give_home(Value value, const std::multiset<Value>& read_later, const std::vector<Copy>& owed,
                 Strip& strip) {
    Value yield = value;
    while (replaced_by_.contains(yield)) yield = replaced_by_.at(yield);
    const auto direct = std::ranges::find_if(owed, [&](const Copy& copy) {
      if ((copy.value != value && copy.value != yield) || !varying_[value]) return false;
      return std::holds_alternative<std::size_t>(copy.to) || reads_left_[occupants_[copy.to]] == 0;
    });
    if (direct == owed.end()) {
      settle(value, free_slot(value));
      strip.stored.insert(value);
    } else if (std::holds_alternative<std::size_t>(direct->to)) {
      // The slot stays that of the fork's result.
      plan_.homes[value] = direct->to;
      strip.stored.insert(value);
    } else {
      const bool is_still_read = read_later.contains(occupants_[direct->to]);
      settle(value, direct->to);
      if (is_still_read) {
        strip.copies.push_back({direct->to, value});
      } else {
        strip.stored.insert(value);
      }
    }
  }

  void read(Value value, std::set<Value>& recalled) {
    --reads_left_[value];
    if (plan_.homes.contains(value)) recalled.insert(value);
  }

  Home settle(Value value, Home home) {
    occupants_[home] = value;
    return plan_.homes[value] = home;
  }

  /// Whether it has a home that it may leave to another value.
  [[nodiscard]] bool is_settled(Value value) const {
    const auto home = plan_.homes.find(value);
    return home != plan_.homes.end() && occupants_.contains(home->second) &&
           occupants_.at(home->second) == value;
  }

  void vacate(const std::set<Value>& recalled) {
    for (const Value value : recalled) {
      if (reads_left_[value] == 0 && is_settled(value) &&
          std::holds_alternative<std::size_t>(plan_.homes[value]))
        occupants_.erase(plan_.homes[value]);
    }
  }

  [[nodiscard]] bool is_alike(Value a, Value b) const {
    return function_[a].type == function_[b].type && varying_[a] == varying_[b];
  }

  Home free_slot(Value value) {
    std::size_t slot = 0;
    while (slot < plan_.slots.size() && (!is_alike(plan_.slots[slot], value) || occupants_.contains(slot)))
      ++slot;
    if (slot == plan_.slots.size()) plan_.slots.push_back(value);
    return slot;
  }

  const Function& function_;
  const Control& steps_;
  const ValueMap<bool>& varying_;
  std::optional<StripLimits> limits_;
  std::map<Value, DetourCode> detours_;
  ValueMap<bool> is_from_start_;
  ValueMap<int> reads_left_;
  /// The result of a detour, for the value that it is when the detour is not taken.
  std::map<Value, Value> replaced_by_;
  /// What each slot and each field of the loop holds now.
  std::map<Home, Value> occupants_;
  StripPlan plan_;
};

}  // namespace

StripPlan plan_strips(const Function& function, const Phases& phases, const ValueMap<bool>& varying,
                      std::optional<StripLimits> limits) {
  return Planner(function, phases, varying, limits).run();
}

}  // namespace kernelc::print
