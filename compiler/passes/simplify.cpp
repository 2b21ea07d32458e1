#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/signs.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class Simplifier : public Rewriter {
 public:
  Simplifier(const Function& function, bool keeps_branches)
      : Rewriter(function), keeps_branches_(keeps_branches), never_negative_(find_never_negative(function)) {}
  Simplifier(const Function& captured, Builder& into)
      : Rewriter(captured, into), never_negative_(find_never_negative(captured)) {}

 private:
  [[nodiscard]] bool is(Value value, double number) const {
    return build.known(value) && build.known(value)->bits == Scalar::of(number).bits;
  }

  Value rewrite(Value old, const Node& node) override {
    if (!is_real(node.type)) return build.add(node);
    const bool is_power =
        node.op == Op::rough_pow ||
        (node.op == Op::maths && static_cast<dsl::Maths>(node.immediate) == dsl::Maths::pow);
    if (is_power && build.known(node[1])) {
      if (const std::optional<Term> power =
              constant_power({build, node[0]}, build.known(node[1])->real(), source[old][0]))
        return *power;
    }
    // A choice of two constants then has a range that later passes can see.
    if (node.op == Op::convert && build[node[0]].op == Op::select) {
      const Node choice = build[node[0]];
      if (build.known(choice[1]) && build.known(choice[2])) {
        const Value if_true = build.convert(choice[1], node.type);
        return build.select(choice[0], if_true, build.convert(choice[2], node.type));
      }
    }
    if ((node.op == Op::multiply || node.op == Op::divide) && is(node[1], 1)) return node[0];
    // The norms of a state's error and of its derivatives' then share one root.
    if (node.op == Op::max && is_only_root(old, 0) && is_only_root(old, 1)) {
      merged_roots_.insert(old);
      return build(Op::sqrt, build(Op::max, build[node[0]][0], build[node[1]][0]));
    }
    if (node.op == Op::subtract && is(node[1], 0)) return node[0];
    if (node.op == Op::negate && build[node[0]].op == Op::negate) return build[node[0]][0];
    if (node.op == Op::add && is(node[1], 0) && is_square(node[0])) return node[0];
    return build.add(node);
  }

  /// Whether that operand has become the root of what is never negative, and has no other use.
  [[nodiscard]] bool is_only_root(Value old, std::size_t operand) {
    const Value root = source[old][operand];
    return uses[root] == 1 && build[translate(root)].op == Op::sqrt &&
           (merged_roots_.contains(root) ||
            (source[root].op == Op::sqrt && never_negative_[source[root][0]]));
  }

  // A square is never -0, the one value that adding 0 changes.
  [[nodiscard]] bool is_square(Value value) const {
    return build[value].op == Op::multiply && build[value][0] == build[value][1];
  }

  static Term whole_power(Term base, int exponent) {
    if (exponent == 1) return base;
    const Term half = whole_power(base, exponent / 2);
    return exponent % 2 == 0 ? half * half : half * half * base;
  }

  std::optional<Term> constant_power(Term base, double exponent, Value old_base) {
    constexpr double largest = 16;
    const double size = std::abs(exponent);
    if (!(size <= largest) || 2 * size != std::floor(2 * size)) return std::nullopt;
    if (size == 0) return base.like(1);
    const auto whole = static_cast<int>(size);
    std::optional<Term> power;
    if (size != whole) {
      // pow takes -inf to inf and -0 to 0, where a square root does not; x^0.5 is one in NumPy too.
      if (!never_negative_[old_base] && exponent != 0.5) return std::nullopt;
      power = whole == 0 ? sqrt(base) : whole_power(base, whole) * sqrt(base);
    } else if (build[base].op == Op::sqrt && whole > 1 &&
               (whole % 2 == 1 ||
                (source[old_base].op == Op::sqrt && never_negative_[source[old_base][0]]))) {
      const Term even_part = whole_power({build, build[base][0]}, whole / 2);
      power = whole % 2 == 0 ? even_part : even_part * base;
    } else {
      power = whole_power(base, whole);
    }
    return exponent < 0 ? base.like(1) / *power : *power;
  }

  [[nodiscard]] bool is_cheap(const Region& arm) const {
    constexpr std::size_t most_nodes = 12;
    const auto is_slow = [&](Value value) {
      return source[value].op == Op::divide || source[value].op == Op::sqrt;
    };
    return arm.nodes.size() <= most_nodes && std::ranges::count_if(arm.nodes, is_slow) <= 1 &&
           std::ranges::all_of(arm.nodes, [&](Value value) {
             const Op op = source[value].op;
             return info(op).is_pure && op != Op::maths && op != Op::rough_pow && op != Op::random &&
                    op != Op::interval;
           });
  }

  Values rewrite_branch(Value old) override {
    const Control& parts = source.control(old);
    const Value condition = translate(source[old][0]);
    // Whether an input is given is the same for a whole run, so that test is always foreseen.
    if (keeps_branches_ || build.known(condition) || build[condition].op == Op::given ||
        !is_cheap(parts.body) || !is_cheap(parts.otherwise)) {
      return Rewriter::rewrite_branch(old);
    }
    Values results = copy_region(parts.body, old);
    const Values otherwise = copy_region(parts.otherwise, old);
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = build.select(condition, results[i], otherwise[i]);
    return results;
  }

  bool keeps_branches_ = true;
  ValueMap<bool> never_negative_;
  std::unordered_set<Value> merged_roots_;
};

class WaitDropper : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  Value rewrite(Value /*old*/, const Node& node) override {
    return node.op == Op::waits ? build.boolean(false) : build.add(node);
  }
};

}  // namespace

Function drop_waits(const Function& function) { return WaitDropper(function).run(); }

Function simplify(const Function& function) { return Simplifier(function, false).run(); }

Function simplify_arithmetic(const Function& function) { return Simplifier(function, true).run(); }

std::unique_ptr<Rewriter> make_simplifier(const Function& captured, Builder& into) {
  return std::make_unique<Simplifier>(captured, into);
}

Function prune(const Function& function) { return Rewriter(function).run(); }

}  // namespace kernelc::passes
