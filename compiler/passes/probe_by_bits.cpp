#include <ranges>

#include "compiler/ir/rewriter.hpp"
#include "compiler/ir/term.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::passes {
namespace {

using namespace ir;

class BitTester : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  [[nodiscard]] bool is_zero(Value value) const {
    return build.known(value) && build.known(value)->real() == 0;
  }

  /// The `x`s of a sum of `x * 0`. Nothing if it has another term.
  [[nodiscard]] Values probed_by(Value sum) const {
    Values probed;
    for (; build[sum].op == Op::fma && is_zero(build[sum][1]); sum = build[sum][2])
      probed.push_back(build[sum][0]);
    return is_zero(sum) ? probed : Values{};
  }

  Value rewrite(Value /*old*/, const Node& node) override {
    if (node.op != Op::equal || build.type(node[0]) != Type::f64 || !is_zero(node[1])) return build.add(node);
    const Values probed = probed_by(node[0]);
    if (probed.empty()) return build.add(node);

    // Adding 1 to an exponent carries into the sign only from that of the infinities and NaN.
    constexpr std::int64_t exponent_one = std::int64_t{1} << 52;
    Term carries(build, build.integer(0));
    for (const Value real : std::views::reverse(probed)) {
      const Term exponent =
          Term(build, build.bitcast(real, Type::i64)).with(Op::bit_and, build.integer(0x7FF * exponent_one));
      carries = carries.with(Op::bit_or, exponent.with(Op::add, build.integer(exponent_one)));
    }
    return carries.with(Op::shift_right, build.integer(63)).is(0);
  }
};

}  // namespace

Function probe_by_bits(const Function& function) { return BitTester(function).run(); }

}  // namespace kernelc::passes
