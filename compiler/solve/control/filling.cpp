#include "compiler/solve/control/filling.hpp"

#include <cmath>

#include "compiler/solve/control/pace.hpp"

namespace kernelc::solve {
namespace {

// Powers of the time since the filling began. Error control can afford up to the first. From the second on,
// an error is soon outgrown. The third is the foot of a pulse, and no power at all.
constexpr double affordable_power = 6;
constexpr double outgrowing_power = 3;
constexpr double steep_power = 64;

constexpr double excused_steps_per_e_fold = 10;
constexpr double e_folds_foreseen = 60;
// A stage that falls on a narrow pulse makes it seem as wide as the step.
constexpr double onset_caution = 1e-4;

}  // namespace

Filling::Filling(Workspace& work, Tolerances& tolerances)
    : work_(work),
      tolerances_(tolerances),
      restart_(work.flow, work.t0),
      began_(work.flow, work.t0),
      pace_(work.flow, work.t0.like(-1)) {}

void Filling::restart(Term t) {
  restart_.set(work_.held(t));
  pace_.set(t.like(-1));
}

Term Filling::of(const Tensor& vector, Value position) {
  return work_.held(work_.element(vector, position)).with(Op::isolate);
}

// At the very front only the error has got there.
Term Filling::is_under_way(const Attempt& attempt, Value position) {
  const Term arrival = abs(of(attempt.error, position)) + abs(of(attempt.end.y, position));
  return select(tolerances_.is_empty(of(attempt.start.y, position), position),
                !tolerances_.is_empty(arrival, position) || tolerances_.is_fed(position),
                tolerances_.is_filling(position));
}

Term Filling::review(Step& step, const Tensor& estimate, Term t, const Tensor& y, Term t_next) {
  const Attempt attempt{
      {work_.held(t), y, {}}, {work_.held(t_next), step.solution, step.slopes_at_ends().last}, estimate};
  const Term goes_on = work_.any_element([&](Value i) { return tolerances_.is_filling(i); });
  began_.set_if(!goes_on, attempt.start.t);
  pace_.set_if(!goes_on, -1);
  const Term may_fill = goes_on || work_.any_element([&](Value i) { return is_under_way(attempt, i); });
  work_.flow.branch(may_fill, [&] {
    const Term is_right_for_others = sort_elements(attempt);
    measure_pace(attempt);
    foresee(attempt, is_right_for_others && !is_too_long(attempt));
  });
  tolerances_.settle(y);
  const Cell longest(work_.flow, work_.never());
  work_.flow.branch(may_fill, [&] {
    const Term end = attempt.end.t;
    longest.set_if(excuse(attempt), greater(longest_excused(end), work_.smallest_step(end)));
    longest.set_if(is_too_long(attempt), greater(short_step(), work_.smallest_step(end)));
  });
  return *longest;
}

// Marks the elements that are filling, and says whether the step was near enough right for the others.
Term Filling::sort_elements(const Attempt& attempt) {
  const Term is_early = abs(attempt.end.t - *began_) < short_step() * excused_steps_per_e_fold;
  const Term highest_power = select(is_early, attempt.end.t.like(outgrowing_power), affordable_power);
  const Cell is_credible(work_.flow, work_.truth(true));
  work_.for_each_element([&](Value i) {
    const Term size = abs(of(attempt.end.y, i));
    const Term error = abs(of(attempt.error, i));
    const Term growth = abs(of(attempt.end.slope, i) * (attempt.end.t - *began_));
    const Term has_filled = tolerances_.is_fed(i) && error < size * 1e-3 && growth <= size * highest_power &&
                            !tolerances_.is_empty(of(attempt.start.y, i), i);
    const Term is_filling = is_under_way(attempt, i) && !has_filled;
    tolerances_.set_filling(i, is_filling);
    is_credible.set(*is_credible &&
                    (is_filling || error <= tolerances_.allowed(attempt.start.y, attempt.end.y, i) * 1e3));
  });
  return *is_credible;
}

// An explicit step that is too long for an element shows that in its error. A Rosenbrock step may not.
void Filling::measure_pace(const Attempt& attempt) {
  const auto is_in_doubt = [&](Value i) {
    const Term is_accurate =
        abs(of(attempt.error, i)) <= tolerances_.allowed(attempt.start.y, attempt.end.y, i);
    return tolerances_.is_filling(i) &&
           (work_.truth(work_.ode.method().rosenbrock.has_value()) || !is_accurate);
  };
  work_.flow.branch(*pace_ < 0, [&] {
    work_.flow.branch(work_.any_element(is_in_doubt), [&] {
      pace_.set(work_.held(fastest_rate(work_, attempt.start.t, attempt.start.y, [&](Value i) {
        return tolerances_.is_filling(i) || tolerances_.is_empty(of(attempt.start.y, i), i);
      })));
    });
  });
}

// The first step of a filling must resolve all that the elements do, since nothing yet says how large they
// get.
Term Filling::is_too_long(const Attempt& attempt) const {
  const Term t = attempt.start.t;
  return (t.is(*began_) || t.is(*restart_)) && abs(attempt.end.t - t) * *pace_ > 1;
}

// The slope some time after the step's end, if the filling elements were 0 and the others went straight on.
Tensor Filling::feed(const Attempt& attempt, Term ahead) {
  const Point& end = attempt.end;
  const Tensor y = work_.tensors.generate(end.y.type, end.y.shape, [&](Value i) -> Value {
    return select(tolerances_.is_filling(i), ahead.like(0), fma(of(end.slope, i), ahead, of(end.y, i)));
  });
  return work_.ode.read((end.t + ahead).with(Op::isolate), y).slope;
}

void Filling::foresee(const Attempt& attempt, Term is_credible) {
  const Point& end = attempt.end;
  const Term age = abs(end.t - *began_);
  const Cell fastest(work_.flow, age.like(0));
  const auto rate_of = [&](Value i) { return work_.progress(of(end.slope, i) / of(end.y, i)); };
  const Tensor now = feed(attempt, age.like(0));
  // A feed with no value counts too. And where none is fed, none lies behind another.
  const auto has_feed = [&](Value i) {
    const Term feed = abs(of(now, i));
    const Term slope = abs(of(end.slope, i));
    return feed * abs(end.t - attempt.start.t) > abs(of(end.y, i)) * 0.01 ||
           (!(feed <= slope * 0.5) && is_finite(slope));
  };
  const Term any_is_fed = work_.any_element(
      [&](Value i) { return tolerances_.is_fed(i) || (tolerances_.is_filling(i) && has_feed(i)); });
  work_.for_each_element([&](Value i) {
    const Term is_fed = has_feed(i) || (!any_is_fed && is_finite(of(end.slope, i)));
    // Where an onset looks the same at every scale, the longest attempt at it sets the scale.
    const Term is_onset = is_credible && tolerances_.is_empty(of(attempt.start.y, i), i) && rate_of(i) >= 0;
    tolerances_.foresee_if(is_fed, i, select(is_onset, abs(of(end.y, i)) * onset_caution, 0));
    const Term is_steep = is_fed && tolerances_.is_filling(i) && rate_of(i) * age > steep_power;
    fastest.set_if(is_steep && is_finite(rate_of(i)) && rate_of(i) > *fastest, rate_of(i));
  });
  work_.flow.branch(is_credible && *fastest > 0, [&] {
    const Tensor later = feed(attempt, work_.progress(lesser(age.like(e_folds_foreseen) / *fastest,
                                                             abs(work_.held(work_.t1) - end.t))));
    work_.for_each_element([&](Value i) {
      const Term is_steep = tolerances_.is_fed(i) && rate_of(i) * age > steep_power;
      // A pulse flattens as it rises. Anything steeper comes of going straight on.
      const Term is_pulse = abs(of(later, i)) <= abs(of(now, i)) * std::exp(e_folds_foreseen * 1.2);
      tolerances_.foresee_if(is_steep && is_pulse, i, abs(of(later, i)) / *fastest);
    });
  });
}

// For every element.
Term Filling::short_step() const {
  const Term part = work_.held(part_of_time_scale(work_.ode, work_.term(work_.keys.rtol)));
  return lesser(tolerances_.first_size(), part / greater(*pace_, 0));
}

Term Filling::longest_excused(Term t) const {
  const Term age = lesser(abs(t - *restart_), abs(t - *began_));
  return greater(short_step(), age * (1 / excused_steps_per_e_fold));
}

// Says whether any element needed it.
Term Filling::excuse(const Attempt& attempt) {
  const Term t = attempt.start.t;
  const Term is_short = abs(attempt.end.t - t) <= fma(longest_excused(t), 1.01, work_.slack(t));
  const Cell is_needed(work_.flow, work_.truth(false));
  work_.for_each_element([&](Value i) {
    const Term after = of(attempt.end.y, i);
    const Term growth = of(attempt.end.slope, i) * (attempt.end.t - *began_);
    // What grows against its own slope is an explicit step that is unstable. A Rosenbrock step reaches all
    // the way down a chain, with values of any sign.
    const Term outgrows =
        work_.truth(work_.ode.method().rosenbrock.has_value()) ||
        (abs(growth) >= abs(after) * outgrowing_power && !have_opposite_signs(after, growth));
    const Term lies_behind = tolerances_.is_filling(i) && !tolerances_.is_fed(i) && is_short && outgrows;
    const Term is_excused =
        lies_behind || (tolerances_.is_filling(i) && tolerances_.is_brief(attempt.start.t, attempt.end.t));
    is_needed.set(*is_needed || (lies_behind && abs(of(attempt.error, i)) >
                                                    tolerances_.allowed(attempt.start.y, attempt.end.y, i)));
    tolerances_.excuse_if(is_excused, i);
  });
  return *is_needed;
}

Step::Slopes Filling::straightened(const Step::Slopes& slopes, const Tensor& y0, const Tensor& y1,
                                   Term step) {
  if (!tolerances_.may_be_scaled()) return slopes;
  const auto straighten = [&](const Tensor& slope) {
    return work_.tensors.generate(slope.type, slope.shape, [&](Value i) -> Value {
      const Term chord = (of(y1, i) - of(y0, i)) * (step.like(1) / work_.held(step));
      return select(tolerances_.is_filling(i), chord, of(slope, i));
    });
  };
  return {straighten(slopes.first), straighten(slopes.last)};
}

}  // namespace kernelc::solve
