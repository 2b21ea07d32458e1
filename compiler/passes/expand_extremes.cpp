#include <algorithm>

#include "compiler/ir/extreme_trees.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class ExtremeExpander : public Rewriter {
 public:
  explicit ExtremeExpander(const Function& function) : Rewriter(function), trees_(function, uses) {}

 private:
  Value rewrite(Value old, const Node& node) override {
    return trees_.is_root(old) ? extreme(old) : build.add(node);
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
};

}  // namespace

Function expand_extremes(const Function& function) { return ExtremeExpander(function).run(); }

}  // namespace kernelc::passes
