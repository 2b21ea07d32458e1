#include "compiler/fit/search.hpp"

#include <numbers>

#include "compiler/fit/trust_step.hpp"

namespace kernelc::fit {
namespace {

constexpr double first_shake = 1e-3;

}  // namespace

Search::Search(Algebra& algebra, Rules rules, const Vector& start, std::int64_t unknowns)
    : algebra_(algebra),
      rules_(std::move(rules)),
      size_(start.size()),
      start_(algebra, size_),
      trial_(algebra, size_),
      estimate_(algebra, rules_.numerics, start, unknowns),
      convergence_(algebra, estimate_, rules_.tolerance),
      probes_(algebra, start_, estimate_, rules_.bounds),
      largest_squares_(algebra, size_),
      iterations_(algebra.cell(algebra.integer(-1))),
      last_iteration_(algebra.cell(algebra.integer(0))),
      radius_(algebra.cell(algebra.real(0))),
      promise_(algebra.cell(algebra.real(0))),
      length_(algebra.cell(algebra.real(0))),
      is_damped_(algebra.cell(algebra.truth(false))),
      shake_(algebra.cell(algebra.real(0))),
      has_ended_(algebra.cell(algebra.truth(false))),
      has_converged_(algebra.cell(algebra.truth(false))) {
  restart(start);
}

void Search::restart(const Vector& start) {
  start_.assign([&](Term index) { return admissible(index, start[index]); });
  trial_.assign(start_.elements());
  estimate_.assign_if(algebra_.truth(true),
                      Estimate(algebra_, rules_.numerics, start_, estimate_.triangle.unknowns()));
  largest_squares_.assign([&](Term) { return algebra_.real(0); });
  last_iteration_.set(*iterations_ + 1 + lesser(rules_.max_iterations, 1e15));
  shake_.set(algebra_.real(size_ > 0 ? first_shake : 0));
  convergence_.restart();
  probes_.reset();
  has_ended_.set(false);
  has_converged_.set(false);
}

// The bounds are of the model's type, so rounding stays within them.
Term Search::admissible(Term index, Term value) const {
  return rules_.bounds.clip(index, value).to(rules_.numerics.real).to(ir::Type::f64);
}

void Search::advance(const Algebra::Formula& digest, Term has_run) {
  lower::Flow& flow = algebra_.flow;
  const std::int64_t unknowns = estimate_.triangle.unknowns();
  const Estimate tried(algebra_, rules_.numerics, trial_, {unknowns}, digest);
  const Term squares = algebra_.sum(unknowns, tried.squares.elements());
  const Term is_valid = has_run && is_finite(*tried.cost + *tried.data + *tried.terms + squares);
  iterations_.set(*iterations_ + 1);

  flow.branch(
      rarely(is_probing()), [&] { probes_.take(tried, is_valid); },
      [&] {
        const Verdict verdict = take_if_better(tried, is_valid);
        const FreeProblem problem(algebra_, estimate_, rules_.bounds);
        resize_region(verdict, problem.offset(algebra_, size_));
        test_for_end(problem);
        choose_step(problem);
      });
  flow.branch(rarely(is_probing()), [&] { probe_or_end(); });
}

// A point with fewer observations would win by that alone.
Search::Verdict Search::take_if_better(const Estimate& tried, Term is_valid) {
  const Term is_fresh = is_valid && *tried.observations > *estimate_.observations;
  const Term compares = is_valid && (*tried.observations).is(*estimate_.observations);
  const Term gain = select(compares, *estimate_.cost - *tried.cost, -infinity);
  const Term is_noisy = !(abs(*promise_) > estimate_.cost_noise());
  const Term is_shaken = !(*shake_).is(0);
  const Term least_gain = select(is_shaken, *estimate_.cost * -first_shake,
                                 select(is_noisy, -estimate_.cost_noise(), greater(*promise_, 0) * 1e-4));
  const Term is_taken = compares && gain >= least_gain;

  estimate_.assign_if(is_fresh || is_taken, tried);
  largest_squares_.assign([&](Term index) {
    const Term square = estimate_.squares[index];
    return greater(square, largest_squares_[index]);
  });
  shake_.set_if(!is_fresh, select(is_taken, algebra_.real(0), *shake_ * -0.25));
  const Term is_fair = *promise_ > 0 && gain > *promise_ * 0.25;
  // A step that is far too long says little of the right length.
  length_.set_if(gain < abs(*promise_) * -10 && !is_noisy, *length_ * 0.4);
  return {is_fresh, is_noisy, is_fair, is_fair && gain > *promise_ * 0.75};
}

// Where noise hides the gain, the offset still tells whether a step has helped.
void Search::resize_region(const Verdict& verdict, Term offset) {
  const Term has_helped = verdict.is_fair || (verdict.is_noisy && offset < convergence_.last_offset());
  const Term may_grow = verdict.is_good || verdict.is_noisy || !*is_damped_;
  const Term resized =
      select(has_helped, select(may_grow, *length_ * 2, *radius_), lesser(*length_, *radius_) * 0.5);
  const Term size = sqrt(algebra_.sum(size_, [&](Term index) {
    const Term scale = scale_of(index);
    return square(scale * estimate_.point[index]);
  }));
  radius_.set(select(verdict.is_fresh,
                     greater(size, sqrt(*estimate_.cost) * select(size > 0, size.like(0.1), 1)), resized));

  convergence_.follow(offset, verdict.is_fresh, verdict.is_noisy && !has_helped);
}

void Search::test_for_end(const FreeProblem& problem) {
  const auto [is_final, is_optimum] = convergence_.judge(problem, (*shake_).is(0));
  const Term has_data = *estimate_.observations > 0;
  has_converged_.set(has_data && is_optimum);
  probes_.begin_if(*has_converged_, problem);
  has_ended_.set(!has_data || is_final || *iterations_ >= *last_iteration_);
}

// The second term keeps an unknown that hardly matters yet from leaping by many times its size. Its cap
// leaves a step long enough for the cost to show it.
Term Search::scale_of(Term index) const {
  const Term by_effect = sqrt(largest_squares_[index]);
  const Term size = abs(estimate_.point[index]);
  const Term start = abs(start_[index]);
  const Term by_size = select(start > 0, sqrt(*estimate_.cost) * 0.1 / greater(size, start * 1e-3), 0);
  const Term scale = greater(select(by_effect > 0, lesser(by_size, by_effect * 1e12), by_size), by_effect);
  return select(scale > 0, scale, 1);
}

// Steps keep any symmetry that the start has, and would then end on a saddle. So the first is shaken a
// little.
Term Search::shake_of(Term index) const {
  const Term value = estimate_.point[index];
  const Term turns = (index + 1).to(ir::Type::f64) * std::numbers::phi;
  const Term part = turns - turns.with(Op::floor) - 0.5;
  const Term reach = lesser(sqrt(*estimate_.cost / estimate_.squares[index]),
                            select(value.is(0), value.like(1), abs(value)));
  return *shake_ * reach * (part + select(part < 0, part.like(-0.5), 0.5));
}

void Search::choose_step(const FreeProblem& problem) {
  const Vector scales(algebra_, size_, std::bind_front(&Search::scale_of, this));
  // A lane that has ended must not keep the others damping.
  const TrustStep step(algebra_, problem.triangle, estimate_.point, rules_.bounds, scales,
                       select(*has_ended_, algebra_.real(infinity), *radius_));
  trial_.assign([&](Term index) {
    const Term target = step.target()[index];
    const Term shake = shake_of(index);
    const Term shaken = admissible(index, target + shake);
    return select(shaken.is(target), admissible(index, target - shake), shaken);
  });
  const Vector taken(algebra_, estimate_.triangle.unknowns());
  algebra_.each(size_, [&](Term index) {
    const Term to = trial_[index];
    taken.set(index, to - estimate_.point[index]);
  });
  promise_.set(estimate_.triangle.gain_of(taken));
  length_.set(sqrt(algebra_.sum(size_, [&](Term index) {
    const Term scale = scales[index];
    return square(scale * taken[index]);
  })));
  is_damped_.set(step.is_damped());
}

void Search::probe_or_end() {
  const Vector point = probes_.choose();
  trial_.assign([&](Term index) { return admissible(index, point[index]); });
  has_ended_.set(probes_.are_over());
  has_converged_.set(!probes_.have_refuted() || estimate_.is_exact());
  // Where only the shake has moved a value, its start has proved as good.
  estimate_.point.assign([&](Term index) {
    const Term is_idle = *has_ended_ && !probes_.have_refuted() && largest_squares_[index].is(0);
    const Term value = estimate_.point[index];
    return select(is_idle, start_[index], value);
  });
}

}  // namespace kernelc::fit
