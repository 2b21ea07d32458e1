#include "compiler/solve/events/consistency.hpp"

#include "compiler/solve/bounds/enclosure.hpp"
#include "compiler/solve/bounds/perturbation.hpp"
#include "compiler/solve/linear/iteration_matrix.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

/// The constraints' rows of F, with 0 in the others.
Tensor residuals_at(Workspace& work, Term t, const Tensor& y) {
  const Tensor all = work.ode.right_side(t, y).slope;
  return work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    return select(work.ode.is_algebraic(i), work.element(all, i), 0);
  });
}

/// Whether any is further from `expected` than rounding explains, or than a tenth of that.
Term differ(Workspace& work, Term t, const Tensor& y, const Tensor& residuals, const Elements& expected) {
  const Tensor rounding = rounding_error_of_slope(work, t, y);
  const Tensor excess = work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    const Term usual = work.term(expected(i));
    const Term gap = abs(work.observed(residuals, i) - usual);
    const Term room = fma(abs(usual), 0.1, finite_or_zero(work.observed(rounding, i)) * 4);
    return select(gap.is(0) || !work.ode.is_algebraic(i), gap.like(0), gap / room);
  });
  work.note(Note::residuals, excess);
  return work.any_element([&](Value i) { return !(work.element(excess, i) <= 1); });
}

/// Newton's method, damped by Deuflhard's test that the correction shrinks, which no constraint's unit
/// affects (Newton Methods for Nonlinear Problems, section 3.3). Where it is stuck, it starts from another
/// guess.
class NewtonSearch {
 public:
  NewtonSearch(Workspace& work, Term t, const Tensor& guess, double most_restarts)
      : work_(work),
        most_restarts_(most_restarts),
        t_(work.held(t)),
        guess_(each([&](Value i) { return work.observed(guess, i); })),
        constraints_(
            work, guess_,
            [&work](Term time, const Tensor& y) { return std::vector{residuals_at(work, time, y)}; }, false),
        point_(work.carry(guess_)),
        restarts_(work.flow, t.like(0)),
        has_converged_(work.flow, work.truth(false)),
        goes_on_(work.flow, work.truth(true)) {}

  /// Says whether it has found a solution, and puts that in `y`.
  Term run(const Place& y) {
    // From above, an exponential falls by one e-fold at a time, and the reals span 1,400 of those.
    constexpr std::int64_t most_iterations = 2000;
    work_.flow.repeat(
        work_.build.integer(0), work_.build.integer(most_iterations), false, [&](Value) { iterate(); },
        goes_on_.slot());
    work_.tensors.assign(y, [&](Value i) -> Value {
      const Term given = work_.element(y, i);
      return select(*has_converged_ && work_.ode.is_algebraic(i), work_.element(point_, i), given);
    });
    return *has_converged_;
  }

 private:
  Tensor each(const std::function<Term(Value)>& element) {
    return work_.tensors.generate(work_.lowering.real, {work_.ode.size()},
                                  [&](Value i) -> Value { return element(i); });
  }

  Tensor moved(const Tensor& y, const Tensor& correction, Term damping) {
    return each([&](Value i) {
      const Term value = work_.element(y, i);
      return select(work_.ode.is_algebraic(i), fma(work_.observed(correction, i), damping, value), value);
    });
  }

  /// In units of the elements of `y`, or of their `correction` where that is larger. NaN counts as infinite.
  Term size_of(const Tensor& vector, const Tensor& y, const Tensor& correction) {
    return work_.largest_element([&](Value i) {
      const Term unit = greater(abs(work_.observed(y, i)), abs(work_.observed(correction, i)));
      const Term own = abs(work_.observed(vector, i));
      return select(is_finite(own), select(unit > 0, own / unit, 0), work_.never());
    });
  }

  void iterate() {
    const Tensor y = each([&](Value i) { return work_.element(point_, i); });
    const Tensor residuals = residuals_at(work_, t_, y);
    IterationMatrix matrix(work_.ode, work_.lowering, work_.flow, t_, y);
    const Tensor correction = matrix.solve(work_.tensors.elements(residuals));
    const Term size = size_of(correction, y, correction);
    const Term is_met = !differ(work_, t_, y, residuals, [&](Value) -> Value { return t_.like(0); });
    has_converged_.set(is_finite(size) && (is_met || size <= std::pow(size.epsilon(), 0.75)));

    const Cell damping(work_.flow, t_.like(1));
    const Cell is_too_far(work_.flow, !*has_converged_ && is_finite(size));
    const auto try_damping = [&](Value) {
      const Tensor trial = moved(y, correction, *damping);
      const Tensor there = residuals_at(work_, t_, trial);
      const Term left = size_of(matrix.solve(work_.tensors.elements(there)), y, correction);
      // Beyond a pole lies another branch, such as a negative concentration.
      const Term crosses_pole =
          constraints_.glance({t_, y, correction}, {t_, trial, correction}).crosses_pole;
      is_too_far.set(crosses_pole || !(left <= size * fma(*damping, -0.125, 1)));
      damping.set_if(*is_too_far, *damping * select(is_finite(left), left.like(0.5), 0.125));
    };
    work_.flow.repeat(work_.build.integer(0), work_.build.integer(40), false, try_damping, is_too_far.slot());

    const Term is_stuck = *is_too_far || !is_finite(size);
    const Tensor next = moved(y, correction, *damping);
    restarts_.set_if(is_stuck, *restarts_ + 1);
    work_.tensors.assign(point_, [&](Value i) -> Value {
      return select(is_stuck && work_.ode.is_algebraic(i), other_guess(i), work_.element(next, i));
    });
    goes_on_.set(!*has_converged_ && *restarts_ <= most_restarts_);
  }

  // Ever nearer to 0, in case the guess overflows, and ever more widely scattered, in case it is singular.
  // The first few are positive, as logarithms and roots want.
  Term other_guess(Value position) {
    const Term count = *restarts_;
    const Term scatter = work_.scattered(position, count * 37);
    const Term spread = work_.term(work_.build.maths(dsl::Maths::exp, fma(count, 0.4, -2)));
    return fma(select(count <= 4, abs(scatter), scatter), spread,
               work_.element(guess_, position) / (count * count));
  }

  Workspace& work_;
  double most_restarts_;
  Term t_;
  Tensor guess_;
  Enclosure constraints_;
  Place point_;
  Cell restarts_;
  Cell has_converged_;
  Cell goes_on_;
};

void solve_constraints(Workspace& work, Term t, const Place& y) {
  constexpr double most_restarts = 40;
  const Term is_found = NewtonSearch(work, t, work.tensors.contents(y), most_restarts).run(y);
  work.fail_if(work.noted(Note::is_inconsistent, !is_found && work.is_sound()), Status::invalid);
}

// By the implicit function theorem, those are what one more correction would give them.
void mend_derivatives(Workspace& work, Term t, const Place& state) {
  if (!has_derivatives(work)) return;
  const Tensor y = work.tensors.generate(state.type, state.shape, [&](Value i) -> Value {
    const Term value = work.element(state, i);
    return select(work.ode.is_algebraic(i), work.held(value), value);
  });
  const Tensor residuals = residuals_at(work, t, y);
  IterationMatrix matrix(work.ode, work.lowering, work.flow, t, y);
  const Tensor change =
      matrix.solve([&](Value i) -> Value { return drift(work, work.element(residuals, i)); });
  work.tensors.assign(state, [&](Value i) -> Value {
    return work.element(y, i) + select(work.ode.is_algebraic(i), finite_or_zero(work.element(change, i)), 0);
  });
}

}  // namespace

Tensor Consistency::at_start(Workspace& work, const Tensor& y0) {
  if (work.ode.constraints() == nullptr) return y0;
  const Place y = work.carry(y0);
  // A start that is not finite has a better reason to fail.
  work.flow.branch(work.poison(y0).is(0), [&] { solve_constraints(work, work.t0, y); });
  mend_derivatives(work, work.t0, y);
  return work.tensors.freeze(y);
}

Consistency::Consistency(Workspace& work, const Place& state) : work_(work), state_(state) {
  if (work.ode.constraints() != nullptr) residuals_ = work.carry(work.tensors.freeze(state));
}

void Consistency::begin_instant(Term t) {
  if (!residuals_) return;
  const Tensor residuals = residuals_at(work_, t, work_.tensors.freeze(state_));
  work_.tensors.assign(*residuals_, [&](Value i) -> Value { return work_.observed(residuals, i); });
}

void Consistency::restore(Term t) {
  if (!residuals_) return;
  const Tensor y = work_.tensors.freeze(state_);
  const Term have_changed = differ(work_, t, y, residuals_at(work_, t, y),
                                   work_.tensors.elements(work_.tensors.freeze(*residuals_)));
  work_.flow.branch(have_changed && work_.is_sound() && work_.poison(y).is(0), [&] {
    solve_constraints(work_, t, state_);
    begin_instant(t);
  });
  mend_derivatives(work_, t, state_);
}

Projection::Projection(Workspace& work, Tolerances& tolerances) : work_(work), tolerances_(tolerances) {
  if (work.ode.constraints() != nullptr) rejections_.emplace(work.flow, work.build.integer(0));
}

void Projection::count_if(Term counts, Term is_accepted) const {
  if (rejections_)
    rejections_->set_if(counts, select(is_accepted, (**rejections_).like(0), **rejections_ + 1));
}

Term Projection::is_due() const {
  return rejections_ ? (**rejections_).is(3) && work_.is_sound() : work_.truth(false);
}

void Projection::run(Term t, const Place& state) const {
  rejections_->set(**rejections_ + 1);
  const Tensor y = work_.isolated(work_.tensors.freeze(state));
  const Place nearest = work_.carry(y);
  work_.flow.deferring_fault([&] {
    const Term is_found = NewtonSearch(work_, t, y, 0).run(nearest);
    const Tensor found = work_.tensors.freeze(nearest);
    // Past a fold, it may have found another solution.
    const Term is_far = work_.any_element([&](Value i) {
      return abs(work_.element(found, i) - work_.element(y, i)) > tolerances_.allowed(y, y, i) * 100;
    });
    work_.flow.branch(is_found && !is_far, [&] {
      work_.assign(state, found);
      mend_derivatives(work_, t, state);
    });
  });
}

}  // namespace kernelc::solve
