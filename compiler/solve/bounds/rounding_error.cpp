#include "compiler/solve/bounds/rounding_error.hpp"

#include "compiler/ir/slopes.hpp"
#include "compiler/lower/shadowing.hpp"

namespace kernelc::solve {
namespace {

class RunningError : public lower::Shadowing {
 public:
  RunningError(const lower::Routine& routine, ir::Builder& into)
      : Shadowing(routine, into), moves_(flow.smooth_dependents([&](Value value) {
          return routine.reads_argument(value, 0) || routine.reads_argument(value, 1);
        })) {
    for (const Tensor* tensor : {&routine.argument(1), &routine.result(0)}) {
      if (tensor->stored) moves_[flow.value_of(tensor->stored->buffer)] = true;
    }
  }

  Tensor error_of(const Tensor& result) { return shadow_of(result, 0, 1); }

 private:
  [[nodiscard]] std::size_t width(Value old) const override { return moves_[old] ? 1 : 0; }

  Values widen(Value copy, Values errors, std::size_t count) override {
    errors.resize(count, count > 0 ? build.like(copy, 0) : Value::none);
    return errors;
  }

  Values make_shadows(Value old, const ir::Node& node, Value copy) override {
    const Term value(build, copy);
    Term error = abs(value.with(Op::isolate)) * value.epsilon();
    for (std::size_t i = 0; i < node.operands().size(); ++i) {
      const Values inherited = shadows(source[old][i]);
      if (inherited.empty()) continue;
      ir::Tangents tangents;
      tangents.at(i) = Term(build, inherited[0]);
      error = error + abs(chain_rule(build, node, copy, tangents, {}).value_or(value.like(0)));
    }
    return {error};
  }

  ir::ValueMap<bool> moves_;
};

}  // namespace

Tensor rounding_error_of_slope(Workspace& work, Term t, const Tensor& y) {
  const std::vector<Tensor> point = {work.tensors.scalar(t.with(Op::isolate)), work.isolated(y)};
  const lower::Routine slope(work.lowering, point, [&](const std::vector<Tensor>& arguments) {
    return std::vector{
        work.ode.read_one_side(arguments[0].elements[0], arguments[1], work.ode.setting).slope};
  });
  RunningError running(slope, work.build);
  for (std::size_t k = 0; k < point.size(); ++k) {
    const auto last_place = [&](Value i) -> Value { return abs(work.element(point[k], i)) * t.epsilon(); };
    running.define_shadows(slope.argument(k), {work.tensors.generate(y.type, point[k].shape, last_place)});
  }
  slope.call(running, point);
  return running.error_of(slope.result(0));
}

}  // namespace kernelc::solve
