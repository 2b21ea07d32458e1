#include "compiler/solve/switches.hpp"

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

}  // namespace

Switches::Switches(const lower::Routine& equations, const lower::Edges& edges) : equations_(equations) {
  if (edges.margins.empty() && edges.equalities.empty()) return;
  const Function& function = equations.function();
  const Dataflow flow(function);
  const ValueMap<bool> moves = flow.smooth_dependents(
      [&](Value value) { return equations.reads_argument(value, 0) || equations.reads_argument(value, 1); });
  for (const auto& [a, b, span] : edges.equalities) {
    if ((moves[a] || moves[b]) && std::ranges::count(fleeting_, span) == 0) fleeting_.push_back(span);
  }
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

  for (const auto& [margin, span] : edges.margins) {
    const Value edge = function[margin][0];
    const Value argument = function[edge][1];
    const bool is_kink = function[edge].immediate != 0;
    // Error control copes with a kink. But one in time may be the tip of a brief pulse, and is cheap to land
    // on.
    if (!moves[argument] || margins_.contains(margin) ||
        (is_kink && (is_curved[argument] || is_in_loop[edge])))
      continue;
    if (!is_kink && std::ranges::count(jumps_, span) == 0) jumps_.push_back(span);
    if (is_in_loop[edge]) {
      if (std::ranges::count(in_loops_, span) == 0) in_loops_.push_back(span);
      has_one_in_fixed_loop_ |= !is_in_open_loop[edge];
      continue;
    }
    const auto [known, is_new] = switches_.try_emplace(edge, count());
    if (is_new) {
      is_timed_.push_back(!is_curved[argument]);
      is_curved_in_time_.push_back(is_curved[argument] && !feels_state[argument]);
    }
    margins_[margin] = margin_count();
    switch_of_margin_.push_back(known->second);
  }
}

bool Switches::has_one_curved_in_time() const { return std::ranges::count(is_curved_in_time_, true) > 0; }

SwitchSetting Switches::all_thawed(Builder& build) const {
  SwitchSetting setting{Values(count()), build.boolean(true), build.boolean(true)};
  for (const auto& [edge, which] : switches_)
    setting.frozen[which] = build.constant(equations_.function()[edge].type, {});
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
    if (node.op == Op::edge && found_.switches_.contains(old)) {
      reading_.outcomes[found_.switches_.at(old)] = node[0];
      return setting_.frozen[found_.switches_.at(old)];
    }
    if (node.op == Op::edge_outcome && found_.switches_.contains(source[old][0])) {
      const Value edge = source[old][0];
      const Value thaws =
          found_.is_timed(found_.switches_.at(edge)) ? setting_.thaws_timed : setting_.thaws_located;
      return build.select(thaws, translate(source[edge][0]), node[0]);
    }
    if (node.op == Op::margin && found_.margins_.contains(old)) {
      reading_.distances[found_.margins_.at(old)] = node[1];
      reading_.are_crossed[found_.margins_.at(old)] = node[2];
    }
    return node.op == Op::edge || node.op == Op::edge_outcome || node.op == Op::margin ? node[0]
                                                                                       : build.add(node);
  }

  // What the arms read of their switches is carried out of the branch with its results.
  Values rewrite_branch(Value old) override {
    const std::array lists = {&reading_.outcomes, &reading_.distances, &reading_.are_crossed};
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
  reading = {setting.frozen, Values(margin_count(), build.real(arguments[0].type, 1)),
             Values(margin_count(), build.boolean(false))};
  Copier copier(*this, build, setting, reading);
  return equations_.call(copier, arguments);
}

}  // namespace kernelc::solve
