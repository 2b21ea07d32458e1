#include "compiler/ir/work.hpp"

#include <algorithm>

#include "compiler/ir/phases.hpp"
#include "compiler/ir/timing.hpp"

namespace kernelc::ir {
namespace {

// A loop that can be left early, as a `while` can, seldom reaches its end.
double iterations_of(const Function& function, Value loop) {
  constexpr double guess = 16;
  const std::optional<Scalar> first = function.constant(function[loop][0]);
  const std::optional<Scalar> end = function.constant(function[loop][1]);
  if (!first || !end) return guess;
  const double iterations = static_cast<double>(end->bits) - static_cast<double>(first->bits);
  return function.control(loop).is_invariant(0) ? iterations : std::min(iterations, guess);
}

double work_of(const Function& function, Value value) {
  switch (function[value].op) {
    case Op::divide:
    case Op::sqrt: return 5;
    case Op::recall:
    case Op::element: return 3;
    case Op::interval:
    case Op::paired_sin:
    case Op::maths: return 40;
    case Op::random: return 100;
    case Op::branch:
      if (is_rare(function, value)) return work_in(function, function.control(value).otherwise);
      return std::max(work_in(function, function.control(value).body),
                      work_in(function, function.control(value).otherwise));
    case Op::loop: return iterations_of(function, value) * work_in(function, function.control(value).body);
    default: return 1;
  }
}

}  // namespace

double work_in(const Function& function, const Region& region) {
  double total = 0;
  for (const Value value : region.nodes) total += work_of(function, value);
  return total;
}

bool has_long_loop(const Function& function, const Region& region) {
  constexpr double much_work = 2000;
  bool found = false;
  function.walk(region, [&](Value value) {
    const Node& node = function[value];
    if (node.op != Op::loop || !function.control(value).is_invariant(0)) return;
    const std::optional<Scalar> first = function.constant(node[0]);
    const std::optional<Scalar> end = function.constant(node[1]);
    found |= !first || !end ||
             (static_cast<double>(end->bits) - static_cast<double>(first->bits)) *
                     work_in(function, function.control(value).body) >
                 much_work;
  });
  return found;
}

Work estimate_work(const Function& function) {
  const Phases phases(function);
  return {.per_step =
              phases.has_steps ? std::max(1.0, work_in(function, function.control(phases.steps).body)) : 0,
          .start_and_finish = work_in(function, phases.start) + work_in(function, phases.finish)};
}

}  // namespace kernelc::ir
