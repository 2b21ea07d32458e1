#include "compiler/solve/control/filling.hpp"

#include <cmath>

namespace kernelc::solve {
namespace {

// Powers of the time since the filling began. Error control can afford up to the first. From the second on,
// an error is soon outgrown. The third is the foot of a pulse, and no power at all.
constexpr double affordable_power = 6;
constexpr double outgrowing_power = 3;
constexpr double steep_power = 64;

constexpr double e_folds_foreseen = 60;
// A stage that falls on a narrow pulse makes it seem as wide as the step.
constexpr double onset_caution = 1e-4;

}  // namespace

Filling::Filling(Workspace& work, Tolerances& tolerances)
    : work_(work), tolerances_(tolerances), pace_(work, tolerances) {}

Term Filling::is_accurate(const Attempt& attempt, Value position) {
  return abs(of(attempt.error, position)) <= tolerances_.allowed(attempt.start.y, attempt.end.y, position);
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
  pace_.begin_if(!goes_on, attempt.start.t);
  const Term may_fill = goes_on || work_.any_element([&](Value i) { return is_under_way(attempt, i); });
  const Cell has_strayed(work_.flow, work_.truth(false));
  work_.flow.branch(may_fill, [&] {
    has_strayed.set(leaves_constraints(step, attempt));
    const Term is_credible = sort_elements(attempt) && !*has_strayed;
    measure_own_rates(step, attempt);
    foresee(attempt, is_credible && !pace_.is_too_long(attempt.start.t, attempt.end.t));
  });
  tolerances_.settle(y);
  const Cell longest(work_.flow, work_.never());
  work_.flow.branch(may_fill || tolerances_.is_brief(attempt.start.t, attempt.end.t), [&] {
    const Term end = attempt.end.t;
    longest.set_if(excuse(attempt, *has_strayed),
                   greater(pace_.longest_excused(end), work_.smallest_step(end)));
    longest.set_if(pace_.is_too_long(attempt.start.t, attempt.end.t),
                   greater(pace_.first_step(), work_.smallest_step(end)));
  });
  return *longest;
}

// An algebraic element may follow one that fills, with all its error, but must stay near its constraint.
Term Filling::leaves_constraints(Step& step, const Attempt& attempt) {
  if (work_.ode.constraints() == nullptr) return work_.truth(false);
  const Point& end = attempt.end;
  const Tensor sides = work_.ode.right_side(end.t, end.y).slope;
  const Tensor corrections =
      step.effect_of(work_.tensors.generate(end.y.type, end.y.shape, [&](Value i) -> Value {
        return select(work_.ode.is_algebraic(i), of(sides, i) * (end.t - attempt.start.t), 0);
      }));
  return work_.any_element([&](Value i) {
    const Term room = fma(abs(of(end.y, i)), 0.01, tolerances_.allowed(attempt.start.y, end.y, i));
    return work_.ode.is_algebraic(i) && !(abs(of(corrections, i)) <= room && is_finite(of(sides, i)));
  });
}

// Marks the elements that are filling, and says whether the step is credible: near enough right for the
// others.
Term Filling::sort_elements(const Attempt& attempt) {
  const Term age = abs(attempt.end.t - pace_.began());
  const Term length = abs(attempt.end.t - attempt.start.t);
  const Term can_be_followed = pace_.can_be_followed(attempt.start.t, attempt.end.t);
  const Term highest_power =
      select(pace_.is_early(attempt.end.t), attempt.end.t.like(outgrowing_power), affordable_power);
  const Cell is_credible(work_.flow, work_.truth(true));
  work_.for_each_element([&](Value i) {
    const Term size = abs(of(attempt.end.y, i));
    const Term error = abs(of(attempt.error, i));
    const Term before = of(attempt.start.y, i);
    // At the limit of stability, an element's slope is mostly its error. Its chord is not.
    const Term has_slowed = abs(of(attempt.end.slope, i)) * age <= size * highest_power ||
                            abs(of(attempt.end.y, i) - before) * age <= abs(before) * highest_power * length;
    // Far down a chain, a Rosenbrock step gives values that only seem to have slowed.
    const Term can_trust_slowing = tolerances_.is_fed(i) || work_.truth(!is_implicit());
    const Term has_filled = can_be_followed && can_trust_slowing && error < size * 1e-3 && has_slowed &&
                            !tolerances_.is_empty(before, i);
    const Term is_filling = is_under_way(attempt, i) && !has_filled;
    tolerances_.set_filling(i, is_filling);
    is_credible.set(*is_credible &&
                    (is_filling || error <= tolerances_.allowed(attempt.start.y, attempt.end.y, i) * 1e3));
  });
  return *is_credible;
}

// The rates bound only steps that excuse an element, so none are needed while all are accurate. But a first
// Rosenbrock step that is far too long may show no error.
void Filling::measure_own_rates(Step& step, const Attempt& attempt) {
  // An element that is fed is excused only in a brief step, but its size is foreseen from the first.
  const Term concerns_all =
      pace_.is_first(attempt.start.t) || tolerances_.is_brief(attempt.start.t, attempt.end.t);
  const auto is_concerned = [&](Value i) {
    return tolerances_.is_filling(i) && (concerns_all || !tolerances_.is_fed(i));
  };
  const auto is_in_doubt = [&](Value i) {
    return is_concerned(i) && ((work_.truth(is_implicit()) && concerns_all) || !is_accurate(attempt, i));
  };
  const auto is_chosen = [&](Value i) {
    return (tolerances_.is_filling(i) || tolerances_.is_empty(of(attempt.start.y, i), i)) &&
           !work_.ode.is_algebraic(i);
  };
  const Term measures = work_.any_element(is_in_doubt);
  work_.flow.branch(measures, [&] { pace_.measure(step, attempt.start, attempt.end, is_chosen); });
  if (is_implicit()) pace_.let_growth_fade_if(!measures && work_.any_element(is_concerned));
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
  const Term age = abs(end.t - pace_.began());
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

// A few times the error that growing so fast would cause. Any more comes of something else, such as a
// fast decay of its own, which the step must resolve.
Term Filling::error_of_growth(const Attempt& attempt, Value position) {
  const Term size = abs(of(attempt.end.y, position));
  const Term e_folds = abs(of(attempt.end.slope, position) * (attempt.end.t - attempt.start.t)) / size;
  Term error = size;
  for (int power = 0; power <= work_.ode.method().embedded->order; ++power)
    error = error * e_folds * (1.0 / 3);
  const Term after = of(attempt.end.y, position);
  const Term is_smooth = e_folds < 2 && !have_opposite_signs(after, of(attempt.start.y, position));
  // Far down a chain, a Rosenbrock step gives values that are mostly error.
  const Term is_spurious = work_.truth(is_implicit()) && abs(of(attempt.error, position)) > size * 1e-3;
  return select(is_smooth && !is_spurious, error, work_.never());
}

// Says whether any element needed it.
Term Filling::excuse(const Attempt& attempt, Term has_strayed) {
  const Term t = attempt.start.t;
  const Term is_short = pace_.is_excusable(t, attempt.end.t) && !has_strayed;
  const auto lies_behind = [&](Value i) {
    const Term after = of(attempt.end.y, i);
    const Term growth = of(attempt.end.slope, i) * (attempt.end.t - pace_.began());
    // What grows against its own slope is an explicit step that is unstable. A Rosenbrock step reaches all
    // the way down a chain, with values of any sign.
    const Term outgrows = work_.truth(is_implicit()) || (abs(growth) >= abs(after) * outgrowing_power &&
                                                         !have_opposite_signs(after, growth));
    return tolerances_.is_filling(i) && !tolerances_.is_fed(i) && is_short && outgrows;
  };
  const Term is_needed =
      work_.any_element([&](Value i) { return lies_behind(i) && !is_accurate(attempt, i); });
  const Term is_brief = tolerances_.is_brief(t, attempt.end.t);
  const Term is_harmless = pace_.is_harmless(abs(attempt.end.t - t));
  work_.for_each_element([&](Value i) {
    // An element that empties may do so faster than `t` can show.
    const Term may_err =
        (tolerances_.is_filling(i) && is_harmless) || tolerances_.is_negligible(abs(of(attempt.error, i)), i);
    const Term excusable = select(is_brief && may_err, work_.never(), error_of_growth(attempt, i));
    tolerances_.excuse_if((is_needed && lies_behind(i)) || (is_brief && may_err), i, excusable);
  });
  return is_needed;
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
