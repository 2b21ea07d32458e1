#include <algorithm>
#include <map>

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
  Differentiator(const Function& function, bool takes_limits, Into&... into)
      : Rewriter(function, into...),
        takes_limits_(takes_limits),
        follows_derivative_(smooth_dependents([&](const Node& node) { return node.op == Op::derivative; })) {
    source.walk(source.body, [&](Value value) {
      const Node& node = source[value];
      if (node.op != Op::derivative || uses[value] == 0) return;
      if (follows_derivative_[node[0]]) {
        leaves_derivatives = true;
      } else if (!active_.contains(node.immediate)) {
        active_[node.immediate] = smooth_dependents(
            [&](const Node& mark) { return mark.op == Op::vary && mark.immediate == node.immediate; });
      }
    });
  }

  bool leaves_derivatives = false;

 private:
  struct Carried {
    std::size_t position;
    Direction direction;
  };

  [[nodiscard]] ValueMap<bool> smooth_dependents(const std::function<bool(const Node&)>& is_source) const {
    return flow.smooth_dependents([&](Value value) { return is_source(source[value]); });
  }

  std::optional<Term> tangent(Value old, Direction direction) {
    const auto found = tangents_.find({old, direction});
    return found != tangents_.end() ? std::optional(Term(build, found->second)) : std::nullopt;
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
    if (node.op == Op::derivative && !follows_derivative_[original[0]])
      return tangent_or_zero(original[0], node.immediate);
    const bool is_mark = node.op == Op::vary || node.op == Op::hold || node.op == Op::slope_from;
    const Value value = is_mark && !leaves_derivatives ? node[0] : build.add(node);
    build.origin.part = Origin::Part::derivative;
    for (const auto& [direction, is_active] : active_) {
      if (node.op == Op::store && is_active[flow.value_of(original.immediate)]) {
        build.access(Op::store, Type::none, tangent_buffer(original.immediate, direction), node[0],
                     tangent_or_zero(original[1], direction), node[2]);
      } else if (is_active[old]) {
        if (const std::optional<Term> slope = tangent_of(original, node, value, direction))
          tangents_[{old, direction}] = *slope;
      }
    }
    return value;
  }

  std::optional<Term> tangent_of(const Node& original, const Node& node, Value value, Direction direction) {
    if (node.op == Op::load)
      return Term(build, build.load(tangent_buffer(original.immediate, direction), node[0]));
    if (node.op == Op::vary)
      return node.immediate == direction ? Term(build, node[1]) : tangent(original[0], direction);
    if (node.op == Op::slope_from) return tangent(original[1], direction);
    Tangents operands;
    for (std::size_t i = 0; i < original.operands().size(); ++i)
      operands.at(i) = tangent(original[i], direction);
    return chain_rule(
        build, node, value, operands,
        {.takes_limits = takes_limits_, .is_nested = leaves_derivatives, .direction = direction});
  }

  [[nodiscard]] std::vector<Carried> carried_tangents(Value control) const {
    std::vector<Carried> carried;
    for (const std::size_t position : live_positions(control)) {
      for (const auto& [direction, is_active] : active_) {
        if (is_active[source.control(control).results[position]]) carried.push_back({position, direction});
      }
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
      tangents_[{old[carried[i].position], carried[i].direction}] = values.back();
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
      for (const auto& [direction, is_active] : active_) {
        const std::optional<Term> slope =
            parts.is_invariant(i) ? tangent(parts.initial[i], direction) : std::nullopt;
        if (slope)
          tangents_[{parts.parameters[i], direction}] = tangents_[{parts.results[i], direction}] = *slope;
      }
    }
    const std::vector<Carried> carried = carried_tangents(old);
    const Values initial = with_tangents(initial_values(old), parts.initial, carried);
    const auto iteration = [&](Value index, const Values& all) {
      return with_tangents(copy_iteration(old, index, without_tangents(all, parts.parameters, carried)),
                           parts.body.yields, carried);
    };
    return without_tangents(repeat_as(old, initial, iteration), parts.results, carried);
  }

  bool takes_limits_;
  ValueMap<bool> follows_derivative_;
  /// For each direction, the values and buffers that change along it.
  std::map<Direction, ValueMap<bool>> active_;
  std::map<std::pair<Value, Direction>, Value> tangents_;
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

Function differentiate_from_inside(const Function& function) {
  Differentiator innermost(function, true);
  Function result = innermost.run();
  return innermost.leaves_derivatives ? differentiate_from_inside(result) : std::move(result);
}

}  // namespace

Values splice_differentiated(const Function& captured, Builder& into, bool is_jacobian) {
  const std::size_t count = captured.body.yields.size();
  if (!varies_an_input(into)) return Differentiator(captured, is_jacobian, into).splice(count);
  const Function resolved = into.capture(false, [&] { return splice_with_limits(captured, into); });
  return Differentiator(resolved, true, into).splice(count);
}

Function differentiate(const Function& function) {
  return differentiate_from_inside(resolve_limits(function, has_nested_derivatives(function)));
}

}  // namespace kernelc::passes
