#include <algorithm>
#include <set>

#include "compiler/ir/leeway.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/root_power.hpp"
#include "compiler/ir/signs.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class RootPowerGuesser : public Rewriter {
 public:
  explicit RootPowerGuesser(const Function& function)
      : Rewriter(function), leeway_(function, flow, uses), never_negative_(find_never_negative(function)) {}

 private:
  /// Divisions by one divisor, which wait to share a test, and the nodes that wait for them.
  struct Batch {
    Values divisions;
    Values readers;
    std::set<Value> all;
  };

  [[nodiscard]] bool is_guessed(Value old) const {
    const Node& node = source[old];
    if (node.op != Op::divide || node.type != Type::f64 || leeway_.of(old) == Leeway::none) return false;
    const std::optional<RootPower> power = as_root_power(source, node[1]);
    return power && (power->exponent == 3 || power->exponent == 5) && never_negative_[power->radicand];
  }

  void copy_nodes(const Region& region) override {
    Batch batch;
    for (const Value old : region.nodes) {
      if (uses[old] == 0) continue;
      const Node& node = source[old];
      const bool must_wait =
          std::ranges::any_of(node.operands(), [&](Value operand) { return batch.all.contains(operand); });
      if (is_guessed(old)) {
        if (must_wait || (!batch.divisions.empty() && source[batch.divisions[0]][1] != node[1]))
          finish(batch);
        batch.divisions.push_back(old);
        batch.all.insert(old);
      } else if (must_wait && info(node.op).is_pure) {
        batch.readers.push_back(old);
        batch.all.insert(old);
      } else {
        if (!info(node.op).is_pure) finish(batch);
        copy_node(old);
      }
    }
    finish(batch);
  }

  void finish(Batch& batch) {
    if (!batch.divisions.empty()) divide(batch.divisions);
    for (const Value old : batch.readers) copy_node(old);
    batch = {};
  }

  static Term inverse_power(Term radicand, int exponent, Builder& build) {
    const Term guess(build, build.access(Op::rsqrt_guess, Type::f64, gpu_guess_bits, radicand));
    const Term square = guess * guess;
    const Term miss = fma(-radicand, square, 1);
    Term power = guess;
    for (int left = exponent; left > 1; left -= 2) power = power * square;
    return fma(power * miss, correction_over(miss, exponent, gpu_guess_bits), power);
  }

  // Whether it lies in [2^-256, 2^256). That spans 2^61 bit patterns, so ints can tell and leave the FP64
  // units free.
  Term is_moderate(Term real) {
    const Term offset = Term(build, build.bitcast(real, Type::i64)) -
                        Term(build, build.bitcast(real.like(0x1p-256), Type::i64));
    return offset.with(Op::shift_right, build.integer(61)).is(0);
  }

  void divide(const Values& divisions) {
    const RootPower power = *as_root_power(source, source[divisions[0]][1]);
    // Reading its bits would otherwise forbid fusing its products.
    const Term radicand(build, build(Op::estimate, translate(power.radicand)));
    // A negation is free in what reads the quotient, but not before a call.
    const auto is_negated = [&](Value old) { return source[source[old][0]].op == Op::negate; };
    const auto each = [&](Op op, Term other) {
      Values quotients;
      for (const Value old : divisions) {
        const Value dividend = source[old][0];
        quotients.push_back(build(op, translate(is_negated(old) ? source[dividend][0] : dividend), other));
      }
      return quotients;
    };
    // Formed ahead of the test, where they can overlap with other work.
    const Values products = each(Op::multiply, inverse_power(radicand, power.exponent, build));
    const Values quotients = build.branch(
        is_moderate(radicand), [&] { return products; },
        [&] {
          return each(Op::rare_divide, radicand.with(Op::rare_pow, radicand.like(power.exponent / 2.0)));
        });
    for (std::size_t i = 0; i < divisions.size(); ++i)
      define(divisions[i], is_negated(divisions[i]) ? build(Op::negate, quotients[i]) : quotients[i]);
  }

  Leeways leeway_;
  ValueMap<bool> never_negative_;
};

}  // namespace

Function guess_root_powers(const Function& function) { return RootPowerGuesser(function).run(); }

}  // namespace kernelc::passes
