#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Term drift(const Workspace& work, Term value) {
  if (!has_derivatives(work)) return value.like(0);
  return value.like(0).with(Op::slope_from, select(is_finite(value), value, 0));
}

Tensor drifted(Workspace& work, const Tensor& y, const Tensor& slope, Term time) {
  if (!has_derivatives(work)) return y;
  // So the slope is never worked out where no direction moves the time.
  const Tensor moved = work.advanced(y, slope, time);
  return work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    return work.element(y, i).with(Op::slope_from, work.element(moved, i));
  });
}

void for_each_derivative(Workspace& work, const std::vector<Tensor>& vectors,
                         const std::function<void(const std::vector<Tensor>&, Value direction)>& action) {
  // With fewer, the code for each direction keeps its values in registers, and compiles soon enough.
  constexpr std::int64_t most_unrolled_directions = 7;
  constexpr std::int64_t most_unrolled_tangents = 600;
  const std::int64_t count = std::ssize(work.lowering.varied);
  const bool unrolls = count <= most_unrolled_directions ||
                       (!vectors[0].stored && count * work.ode.size() <= most_unrolled_tangents);
  work.flow.repeat(work.build.integer(0), work.build.integer(count), unrolls, [&](Value direction) {
    const std::int64_t immediate = unrolls ? work.build.known(direction)->bits : count;
    std::vector<Tensor> derivatives;
    for (const Tensor& vector : vectors) {
      derivatives.push_back(work.tensors.generate(vector.type, vector.shape, [&](Value i) {
        return work.build.access(Op::derivative, vector.type, immediate, work.element(vector, i),
                                 unrolls ? Value::none : direction);
      }));
    }
    action(derivatives, direction);
  });
}

Term largest_with_derivatives(Workspace& work, const std::vector<Tensor>& vectors, const VectorNorm& norm) {
  const lower::Flow::Frame frame(work.flow);
  const Cell largest(work.flow, norm(vectors, std::nullopt));
  for_each_derivative(work, vectors, [&](const std::vector<Tensor>& derivatives, Value direction) {
    const Term size = norm(derivatives, direction);
    largest.set((*largest).with(Op::max, size));
  });
  return work.held(*largest);
}

Term slips_on_grid(Workspace& work) {
  const Term dt = work.term(work.keys.dt);
  const Term cells = work.held((work.t1 - work.t0) / dt);
  const lower::Flow::Frame frame(work.flow);
  const Cell slips(work.flow, work.truth(false));
  const std::vector keys = {work.tensors.scalar(work.t0), work.tensors.scalar(work.t1),
                            work.tensors.scalar(dt)};
  for_each_derivative(work, keys, [&](const std::vector<Tensor>& moves, Value) {
    const auto move = [&](std::size_t key) { return work.term(work.tensors.read(moves[key])); };
    const Term stretch = cells * move(2);
    // The span has the rounding of its ends, which may be far from 0.
    const Term reach = work.held((abs(work.t0) + abs(work.t1)) / abs(dt)) * abs(move(2));
    const Term slack = (abs(move(0)) + abs(move(1)) + reach) * (64 * dt.epsilon());
    slips.set(*slips || abs(move(1) - move(0) - stretch) > slack);
  });
  return *slips;
}

}  // namespace kernelc::solve
