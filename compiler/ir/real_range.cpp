#include "compiler/ir/real_range.hpp"

#include <algorithm>
#include <cmath>

namespace kernelc::ir {
namespace {

RealRange range_of_select(const Node& select, const Node& test, const ValueMap<RealRange>& earlier) {
  RealRange if_true = earlier[select[1]];
  RealRange if_false = earlier[select[2]];
  if (test.op == Op::less) {
    const RealRange& left = earlier[test[0]];
    const RealRange& right = earlier[test[1]];
    if (select[1] == test[0]) if_true = {left.least, std::min(left.most, right.most), false};
    if (select[1] == test[1]) if_true = {std::max(left.least, right.least), right.most, false};
    // The test also fails if either side is NaN.
    if (select[2] == test[0] && !right.may_be_nan) if_false.least = std::max(left.least, right.least);
    if (select[2] == test[1] && !left.may_be_nan) if_false.most = std::min(left.most, right.most);
  }
  return {std::min(if_true.least, if_false.least), std::max(if_true.most, if_false.most),
          if_true.may_be_nan || if_false.may_be_nan};
}

}  // namespace

ValueMap<RealRange> find_real_ranges(const Function& function) {
  ValueMap<RealRange> ranges = function.map(RealRange{});
  for (std::size_t i = 0; i < function.nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    const Node& node = function[value];
    if (!is_real(node.type)) continue;
    if (node.op == Op::select) ranges[value] = range_of_select(node, function[node[0]], ranges);
    if (const std::optional<Scalar> known = function.constant(value); known && !std::isnan(known->real()))
      ranges[value] = {known->real(), known->real(), false};
  }
  return ranges;
}

}  // namespace kernelc::ir
