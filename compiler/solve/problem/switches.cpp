#include "compiler/solve/problem/switches.hpp"

#include <algorithm>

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

Switches::Switches(const lower::Routine& equations, const lower::Discontinuities& marks)
    : equations_(equations) {
  if (marks.event_functions.empty()) return;
  const Function& function = equations.function();
  const Dataflow flow(function);
  const ValueMap<bool> moves = flow.smooth_dependents(
      [&](Value value) { return equations.reads_argument(value, 0) || equations.reads_argument(value, 1); });
  const ValueMap<bool> is_curved = flow.smooth_dependents([&](Value value) {
    return equations.reads_argument(value, 1) || (moves[value] && !keeps_affine(function[value], moves));
  });

  const ValueMap<bool> feels_state =
      flow.smooth_dependents([&](Value value) { return equations.reads_argument(value, 1); });

  ValueMap<bool> is_in_loop = function.map(false);
  ValueMap<bool> is_in_open_loop = function.map(false);
  function.walk(function.body, [&](Value value) {
    if (function[value].op != Op::loop) return;
    const Control& loop = function.control(value);
    const bool is_open = !function.constant(function[value][0]) || !function.constant(function[value][1]);
    function.walk(loop.body, [&](Value inner) {
      is_in_loop[inner] = true;
      is_in_open_loop[inner] = is_in_open_loop[inner] || is_open;
    });
  });

  for (const auto& [event_function, span] : marks.event_functions) {
    const Value discontinuity = function[event_function][0];
    const Value argument = function[discontinuity][1];
    const bool is_kink = function[discontinuity].immediate != 0;
    // Error control copes with a kink. But one in time may be the tip of a brief pulse, and is cheap to land
    // on.
    if (!moves[argument] || event_functions_.contains(event_function) ||
        (is_kink && (is_curved[argument] || is_in_loop[discontinuity])))
      continue;
    if (!is_kink && std::ranges::count(jumps_, span) == 0) jumps_.push_back(span);
    if (is_in_loop[discontinuity]) {
      if (std::ranges::count(in_loops_, span) == 0) in_loops_.push_back(span);
      has_one_in_fixed_loop_ |= !is_in_open_loop[discontinuity];
      continue;
    }
    const auto [known, is_new] = switches_.try_emplace(discontinuity, count());
    const Kind located = feels_state[argument] ? Kind::of_state : Kind::curved_in_time;
    if (is_new) kinds_.push_back(is_curved[argument] ? located : Kind::timed);
    if (marks.equalities.contains(discontinuity)) equalities_.insert(known->second);
    event_functions_[event_function] = event_function_count();
    switch_of_function_.push_back(known->second);
  }
  find_guards(flow, moves);
  find_changing_conditions(flow);
  find_triggers(flow);
}

void Switches::find_triggers(const Dataflow& flow) {
  const Function& function = equations_.function();
  const ValueMap<int> uses = flow.count_uses();
  is_trigger_.resize(count());
  for (const Value result : function.body.nodes) {
    const Node& node = function[result];
    if (node.op != Op::outcome || node.type != Type::boolean || !switches_.contains(node[0])) continue;
    const std::size_t which = switches_.at(node[0]);
    is_trigger_[which] = !is_timed(which) && uses[result] == std::ranges::count(function.body.yields, result);
  }
}

void Switches::find_changing_conditions(const Dataflow& flow) {
  const Function& function = equations_.function();
  const ValueMap<bool> changes = flow.dependents(
      [&](Value value) { return equations_.reads_argument(value, 0) || equations_.reads_argument(value, 1); },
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

  ValueMap<bool> reaches(flow.size(), false);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (reaches[value]) continue;
    reaches[value] = true;
    for (const Edge& edge : flow.inputs_of(value)) pending.push_back(edge.from);
  }
  guards_domain_.resize(count());
  for (const auto& [discontinuity, which] : switches_) guards_domain_[which] = reaches[discontinuity];
}

SwitchSetting Switches::all_thawed(Builder& build) const {
  SwitchSetting setting{Values(count()), Values(count(), build.boolean(true))};
  for (const auto& [discontinuity, which] : switches_)
    setting.frozen[which] = build.constant(equations_.function()[discontinuity].type, {});
  return setting;
}

class Switches::Copier : public Rewriter {
 public:
  Copier(const Switches& switches, Builder& into, const SwitchSetting& setting, SwitchReading& reading)
      : Rewriter(switches.equations_.function(), into),
        found_(switches),
        setting_(setting),
        reading_(reading) {}

 private:
  Value rewrite(Value old, const Node& node) override {
    if (node.op == Op::discontinuity && found_.switches_.contains(old)) {
      reading_.outcomes[found_.switches_.at(old)] = node[0];
      return setting_.frozen[found_.switches_.at(old)];
    }
    if (node.op == Op::outcome && found_.switches_.contains(source[old][0])) {
      const Value discontinuity = source[old][0];
      return build.select(setting_.is_thawed[found_.switches_.at(discontinuity)],
                          translate(source[discontinuity][0]), node[0]);
    }
    if (node.op == Op::event_function && found_.event_functions_.contains(old)) {
      reading_.values[found_.event_functions_.at(old)] = node[1];
      reading_.are_crossed[found_.event_functions_.at(old)] = node[2];
    }
    return node.op == Op::discontinuity || node.op == Op::outcome || node.op == Op::event_function
               ? node[0]
               : build.add(node);
  }

  // What the arms read of their switches is carried out of the branch with its results.
  Values rewrite_branch(Value old) override {
    const std::array lists = {&reading_.outcomes, &reading_.values, &reading_.are_crossed};
    const SwitchReading before = reading_;
    const auto arm = [&](const Region& region) {
      reading_ = before;
      Values yields = copy_region(region, old);
      for (const Values* list : lists) yields.insert(yields.end(), list->begin(), list->end());
      return yields;
    };
    const Control& parts = source.control(old);
    Values results = build.branch(
        translate(source[old][0]), [&] { return arm(parts.body); }, [&] { return arm(parts.otherwise); });
    auto next = results.begin() + std::ssize(live_positions(old));
    for (Values* list : lists) {
      for (Value& value : *list) value = *next++;
    }
    return results;
  }

  const Switches& found_;
  const SwitchSetting& setting_;
  SwitchReading& reading_;
};

std::vector<lower::Tensor> Switches::call(Builder& build, const std::vector<lower::Tensor>& arguments,
                                          const SwitchSetting& setting, SwitchReading& reading) const {
  reading = {setting.frozen, Values(event_function_count(), build.real(arguments[0].type, 1)),
             Values(event_function_count(), build.boolean(false))};
  Copier copier(*this, build, setting, reading);
  return equations_.call(copier, arguments);
}

}  // namespace kernelc::solve
