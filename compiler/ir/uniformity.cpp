#include "compiler/ir/uniformity.hpp"

namespace kernelc::ir {

ValueMap<bool> find_varying(const Function& function, const Dataflow& flow, Vectorisation vectorisation) {
  if (vectorisation == Vectorisation::within_sample) {
    return flow.dependents([&](Value value) { return function[value].op == Op::lane_index; },
                           [&](Value value) {
                             const Op op = function[value].op;
                             return op == Op::any || op == Op::first_lane || op == Op::extract ||
                                    op == Op::store;
                           });
  }
  return flow.dependents(
      [&](Value value) {
        const Node& node = function[value];
        return (is_real(node.type) && node.op != Op::constant) || node.op == Op::sample_index ||
               node.op == Op::input || node.op == Op::recall || node.op == Op::load ||
               node.op == Op::random || node.op == Op::interval || node.op == Op::waits ||
               node.op == Op::steps;
      },
      [&](Value value) { return function[value].op == Op::any || function[value].op == Op::lane_max; });
}

}  // namespace kernelc::ir
