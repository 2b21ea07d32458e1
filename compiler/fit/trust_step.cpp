#include "compiler/fit/trust_step.hpp"

namespace kernelc::fit {

TrustStep::TrustStep(Algebra& algebra, const Triangle& problem, const Vector& point, const Bounds& bounds,
                     const Vector& scales, Term radius)
    : algebra_(algebra),
      scales_(scales),
      damped_(problem.clone()),
      step_(algebra, point.size()),
      target_(algebra, point.size()),
      damping_(algebra.cell(algebra.real(0))) {
  constexpr int most_dampings = 10;
  const auto is_too_long = [&] { return length() > radius * 1.1; };
  solve();
  const Cell goes_on = algebra.cell(is_too_long());
  algebra.repeat_while(goes_on, most_dampings, [&] {
    raise_damping(problem, radius);
    solve();
    goes_on.set(is_too_long());
  });
  stop_at_bounds(point, bounds);
}

void TrustStep::solve() {
  step_.assign([&](Term row) { return -damped_.residual(row); });
  damped_.back_substitute(step_, algebra_.integer(step_.size()));
}

Term TrustStep::length() const {
  return sqrt(algebra_.sum(step_.size(), [&](Term index) {
    const Term scale = scales_[index];
    return square(scale * step_[index]);
  }));
}

// A Newton step on 1 / length, which is concave in the damping, so that it never overshoots.
void TrustStep::raise_damping(const Triangle& problem, Term radius) {
  const std::int64_t size = step_.size();
  const Term before = length();
  const Vector slope(algebra_, size, [&](Term index) {
    const Term scale = scales_[index];
    return scale * step_[index] / before * scale;
  });
  damped_.forward_substitute(slope, algebra_.integer(size));
  const Term rate = algebra_.sum(size, [&](Term index) {
    const Term weight = damped_.weight(index);
    const Term element = slope[index];
    return select(weight > 0, element / weight * element, 0);
  });
  damping_.set(*damping_ + (before - radius) / (radius * rate));

  damped_.assign_if(algebra_.truth(true), problem);
  algebra_.each(size, [&](Term index) {
    const Vector row(algebra_, problem.unknowns() + 1);
    row.set(index, scales_[index]);
    damped_.add_row(row, *damping_, index);
  });
}

// An unknown that is fixed takes no further step, so its target is kept apart.
void TrustStep::stop_at_bounds(const Vector& point, const Bounds& bounds) {
  const std::int64_t size = step_.size();
  target_.assign(point.elements());
  const auto wanted = [&](Term index) {
    const Term base = target_[index];
    return base + step_[index];
  };
  const auto is_outside = [&](Term index) {
    const Term value = wanted(index);
    const Term is_below = value < bounds.lower[index];
    return is_below || value > bounds.upper[index];
  };
  const Cell goes_on = algebra_.cell(algebra_.count(size, is_outside) > 0);
  algebra_.repeat_while(goes_on, size, [&] {
    algebra_.each(size, [&](Term index) {
      const Term stops = is_outside(index);
      const Term bound = bounds.clip(index, wanted(index));
      damped_.fix_if(stops, index, bound - point[index]);
      target_.set(index, select(stops, bound, target_[index]));
    });
    solve();
    goes_on.set(algebra_.count(size, is_outside) > 0);
  });
  target_.assign(wanted);
}

}  // namespace kernelc::fit
