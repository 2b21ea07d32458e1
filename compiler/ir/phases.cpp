#include "compiler/ir/phases.hpp"

#include <algorithm>
#include <bit>

namespace kernelc::ir {

Phases::Phases(const Function& function) {
  const Values& all = function.body.nodes;
  const auto loop = std::ranges::find_if(all, [&](Value value) { return function[value].op == Op::steps; });
  start.nodes.assign(all.begin(), loop);
  steps = *loop;
  finish.nodes.assign(loop + 1, all.end());
  const Region& step = function.control(steps).body;

  ValueMap<bool> is_read_later = function.map(false);
  const auto read = [&](std::span<const Value> values) {
    for (const Value value : values) is_read_later[value] = true;
  };
  const auto read_inputs = [&](Value value) {
    read(function[value].operands());
    if (!is_control(function[value].op)) return;
    const Control& control = function.control(value);
    for (const Values* values : {&control.initial, &control.body.yields, &control.otherwise.yields})
      read(*values);
  };
  function.walk(step, read_inputs);
  function.walk(finish, read_inputs);
  read(step.yields);
  for (const Value value : start.nodes) {
    const Values defined = is_control(function[value].op) ? function.control(value).results : Values{value};
    std::ranges::copy_if(defined, std::back_inserter(kept),
                         [&](Value one) -> bool { return is_read_later[one]; });
  }

  std::vector<unsigned> touched_by(function.buffers.size());
  unsigned phase = 1;
  for (const Region* region : std::array<const Region*, 3>{&start, &step, &finish}) {
    function.walk(*region, [&](Value value) {
      if (function[value].op == Op::load || function[value].op == Op::store)
        touched_by[function[value].immediate] |= phase;
    });
    phase <<= 1;
  }
  for (const unsigned phases : touched_by) buffer_is_carried.push_back(std::popcount(phases) > 1);
}

}  // namespace kernelc::ir
