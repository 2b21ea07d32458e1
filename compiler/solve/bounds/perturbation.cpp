#include "compiler/solve/bounds/perturbation.hpp"

#include "compiler/ir/slopes.hpp"
#include "compiler/lower/shadowing.hpp"

namespace kernelc::solve {
namespace {

/// Copies the equations, with a small change of each value as its shadow.
class Perturbation : public lower::Shadowing {
 public:
  /// With `adds_rounding`, the changes are bounds, to which each operation adds its own error.
  Perturbation(const lower::Routine& routine, ir::Builder& into, bool adds_rounding)
      : Shadowing(routine, into),
        moves_(flow.smooth_dependents([&](Value value) {
          return routine.reads_argument(value, 0) || routine.reads_argument(value, 1);
        })),
        adds_rounding_(adds_rounding) {
    for (const Tensor* tensor : {&routine.argument(1), &routine.result(0)}) {
      if (tensor->stored) moves_[flow.value_of(tensor->stored->buffer)] = true;
    }
  }

  Tensor change_of(const Tensor& result) { return shadow_of(result, 0, 1); }

 private:
  [[nodiscard]] std::size_t width(Value old) const override { return moves_[old] ? 1 : 0; }

  Values widen(Value copy, Values changes, std::size_t count) override {
    changes.resize(count, count > 0 ? build.like(copy, 0) : Value::none);
    return changes;
  }

  Values make_shadows(Value old, const ir::Node& node, Value copy) override {
    const Term value(build, copy);
    const auto passed_on = [&](const ir::Tangents& tangents) {
      return chain_rule(build, node, copy, tangents, {}).value_or(value.like(0));
    };
    ir::Tangents all;
    for (std::size_t i = 0; i < node.operands().size(); ++i) {
      const Values inherited = shadows(source[old][i]);
      if (!inherited.empty()) all.at(i) = Term(build, inherited[0]);
    }
    if (!adds_rounding_) return {passed_on(all)};
    Term error = abs(value.with(Op::isolate)) * value.epsilon();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all.at(i)) continue;
      ir::Tangents one;
      one.at(i) = all.at(i);
      error = error + abs(passed_on(one));
    }
    return {error};
  }

  ir::ValueMap<bool> moves_;
  bool adds_rounding_;
};

/// A routine of (t, y).
lower::Routine capture_slope(Workspace& work, const std::vector<Tensor>& point) {
  return {work.lowering, point, [&](const std::vector<Tensor>& arguments) {
            return std::vector{
                work.ode.read_one_side(arguments[0].elements[0], arguments[1], work.ode.setting).slope};
          }};
}

/// Whether the node takes in its operand at that position with a coefficient that does not vary.
bool takes_linearly(const ir::Node& node, int position, const ir::ValueMap<bool>& varies) {
  switch (node.op) {
    case Op::negate:
    case Op::add:
    case Op::subtract:
    case Op::isolate: return true;
    case Op::multiply:
    case Op::fma:
    case Op::multiply_add: return !(varies[node[0]] && varies[node[1]]);
    case Op::divide: return position == 0;
    case Op::select:
    case Op::store: return position > 0;
    default: return false;
  }
}

Tensor perturb_slope(Workspace& work, Term t, const Tensor& y, Term of_t, const Tensor& of_y,
                     bool adds_rounding) {
  const std::vector<Tensor> point = {work.tensors.scalar(t.with(Op::isolate)), work.isolated(y)};
  const lower::Routine slope = capture_slope(work, point);
  Perturbation perturbation(slope, work.build, adds_rounding);
  perturbation.define_shadows(slope.argument(0), {work.tensors.scalar(of_t)});
  perturbation.define_shadows(slope.argument(1), {of_y});
  slope.call(perturbation, point);
  return perturbation.change_of(slope.result(0));
}

}  // namespace

Tensor rounding_error_of_slope(Workspace& work, Term t, const Tensor& y) {
  const auto last_place = [&](Term value) { return abs(value.with(Op::isolate)) * t.epsilon(); };
  const Tensor of_y = work.tensors.generate(y.type, y.shape,
                                            [&](Value i) -> Value { return last_place(work.element(y, i)); });
  return perturb_slope(work, t, y, last_place(t), of_y, true);
}

Tensor error_of_slope(Workspace& work, Term t, const Tensor& y, const Tensor& errors) {
  return perturb_slope(work, t, y, abs(t.with(Op::isolate)) * t.epsilon(), errors, true);
}

bool has_constant_jacobian(Workspace& work, const Tensor& example) {
  const lower::Routine slope = capture_slope(work, {work.tensors.scalar(work.t0), example});
  const ir::Dataflow flow(slope.function());
  const auto reads = [&](Value value, std::size_t argument) { return slope.reads_argument(value, argument); };
  const ir::ValueMap<bool> of_state = flow.dependents([&](Value value) { return reads(value, 1); });
  const ir::ValueMap<bool> varies =
      flow.dependents([&](Value value) { return reads(value, 0) || reads(value, 1); });
  const ir::ValueMap<bool> on_the_way = flow.sources_of(lower::values_of(flow, slope.result(0)), of_state);
  for (std::size_t i = 0; i < flow.size(); ++i) {
    const auto value = static_cast<Value>(i);
    if (on_the_way[value] && of_state[value] && !is_linear_in(slope.function(), flow, value, varies))
      return false;
  }
  return true;
}

bool is_linear_in(const ir::Function& function, const ir::Dataflow& flow, Value value,
                  const ir::ValueMap<bool>& varies) {
  return std::ranges::all_of(flow.inputs_of(value), [&](const ir::Edge& edge) {
    return !varies[edge.from] || edge.kind == ir::Edge::Kind::copy ||
           (edge.kind == ir::Edge::Kind::operand && takes_linearly(function[value], edge.position, varies));
  });
}

Tensor jacobian_times(Workspace& work, Term t, const Tensor& y, const Tensor& vector) {
  // A shadow lies where its value does, in registers or in a buffer.
  const Tensor like_y = work.tensors.generate(y.type, y.shape, work.tensors.elements(vector));
  return perturb_slope(work, t, y, t.like(0), like_y, false);
}

}  // namespace kernelc::solve
