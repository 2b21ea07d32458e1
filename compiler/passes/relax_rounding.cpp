#include <algorithm>
#include <cmath>

#include "compiler/ir/leeway.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class Relaxer : public Rewriter {
 public:
  Relaxer(const Function& function, bool has_fma)
      : Rewriter(function),
        has_fma_(has_fma),
        leeway_(function, flow, uses),
        is_in_steps_(function.map(false)),
        meets_constant_(function.map(false)) {
    const Value steps =
        *std::ranges::find(source.body.nodes, Op::steps, [&](Value value) { return source[value].op; });
    source.walk({{steps}}, [&](Value value) {
      is_in_steps_[value] = true;
      const Node& node = source[value];
      for (std::size_t side = 0; side < 2 && (node.op == Op::add || node.op == Op::subtract); ++side) {
        if (source.constant(node[1 - side])) meets_constant_[node[side]] = true;
      }
      if (!is_control(source[value].op)) return;
      for (const Values* values : {&source.control(value).parameters, &source.control(value).results}) {
        for (const Value inner : *values) is_in_steps_[inner] = true;
      }
    });
  }

 private:
  // `1 - y / capacity` should stay exactly 0 at its equilibrium.
  [[nodiscard]] bool has_steady_divisor(Value quotient) const {
    const Value divisor = source[quotient][1];
    return is_in_steps_[quotient] && !is_in_steps_[divisor] && !source.constant(divisor) &&
           !meets_constant_[quotient];
  }

  Value rewrite(Value old, const Node& node) override {
    if (!is_real(node.type)) return build.add(node);
    if (node.op == Op::estimate || node.op == Op::isolate) return node[0];
    if (node.op == Op::multiply_add)
      return has_fma_ ? build(Op::fma, node[0], node[1], node[2])
                      : build(Op::add, build(Op::multiply, node[0], node[1]), node[2]);
    if (node.op == Op::divide && leeway_.of(old) != Leeway::none && build.known(node[1])) {
      const Value reciprocal = build(Op::divide, build.like(node[1], 1), node[1]);
      const double size = std::abs(build.known(reciprocal)->real());
      if (size > 1e-30 && size < 1e30) return build(Op::multiply, node[0], reciprocal);
    }
    // The reciprocal moves to the start. It overflows only if the divisor is subnormal.
    if (node.op == Op::divide && leeway_.of(old) != Leeway::none && has_steady_divisor(old))
      return build(Op::multiply, node[0], build(Op::divide, build.like(node[1], 1), node[1]));
    if (has_fma_ && (node.op == Op::add || node.op == Op::subtract) &&
        leeway_.of_terms(old) != Leeway::none) {
      // The later product, since the earlier term is likelier to be ready.
      for (const std::size_t side : {1, 0}) {
        const Node product = build[node[side]];
        if (product.op != Op::multiply || uses[source[old][side]] != 1) continue;
        const auto signed_as = [&](std::size_t term, Value value) {
          return node.op == Op::subtract && term == 1 ? build(Op::negate, value) : value;
        };
        const Value factor = signed_as(side, product[0]);
        return build(Op::fma, factor, product[1], signed_as(1 - side, node[1 - side]));
      }
    }
    return build.add(node);
  }

  bool has_fma_;
  Leeways leeway_;
  ValueMap<bool> is_in_steps_;
  ValueMap<bool> meets_constant_;
};

}  // namespace

Function relax_rounding(const Function& function, bool has_fma) { return Relaxer(function, has_fma).run(); }

}  // namespace kernelc::passes
