#include <algorithm>
#include <numbers>
#include <ranges>
#include <set>

#include "compiler/ir/real_range.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/root_power.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

// Minimax fits, from the linear term on: log2(1 + x) for 1 + x in [sqrt(1/2), sqrt(2)], to 3.1e-7; and 2^x -
// 1 for x in [-1/2, 1/2], to 9.4e-8.
constexpr std::array log2_coefficients = {1.442699726, -0.7213758714, 0.4804650319, -0.3589618547,
                                          0.297262616, -0.2726978907, 0.1706343511};
constexpr std::array exp2_coefficients = {0.6931472149, 0.2402223462, 0.05550308363, 0.009671875083,
                                          0.001340725877};
constexpr int fraction_bits = 52;

class CpuExpander : public Rewriter {
 public:
  CpuExpander(const Function& function, Isa isa)
      : Rewriter(function), isa_(isa), ranges_(find_real_ranges(function)) {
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
      case Op::rough_pow: return rough_product(std::array{old});
      case Op::multiply:
        return multiplies_rough_powers(old) ? rough_product(source[old].operands()) : build.add(node);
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
  Term polynomial(Term x, Term constant, std::span<const double> coefficients) const {
    std::vector<Term> terms = {constant};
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

  Term bits_of(Term real) { return {build, build.bitcast(real, Type::i64)}; }
  Term from_bits(Term bits) { return {build, build.bitcast(bits, Type::f64)}; }

  // x = 2^e * m, with m in [sqrt(1/2), sqrt(2)).
  Term rough_log2(Term x) {
    const Term low_end = bits_of(x.like(std::numbers::sqrt2 / 2));
    const Term shifted = bits_of(x) + (bits_of(x.like(1)) - low_end);
    const Term m =
        from_bits(shifted.with(Op::bit_and, build.integer((std::int64_t{1} << fraction_bits) - 1)) + low_end);
    const Term biased =
        shifted.with(Op::shift_right, build.integer(fraction_bits)).with(Op::bit_or, bits_of(x.like(0x1p52)));
    return polynomial(m - 1, from_bits(biased) - (0x1p52 + 1023), log2_coefficients);
  }

  // Adding 1.5 * 2^52 rounds z to a whole number, and leaves that in the low bits.
  Term rough_exp2(Term z) {
    const Term whole = z + 0x1.8p52;
    const Term scale = bits_of(whole).with(Op::shift_left, build.integer(fraction_bits));
    return from_bits(bits_of(polynomial(z - (whole - 0x1.8p52), z.like(1), exp2_coefficients)) + scale);
  }

  [[nodiscard]] bool multiplies_rough_powers(Value old) const {
    return std::ranges::all_of(source[old].operands(),
                               [&](Value factor) { return source[factor].op == Op::rough_pow; });
  }

  Term is_within(Value old, double low, double high) {
    if (ranges_[old].is_within(low, high)) return {build, build.boolean(true)};
    const Term x = Term(build, translate(old)).to(Type::f64);
    return x >= low && x <= high;
  }

  // Of one or two of the source's `rough_pow`s: exp2 of the sum of y * log2(x), where no exponent can leave
  // the normal range, and the library's `pow` elsewhere.
  Value rough_product(std::span<const Value> powers) {
    const auto base = [&](Value power) { return Term(build, translate(source[power][0])); };
    const auto exponent = [&](Value power) { return Term(build, translate(source[power][1])); };
    std::optional<Term> sum;
    Term is_ordinary(build, build.boolean(true));
    for (const Value power : powers | std::views::reverse) {
      const Term logarithm = rough_log2(base(power).to(Type::f64));
      const Term y = exponent(power).to(Type::f64);
      sum = sum ? multiply_add(logarithm, y, *sum) : logarithm * y;
      is_ordinary = is_ordinary &&
                    is_within(source[power][0], 1 / largest_ordinary_base, largest_ordinary_base) &&
                    is_within(source[power][1], -1, 1);
    }
    const Term quick = rough_exp2(*sum).to(source[powers[0]].type);
    if (build.known(is_ordinary) && build.known(is_ordinary)->bits != 0) return quick;

    const auto exactly = [&] {
      Term product = base(powers[0]).with(Op::rare_pow, exponent(powers[0]));
      for (const Value power : powers.subspan(1))
        product = product * base(power).with(Op::rare_pow, exponent(power));
      return Values{product};
    };
    return build.branch(rarely(!is_ordinary), exactly, [&] { return Values{quick}; })[0];
  }

  Isa isa_;
  ValueMap<RealRange> ranges_;
  std::set<std::pair<dsl::Maths, Value>> calls_;
};

}  // namespace

Function expand_for_cpu(const Function& function, Isa isa) { return CpuExpander(function, isa).run(); }

}  // namespace kernelc::passes
