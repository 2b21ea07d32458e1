#include "compiler/solve/bounds/enclosure.hpp"

#include <algorithm>

#include "compiler/ir/slopes.hpp"
#include "compiler/lower/shadowing.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::solve {
namespace {

/// Copies a routine at the end of a step, with the rest of each moving value's arc as its shadows.
class ArcTracer : public lower::Shadowing {
 public:
  /// Without `takes_bounds`, it only looks for a feature that is not resolved.
  ArcTracer(Workspace& work, const lower::Routine& routine, const Features& features, const Point& start,
            const Point& end, bool takes_bounds)
      : Shadowing(routine, work.build),
        work_(work),
        features_(features),
        takes_bounds_(takes_bounds),
        arcs_(work.build, work.held(end.t - start.t)) {
    const auto scalar = [&](Term value) { return work.tensors.scalar(value); };
    const Tensor pace = scalar(start.t.like(1));
    define_shadows(routine.argument(0), {scalar(start.t), pace, pace});
    define_shadows(routine.argument(1), {start.y, start.slope, end.slope});
    tallies = {work.truth(false), work.truth(false)};
    routine.call(*this, {scalar(end.t), end.y});
  }

  /// Whether a root may hide; and without bounds, whether anything may.
  [[nodiscard]] Term has_doubt() const { return work_.term(tallies[doubt]); }
  [[nodiscard]] Term crosses_pole() const { return work_.term(tallies[pole]); }

  Tensor remainders(const Tensor& result) {
    if (!result.stored || width(flow.value_of(result.stored->buffer)) == bounded_width)
      return shadow_of(result, remainder, bounded_width);
    return work_.tensors.generate(result.type, result.shape,
                                  [&](Value) { return build.real(result.type, 0); });
  }
  Tensor ceilings(Tensor result) {
    for (Value& element : result.elements) element = arcs_.range(arc_of(element)).high;
    return result;
  }

 private:
  enum Tally : std::size_t { doubt, pole };
  enum Shadow : std::size_t { first, first_rate, last_rate, low, high, remainder };
  static constexpr std::size_t plain_width = low;
  static constexpr std::size_t bounded_width = remainder + 1;

  [[nodiscard]] std::size_t width(Value old) const override {
    if (!features_.moves(old)) return 0;
    return takes_bounds_ && features_.follows_feature(old) ? bounded_width : plain_width;
  }

  [[nodiscard]] Arc arc_of(Value copy, const Values& parts) const {
    if (parts.empty()) return arcs_.constant(work_.term(copy));
    const auto part = [&](Shadow which) { return work_.term(parts[which]); };
    Arc arc{part(first), work_.term(copy), part(first_rate), part(last_rate)};
    if (parts.size() == bounded_width) arc.bounds = {{part(low), part(high)}, part(remainder)};
    return arc;
  }
  Arc arc_of(Value old) { return arc_of(translate(old), shadows(old)); }

  static Values shadows_of(const Arc& arc) {
    Values parts = {arc.first, arc.first_rate, arc.last_rate};
    if (arc.bounds)
      parts.insert(parts.end(), {arc.bounds->range.low, arc.bounds->range.high, arc.bounds->remainder});
    return parts;
  }

  Values widen(Value copy, Values parts, std::size_t count) override {
    if (count == 0) return {};
    Arc arc = arc_of(copy, parts);
    if (count == bounded_width) arc.bounds = arcs_.bounds(arc);
    parts = shadows_of(arc);
    parts.resize(count);
    return parts;
  }

  Arc differentiate(Value old, const ir::Node& node, Value copy, const ArcArithmetic::Operands& operands) {
    ir::Node at_start = node;
    ir::Tangents first_rates;
    ir::Tangents last_rates;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (shadows(source[old][i]).empty()) continue;
      at_start.slots.at(i) = operands[i].first;
      first_rates.at(i) = operands[i].first_rate;
      last_rates.at(i) = operands[i].last_rate;
    }
    const Term value = work_.term(build.add(at_start));
    const auto rate = [&](const ir::Node& at_end, Value result, const ir::Tangents& rates) {
      return arcs_.doubled_once(chain_rule(build, at_end, result, rates, {}).value_or(value.like(0)));
    };
    return {value, work_.term(copy), rate(at_start, value, first_rates), rate(node, copy, last_rates)};
  }

  Values make_shadows(Value old, const ir::Node& node, Value copy) override {
    ArcArithmetic::Operands operands;
    for (const Value operand : source[old].operands()) operands.push_back(arc_of(operand));
    Arc arc = differentiate(old, node, copy, operands);
    if (width(old) == bounded_width) {
      if (features_.is_feature(old)) arc = arcs_.without_kink(node, operands, arc);
      arc.bounds = features_.is_feature(old)
                       ? arcs_.bound_feature(node, operands, arc, features_.pole_of(old))
                       : arcs_.bound(node, operands, arc);
    }
    if (!features_.is_feature(old) || features_.is_implied(old)) return shadows_of(arc);
    if (!takes_bounds_) {
      const bool is_distance = node.op == Op::sqrt && features_.are_all_poles();
      tallies[doubt] = has_doubt() || (is_distance ? arcs_.is_unresolved_distance(operands[0])
                                                   : arcs_.is_unresolved(node, operands, arc));
    }
    if (node.op == Op::divide && features_.pole_of(old) == Pole::real)
      tallies[pole] = crosses_pole() || have_opposite_signs(operands[1].first.with(Op::isolate),
                                                            operands[1].last.with(Op::isolate));
    return shadows_of(arc);
  }

  Value rewrite(Value old, const ir::Node& node) override {
    if (node.op != Op::event_function) return Shadowing::rewrite(old, node);
    const Arc arc = arc_of(source[old][1]);
    const Term is_crossed = work_.term(node[2]);
    // A remainder far below the function's own change can only move a root a little.
    if (arc.bounds) {
      tallies[doubt] = has_doubt() || (arcs_.range(arc).low <= 0 &&
                                       arc.bounds->remainder >
                                           abs(arc.last - arc.first) * (arc.last.epsilon() * 1e3 + 1e-7));
    }
    // The search follows a cubic, and sees only the least of a group. So any other must stay clear of 0, or
    // fall straight through it.
    const bool is_of_group = node.immediate != 0;
    if (is_of_group || features_.follows_feature(source[old][1]))
      tallies[doubt] = has_doubt() || select(is_crossed, arcs_.may_rise(arc), arcs_.may_dip_below_zero(arc));
    return is_crossed;
  }

  Workspace& work_;
  const Features& features_;
  bool takes_bounds_;
  ArcArithmetic arcs_;
};

/// Small powers become products, which hide nothing.
lower::Routine capture_simplified(Workspace& work, const Tensor& example,
                                  const Enclosure::Function& function) {
  const std::vector<Tensor> examples = {work.tensors.scalar(work.t0), example};
  const lower::Routine written(work.lowering, examples, [&](const std::vector<Tensor>& arguments) {
    return function(work.term(arguments[0].elements[0]), arguments[1]);
  });
  return {work.lowering, examples, [&](const std::vector<Tensor>& arguments) {
            return written.call(*passes::make_simplifier(written.function(), work.build), arguments);
          }};
}

}  // namespace

Enclosure::Enclosure(Workspace& work, const Tensor& example, const Function& function, bool seeks_maxima)
    : work_(work), routine_(capture_simplified(work, example, function)), features_(routine_, seeks_maxima) {}

Enclosure::Glance Enclosure::glance(const Point& start, const Point& end) const {
  if (is_trivial()) return {work_.truth(false), work_.truth(false)};
  const ArcTracer tracer(work_, routine_, features_, start, end, false);
  return {tracer.has_doubt(), tracer.crosses_pole()};
}

Enclosure::Finding Enclosure::examine(const Point& start, const Point& end) const {
  ArcTracer tracer(work_, routine_, features_, start, end, true);
  return {tracer.remainders(routine_.result(0)), tracer.ceilings(routine_.result(0)), tracer.has_doubt(),
          tracer.crosses_pole()};
}

}  // namespace kernelc::solve
