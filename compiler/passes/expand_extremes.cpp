#include <algorithm>

#include "compiler/ir/extreme_trees.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/signs.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class ExtremeExpander : public Rewriter {
 public:
  ExtremeExpander(const Function& function, bool compares_bits)
      : Rewriter(function),
        trees_(function, uses),
        never_negative_(find_never_negative(function)),
        compares_bits_(compares_bits) {}

 private:
  Value rewrite(Value old, const Node& node) override {
    if (!trees_.is_root(old)) return build.add(node);
    const bool is_size = node.op == Op::max && node.type == Type::f64 && never_negative_[old];
    // `max(x, constant)` needs no test for NaN, and as a select it shows later passes its range.
    const auto is_variable = [&](Value leaf) { return !source.constant(leaf); };
    return compares_bits_ && is_size && std::ranges::count_if(trees_.leaves(old), is_variable) > 1
               ? largest_by_bits(old)
               : extreme(old);
  }

  // Without their signs, reals are ordered as their bits are, and NaN lies above them all.
  Value largest_by_bits(Value root) {
    std::vector<Term> leaves;
    for (const Value old : trees_.leaves(root)) {
      const Term bits(build,
                      build.bitcast(translate(source[old].op == Op::abs ? source[old][0] : old), Type::i64));
      leaves.push_back(bits.with(Op::bit_and, build.integer(std::numeric_limits<std::int64_t>::max())));
    }
    return build.bitcast(plain_extreme(Op::max, leaves), Type::f64);
  }

  // A comparison and a select, like a CPU's `max`, pass on a NaN only from the second operand. So a whole
  // tree of them is done that way, balanced and with one variable leaf last, and a single test catches a NaN
  // in any other.
  Value extreme(Value root) {
    std::vector<Term> leaves;
    for (const Value old : trees_.leaves(root)) leaves.emplace_back(build, translate(old));
    const auto last_variable =
        std::find_if(leaves.rbegin(), leaves.rend(), [&](Term leaf) { return !build.known(leaf); });
    if (last_variable != leaves.rend()) std::swap(*last_variable, leaves.back());
    Term any_nan(build, build.boolean(false));
    for (const Term leaf : std::span(leaves).first(leaves.size() - 1))
      any_nan = any_nan || leaf.with(Op::not_equal, leaf);
    return select(any_nan, leaves[0].like(std::numeric_limits<double>::quiet_NaN()),
                  plain_extreme(source[root].op, leaves));
  }

  static Term plain_extreme(Op op, std::span<const Term> leaves) {
    if (leaves.size() == 1) return leaves[0];
    const Term left = plain_extreme(op, leaves.first(leaves.size() / 2));
    const Term right = plain_extreme(op, leaves.subspan(leaves.size() / 2));
    return op == Op::min ? lesser(left, right) : greater(left, right);
  }

  ExtremeTrees trees_;
  ValueMap<bool> never_negative_;
  bool compares_bits_;
};

}  // namespace

Function expand_extremes(const Function& function, bool compares_bits) {
  return ExtremeExpander(function, compares_bits).run();
}

}  // namespace kernelc::passes
