#include "compiler/solve/problem/switches.hpp"

#include <algorithm>

#include "compiler/lower/shadowing.hpp"
#include "compiler/solve/problem/loops.hpp"

namespace kernelc::solve {

using namespace ir;

namespace {

bool keeps_affine(const Node& node, const ValueMap<bool>& moves) {
  switch (node.op) {
    case Op::multiply:
    case Op::multiply_add: return !moves[node[0]] || !moves[node[1]];
    case Op::divide: return !moves[node[1]];
    case Op::add:
    case Op::subtract:
    case Op::negate:
    case Op::select:
    case Op::parameter:
    case Op::result:
    case Op::load:
    case Op::store: return true;
    default: return false;
  }
}

/// Whether it may turn NaN or infinite as its operands change. Sums and products only overflow.
bool is_partial(const Node& node, const ValueMap<bool>& changes) {
  if (node.op == Op::divide) return changes[node[1]];
  const bool has_domain =
      node.op == Op::sqrt || node.op == Op::maths || node.op == Op::element || node.op == Op::table;
  return has_domain &&
         std::ranges::any_of(node.operands(), [&](Value operand) -> bool { return changes[operand]; });
}

}  // namespace

ValueMap<bool> dependents_on_time(const lower::Routine& equations, const Dataflow& flow) {
  const Function& function = equations.function();
  return flow.dependents([&](Value value) { return equations.reads_argument(value, 0); },
                         [&](Value value) {
                           const Node& node = function[value];
                           return node.op == Op::discontinuity || node.op == Op::past ||
                                  node.type == Type::boolean || node.type == Type::i64;
                         });
}

Switches::Switches(const lower::Routine& equations, const lower::Discontinuities& marks, Policy policy,
                   std::optional<std::size_t> slope_argument)
    : equations_(equations), slope_argument_(slope_argument) {
  if (marks.event_functions.empty()) return;
  const Function& function = equations.function();
  const Dataflow flow(function);
  const ValueMap<bool> moves = flow.smooth_dependents([&](Value value) { return reads_point(value); });
  const ValueMap<bool> is_curved = flow.smooth_dependents([&](Value value) {
    return reads_state(value) || (moves[value] && !keeps_affine(function[value], moves));
  });

  const ValueMap<bool> feels_state = flow.smooth_dependents([&](Value value) { return reads_state(value); });

  const ValueMap<bool> feels_time = dependents_on_time(equations, flow);
  const LoopNesting loops(function, flow);
  std::size_t function_of_group = 0;
  for (const auto& [event_function, span, is_in_condition] : marks.event_functions) {
    const Value discontinuity = function[event_function][0];
    const Value argument = function[discontinuity][1];
    const bool is_kink = function[discontinuity].immediate != 0;
    const bool joins_group = policy == Policy::groups_all || loops.is_in_loop[discontinuity];
    // The guard deals with a kink. But one in time is cheaper to land on.
    if (!moves[argument] || event_functions_.contains(event_function) ||
        (is_kink && (is_curved[argument] || joins_group)))
      continue;
    if (policy == Policy::locates_conditions && !is_in_condition && (is_curved[argument] || joins_group)) {
      if (marks.jumps.contains(discontinuity) && !unlocated_jump_) unlocated_jump_ = span;
      continue;
    }
    has_curve_in_time_ |= feels_time[argument] && (is_curved[argument] || joins_group);
    if (loops.is_iterate[discontinuity]) {
      has_one_in_iteration_ = true;
      continue;
    }
    has_one_of_state_ |= feels_state[argument];
    if (joins_group && marks.equalities.contains(discontinuity)) grouped_equalities_.insert(discontinuity);
    if (!is_curved[argument]) straight_lines_.insert(event_function);
    has_one_in_fixed_loop_ |= joins_group && !loops.is_in_open_loop[discontinuity];
    if (joins_group && group_) {
      switches_[discontinuity] = *group_;
      event_functions_[event_function] = function_of_group;
      continue;
    }
    if (joins_group) std::tie(group_, function_of_group) = std::pair(count(), event_function_count());
    const auto [known, is_new] = switches_.try_emplace(discontinuity, count());
    if (is_new) kinds_.push_back(joins_group || is_curved[argument] ? Kind::located : Kind::timed);
    if (!joins_group && marks.equalities.contains(discontinuity)) equalities_.insert(known->second);
    event_functions_[event_function] = event_function_count();
    switch_of_function_.push_back(known->second);
  }
  find_what_needs_reference(flow);
  find_guards(flow, moves);
  find_changing_conditions(flow);
  find_triggers(flow);
}

bool Switches::reads_state(Value value) const {
  return equations_.reads_argument(value, 1) ||
         (slope_argument_ && equations_.reads_argument(value, *slope_argument_));
}

void Switches::find_what_needs_reference(const Dataflow& flow) {
  if (!group_) return;
  needs_reference_ = flow.dependents([&](Value value) { return reads_point(value); },
                                     [&](Value value) {
                                       return switches_.contains(value) ||
                                              equations_.function()[value].op == Op::event_function;
                                     });
  for (const std::size_t argument : {std::size_t{1}, slope_argument_.value_or(1)}) {
    if (const auto& stored = equations_.argument(argument).stored)
      needs_reference_[flow.value_of(stored->buffer)] = true;
  }
}

std::vector<std::size_t> Switches::located_in_first_result() const {
  const Dataflow flow(equations_.function());
  const ValueMap<bool> reaches = flow.sources_of(values_of(flow, equations_.result(0)), {flow.size(), true});
  std::vector<std::size_t> functions;
  for (const auto& [node, function] : event_functions_) {
    const std::size_t which = switch_of(function);
    if (which != group_ && !is_timed(which) && reaches[equations_.function()[node][0]])
      functions.push_back(function);
  }
  return functions;
}

std::vector<bool> Switches::reach_first_result() const {
  const Dataflow flow(equations_.function());
  const ValueMap<bool> reaches = flow.sources_of(values_of(flow, equations_.result(0)), {flow.size(), true});
  std::vector<bool> all(count());
  for (const auto& [discontinuity, which] : switches_) all[which] = all[which] || reaches[discontinuity];
  return all;
}

std::vector<bool> Switches::jumps_in_first_result() const {
  const ValueMap<bool> jumps =
      Dataflow(equations_.function()).dependents([&](Value value) { return switches_.contains(value); });
  std::vector<bool> all;
  for (const Value element : equations_.result(0).elements) all.push_back(jumps[element]);
  return all;
}

void Switches::find_triggers(const Dataflow& flow) {
  const Function& function = equations_.function();
  const ValueMap<int> uses = flow.count_uses();
  is_trigger_.resize(count());
  for (const Value result : function.body.nodes) {
    const Node& node = function[result];
    if (node.op != Op::outcome || node.type != Type::boolean || !switches_.contains(node[0])) continue;
    const std::size_t which = switches_.at(node[0]);
    is_trigger_[which] = !is_timed(which) && which != group_ &&
                         uses[result] == std::ranges::count(function.body.yields, result);
  }
}

void Switches::find_changing_conditions(const Dataflow& flow) {
  const Function& function = equations_.function();
  const ValueMap<bool> changes = flow.dependents(
      [&](Value value) { return reads_point(value); },
      [&](Value value) { return switches_.contains(value) && !guards_domain(switches_.at(value)); });
  conditions_may_change_ = std::ranges::any_of(function.body.yields, [&](Value result) {
    return function[result].type == Type::boolean && function[result].op != Op::event_function &&
           changes[result];
  });
}

// A switch guards a domain if it reaches a partial operation, or chooses among the results of one.
void Switches::find_guards(const Dataflow& flow, const ValueMap<bool>& moves) {
  const Function& function = equations_.function();
  const ValueMap<int> uses = flow.count_uses();
  const ValueMap<bool> changes =
      flow.dependents([&](Value value) -> bool { return moves[value] || switches_.contains(value); });
  Values pending;
  const ValueMap<bool> may_lack_value = flow.dependents([&](Value value) {
    if (uses[value] == 0 || !is_partial(function[value], changes)) return false;
    pending.push_back(value);
    return true;
  });
  // Faults are ints, which pass through no partial operation.
  for (const Value result : function.body.yields) {
    if (function[result].type == Type::i64 && changes[result]) pending.push_back(result);
  }
  may_block_ = count() > 0 && !pending.empty();
  function.walk(function.body, [&](Value value) {
    const Node& node = function[value];
    if (node.op != Op::select && node.op != Op::branch) return;
    bool chooses = false;
    function.each_read(value, [&](Value read) { chooses |= read != node[0] && may_lack_value[read]; });
    if (chooses) pending.push_back(node[0]);
  });

  const ValueMap<bool> reaches = flow.sources_of(pending, {flow.size(), true});
  guards_domain_.resize(count());
  for (const auto& [discontinuity, which] : switches_) {
    // No step goes past the end of such an epoch, and thawing it would cost each stage a search.
    const bool is_timed_epoch = is_timed(which) && function[function[discontinuity][0]].op == Op::epoch;
    guards_domain_[which] = guards_domain_[which] || (reaches[discontinuity] && !is_timed_epoch);
  }
}

std::map<std::size_t, Value> Switches::nodes() const {
  std::map<std::size_t, Value> all;
  for (const auto& [discontinuity, which] : switches_) {
    if (which != group_) all[which] = discontinuity;
  }
  return all;
}

SwitchSetting Switches::all_thawed(Builder& build) const {
  SwitchSetting setting{Values(count()), Values(count(), build.boolean(true))};
  for (const auto& [discontinuity, which] : switches_)
    setting.frozen[which] = build.constant(equations_.function()[discontinuity].type, {});
  return setting;
}

/// Its tallies are the lists of a `SwitchReading`, and last the bool that keeps event functions. A shadow is
/// a value at the point of reference.
class Switches::Copier : public lower::Shadowing {
 public:
  Copier(const Switches& switches, Builder& into, const SwitchSetting& setting,
         const std::vector<lower::Tensor>& arguments, bool keeps_event_functions)
      : Shadowing(switches.equations_, into),
        found_(switches),
        setting_(setting),
        keeps_event_functions_(keeps_event_functions) {
    tallies = setting.frozen;
    for (std::size_t i = 0; i < switches.event_function_count(); ++i)
      tallies.push_back(build.real(arguments[0].type, switches.switch_of(i) == switches.group_ ? far : 1));
    tallies.resize(tallies.size() + switches.event_function_count() + 1, build.boolean(false));
    for (std::size_t i = 0; switches.has_group() && i < 2; ++i)
      define_shadows(switches.equations_.argument(i),
                     {(setting.reference.empty() ? arguments : setting.reference)[i]});
    if (const auto slope = switches.slope_argument_; slope && switches.has_group())
      define_shadows(switches.equations_.argument(*slope),
                     {setting.reference.empty() ? arguments[*slope] : setting.reference[2]});
  }

  [[nodiscard]] SwitchReading reading() const {
    const auto values = tallies.begin() + std::ssize(setting_.frozen);
    const auto are_crossed = values + std::ssize(found_.switch_of_function_);
    return {{tallies.begin(), values}, {values, are_crossed}, {are_crossed, tallies.end() - 1}};
  }
  [[nodiscard]] Value keeper() const { return tallies.back(); }

 private:
  static constexpr double far = 1e30;

  [[nodiscard]] std::size_t width(Value old) const override {
    return found_.has_group() && found_.needs_reference_[old] ? 1 : 0;
  }

  Values widen(Value copy, Values shadows, std::size_t count) override {
    shadows.resize(count, copy);
    return shadows;
  }

  Values make_shadows(Value old, const Node& node, Value /*copy*/) override {
    Node at_reference = node;
    for (std::size_t i = 0; i < node.operands().size(); ++i)
      at_reference.slots.at(i) = shadows(source[old][i], 1)[0];
    return {build.add(at_reference)};
  }

  Value rewrite(Value old, const Node& node) override {
    if (node.op == Op::discontinuity && found_.switches_.contains(old)) {
      const std::size_t which = found_.switches_.at(old);
      if (which == found_.group_) return shadows(source[old][0], 1)[0];
      tallies[which] = node[0];
      return setting_.frozen[which];
    }
    if (node.op == Op::outcome && found_.switches_.contains(source[old][0])) {
      const Value discontinuity = source[old][0];
      const Term frozen(build, node[0]);
      Term thawed(build, translate(source[discontinuity][0]));
      // Sides that have crossed since the point of reference have met.
      if (found_.grouped_equalities_.contains(discontinuity))
        thawed = select(is_finite(frozen) || thawed.is(frozen), thawed, 0);
      return build.select(setting_.is_thawed[found_.switches_.at(discontinuity)], thawed, frozen);
    }
    if (node.op == Op::event_function && found_.event_functions_.contains(old))
      take_event_function(old, node);
    if (node.op != Op::discontinuity && node.op != Op::outcome && node.op != Op::event_function)
      return Shadowing::rewrite(old, node);
    set_shadows(old, shadows(source[old][0]));
    return node[0];
  }

  void take_event_function(Value old, const Node& node) {
    const std::size_t which = found_.event_functions_.at(old);
    const bool is_of_group = found_.switch_of(which) == found_.group_;
    Value& least = tallies[found_.count() + which];
    Value& is_crossed = tallies[found_.count() + found_.event_function_count() + which];
    const Term value(build, node[1]);
    // One that rests on its root would hide the others from the search.
    const Term leads = (value > 0 || Term(build, node[2])) && value < Term(build, least);
    least = is_of_group ? select(leads, value, Term(build, least)) : value;
    is_crossed = is_of_group ? build(Op::bit_or, is_crossed, node[2]) : node[2];
    if (!keeps_event_functions_ || found_.straight_lines_.contains(old)) return;
    const Value watched = setting_.rests.empty()
                              ? node[1]
                              : build.select(setting_.rests[found_.switch_of(which)], value.like(1), value);
    const Value kept =
        build.access(Op::event_function, Type::boolean, std::int64_t{is_of_group}, node[0], watched, node[2]);
    tallies.back() = build(Op::bit_or, keeper(), kept);
  }

  const Switches& found_;
  const SwitchSetting& setting_;
  bool keeps_event_functions_;
};

std::vector<lower::Tensor> Switches::call(Builder& build, const std::vector<lower::Tensor>& arguments,
                                          const SwitchSetting& setting, SwitchReading& reading) const {
  Copier copier(*this, build, setting, arguments, false);
  std::vector<lower::Tensor> results = equations_.call(copier, arguments);
  reading = copier.reading();
  return results;
}

std::vector<lower::Tensor> Switches::call_with_event_functions(Builder& build,
                                                               const std::vector<lower::Tensor>& arguments,
                                                               const SwitchSetting& setting) const {
  Copier copier(*this, build, setting, arguments, true);
  const lower::Tensor first = equations_.call(copier, arguments)[0];
  return {first, {Type::boolean, {}, {copier.keeper()}}};
}

}  // namespace kernelc::solve
