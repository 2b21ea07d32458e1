#include <functional>
#include <map>
#include <numeric>

#include "compiler/ir/leeway.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/root_power.hpp"
#include "compiler/ir/signs.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class RootInverter : public Rewriter {
 public:
  RootInverter(const Function& function, bool has_rsqrt)
      : Rewriter(function),
        has_rsqrt_(has_rsqrt),
        leeway_(function, flow, uses),
        never_negative_(find_never_negative(function)) {
    source.walk(source.body, [&](Value value) {
      if (const std::optional<RootPower> power = divisor_of(value)) ++quotients_[power->radicand];
    });
  }

 private:
  [[nodiscard]] std::optional<RootPower> divisor_of(Value old) const {
    const Node& node = source[old];
    if (node.op != Op::divide || !is_real(node.type) || uses[old] == 0 || leeway_.of(old) == Leeway::none)
      return std::nullopt;
    return as_root_power(source, node[1]);
  }

  // The dividend is scaled step by step, so nothing overflows unless the quotient does.
  Term divide(Term dividend, const RootPower& power) {
    const Term radicand(build, translate(power.radicand));
    const bool is_never_negative = never_negative_[power.radicand];
    Term inverse = has_rsqrt_ ? radicand.with(Op::rsqrt) : radicand.like(1) / sqrt(radicand);
    Term square = inverse * inverse;
    // A product less. The reciprocal leaves the normal range only where such a divisor is 0 or infinite.
    if (!has_rsqrt_ && is_never_negative && power.exponent > 2) {
      square = radicand.like(1) / radicand;
      inverse = sqrt(square);
    }

    std::vector<Term> factors((power.exponent - 1) / 2, square);
    if (power.exponent % 2 == 0) factors.push_back(inverse);
    // Each factor of a radicand of -0 is -0, and their number decides the sign of the infinity.
    factors.push_back(is_never_negative || power.factors % 2 == power.exponent % 2 ? inverse : abs(inverse));
    // This way the elements of a vector share one negation.
    if (const Node negation = build[dividend]; negation.op == Op::negate) {
      dividend = {build, negation[0]};
      factors[0] = -factors[0];
    }
    return std::accumulate(factors.begin(), factors.end(), dividend, std::multiplies());
  }

  Value rewrite(Value old, const Node& node) override {
    const std::optional<RootPower> power = divisor_of(old);
    return power && (has_rsqrt_ || quotients_[power->radicand] > 1) ? divide({build, node[0]}, *power)
                                                                    : build.add(node);
  }

  bool has_rsqrt_;
  Leeways leeway_;
  ValueMap<bool> never_negative_;
  /// How many divisions there are by powers of each radicand's root.
  std::map<Value, int> quotients_;
};

}  // namespace

Function invert_roots(const Function& function, bool has_rsqrt) {
  return RootInverter(function, has_rsqrt).run();
}

}  // namespace kernelc::passes
