#include "compiler/solve/control/stiffness.hpp"

#include <cmath>

#include "compiler/solve/control/own_rates.hpp"
#include "compiler/solve/control/slope_error.hpp"

namespace kernelc::solve {
namespace {

/// How far the test moves each element, which is also its unit of length there. Rounding must not swamp that.
/// A length of 0 leaves an element out. Down a chain that is filling, each is far smaller than the one
/// before, which would pass for a fast mode.
Tensor probe_lengths(Workspace& work, StepControl& control, const Tensor& y) {
  Tolerances& tolerances = control.tolerances;
  // With very many steps at stake, an element that is filling may well be the fast one.
  const Term made = (*control.attempts).to(y.type);
  const Term ahead = abs(work.t1 - *control.t) / control.size();
  const Term goes_well =
      work.is_sound() && (made < 100 || ahead < (made + static_cast<double>(y.size())) * 20);
  return work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    const Term size = abs(work.element(y, i));
    const Term length = greater(tolerances.allowed(y, y, i), size * std::sqrt(size.epsilon()));
    const Term is_rising = tolerances.is_filling(i) && tolerances.absolute(i) < length * 0.5 && goes_well;
    Term has_no_size = length < (y.type == ir::Type::f32 ? 1e-30 : 1e-290);
    // One that has decayed so far is likely the fast one.
    if (tolerances.may_be_scaled()) has_no_size = has_no_size && !(tolerances.size(i) > length * 1e6);
    return select(is_rising || has_no_size, size.like(0), length);
  });
}

/// The power method on differences of f finds the Jacobian's largest eigenvalue. Says whether that exceeds
/// `rate` in size, unless its mode grows, as in a blow-up. The first iteration only takes f(t, y), and the
/// last two give the estimate, since a pair of eigenvalues makes the growth alternate. Any one first
/// direction misses the fast mode of some model, so `seed` varies it.
Term has_mode_faster_than(Workspace& work, Term t, const Tensor& y, const Tensor& lengths, Term rate,
                          Term seed) {
  constexpr std::int64_t iterations = 5;
  lower::Tensors& tensors = work.tensors;
  const auto at = [&](const auto& vector, Value i) { return work.element(vector, i); };
  const auto each = [&](const Elements& elements) { return tensors.generate(y.type, y.shape, elements); };
  const auto sum = [&](const Elements& elements) {
    return work.term(tensors.fold(y.size(), elements,
                                  [&](Value a, Value b) -> Value { return work.term(a) + work.term(b); }));
  };
  const Place base = work.carry(y);
  const Place direction =
      work.carry(each([&](Value i) -> Value { return work.scattered(i, seed.to(y.type)); }));
  const Cell growth(work.flow, t.like(0));
  const Cell earlier_growth(work.flow, t.like(0));
  const Cell turn(work.flow, t.like(0));
  const Cell scale(work.flow, t.like(0));
  work.flow.repeat(work.build.integer(0), work.build.integer(iterations), false, [&](Value index) {
    const Term is_first = work.term(index).is(0);
    const Tensor nudge = each([&](Value i) -> Value { return at(direction, i) * *scale; });
    const Tensor point = each([&](Value i) -> Value { return fma(at(nudge, i), at(lengths, i), at(y, i)); });
    const Tensor slope = work.isolated(work.ode.read(t, point).slope);
    work.assign_if(is_first, base, slope);
    tensors.assign(direction, [&](Value i) -> Value {
      const Term change = (at(slope, i) - at(base, i)) * (t.like(1) / at(lengths, i));
      // The nudge may have left the domain of one equation, while the others still tell.
      return select(is_first, at(direction, i), select(is_finite(change), change, 0));
    });
    earlier_growth.set(*growth);
    growth.set(sum([&](Value i) -> Value { return abs(at(direction, i)); }));
    scale.set(t.like(1) / *growth);
    const Term onwards = work.progress(*scale);
    turn.set(sum([&](Value i) -> Value { return abs(fma(at(direction, i), -onwards, at(nudge, i))); }));
  });
  // A growing mode keeps its direction. One that decays is reversed, which is a turn of 2.
  return (*growth / rate) * (*earlier_growth / rate) > 1 && *turn > 0.5;
}

// A test costs every lane about a step, so the fewer steps are at stake, the later it comes. With steps of
// which the span holds n, it waits `patience / n` attempts, on top of once or twice as many as there have
// been.
constexpr double patience = 5e4;
constexpr double attempts_to_settle = 12;
constexpr double attempts_to_confirm = 5.5;

}  // namespace

Term looks_stiff(Workspace& work, StepControl& control, const Tensor& y) {
  // The error of a slope, which grows with the stiffness, keeps the steps further from the limit.
  const double near = controls_slopes(work.ode) ? 0.25 : 0.5;
  const Term rate = control.size().like(near * stability_limit(work.ode.method())) / control.size();
  const Tensor own = work.isolated(y);
  return has_mode_faster_than(work, (*control.t).with(Op::isolate), own, probe_lengths(work, control, own),
                              rate, (*control.attempts).with(Op::bit_and, work.build.integer(255)));
}

StiffnessTest::StiffnessTest(Workspace& work, StepControl& control)
    : work_(work),
      control_(control),
      rise_(work.t0.like(0)),
      bar_(work.flow, rise_),
      is_suspect_(work.flow, work.truth(false)) {
  if (!is_needed()) return;
  work.lowering.description.may_turn_stiff = true;
  rise_ = work.held(select(work.term(work.keys.is_fixed), rise_, abs(work.t1 - work.t0) * (1 / patience)));
  bar_.set(rise_ * -attempts_to_settle);
}

void StiffnessTest::count_attempt_if(Term counts) const {
  if (is_needed()) bar_.set(*bar_ + select(counts, rise_, 0));
}

Term StiffnessTest::is_last_chance() const { return !(work_.is_sound() && control_.has_budget()); }

Term StiffnessTest::is_due() const {
  return is_needed() ? control_.size() < *bar_ || is_last_chance() : work_.truth(false);
}

void StiffnessTest::run(const Tensor& y, Term has_stopped) {
  const Keys& keys = work_.keys;
  const Term t = *control_.t;
  const Term size = control_.size();
  const Term made = (*control_.attempts).to(t.type());
  const Term ahead = abs(work_.t1 - t) / size;
  // The stiff method takes some hundred steps itself, with linear algebra that grows with the states. It
  // starts from `t0`, and takes more and dearer steps over what was mild.
  const Term pays = ahead > fma(made, 1.5, 200 + static_cast<double>(work_.ode.size()));
  const Term would_run_out = made + ahead > work_.term(keys.max_steps).to(t.type());
  const Term may_grow = !work_.term(keys.is_fixed) && size * 2 < abs(work_.term(keys.dt_max));

  const Term is_held_back =
      work_.term(work_.flow.choose((pays || would_run_out) && may_grow && !has_stopped,
                                   [&]() -> Value { return looks_stiff(work_, control_, y); },
                                   [&]() -> Value { return work_.truth(false); }));
  work_.failure.set_if(is_held_back && (*is_suspect_ || is_last_chance()), turned_stiff);
  is_suspect_.set(is_held_back);
  const Term wait = made + lesser(made, 100);
  bar_.set(work_.held(select(is_held_back, fma(rise_, -attempts_to_confirm, size), rise_ * -wait)));
}

}  // namespace kernelc::solve
