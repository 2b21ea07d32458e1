#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/ir/activity.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/slopes.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;
using Direction = std::int64_t;

/// Replaces the derivatives that are of no other derivative. A value's tangent is made right after it, and
/// goes through the same branches, loops and buffers.
class Differentiator : public Rewriter {
 public:
  template <class... Into>
  Differentiator(const Function& function, const TangentUse& use, std::optional<Reversal> reversal,
                 Into&... into)
      : Rewriter(function, into...),
        use_(use),
        reversal_(reversal),
        follows_derivative_(
            flow.smooth_dependents([&](Value value) { return source[value].op == Op::derivative; })),
        activity_(find_activity()),
        tangents_(source.map(TangentList{})) {}

  bool leaves_derivatives = false;

 private:
  struct Carried {
    std::size_t position;
    Direction direction;
  };

  /// In ascending order of direction.
  using TangentList = std::vector<std::pair<Direction, Value>>;

  Activity find_activity() {
    std::set<Direction> wanted;
    if (reversal_ && reversal_->probe) wanted.insert(*reversal_->probe);
    Direction all_below = 0;
    source.walk(source.body, [&](Value value) {
      const Node& node = source[value];
      if (node.op != Op::derivative || uses[value] == 0) return;
      if (follows_derivative_[node[0]]) {
        leaves_derivatives = true;
      } else if (node[1] != Value::none) {
        all_below = std::max(all_below, node.immediate);
      } else {
        wanted.insert(node.immediate);
      }
    });
    return {source, flow,
            [&](Direction direction) { return direction < all_below || wanted.contains(direction); }};
  }

  std::optional<Term> tangent(Value old, Direction direction) {
    const TangentList& list = tangents_[old];
    const auto found = std::ranges::lower_bound(list, direction, {}, &TangentList::value_type::first);
    if (found == list.end() || found->first != direction) return std::nullopt;
    return Term(build, found->second);
  }

  void set_tangent(Value old, Direction direction, Value slope) {
    TangentList& list = tangents_[old];
    const auto place = std::ranges::lower_bound(list, direction, {}, &TangentList::value_type::first);
    if (place != list.end() && place->first == direction) {
      place->second = slope;
    } else {
      list.emplace(place, direction, slope);
    }
  }

  Value derivative(Value of, const Node& node) {
    if (node[1] == Value::none) return tangent_or_zero(of, node.immediate);
    Value chosen = build.real(node.type, 0);
    for (const auto& [direction, slope] : tangents_[of])
      chosen = build.select(build(Op::equal, node[1], build.integer(direction)), slope, chosen);
    return chosen;
  }

  Value tangent_or_zero(Value old, Direction direction) {
    const std::optional<Term> found = tangent(old, direction);
    return found ? Value{*found} : build.real(source[old].type, 0);
  }

  BufferId tangent_buffer(BufferId old, Direction direction) {
    const auto [buffer, is_new] = buffers_.try_emplace({old, direction});
    if (is_new) buffer->second = build.add_buffer(source.buffers[old]);
    return buffer->second;
  }

  Value rewrite(Value old, const Node& node) override {
    const Node& original = source[old];
    if (node.op == Op::derivative && !follows_derivative_[original[0]]) return derivative(original[0], node);
    const bool is_mark = node.op == Op::vary || node.op == Op::hold || node.op == Op::slope_from;
    const Value value =
        is_mark && !leaves_derivatives && !reversal_ ? node[0] : build.add(held_if_still(old, node));
    build.origin.part = Origin::Part::derivative;
    if (extends_sum(old, node, value)) return value;
    const bool is_store = node.op == Op::store;
    for (const Direction direction :
         activity_.directions(is_store ? flow.value_of(original.immediate) : old)) {
      if (is_store) {
        build.access(Op::store, Type::none, tangent_buffer(original.immediate, direction), node[0],
                     tangent_or_zero(original[1], direction), node[2]);
      } else if (const std::optional<Term> slope = tangent_of(original, node, value, direction)) {
        set_tangent(old, direction, *slope);
      }
    }
    return value;
  }

  /// Where a slope is infinite, a tangent that stands still adds nothing. An adjoint cannot tell, and the
  /// parts of an infinite one would not cancel, as in `sqrt(t - lag)` at a switch that moves with `lag`.
  Node held_if_still(Value old, Node node) {
    if (!reversal_ || !reversal_->probe || !can_be_singular(source, source[old])) return node;
    for (std::size_t i = 0; i < node.operands().size(); ++i) {
      if (const std::optional<Term> slope = tangent(source[old][i], *reversal_->probe))
        node.slots.at(i) = build.select(slope->with(Op::isolate).is(0), build(Op::hold, node[i]), node[i]);
    }
    return node;
  }

  /// A long sum takes over the tangents of its partial sum. Copies would take time as the square of its
  /// terms.
  bool extends_sum(Value old, const Node& node, Value value) {
    if (node.op != Op::add && node.op != Op::subtract) return false;
    const Node& original = source[old];
    const bool is_second =
        node.op == Op::add && tangents_[original[1]].size() > tangents_[original[0]].size();
    const Value partial = original[is_second ? 1 : 0];
    if (uses[partial] != 1) return false;
    TangentList changed;
    for (const auto& [direction, slope] : tangents_[original[is_second ? 0 : 1]])
      changed.emplace_back(direction, *tangent_of(original, node, value, direction));
    tangents_[old] = std::exchange(tangents_[partial], {});
    for (const auto& [direction, slope] : changed) set_tangent(old, direction, slope);
    return true;
  }

  std::optional<Term> tangent_of(const Node& original, const Node& node, Value value, Direction direction) {
    if (node.op == Op::load)
      return Term(build, build.load(tangent_buffer(original.immediate, direction), node[0]));
    if (node.op == Op::vary)
      return node.immediate == direction ? Term(build, node[1]) : tangent(original[0], direction);
    if (node.op == Op::slope_from) return tangent(original[1], direction);
    if (node.op == Op::wrt) return tangent(original[0], direction);
    Tangents operands;
    for (std::size_t i = 0; i < original.operands().size(); ++i)
      operands.at(i) = tangent(original[i], direction);
    TangentUse use = use_;
    use.is_nested |= leaves_derivatives;
    use.direction = direction;
    return chain_rule(build, node, value, operands, use);
  }

  [[nodiscard]] std::vector<Carried> carried_tangents(Value control) const {
    std::vector<Carried> carried;
    for (const std::size_t position : live_positions(control)) {
      for (const Direction direction : activity_.directions(source.control(control).results[position]))
        carried.push_back({position, direction});
    }
    return carried;
  }

  Values with_tangents(Values values, const Values& old, const std::vector<Carried>& carried) {
    for (const auto& [position, direction] : carried)
      values.push_back(tangent_or_zero(old[position], direction));
    return values;
  }

  /// Takes the tangents off the end of `values`, as those of `old`.
  Values without_tangents(Values values, const Values& old, const std::vector<Carried>& carried) {
    for (std::size_t i = carried.size(); i-- > 0; values.pop_back())
      set_tangent(old[carried[i].position], carried[i].direction, values.back());
    return values;
  }

  Values rewrite_branch(Value old) override {
    const Control& parts = source.control(old);
    const std::vector<Carried> carried = carried_tangents(old);
    const auto arm = [&](const Region& region) {
      return with_tangents(copy_region(region, old), region.yields, carried);
    };
    return without_tangents(
        build.branch(
            translate(source[old][0]), [&] { return arm(parts.body); }, [&] { return arm(parts.otherwise); }),
        parts.results, carried);
  }

  Values rewrite_loop(Value old) override {
    const Control& parts = source.control(old);
    for (std::size_t i = 0; i < parts.initial.size(); ++i) {
      if (parts.is_invariant(i))
        tangents_[parts.parameters[i]] = tangents_[parts.results[i]] = tangents_[parts.initial[i]];
    }
    const std::vector<Carried> carried = carried_tangents(old);
    const Values initial = with_tangents(initial_values(old), parts.initial, carried);
    const auto iteration = [&](Value index, const Values& all) {
      return with_tangents(copy_iteration(old, index, without_tangents(all, parts.parameters, carried)),
                           parts.body.yields, carried);
    };
    return without_tangents(repeat_as(old, initial, iteration), parts.results, carried);
  }

  TangentUse use_;
  std::optional<Reversal> reversal_;
  ValueMap<bool> follows_derivative_;
  Activity activity_;
  ValueMap<TangentList> tangents_;
  std::map<std::pair<BufferId, Direction>, BufferId> buffers_;
};

bool has_nested_derivatives(const Function& function) {
  const auto is_derivative = [&](Value value) { return function[value].op == Op::derivative; };
  const ValueMap<bool> follows_derivative = Dataflow(function).smooth_dependents(is_derivative);
  bool is_nested = false;
  function.walk(function.body, [&](Value value) {
    is_nested |= is_derivative(value) && follows_derivative[function[value][0]];
  });
  return is_nested;
}

// Inputs that `diff` is by are marked outside every region, if small. A solver marks only in what it
// captures.
bool varies_an_input(const Builder& build) {
  for (std::size_t i = 0; i < build.function().nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    if (build[value].op == Op::vary && build.depth_of({&value, 1}) == 0) return true;
  }
  return false;
}

/// How many directions a loop should run over, or 0 if each is better off with its own code.
Direction directions_for_loop(const Function& function) {
  constexpr Direction fewest = 8;
  constexpr std::int64_t most_copied_tangents = 40'000;
  Direction directions = 0;
  bool is_in_loop = false;
  function.walk(function.body, [&](Value value) {
    const Node& node = function[value];
    if (node.op != Op::derivative) return;
    is_in_loop |= node[1] != Value::none;
    directions = std::max(directions, node.immediate + (node[1] != Value::none ? 0 : 1));
  });
  if (is_in_loop) return directions;
  if (directions < fewest) return 0;
  const Activity activity(function, Dataflow(function),
                          [&](Direction direction) { return direction < directions; });
  std::int64_t values = 0;
  std::int64_t tangents = 0;
  function.walk(function.body, [&](Value value) {
    values += activity.is_active(value) ? 1 : 0;
    tangents += activity.count(value);
  });
  // The loop also works out the tangents that are 0.
  return tangents > most_copied_tangents && 2 * tangents > values * directions ? directions : 0;
}

Function differentiate_from_inside(const Function& function,
                                   const std::optional<Reversal>& reversal = std::nullopt) {
  const bool is_nested = reversal && reversal->is_nested;
  Differentiator innermost(
      function, {.takes_limits = true, .is_nested = is_nested, .is_for_gradient = reversal && !is_nested},
      reversal);
  Function result = innermost.run();
  return innermost.leaves_derivatives ? differentiate_from_inside(result, reversal) : std::move(result);
}

}  // namespace

Values splice_differentiated(const Function& captured, Builder& into, bool is_jacobian) {
  const std::size_t count = captured.body.yields.size();
  const bool has_diff = varies_an_input(into);
  const TangentUse use{.takes_limits = is_jacobian || has_diff, .is_jacobian = is_jacobian};
  if (!has_diff) return Differentiator(captured, use, std::nullopt, into).splice(count);
  const Function resolved = into.capture(false, [&] { return splice_with_limits(captured, into); });
  return Differentiator(resolved, use, std::nullopt, into).splice(count);
}

Function differentiate(const Function& function) {
  const bool is_nested = has_nested_derivatives(function);
  const Function resolved = resolve_limits(function, is_nested);
  const Direction directions = is_nested ? 0 : directions_for_loop(resolved);
  return directions > 0 ? differentiate_in_loops(resolved, directions) : differentiate_from_inside(resolved);
}

Function differentiate_before(const Function& function, const Reversal& reversal) {
  const bool is_nested = reversal.is_nested || has_nested_derivatives(function);
  return differentiate_from_inside(resolve_limits(function, is_nested), reversal);
}

}  // namespace kernelc::passes
