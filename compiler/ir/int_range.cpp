#include "compiler/ir/int_range.hpp"

#include <algorithm>

namespace kernelc::ir {

IntRange hull(IntRange a, IntRange b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

// Each of the four is monotonic in each operand, so its extremes are at the corners.
std::optional<IntRange> exact_range(Op op, IntRange a, IntRange b) {
  std::optional<IntRange> range;
  for (const std::int64_t x : {a.least, a.most}) {
    for (const std::int64_t y : {b.least, b.most}) {
      std::int64_t corner = 0;
      bool fails = true;
      if (op == Op::add) fails = __builtin_add_overflow(x, y, &corner);
      if (op == Op::subtract) fails = __builtin_sub_overflow(x, y, &corner);
      if (op == Op::multiply) fails = __builtin_mul_overflow(x, y, &corner);
      if (op == Op::divide && b.least > 0) {
        corner = x / y;
        fails = false;
      }
      if (fails) return std::nullopt;
      range = hull(range.value_or(IntRange{corner, corner}), {corner, corner});
    }
  }
  return range;
}

std::optional<bool> compare(Op op, IntRange a, IntRange b) {
  const bool below = a.most < b.least;
  const bool above = a.least > b.most;
  if (op == Op::less && (below || a.least >= b.most)) return below;
  if (op == Op::less_equal && (above || a.most <= b.least)) return !above;
  if ((op == Op::equal || op == Op::not_equal) && (below || above)) return op == Op::not_equal;
  return std::nullopt;
}

}  // namespace kernelc::ir
