#include <cmath>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/signs.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;
using dsl::Maths;

/// How a value's last bits may change. Fusing `1 - 10 * t` at t = 0.1 gives -5.6e-17 in place of 0: harmless
/// as a slope, but NaN under a square root. Fusing can also turn the NaN of inf - inf into an infinity: both
/// fail an attempt, unless something like `tanh` or `max` makes the infinity finite again.
enum class Leeway {
  any,       ///< by a rounding error of the terms that made it
  relative,  ///< by a rounding error of its own size, so zero and its sign stay
  none,
};

Leeway leeway_of_argument(Maths function, int position, Leeway result) {
  switch (function) {
    case Maths::sin:
    case Maths::cos: return result == Leeway::any ? result : Leeway::none;
    case Maths::exp:
    case Maths::atan:
    case Maths::tanh:
    case Maths::erf: return std::max(result, Leeway::relative);
    case Maths::log: return result == Leeway::any ? Leeway::relative : Leeway::none;
    case Maths::pow: return position == 0 ? std::max(result, Leeway::relative) : Leeway::none;
    default: return Leeway::none;
  }
}

class Relaxer : public Rewriter {
 public:
  Relaxer(const Function& function, bool has_fma)
      : Rewriter(function),
        has_fma_(has_fma),
        never_negative_(find_never_negative(function)),
        leeway_(flow.size(), Leeway::any) {
    Values pending;
    for (std::size_t i = 0; i < flow.size(); ++i) {
      if (uses[static_cast<Value>(i)] > 0) pending.push_back(static_cast<Value>(i));
    }
    while (!pending.empty()) {
      const Value user = pending.back();
      pending.pop_back();
      for (const Edge& edge : flow.inputs_of(user)) {
        const Leeway allowed = leeway_through(edge, user);
        if (allowed <= leeway_[edge.from]) continue;
        leeway_[edge.from] = allowed;
        pending.push_back(edge.from);
      }
    }
  }

 private:
  // Terms of one sign cannot cancel, so their sum is as accurate as they are.
  [[nodiscard]] Leeway leeway_of_terms(Value sum) const {
    return leeway_[sum] == Leeway::relative && !never_negative_[sum] ? Leeway::none : leeway_[sum];
  }

  [[nodiscard]] Leeway leeway_through(const Edge& edge, Value user) const {
    const Leeway own = leeway_[user];
    if (edge.kind != Edge::Kind::operand) return own;
    const Node& node = source[user];
    switch (node.op) {
      case Op::fma: return Leeway::any;
      case Op::add:
      case Op::subtract: return leeway_of_terms(user);
      case Op::negate:
      case Op::abs:
      case Op::multiply:
      case Op::select:
      case Op::store: return own;
      case Op::divide: return edge.position == 0 ? own : std::max(own, Leeway::relative);
      case Op::min:
      case Op::max:
      case Op::sqrt: return std::max(own, Leeway::relative);
      case Op::maths: return leeway_of_argument(static_cast<Maths>(node.immediate), edge.position, own);
      default: return Leeway::none;
    }
  }

  Value rewrite(Value old, const Node& node) override {
    if (!is_real(node.type)) return build.add(node);
    if (node.op == Op::divide && leeway_[old] != Leeway::none && build.known(node[1])) {
      const Value reciprocal = build(Op::divide, build.like(node[1], 1), node[1]);
      const double size = std::abs(build.known(reciprocal)->real());
      if (size > 1e-30 && size < 1e30) return build(Op::multiply, node[0], reciprocal);
    }
    if (has_fma_ && (node.op == Op::add || node.op == Op::subtract) && leeway_of_terms(old) != Leeway::none) {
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
  ValueMap<bool> never_negative_;
  ValueMap<Leeway> leeway_;
};

}  // namespace

Function relax_rounding(const Function& function, bool has_fma) { return Relaxer(function, has_fma).run(); }

}  // namespace kernelc::passes
