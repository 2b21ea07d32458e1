#include "compiler/ir/leeway.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

/// A product in which every factor is `radicand` or its square root.
struct RootPower {
  Value radicand = Value::none;
  int exponent = 0;  ///< of the root
  int factors = 0;
};

class RootInverter : public Rewriter {
 public:
  explicit RootInverter(const Function& function) : Rewriter(function), leeway_(function, flow, uses) {}

 private:
  // Past this, the products would cost more than the division.
  static constexpr int largest_exponent = 16;

  // A radicand may be a product itself, so each root among the factors is tried.
  [[nodiscard]] std::optional<RootPower> as_root_power(Value product) const {
    Values factors = {product};
    for (std::size_t i = 0; i < factors.size() && i < std::size_t{2} * largest_exponent; ++i) {
      const Node node = build[factors[i]];
      if (node.op == Op::multiply) factors.insert(factors.end(), {node[0], node[1]});
      if (node.op != Op::sqrt) continue;
      RootPower power{node[0]};
      if (count_factors(product, power, largest_exponent)) return power;
    }
    return std::nullopt;
  }

  bool count_factors(Value value, RootPower& power, int depth_left) const {
    const Node node = build[value];
    if (value == power.radicand || (node.op == Op::sqrt && node[0] == power.radicand)) {
      power.exponent += value == power.radicand ? 2 : 1;
      ++power.factors;
      return power.exponent <= largest_exponent;
    }
    return node.op == Op::multiply && depth_left > 0 && count_factors(node[0], power, depth_left - 1) &&
           count_factors(node[1], power, depth_left - 1);
  }

  // The dividend is scaled step by step, so nothing overflows unless the quotient does.
  Term divide(Term dividend, const RootPower& power) {
    const Term inverse = Term(build, power.radicand).with(Op::rsqrt);
    // Each factor of a radicand of -0 is -0, and their number decides the sign of the infinity.
    const bool keeps_sign = power.factors % 2 == power.exponent % 2;
    Term result = dividend * (keeps_sign ? inverse : abs(inverse));
    if (power.exponent % 2 == 0) result = result * inverse;
    for (int left = power.exponent; left > 2; left -= 2) result = result * (inverse * inverse);
    return result;
  }

  Value rewrite(Value old, const Node& node) override {
    if (node.op != Op::divide || !is_real(node.type) || leeway_.of(old) == Leeway::none)
      return build.add(node);
    const std::optional<RootPower> power = as_root_power(node[1]);
    return power ? divide({build, node[0]}, *power) : build.add(node);
  }

  Leeways leeway_;
};

}  // namespace

Function invert_roots(const Function& function) { return RootInverter(function).run(); }

}  // namespace kernelc::passes
