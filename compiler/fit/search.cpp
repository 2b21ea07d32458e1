#include "compiler/fit/search.hpp"

#include <numbers>

#include "compiler/fit/trust_step.hpp"

namespace kernelc::fit {
namespace {

constexpr double first_shake = 1e-3;
constexpr double most_setbacks = 6;
constexpr double reach_of_probes = 1024;

double epsilon_of(ir::Type real) {
  return real == ir::Type::f32 ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
}

}  // namespace

Search::Search(Algebra& algebra, Rules rules, const Vector& start, std::int64_t unknowns)
    : algebra_(algebra),
      rules_(std::move(rules)),
      size_(start.size()),
      start_(algebra, size_),
      trial_(algebra, size_),
      estimate_(algebra, start, unknowns),
      largest_squares_(algebra, size_),
      iterations_(algebra.cell(algebra.integer(-1))),
      last_iteration_(algebra.cell(algebra.integer(0))),
      radius_(algebra.cell(algebra.real(0))),
      promise_(algebra.cell(algebra.real(0))),
      length_(algebra.cell(algebra.real(0))),
      is_damped_(algebra.cell(algebra.truth(false))),
      shake_(algebra.cell(algebra.real(0))),
      offset_(algebra.cell(algebra.real(0))),
      offset_to_beat_(algebra.cell(algebra.real(0))),
      setbacks_(algebra.cell(algebra.real(0))),
      fewest_dependent_(algebra.cell(algebra.real(0))),
      probe_(algebra.cell(algebra.integer(0))),
      has_ended_(algebra.cell(algebra.truth(false))),
      has_converged_(algebra.cell(algebra.truth(false))) {
  estimate_.least_independence = rules_.real == ir::Type::f32 ? 1e-5 : 1e-12;
  restart(start);
}

void Search::restart(const Vector& start) {
  start_.assign([&](Term index) { return admissible(index, start[index]); });
  trial_.assign(start_.elements());
  estimate_.assign_if(algebra_.truth(true), Estimate(algebra_, start_, estimate_.triangle.unknowns()));
  largest_squares_.assign([&](Term) { return algebra_.real(0); });
  last_iteration_.set(*iterations_ + 1 + lesser(rules_.max_iterations, 1e15));
  shake_.set(algebra_.real(size_ > 0 ? first_shake : 0));
  fewest_dependent_.set(algebra_.real(static_cast<double>(size_)));
  probe_.set(algebra_.integer(-1));
  has_ended_.set(false);
  has_converged_.set(false);
}

// The bounds are of the model's type, so rounding stays within them.
Term Search::admissible(Term index, Term value) const {
  return rules_.bounds.clip(index, value).to(rules_.real).to(ir::Type::f64);
}

void Search::advance(const Algebra::Formula& digest, Term has_run) {
  lower::Flow& flow = algebra_.flow;
  const std::int64_t unknowns = estimate_.triangle.unknowns();
  const Estimate tried(algebra_, trial_, {unknowns}, digest, epsilon_of(rules_.real));
  const Term squares = algebra_.sum(unknowns, tried.squares.elements());
  const Term is_valid = has_run && is_finite(*tried.cost + *tried.noise + squares);
  iterations_.set(*iterations_ + 1);

  flow.branch(
      rarely(is_probing()), [&] { judge_probe(tried, is_valid); },
      [&] {
        const Verdict verdict = judge(tried, is_valid);
        const FreeProblem problem(algebra_, estimate_, rules_.bounds);
        const Term offset = problem.offset(algebra_, size_);
        resize_region(verdict, offset);
        test_for_end(problem, offset);
        choose_step(problem);
      });
  flow.branch(rarely(is_probing()), [&] { choose_probe(); });
}

// A point with fewer observations would win by that alone.
Search::Verdict Search::judge(const Estimate& tried, Term is_valid) {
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
  const Term has_helped = verdict.is_fair || (verdict.is_noisy && offset < *offset_);
  const Term may_grow = verdict.is_good || verdict.is_noisy || !*is_damped_;
  const Term resized =
      select(has_helped, select(may_grow, *length_ * 2, *radius_), lesser(*length_, *radius_) * 0.5);
  const Term size = sqrt(algebra_.sum(size_, [&](Term index) {
    const Term scale = scale_of(index);
    return square(scale * estimate_.point[index]);
  }));
  radius_.set(select(verdict.is_fresh,
                     greater(size, sqrt(*estimate_.cost) * select(size > 0, size.like(0), 1)), resized));

  const Term is_headway = verdict.is_fresh || offset < *offset_to_beat_;
  offset_to_beat_.set_if(is_headway, offset * 0.5);
  setbacks_.set_if(verdict.is_noisy && !has_helped, *setbacks_ + 1);
  setbacks_.set_if(is_headway, 0);
  offset_.set(offset);
}

void Search::test_for_end(const FreeProblem& problem, Term offset) {
  const Term length = sqrt(*estimate_.cost);
  const Term noise = *estimate_.noise;
  const Term is_exact = length <= noise;
  const Term is_close = offset <= length * rules_.tolerance + noise;
  const Term is_stuck = *setbacks_ >= most_setbacks;
  // The relative offset of Bates and Watts (Technometrics 23, 1981): a thousandth of a standard error.
  const Term is_fairly_close = offset <= length * 1e-3 / sqrt(*estimate_.observations) + noise * 100;
  const Term is_optimal = is_exact || (is_close && (*shake_).is(0)) || (is_stuck && is_fairly_close);

  // Unknowns that run away end where the data no longer see them. But a bound may rightly switch some off.
  const Term is_free = (*problem.at_bounds).is(0);
  fewest_dependent_.set_if(is_free, lesser(*problem.dependent, *fewest_dependent_));
  const Term has_faded =
      *problem.dependent - select(is_free, noise.like(0), *problem.unseen) > *fewest_dependent_;

  const Term has_data = *estimate_.observations > 0;
  has_converged_.set(has_data && is_optimal && (is_exact || !has_faded));
  probe_.set_if(*has_converged_ && *problem.unseen > 0, 0);
  has_ended_.set(!has_data || is_optimal || is_stuck || *iterations_ >= *last_iteration_);
}

// The second term keeps an unknown that hardly matters yet from leaping by many times its size.
Term Search::scale_of(Term index) const {
  const Term by_effect = sqrt(largest_squares_[index]);
  const Term size = abs(estimate_.point[index]);
  const Term start = abs(start_[index]);
  const Term by_size = select(start > 0, sqrt(*estimate_.cost) * 0.1 / greater(size, start * 1e-3), 0);
  const Term scale = greater(by_size, by_effect);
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

// An unknown that changes no residual here, but does far away, is on a plateau, as where `exp` underflows.
void Search::judge_probe(const Estimate& tried, Term is_valid) {
  const Term is_seen = algebra_.count(size_, [&](Term index) {
    const Term is_probed = (*probe_).with(Op::shift_right, algebra_.integer(1)).is(index);
    return is_probed && tried.squares[index] > 0;
  }) > 0;
  const Term differs = abs(*tried.cost - *estimate_.cost) > estimate_.cost_noise();
  const Term is_exact = sqrt(*estimate_.cost) <= *estimate_.noise;
  has_converged_.set(!(is_valid && (is_seen || differs)) || is_exact);
  probe_.set(*probe_ + 1);
}

void Search::choose_probe() {
  const Term past_all = algebra_.integer(2 * size_);
  const Cell next = algebra_.cell(past_all);
  algebra_.each_downwards(algebra_.integer(size_), [&](Term index) {
    next.set_if(estimate_.squares[index].is(0) && *probe_ <= index * 2 + 1, greater(*probe_, index * 2));
  });
  probe_.set(*next);
  has_ended_.set(!*has_converged_ || (*next).is(past_all));
  algebra_.each(size_, [&](Term index) {
    const Term value = estimate_.point[index];
    const Term far = select((*next).is(index * 2), value * reach_of_probes, value / reach_of_probes);
    trial_.set(index, admissible(index, select((*next).with(Op::shift_right, algebra_.integer(1)).is(index),
                                               far, value)));
    // Only the shake has moved it.
    const Term is_idle = *has_ended_ && *has_converged_ && largest_squares_[index].is(0);
    estimate_.point.set(index, select(is_idle, start_[index], value));
  });
}

}  // namespace kernelc::fit
