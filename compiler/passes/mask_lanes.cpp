#include <algorithm>
#include <set>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/timing.hpp"
#include "compiler/ir/uniformity.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

/// The stores that need no mask: every access to their buffer lies in the region of their own mask, so no
/// other lane reads it. One at an index of each lane's own keeps its mask, since an idle lane's index is
/// unchecked.
ValueMap<bool> find_private_stores(const Function& function, const ValueMap<bool>& varying) {
  std::vector<int> accesses(function.buffers.size());
  const auto count = [&](const Region& region, int step) {
    function.walk(region, [&](Value value) {
      const Node& node = function[value];
      if (node.op == Op::load || node.op == Op::store) accesses[node.immediate] += step;
    });
  };
  ValueMap<bool> is_private = function.map(false);
  count(function.body, 1);
  // Outer controls come first, so the innermost mask has the last word.
  function.walk(function.body, [&](Value control) {
    if (!is_control(function[control].op) || function[control].op == Op::steps || !varying[control]) return;
    for (const Region* masked : {&function.control(control).body, &function.control(control).otherwise}) {
      // This leaves the accesses from outside the region.
      count(*masked, -1);
      function.walk(*masked, [&](Value value) {
        const Node& node = function[value];
        if (node.op == Op::store)
          is_private[value] = (accesses[node.immediate] == 0 || function.buffers[node.immediate].is_tape) &&
                              !varying[node[0]];
      });
      count(*masked, 1);
    }
  });
  return is_private;
}

// Every lane holds a real sample on entry, since a launch mode fills spare lanes with copies, or else a real
// iteration. So the mask starts out full, and only the program's own branches and loops narrow it.
class Masker : public Rewriter {
 public:
  Masker(const Function& function, Vectorisation vectorisation)
      : Rewriter(function),
        lanes_share_buffers_(vectorisation == Vectorisation::within_sample),
        varying_(find_varying(function, flow, vectorisation)),
        is_private_(lanes_share_buffers_ ? function.map(false) : find_private_stores(function, varying_)),
        is_stale_(flow.dependents([&](Value value) { return source[value].op == Op::stale; },
                                  [&](Value value) { return source[value].type != Type::i64; })),
        mask_(build.boolean(true)) {}

 private:
  Value both(Value a, Value b) { return build(Op::bit_and, a, b); }

  [[nodiscard]] Value next_value() const { return static_cast<Value>(build.function().nodes.size()); }

  template <class Build>
  Values under(Value mask, Build body) {
    const Value outer = std::exchange(mask_, mask);
    const Value outer_first = std::exchange(first_under_mask_, next_value());
    Values values = body();
    mask_ = outer;
    first_under_mask_ = outer_first;
    return values;
  }

  /// Lanes outside the mask keep `earlier`. They have it already if only narrower masks have changed it
  /// since.
  Value blend(Value fresh, Value earlier) {
    Value idle = fresh;
    while (idle != earlier && idle >= first_under_mask_ && outside_mask_.contains(idle))
      idle = outside_mask_.at(idle);
    return idle == earlier ? fresh : build.select(mask_, fresh, earlier);
  }

  [[nodiscard]] bool is_in_bounds(const Node& access) const {
    const IntRange range = build.range(access[0]);
    return (access.op == Op::table || lanes_share_buffers_) && !indices_run_on_ && range.least >= 0 &&
           range.most < build.function().buffers[access.immediate].size;
  }

  Value rewrite(Value old, const Node& node) override {
    if (node.op == Op::stale) return node[0];
    Node masked = node;
    if (node.op == Op::lane_max && varying_[source[old][0]])
      masked.slots[0] = build.select(mask_, node[0], build.integer(0));
    if ((node.op == Op::store && !is_private_[old]) || node.op == Op::output)
      masked.slots[2] = both(mask_, node[2]);
    // A lane that has left a loop holds an index that was never checked.
    if ((node.op == Op::store || node.op == Op::load || node.op == Op::table) && varying_[source[old][0]] &&
        !is_in_bounds(node)) {
      masked.slots[0] = build.select(mask_, node[0], build.integer(0));
    }
    const bool may_stray = indices_run_on_ || std::ranges::any_of(source[old].operands(), [&](Value operand) {
                             return is_stale_[operand] && varying_[operand];
                           });
    if (node.op == Op::recall && may_stray) masked.slots[0] = build.select(mask_, node[0], build.integer(0));
    if (node.op == Op::element && may_stray && mask_ != build.boolean(true)) {
      const Value position = build(Op::add, build(Op::add, node[0], node[1]), node[2]);
      const Value zero = build.integer(0);
      if (std::ranges::any_of(source[old].operands(),
                              [&](Value operand) -> bool { return varying_[operand]; }))
        masked.slots = {build.select(mask_, position, zero), zero, zero};
    }
    return build.add(masked);
  }

  /// A result of a branch, as its arms are added one after the other.
  struct Merged {
    std::size_t position;
    Value value = Value::none;
    const Region* owner = nullptr;  ///< the arm whose yield, from outside the branch, it starts as
  };

  Values rewrite_branch(Value old) override {
    if (!varying_[old]) return Rewriter::rewrite_branch(old);
    const Control& parts = source.control(old);
    std::vector<Merged> merged;
    for (const std::size_t position : live_positions(old)) merged.push_back({position});
    for (const Region* arm : {&parts.body, &parts.otherwise}) {
      std::set<Value> made;
      for (const Value node : arm->nodes)
        std::ranges::copy(source.defined_by(node), std::inserter(made, made.end()));
      for (Merged& result : merged) {
        const Value yield = arm->yields[result.position];
        if (!made.contains(yield) && (result.owner == nullptr || !source.constant(yield)))
          result = {result.position, translate(yield), arm};
      }
    }
    const bool is_seldom_taken = is_rare(source, old);
    const Value condition = translate(is_seldom_taken ? source[source[old][0]][0] : source[old][0]);
    add_arm(parts.otherwise, build(Op::logical_not, condition), false, merged);
    add_arm(parts.body, condition, is_seldom_taken, merged);
    Values results;
    for (const Merged& result : merged) results.push_back(result.value);
    return results;
  }

  /// Runs it if a lane takes it.
  void add_arm(const Region& arm, Value taken, bool is_seldom_taken, std::vector<Merged>& merged) {
    const Value lanes = both(mask_, taken);
    const Value first = next_value();
    const auto run = [&] {
      copy_nodes(arm);
      Values values;
      for (const Merged& result : merged) {
        const Value yield = result.owner == &arm ? result.value : translate(arm.yields[result.position]);
        values.push_back(result.value == Value::none ? yield : blend(yield, result.value));
      }
      return values;
    };
    const auto skip = [&] {
      Values values;
      for (const Merged& result : merged) {
        values.push_back(result.value != Value::none
                             ? result.value
                             : build.constant(source[arm.yields[result.position]].type, {}));
      }
      return values;
    };
    const auto run_if_needed = [&] {
      const Value is_needed = build(Op::any, lanes);
      return build.branch(
          is_seldom_taken ? build(Op::rarely, is_needed) : is_needed, [&] { return under(lanes, run); },
          skip);
    };
    const Values values = arm.nodes.empty() ? under(lanes, run) : run_if_needed();
    for (std::size_t i = 0; i < merged.size(); ++i) {
      const Value earlier = std::exchange(merged[i].value, values[i]);
      if (earlier != Value::none && values[i] >= first) outside_mask_[values[i]] = earlier;
    }
  }

  // Carries, before the loop's own values: whether any lane goes on, which do, and their indices.
  Values rewrite_loop(Value old) override {
    if (source[old].op == Op::steps || !varying_[old]) return Rewriter::rewrite_loop(old);
    const Value first = translate(source[old][0]);
    const Value end = translate(source[old][1]);
    const bool shares_index = !varying_[source[old][0]];
    const bool shares_end = shares_index && !varying_[source[old][1]];
    const auto with_masks = [&](Value lanes, Value index, Values carried) {
      if (!shares_end) lanes = both(lanes, build(Op::less, index, end));
      carried.insert(carried.begin(), {build(Op::any, lanes), lanes, index});
      return carried;
    };
    const auto iteration = [&](Value shared_index, const Values& all) {
      const Value lanes = all[1];
      const Value index = shares_index ? shared_index : all[2];
      const Values carried(all.begin() + 3, all.end());
      Value goes_on = Value::none;
      const Values next = under(lanes, [&] {
        Values values = copy_iteration(old, index, carried);
        goes_on = both(lanes, values[0]);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = blend(values[i], carried[i]);
        return values;
      });
      return with_masks(goes_on, build(Op::add, index, build.integer(1)), next);
    };
    const Values own = initial_values(old);
    const Values initial = with_masks(both(mask_, own[0]), first, own);
    const bool outer_run_on = std::exchange(indices_run_on_, indices_run_on_ || !shares_index);
    const Values results = build.loop(shares_index ? first : build.integer(0),
                                      shares_end ? end : build.integer(IntRange{}.most), initial, iteration);
    indices_run_on_ = outer_run_on;
    return {results.begin() + 3, results.end()};
  }

  bool lanes_share_buffers_;
  ValueMap<bool> varying_;
  ValueMap<bool> is_private_;
  ValueMap<bool> is_stale_;
  Value mask_;
  /// This value and all later ones were made under `mask_`, or a narrower one.
  Value first_under_mask_{};
  /// What the result of a masked branch equals, on the lanes that were not running when it was reached.
  std::unordered_map<Value, Value> outside_mask_;
  /// Inside a loop where each lane has its own index, which passes its end while other lanes go on.
  bool indices_run_on_ = false;
};

}  // namespace

Function mask_lanes(const Function& function, Vectorisation vectorisation) {
  return Masker(function, vectorisation).run();
}

}  // namespace kernelc::passes
