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
  RootInverter(const Function& function, std::optional<int> guessed_bits)
      : Rewriter(function),
        guessed_bits_(guessed_bits),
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

  /// Of an odd power, refined straight from the hardware's guess at the inverse root.
  Term guessed_reciprocal(Term radicand, int exponent, int guessed_bits) {
    const Term guess(build, build.access(Op::rsqrt_guess, Type::f64, guessed_bits, radicand));
    const Term square = guess * guess;
    Term power = guess;
    for (int left = exponent; left > 1; left -= 2) power = power * square;
    // At 0 and infinity the power is exact and the miss NaN. Without this bit, any real is below 2 in size.
    const Term bits(build, build.bitcast(fma(-radicand, square, 1), Type::i64));
    const Term miss(
        build, build.bitcast(bits.with(Op::bit_and, build.integer(~(std::int64_t{1} << 62))), Type::f64));
    return power * fma(miss, correction_over(miss, exponent, guessed_bits), 1);
  }

  // With several, the dividend is scaled step by step, so nothing overflows unless the quotient does.
  std::vector<Term> factors_for(const RootPower& power) {
    const Term radicand(build, translate(power.radicand));
    const bool is_never_negative = never_negative_[power.radicand];
    // One factor overflows where the divisor is subnormal. Only in f64 is that far from any use.
    const bool takes_one =
        is_never_negative && radicand.type() == Type::f64 && (power.exponent == 3 || power.exponent == 5);
    if (takes_one && guessed_bits_) return {guessed_reciprocal(radicand, power.exponent, *guessed_bits_)};

    Term inverse = guessed_bits_ ? radicand.with(Op::rsqrt) : radicand.like(1) / sqrt(radicand);
    Term square = inverse * inverse;
    // A product less. The reciprocal leaves the normal range only where such a divisor is 0 or infinite.
    if (!guessed_bits_ && is_never_negative && power.exponent > 2) {
      square = radicand.like(1) / radicand;
      inverse = sqrt(square);
    }
    std::vector<Term> factors((power.exponent - 1) / 2, square);
    if (power.exponent % 2 == 0) factors.push_back(inverse);
    // Each factor of a radicand of -0 is -0, and their number decides the sign of the infinity.
    factors.push_back(is_never_negative || power.factors % 2 == power.exponent % 2 ? inverse : abs(inverse));
    if (takes_one)
      return {std::accumulate(factors.begin() + 1, factors.end(), factors[0], std::multiplies())};
    return factors;
  }

  Term divide(Term dividend, const RootPower& power) {
    std::vector<Term> factors = factors_for(power);
    // This way the elements of a vector share one negation.
    if (const Node negation = build[dividend]; negation.op == Op::negate) {
      dividend = {build, negation[0]};
      factors[0] = -factors[0];
    }
    return std::accumulate(factors.begin(), factors.end(), dividend, std::multiplies());
  }

  Value rewrite(Value old, const Node& node) override {
    const std::optional<RootPower> power = divisor_of(old);
    return power && (guessed_bits_ || quotients_[power->radicand] > 1) ? divide({build, node[0]}, *power)
                                                                       : build.add(node);
  }

  std::optional<int> guessed_bits_;
  Leeways leeway_;
  ValueMap<bool> never_negative_;
  /// How many divisions there are by powers of each radicand's root.
  std::map<Value, int> quotients_;
};

}  // namespace

Function invert_roots(const Function& function, std::optional<int> guessed_bits) {
  return RootInverter(function, guessed_bits).run();
}

}  // namespace kernelc::passes
