#include "compiler/solve/control/retrace.hpp"

#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

constexpr double most_growth = 4;
constexpr double least_growth = 0.1;

}  // namespace

Retrace::Retrace(Workspace& work, const PhaseCell& phase, Tolerances& tolerances, bool is_needed)
    : work_(work), phase_(phase), tolerances_(tolerances) {
  if (!is_needed) return;
  const Place y = work.tensors.allocate(work.lowering.real, {work.ode.size()});
  work.tensors.assign(y, [&](Value) -> Value { return work.t0.like(0); });
  destination_ = {{work.flow, work.t0},
                  y,
                  {work.flow, work.t0.like(0)},
                  {work.flow, work.build.integer(0)},
                  {work.flow, work.never()}};
}

Term Retrace::is_under_way() const { return is_needed() ? phase_.is(Phase::retracing) : work_.truth(false); }

Term Retrace::begin_piece(Term t, Term t_next) {
  if (!is_needed()) return t_next;
  const Term end = *destination_->t;
  const Term size = greater(*destination_->piece_size, work_.smallest_step(t));
  const Term is_last = abs(end - t) <= size + work_.smallest_step(end);
  // A piece that nothing looks inside is shorter than a step that passed, and needs no check.
  destination_->piece_size.set(size * most_growth);
  return select(is_under_way(), select(is_last, end, work_.held(fma(size, work_.direction, t))), t_next);
}

Tensor Retrace::state_at(Term t_next, const Tensor& solution) {
  if (!is_needed()) return solution;
  const Term arrives = is_under_way() && t_next.is(*destination_->t);
  const Tensor result = work_.tensors.contents(destination_->y);
  return work_.tensors.generate(solution.type, solution.shape, [&](Value i) -> Value {
    const Term stored = work_.element(result, i);
    return select(arrives, stored, work_.element(solution, i));
  });
}

Term Retrace::tolerance(const Tensor& y0, const Tensor& y1, Value position, Tolerances::Direction direction) {
  return select(tolerances_.is_filling(position), work_.never(),
                tolerances_.allowed(y0, y1, position, direction));
}

Term Retrace::scaled_error(const Interpolant& path) {
  const auto norm = [&](const std::vector<Tensor>& vectors, Tolerances::Direction direction) {
    const auto scaled = [&](Value i) -> Value {
      const Term error = abs(work_.element(vectors[0], i));
      return select(error.is(0), error, error / tolerance(vectors[1], vectors[2], i, direction));
    };
    return work_.term(work_.tensors.fold(work_.ode.size(), scaled,
                                         [&](Value a, Value b) { return work_.build(Op::max, a, b); }));
  };
  return largest_with_derivatives(work_, {*path.error, path.y0, path.y1}, norm);
}

// In a step over many periods, the error could be a small part of the change by chance, but not that near the
// tolerance too.
Term Retrace::is_resolved(const Interpolant& sketch) {
  if (!sketch.error) return work_.truth(true);
  const auto holds = [&](Value i) -> Value {
    Term rate = sketch.t0.like(0);
    for (const Tensor& coefficient : sketch.coefficients) rate = rate + abs(work_.element(coefficient, i));
    const Term allowed = tolerance(sketch.y0, sketch.y1, i);
    const Term part_of_change = rate * (abs(sketch.t1 - sketch.t0) * 0.01);
    return abs(work_.element(*sketch.error, i)) <= allowed + lesser(part_of_change, allowed * 1e4);
  };
  return work_.term(work_.tensors.fold(work_.ode.size(), holds,
                                       [&](Value a, Value b) { return work_.build(Op::bit_and, a, b); }));
}

Term Retrace::accept_or_retrace(const Interpolant& path) {
  if (!is_needed()) return work_.truth(true);
  const Term error = scaled_error(path);
  const Term length = work_.held(abs(path.t1 - path.t0));
  const Term is_shortest = length <= work_.smallest_step(greater(abs(path.t0), abs(path.t1))) * 4;
  // A start that is a little off the slow manifold shows in every piece, however short, and is the run's own.
  const Term has_stalled = error <= 30 && error > *destination_->refused_error * 0.7;
  const Term is_accepted = error <= 1 || has_stalled || is_shortest;
  destination_->refused_error.set(select(is_accepted, work_.never(), error));

  const Term growth = lesser(greater(error.like(0.8) / sqrt(sqrt(error)), least_growth), most_growth);
  destination_->piece_size.set(length * select(has_stalled, growth.like(1), growth));
  destination_->pieces.set_if(is_under_way(), *destination_->pieces + 1);
  work_.fail_if(*destination_->pieces > work_.term(work_.lowering.while_iterations), Status::max_steps);
  begin_if(!is_accepted, path);
  return is_accepted;
}

// Near its ends, an interpolant is as good as they are.
Term Retrace::retrace_to_root(const Interpolant& path, Term is_root, Term t) {
  if (!is_needed()) return work_.truth(false);
  constexpr double near = 1e-3;
  const Term way = work_.held(abs(t - path.t0));
  const Term least_gap = fma(abs(path.t1 - path.t0), near, work_.smallest_step(t) * 4);
  const Term is_inside = is_root && lesser(way, abs(path.t1 - t)) > least_gap;
  destination_->piece_size.set_if(is_inside, way * (1 + near / 4));
  begin_if(is_inside, path);
  return is_inside;
}

void Retrace::begin_if(Term condition, const Interpolant& path) {
  work_.flow.branch(condition && !is_under_way(), [&] {
    destination_->t.set(path.t1);
    work_.assign(destination_->y, path.y1);
    phase_.set(Phase::retracing);
  });
}

void Retrace::move_if(Term has_moved, Term t_next) {
  if (!is_needed()) return;
  destination_->refused_error.set_if(has_moved, work_.never());
  phase_.set_if(has_moved && is_under_way() && t_next.is(*destination_->t), Phase::stepping);
}

}  // namespace kernelc::solve
