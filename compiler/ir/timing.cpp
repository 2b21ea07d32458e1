#include "compiler/ir/timing.hpp"

#include <algorithm>
#include <unordered_map>

namespace kernelc::ir {

Timing timing_of(const Function& function, Value value) {
  const Node& node = function[value];
  switch (node.op) {
    case Op::branch:
    case Op::loop: {
      const Timing body =
          is_rare(function, value) ? Timing{} : timing_of(function, function.control(value).body);
      const Timing otherwise = timing_of(function, function.control(value).otherwise);
      return body.to_issue > otherwise.to_issue ? body : otherwise;
    }
    case Op::divide: return {.latency = 13, .to_issue = 0.5, .in_divider = 5};
    case Op::sqrt: return {.latency = 21, .to_issue = 0.5, .in_divider = 9};
    case Op::maths:
    case Op::paired_sin:
    case Op::interval:
    case Op::random: return {.latency = 60, .to_issue = 30};
    case Op::bitcast:
    case Op::rarely:
    case Op::paired_cos: return {};
    case Op::negate:
    case Op::abs:
    case Op::select: return {.latency = 1, .to_issue = 0.5};
    default: return {.latency = is_real(node.type) ? 4.0 : 2.0, .to_issue = 0.5};
  }
}

Timing timing_of(const Function& function, const Region& region) {
  Timing total;
  std::unordered_map<Value, double> ready;
  for (const Value value : region.nodes) {
    const Timing own = timing_of(function, value);
    double start = 0;
    function.each_read_within(value, [&](Value read) {
      if (const auto found = ready.find(read); found != ready.end()) start = std::max(start, found->second);
    });
    for (const Value result : function.defined_by(value)) ready[result] = start + own.latency;
    total.latency = std::max(total.latency, start + own.latency);
    total.to_issue += own.to_issue;
    total.in_divider += own.in_divider;
  }
  return total;
}

bool is_rare(const Function& function, Value value) {
  return function[value].op == Op::branch && function[function[value][0]].op == Op::rarely;
}

}  // namespace kernelc::ir
