#include "compiler/gradient/nesting.hpp"

#include <algorithm>

namespace kernelc::gradient {

using namespace ir;

Nesting::Nesting(const Function& function)
    : function_(function),
      place_(function.map(-1)),
      last_(function.map(-1)),
      around_(function.map(Value::none)),
      accesses_(function.buffers.size()),
      first_access_(function.buffers.size(), Value::none),
      stores_(function.buffers.size()) {
  number(function.body, Value::none);
}

void Nesting::number(const Region& region, Value around) {
  for (const Value value : region.nodes) {
    const Node& node = function_[value];
    const int place = place_[value] = next_++;
    around_[value] = around;
    if (node.op == Op::store) stores_[node.immediate].push_back(place);
    if (node.op == Op::store || node.op == Op::load) {
      if (first_access_[node.immediate] == Value::none) first_access_[node.immediate] = value;
      accesses_[node.immediate] = {place_[first_access_[node.immediate]], place};
    }
    if (is_control(node.op)) {
      const Control& parts = function_.control(value);
      for (const Value result : parts.results) place_[result] = place;
      for (const Value parameter : parts.parameters) place_[parameter] = next_;
      if (parts.index != Value::none) place_[parts.index] = next_;
      ++next_;
      number(parts.body, value);
      number(parts.otherwise, value);
    }
    last_[value] = next_ - 1;
  }
}

Nesting::Span Nesting::span_of(const Region& region) const {
  return region.nodes.empty() ? Span{} : Span{place_[region.nodes.front()], last_[region.nodes.back()]};
}

bool Nesting::is_stored_in(BufferId buffer, Span span) const {
  const auto next = std::ranges::lower_bound(stores_[buffer], span.first);
  return next != stores_[buffer].end() && *next <= span.last;
}

}  // namespace kernelc::gradient
