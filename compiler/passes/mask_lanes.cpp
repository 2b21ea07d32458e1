#include <algorithm>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/uniformity.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

// Every lane holds a real sample on entry: a launch mode fills spare lanes with copies. So the mask starts
// out full, and only a sample's own branches and loops narrow it.
class Masker : public Rewriter {
 public:
  explicit Masker(const Function& function)
      : Rewriter(function), varying_(find_varying(function, flow)), mask_(build.boolean(true)) {}

 private:
  Value both(Value a, Value b) { return build(Op::bit_and, a, b); }

  template <class Build>
  Values under(Value mask, Build body) {
    const Value outer = std::exchange(mask_, mask);
    Values values = body();
    mask_ = outer;
    return values;
  }

  Values blend(Value mask, Values chosen, const Values& otherwise) {
    for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = build.select(mask, chosen[i], otherwise[i]);
    return chosen;
  }

  void note_unchanged_outside_mask(const Values& values, const Values& earlier) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (build[values[i]].op == Op::result && values[i] != earlier[i]) outside_mask_[values[i]] = earlier[i];
    }
  }

  /// What a loop's lanes carry on. A value that only masked code has changed needs no blend.
  Values blend_carried(Value lanes, Values next, const Values& carried) {
    for (std::size_t i = 0; i < next.size(); ++i) {
      Value idle = next[i];
      while (outside_mask_.contains(idle)) idle = outside_mask_.at(idle);
      if (idle != carried[i]) next[i] = build.select(lanes, next[i], carried[i]);
    }
    return next;
  }

  Value rewrite(Value old, const Node& node) override {
    Node masked = node;
    if (node.op == Op::store || node.op == Op::output) masked.slots[2] = both(mask_, node[2]);
    // A lane that has left a loop holds an index that was never checked.
    if ((node.op == Op::store || node.op == Op::load || node.op == Op::table) && varying_[source[old][0]]) {
      masked.slots[0] = build.select(mask_, node[0], build.integer(0));
    }
    if (node.op == Op::element && indices_run_on_) {
      const Value position = build(Op::add, build(Op::add, node[0], node[1]), node[2]);
      const Value zero = build.integer(0);
      if (std::ranges::any_of(source[old].operands(),
                              [&](Value operand) -> bool { return varying_[operand]; }))
        masked.slots = {build.select(mask_, position, zero), zero, zero};
    }
    return build.add(masked);
  }

  Values rewrite_branch(Value old) override {
    if (!varying_[old]) return Rewriter::rewrite_branch(old);
    const Control& parts = source.control(old);
    const Value condition = translate(source[old][0]);
    // Runs an arm if a lane takes it. `merge` joins its yields with `rest`, which stands alone otherwise.
    const auto guarded = [&](const Region& arm, Value taken, const Values& rest, bool merge) {
      if (arm.nodes.empty()) return merge ? blend(taken, copy_region(arm, old), rest) : copy_region(arm, old);
      const Value lanes = both(mask_, taken);
      const auto run = [&] {
        const Values yields = copy_region(arm, old);
        return merge ? blend(lanes, yields, rest) : yields;
      };
      Values results =
          build.branch(build(Op::any, lanes), [&] { return under(lanes, run); }, [&] { return rest; });
      if (merge) note_unchanged_outside_mask(results, rest);
      return results;
    };
    Values unset;
    for (const std::size_t i : live_positions(old))
      unset.push_back(build.constant(source[parts.results[i]].type, {}));
    const Value opposite = build(Op::logical_not, condition);
    if (parts.body.nodes.empty())
      return guarded(parts.otherwise, opposite, guarded(parts.body, condition, unset, false), true);
    return guarded(parts.body, condition, guarded(parts.otherwise, opposite, unset, false), true);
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
    const auto turn = [&](Value shared_index, const Values& all) {
      const Value lanes = all[1];
      const Value index = shares_index ? shared_index : all[2];
      const Values carried(all.begin() + 3, all.end());
      const Values next = under(lanes, [&] { return copy_turn(old, index, carried); });
      return with_masks(both(lanes, next[0]), build(Op::add, index, build.integer(1)),
                        blend_carried(lanes, next, carried));
    };
    const Values own = initial_values(old);
    const Values initial = with_masks(both(mask_, own[0]), first, own);
    const bool outer_run_on = std::exchange(indices_run_on_, indices_run_on_ || !shares_index);
    const Values results = build.loop(shares_index ? first : build.integer(0),
                                      shares_end ? end : build.integer(IntRange{}.most), initial, turn);
    indices_run_on_ = outer_run_on;
    return {results.begin() + 3, results.end()};
  }

  ValueMap<bool> varying_;
  Value mask_;
  /// What the result of a masked branch equals, on the lanes that were not running when it was reached.
  std::unordered_map<Value, Value> outside_mask_;
  /// Inside a loop where each lane has its own index, which passes its end while other lanes go on.
  bool indices_run_on_ = false;
};

}  // namespace

Function mask_lanes(const Function& function) { return Masker(function).run(); }

}  // namespace kernelc::passes
