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

Term size_of_input(Workspace& work, Value direction) {
  const Values& varied = work.lowering.varied;
  const Term size =
      abs(work.held(work.element(Tensor{work.lowering.real, {std::ssize(varied)}, varied}, direction)));
  return select(size > 0, size, 1);
}

void for_each_derivative(Workspace& work, const std::vector<Tensor>& vectors,
                         const std::function<void(const std::vector<Tensor>&, Value direction)>& action) {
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
  // A gradient has no use for the directions of a `diff`, which come after its own.
  const std::int64_t used =
      work.lowering.gradient ? work.lowering.gradient_directions : std::ssize(work.lowering.varied);
  for_each_derivative(work, keys, [&](const std::vector<Tensor>& moves, Value direction) {
    const auto move = [&](std::size_t key) { return work.term(work.tensors.read(moves[key])); };
    // Rounding comes from ends that are far from 0, and from terms that have cancelled in the moves.
    const Term ends = work.held(abs(work.t0) + abs(work.t1));
    const Term usual = work.held(abs(work.t1 - work.t0)) / greater(size_of_input(work, direction), 0.01);
    const Term slack =
        (abs(move(0)) + abs(move(1)) + ends * abs(move(2) / work.held(dt)) + usual) * (256 * dt.epsilon());
    const Term slip = abs(move(1) - move(0) - cells * move(2));
    slips.set(*slips || (slip > slack && work.term(direction) < static_cast<double>(used)));
  });
  return *slips;
}

}  // namespace kernelc::solve
