#include "compiler/ir/extreme_trees.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

struct Fraction {
  Term numerator;
  Term denominator;
};

class QuotientMerger : public Rewriter {
 public:
  explicit QuotientMerger(const Function& function)
      : Rewriter(function), trees_(function, uses), is_quotient_(function.map(false)) {
    source.walk(source.body, [&](Value value) {
      const Node& node = source[value];
      if (node.type != Type::f64 || uses[value] != 1) return;
      is_quotient_[value] = node.op == Op::divide || (node.op == Op::abs && is_quotient_[node[0]]) ||
                            (node.op == Op::select && (is_quotient_[node[1]] || is_quotient_[node[2]]));
    });
  }

 private:
  Value rewrite(Value old, const Node& node) override {
    if (node.op != Op::max || !trees_.is_root(old)) return build.add(node);
    Values quotients;
    Values others;
    for (const Value leaf : trees_.leaves(old)) (is_quotient_[leaf] ? quotients : others).push_back(leaf);
    if (quotients.size() < 2) return build.add(node);

    std::vector<Fraction> fractions;
    for (const Value quotient : quotients) fractions.push_back(as_fraction(quotient));
    Value result = largest_quotient(fractions);
    for (const Value other : others) result = build(Op::max, result, translate(other));
    return result;
  }

  /// Dividing its parts gives exactly the value of `old`.
  Fraction as_fraction(Value old) {
    const auto term = [&](Value value) { return Term(build, translate(value)); };
    const Node& node = source[old];
    if (!is_quotient_[old]) return {term(old), term(old).like(1)};
    if (node.op == Op::divide) return {term(node[0]), term(node[1])};
    if (node.op == Op::abs) {
      const Fraction inner = as_fraction(node[0]);
      return {abs(inner.numerator), abs(inner.denominator)};
    }
    const Fraction chosen = as_fraction(node[1]);
    return choose(term(node[0]), chosen, as_fraction(node[2]));
  }

  static Fraction choose(Term condition, const Fraction& a, const Fraction& b) {
    return {select(condition, a.numerator, b.numerator), select(condition, a.denominator, b.denominator)};
  }

  // Products that round to one value hide a difference of at most two ulps between the quotients.
  static Fraction largest(std::span<const Fraction> fractions) {
    if (fractions.size() == 1) return fractions[0];
    const Fraction left = largest(fractions.first(fractions.size() / 2));
    const Fraction right = largest(fractions.subspan(fractions.size() / 2));
    const Term left_product = left.numerator * right.denominator;
    return choose(left_product > right.numerator * left.denominator, left, right);
  }

  // Whether all denominators lie in [2^-256, 2^256), and all numerators are 0 or have a size in [2^-512,
  // 2^512). The tests are on ints, which leaves the FP64 units free: each range spans a power of two of bit
  // patterns, so an offset into it has its top bits clear.
  Term can_cross_multiply(std::span<const Fraction> fractions) {
    const auto bits_of = [&](Value real) { return Term(build, build.bitcast(real, Type::i64)); };
    const auto offset = [&](Term bits, double least) { return bits - bits_of(build.real(Type::f64, least)); };
    Term numerators(build, build.integer(0));
    Term denominators = numerators;
    for (const auto& [numerator, denominator] : fractions) {
      const Value with_sign = build[numerator].op == Op::abs ? build[numerator][0] : Value{numerator};
      const Term size =
          bits_of(with_sign).with(Op::bit_and, build.integer(std::numeric_limits<std::int64_t>::max()));
      const Term size_offset = offset(size, 0x1p-512);
      numerators = numerators.with(Op::bit_or, select(size.is(0), size, size_offset));
      denominators = denominators.with(Op::bit_or, offset(bits_of(denominator), 0x1p-256));
    }
    const Term numerators_fit = numerators.with(Op::shift_right, build.integer(62)).is(0);
    return numerators_fit && denominators.with(Op::shift_right, build.integer(61)).is(0);
  }

  Value largest_quotient(std::span<const Fraction> fractions) {
    const auto divide_largest = [&] {
      const Fraction winner = largest(fractions);
      return Values{winner.numerator / winner.denominator};
    };
    const auto divide_each = [&] {
      Value result = Value::none;
      for (const auto& [numerator, denominator] : fractions) {
        const Value quotient = numerator.with(Op::rare_divide, denominator);
        result = result == Value::none ? quotient : build(Op::max, result, quotient);
      }
      return Values{result};
    };
    return build.branch(rarely(!can_cross_multiply(fractions)), divide_each, divide_largest)[0];
  }

  ExtremeTrees trees_;
  /// A division, perhaps under `abs` and `select`, that only one node needs.
  ValueMap<bool> is_quotient_;
};

}  // namespace

Function divide_once(const Function& function) { return QuotientMerger(function).run(); }

}  // namespace kernelc::passes
