#include "compiler/solve/control/filling_pace.hpp"

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {
namespace {

constexpr double excused_steps_per_e_fold = 10;
// A step is sized by the rates before it, and judged by those at its end.
constexpr double leeway = 1.25;
// The part of an earlier rate of growth that each attempt keeps.
constexpr double fading = 0.97;

}  // namespace

FillingPace::FillingPace(Workspace& work, const Tolerances& tolerances)
    : work_(work),
      tolerances_(tolerances),
      restart_(work.flow, work.t0),
      began_(work.flow, work.t0),
      fastest_rate_(work.flow, work.t0.like(0)),
      growth_rate_(work.flow, work.t0.like(0)),
      seed_(work.flow, work.build.integer(0)) {}

void FillingPace::begin_if(Term nothing_is_filling, Term t) {
  began_.set_if(nothing_is_filling, t);
  fastest_rate_.set_if(nothing_is_filling, 0);
  growth_rate_.set_if(nothing_is_filling, 0);
}

void FillingPace::restart(Term t) {
  restart_.set(work_.held(t));
  fastest_rate_.set(t.like(0));
}

void FillingPace::measure(Step& step, const Point& start, const Point& end, const Selection& is_chosen) {
  const Term length = abs(end.t - start.t);
  const Term negligible = part_of_growth_time() / length * 0.5;
  const Cell growth(work_.flow, has_constant_jacobian(work_, start.y)
                                    ? measure_constant(start.t, end, is_chosen)
                                    : measure_changing(start, end, is_chosen, negligible));
  if (is_implicit()) {
    work_.flow.branch(*growth > negligible, [&] {
      growth.set(lesser(damped_growth_rate(work_, step, length, is_chosen, negligible), *growth));
    });
  }
  seed_.set((*seed_ + 1).with(Op::bit_and, work_.build.integer(255)));
  // Growth that levels off, or that one seed has missed, needs steps as short as before.
  growth_rate_.set(greater(*growth, *growth_rate_ * select(is_first(start.t), length.like(0), fading)));
}

void FillingPace::let_growth_fade_if(Term condition) {
  growth_rate_.set_if(condition, *growth_rate_ * fading);
}

// Only the bound on growth changes, with the signs of the state.
Term FillingPace::measure_constant(Term t, const Point& end, const Selection& is_chosen) {
  const Term is_unknown = is_first(t) || (*fastest_rate_).is(0);
  const OwnRates rates =
      own_rates(work_, end.t, end.y, is_chosen, select(is_unknown, t.like(0), work_.never()), *seed_);
  fastest_rate_.set_if(is_unknown, work_.held(rates.fastest));
  return lesser(work_.held(rates.growth), *fastest_rate_);
}

// A rate may start from 0, as under mass action, so it is taken at each step's end, and at the first's start.
Term FillingPace::measure_changing(const Point& start, const Point& end, const Selection& is_chosen,
                                   Term negligible) {
  const Term length = abs(end.t - start.t);
  const Term is_among_first = length * excused_steps_per_e_fold > age_at(start.t) * leeway;
  const Term decay_matters = is_among_first || work_.truth(!is_implicit());
  // The end of a step that is too long may be far from any solution, and tells no more than that.
  const Term believable = length.like(2 * (is_implicit() ? 3 : stability_limit(work_.ode.method()))) / length;
  const Cell growth(work_.flow, length.like(0));
  fastest_rate_.set_if(decay_matters, 0);
  const Term points = select(is_first(start.t), work_.term(work_.build.integer(2)), 1);
  work_.flow.repeat(work_.build.integer(0), points, false, [&](Value point) {
    const Term at_end = work_.term(point).is(0);
    const Tensor y = work_.tensors.generate(end.y.type, end.y.shape, [&](Value i) -> Value {
      return select(at_end, work_.observed(end.y, i), work_.observed(start.y, i));
    });
    const OwnRates rates = own_rates(work_, select(at_end, end.t, start.t), y, is_chosen,
                                     select(decay_matters, length.like(0), negligible), *seed_);
    const Term fastest = select(at_end, lesser(rates.fastest, believable), rates.fastest);
    fastest_rate_.set_if(decay_matters, greater(work_.held(fastest), *fastest_rate_));
    growth.set_if(at_end, lesser(work_.held(rates.growth), believable));
  });
  return *growth;
}

Term FillingPace::is_early(Term t) const {
  return abs(t - *began_) < first_step() * excused_steps_per_e_fold;
}

Term FillingPace::can_be_followed(Term t, Term t_next) const {
  return abs(t_next - *began_) > tolerances_.brief_step(t) * excused_steps_per_e_fold;
}

Term FillingPace::accurate_part() const {
  return work_.held(part_of_time_scale(work_.ode, work_.term(work_.keys.rtol)));
}

// About what error control would allow, since an element that grows by itself never outgrows an error.
Term FillingPace::part_of_growth_time() const { return accurate_part() * 10; }

Term FillingPace::first_step() const {
  return lesser(tolerances_.first_size(), accurate_part() / *fastest_rate_);
}

Term FillingPace::is_too_long(Term t, Term t_next) const {
  return is_first(t) && abs(t_next - t) * *fastest_rate_ > 1;
}

Term FillingPace::longest_excused(Term t) const {
  const Term longest = lesser(greater(first_step(), age_at(t) * (1 / excused_steps_per_e_fold)),
                              part_of_growth_time() / *growth_rate_);
  if (is_implicit()) return longest;
  return lesser(longest, t.like(stability_limit(work_.ode.method()) / leeway) / *fastest_rate_);
}

Term FillingPace::is_excusable(Term t, Term t_next) const {
  return abs(t_next - t) <= fma(longest_excused(t), leeway, work_.slack(t));
}

Term FillingPace::is_harmless(Term length) const {
  const Term is_stable = work_.truth(is_implicit()) || length * *fastest_rate_ <= 1;
  return is_stable && length * *growth_rate_ <= part_of_growth_time();
}

}  // namespace kernelc::solve
