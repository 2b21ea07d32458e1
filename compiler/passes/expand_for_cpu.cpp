#include <numbers>
#include <set>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/root_power.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

// Minimax fits, constant term first: log2(1 + x) for 1 + x in [sqrt(1/2), sqrt(2)], to 3.1e-7; and 2^x for
// x in [-1/2, 1/2], to 9.4e-8.
constexpr std::array log2_coefficients = {0.0,           1.442699726, -0.7213758714, 0.4804650319,
                                          -0.3589618547, 0.297262616, -0.2726978907, 0.1706343511};
constexpr std::array exp2_coefficients = {1.0,           0.6931472149,   0.2402223462,
                                          0.05550308363, 0.009671875083, 0.001340725877};

class CpuExpander : public Rewriter {
 public:
  CpuExpander(const Function& function, Isa isa) : Rewriter(function), isa_(isa) {
    source.walk(source.body, [&](Value value) {
      if (source[value].op == Op::maths && uses[value] > 0)
        calls_.emplace(static_cast<dsl::Maths>(source[value].immediate), source[value][0]);
    });
  }

 private:
  Value rewrite(Value old, const Node& node) override {
    switch (node.op) {
      case Op::fma: return multiply_add({build, node[0]}, {build, node[1]}, {build, node[2]});
      case Op::rsqrt: return inverse_root({build, node[0]});
      case Op::rough_pow: return rough_power({build, node[0]}, {build, node[1]});
      case Op::convert: return convert(node);
      case Op::maths: return call(node, source[old][0]);
      default: return build.add(node);
    }
  }

  Value call(const Node& node, Value old_argument) {
    using enum dsl::Maths;
    const auto function = static_cast<dsl::Maths>(node.immediate);
    if ((function != sin && function != cos) || !calls_.contains({function == sin ? cos : sin, old_argument}))
      return build.add(node);
    const Value sine = build(Op::paired_sin, node[0]);
    const Value cosine = build(Op::paired_cos, node[0], sine);
    return function == sin ? sine : cosine;
  }

  // Before AVX-512, no vector instruction converts an int. A small one can be the low bits of 2^52.
  Value convert(const Node& node) {
    const IntRange range = build.range(node[0]);
    if (isa_ == Isa::avx512 || isa_ == Isa::neon || build.type(node[0]) != Type::i64 || range.least < 0 ||
        range.most >= std::int64_t{1} << 52)
      return build.add(node);
    const Value offset = build.bitcast(build.real(Type::f64, 0x1p52), Type::i64);
    return (Term(build, build.bitcast(build(Op::bit_or, node[0], offset), Type::f64)) - 0x1p52).to(node.type);
  }

  Term multiply_add(Term a, Term b, Term c) const { return info(isa_).has_fma ? fma(a, b, c) : a * b + c; }

  // Only AVX-512 has a guess that is worth refining, and is the same on every maker's CPUs.
  Term inverse_root(Term x) {
    const Term guess(build, build.access(Op::rsqrt_guess, x.type(), avx512_guess_bits, x));
    // At 0 and infinity the guess is exact and the miss NaN, which any positive number may replace.
    const Term miss = lesser(fma(-(x * guess), guess, 1), 1);
    return fma(guess * miss, correction_over(miss, 1, avx512_guess_bits), guess);
  }

  // Estrin's scheme: the next step waits on this, so depth matters more than count.
  Term polynomial(Term x, std::span<const double> coefficients) const {
    std::vector<Term> terms;
    for (const double coefficient : coefficients) terms.push_back(x.like(coefficient));
    for (Term power = x; terms.size() > 1; power = power * power) {
      std::vector<Term> paired;
      for (std::size_t i = 0; i < terms.size(); i += 2) {
        paired.push_back(i + 1 < terms.size() ? multiply_add(terms[i + 1], power, terms[i]) : terms[i]);
      }
      terms = std::move(paired);
    }
    return terms[0];
  }

  // exp2(y * log2(x)), where no exponent can leave the normal range; the library's `pow` elsewhere.
  Value rough_power(Term base, Term exponent) {
    constexpr int fraction_bits = 52;
    const auto bits_of = [&](Term real) { return Term(build, build.bitcast(real, Type::i64)); };
    const auto from_bits = [&](Term bits) { return Term(build, build.bitcast(bits, Type::f64)); };
    const Term x = base.to(Type::f64);
    const Term y = exponent.to(Type::f64);

    // x = 2^e * m, with m in [sqrt(1/2), sqrt(2)).
    const Term low_end = bits_of(x.like(std::numbers::sqrt2 / 2));
    const Term shifted = bits_of(x) + (bits_of(x.like(1)) - low_end);
    const Term m =
        from_bits(shifted.with(Op::bit_and, build.integer((std::int64_t{1} << fraction_bits) - 1)) + low_end);
    const Term biased =
        shifted.with(Op::shift_right, build.integer(fraction_bits)).with(Op::bit_or, bits_of(x.like(0x1p52)));
    const Term e = from_bits(biased) - (0x1p52 + 1023);
    const Term z = multiply_add(polynomial(m - 1, log2_coefficients), y, e * y);

    // Adding 1.5 * 2^52 rounds z to a whole number, and leaves that in the low bits.
    const Term whole = z + 0x1.8p52;
    const Term scale = bits_of(whole).with(Op::shift_left, build.integer(fraction_bits));
    const Term quick =
        from_bits(bits_of(polynomial(z - (whole - 0x1.8p52), exp2_coefficients)) + scale).to(base.type());

    const Term is_ordinary = x > 0x1p-1000 && x < 0x1p1000 && abs(y) <= 1;
    return build.branch(
        rarely(!is_ordinary), [&] { return Values{base.with(Op::rare_pow, exponent)}; },
        [&] { return Values{quick}; })[0];
  }

  Isa isa_;
  std::set<std::pair<dsl::Maths, Value>> calls_;
};

}  // namespace

Function expand_for_cpu(const Function& function, Isa isa) { return CpuExpander(function, isa).run(); }

}  // namespace kernelc::passes
