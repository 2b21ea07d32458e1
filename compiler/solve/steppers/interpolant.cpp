#include "compiler/solve/steppers/interpolant.hpp"

#include "compiler/solve/noise/bridge.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

/// An element of the bracket that `t - t0` multiplies, and its derivative by theta.
struct Bracket {
  Term value;
  Term derivative;
};

Term fraction_at(const Interpolant& path, Term t) {
  return (t - path.t0) * (t.like(1) / (path.t1 - path.t0));
}

Bracket bracket_at(const Interpolant& path, Term theta, Value position) {
  Bracket sum{path.work.element(path.coefficients.back(), position), theta.like(0)};
  for (std::size_t k = path.coefficients.size() - 1; k-- > 0;) {
    const Term factor = k % 2 == 0 ? theta.like(1) - theta : theta;
    const Term gain = k % 2 == 0 ? -sum.value : sum.value;
    sum.derivative = k + 2 == path.coefficients.size() ? gain : fma(sum.derivative, factor, gain);
    sum.value = fma(sum.value, factor, path.work.element(path.coefficients[k], position));
  }
  return sum;
}

Tensor state_at(const Interpolant& path, Term t, Term is_end) {
  Workspace& work = path.work;
  const Term theta = fraction_at(path, t);
  return work.tensors.generate(path.y0.type, path.y0.shape, [&](Value i) -> Value {
    const Term inside = fma(bracket_at(path, theta, i).value, t - path.t0, work.element(path.y0, i));
    return select(is_end, work.element(path.y1, i), inside).with(Op::isolate);
  });
}

}  // namespace

Tensor Interpolant::state(Term t) const { return bridge ? bridge->at(t).y : state_at(*this, t, t.is(t1)); }

Point Interpolant::near(Term t) const {
  if (bridge) return at(t);
  const Term is_end = t.is(t1);
  Point point{select(is_end, t1, t).with(Op::isolate), state_at(*this, t, is_end), {}};
  if (has_derivatives(work)) point.slope = slope(point.t, point.y);
  return point;
}

Tensor Interpolant::state(Term t, Term lag) const {
  if (!has_derivatives(work)) return state(t);
  const Point point = at(t);
  return drifted(work, point.y, point.slope, lag);
}

Tensor Interpolant::derivative(Term t) const {
  const Term theta = fraction_at(*this, t);
  return work.tensors.generate(y0.type, y0.shape, [&](Value i) -> Value {
    const Bracket bracket = bracket_at(*this, theta, i);
    return fma(bracket.derivative, theta, bracket.value);
  });
}

Tensor Interpolant::slope(Term t, const Tensor& y) const {
  return stiff_slope ? stiff_slope(*this, t, y) : work.ode.read(t, y).slope;
}

Point Interpolant::at(Term t) const {
  const Term time = t.with(Op::isolate);
  if (bridge) return bridge->at(time);
  const Tensor y = state(t);
  return {time, y, slope(time, y)};
}

Interpolant Interpolant::bare() const {
  Interpolant path = *this;
  path.stiff_slope = [](const Interpolant& own, Term t, const Tensor&) { return own.derivative(t); };
  return path;
}

Term Interpolant::time_at(Term progress) const {
  const Term time = work.held(work.progress(progress));
  return has_derivatives(work) ? select(time.is(t1), t1, time) : time;
}

}  // namespace kernelc::solve
