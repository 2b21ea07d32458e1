#include "compiler/solve/events/rebounds.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/solve/events/interventions.hpp"
#include "compiler/solve/notes.hpp"

namespace kernelc::solve {
namespace {

Term rounding_of(Term rate) { return abs(rate) * std::sqrt(rate.epsilon()); }

// The rates are from the near side. On a straight line, the root may come while the true rate points away
// from it. Any assignment to a state then counts.
Term is_bounce(Term before, Term after, Term has_kicked) {
  return after > 0 || (has_kicked && (abs(after) <= rounding_of(before) || before > 0));
}

}  // namespace

Rebounds::Rebounds(Workspace& work, const Diffusion& diffusion, Actions& actions,
                   const EventFunctions& functions)
    : work_(work), diffusion_(diffusion), actions_(actions), functions_(functions) {
  const Switches& switches = work.ode.switches();
  const std::map<std::size_t, Value> single = switches.nodes();
  actions.allow_pins();
  for (std::size_t i = 0; i < switches.event_function_count(); ++i) {
    const std::size_t which = switches.switch_of(i);
    if (switches.is_timed(which)) continue;
    if (!single.contains(which)) {
      group_ = {i, {work.flow, work.truth(false)}};
      continue;
    }
    rebounds_.push_back({.function = i,
                         .which_switch = which,
                         .is_under_way = {work.flow, work.truth(false)},
                         .near_side = {work.flow, actions.outcome(which)},
                         .resting_rate = {work.flow, work.t0.like(0)},
                         .lowest = {work.flow, work.t0.like(0)},
                         .lows = {work.flow, work.t0.like(0)}});
  }
}

bool Rebounds::are_possible_in(const Ode& ode) {
  return std::ranges::any_of(ode.model().actions, [&](const dsl::Action& action) {
    return action.condition != nullptr && may_steer(ode, action.body);
  });
}

Term Rebounds::need_instant(const EventValues& values) const {
  Term any = group_ ? *group_->is_under_way && values[group_->function].rate >= 0 : work_.truth(false);
  for (const Rebound& rebound : rebounds_) any = any || *rebound.is_under_way;
  return any;
}

Actions::Effect Rebounds::take_instant(const Cell& clock, const Place& state) {
  // Bounces that go on setting one another off for this long never end.
  constexpr std::int64_t most_passes = 100;
  lower::Flow& flow = work_.flow;
  const auto here = [&] {
    actions_.set_equations_for_step();
    const Tensor y = work_.tensors.freeze(state);
    return Point{*clock, y, work_.ode.read(*clock, y).slope};
  };
  const EventValues before = arrive(here());
  const Cell has_acted(flow, work_.truth(false));
  const Cell has_kicked(flow, work_.truth(false));
  const Cell has_intervened(flow, work_.truth(false));
  const Cell has_flipped(flow, work_.truth(false));
  const Cell goes_on(flow, work_.truth(true));
  // A pin may turn other conditions true, as that of a take-off.
  const auto pass = [&](Value) {
    const Actions::Effect effect = actions_.take_instant();
    has_acted.set(*has_acted || effect.has_acted);
    has_kicked.set(*has_kicked || effect.has_kicked);
    has_intervened.set(*has_intervened || effect.has_intervened);
    has_flipped.set(*has_flipped || effect.has_flipped);
    goes_on.set(false);
    flow.branch(effect.has_intervened && work_.is_sound() && !actions_.has_stopped(),
                [&] { goes_on.set(review(here(), before, *has_kicked)); });
  };
  flow.repeat(work_.build.integer(0), work_.build.integer(most_passes), false, pass, goes_on.slot());
  work_.fail_if(*goes_on, Status::too_many_events);
  return {*has_acted, *has_kicked, *has_intervened, *has_flipped};
}

EventValues Rebounds::arrive(const Point& point) {
  for (const Rebound& rebound : rebounds_) face_from_near_side_if(*rebound.is_under_way, rebound);
  const Values near_sides = work_.ode.setting.frozen;
  const EventValues values = functions_.at(point);
  Term any_sinks = group_ ? group_sinks(point, values[group_->function]) : work_.truth(false);
  Term any_falls = work_.truth(false);
  // By switch, since an `==` has two functions.
  std::vector<Term> stays(near_sides.size(), work_.truth(false));
  for (const Rebound& rebound : rebounds_) {
    const EventValue& value = values[rebound.function];
    const Term is_beyond = *rebound.is_under_way && value.is_crossed;
    const Term falls = is_beyond && value.rate < -*rebound.resting_rate;
    const Term rises = is_beyond && value.rate > *rebound.resting_rate;
    any_sinks = any_sinks || sinks(rebound, value, falls, rises);
    any_falls = any_falls || falls;
    rebound.is_under_way.set(rises);
    rebound.near_side.set(near_sides[rebound.which_switch]);
    rebound.resting_rate.set_if(!rises, rounding_of(work_.held(value.rate)));
    actions_.impose_if(falls, rebound.which_switch, *rebound.near_side);
    stays[rebound.which_switch] = stays[rebound.which_switch] || rises;
  }
  for (std::size_t i = 0; i < stays.size(); ++i) actions_.set_pinned(i, actions_.is_pinned(i) && stays[i]);
  work_.flow.branch(any_falls, [&] { actions_.rearm_conditions(); });
  work_.fail_if(work_.noted(Note::piles_up, any_sinks), Status::too_many_events);
  return values;
}

Term Rebounds::sinks(const Rebound& rebound, const EventValue& value, Term falls, Term rises) const {
  // Noise alone takes a ball to a few new lows before it lifts it clear, but not to this many.
  constexpr double most_lows = 20;
  const Term is_lower = falls && value.value < *rebound.lowest;
  rebound.lowest.set(select(is_lower, work_.held(value.value), select(falls || rises, *rebound.lowest, 0)));
  rebound.lows.set(select(is_lower, *rebound.lows + 1, select(falls || rises, *rebound.lows, 0)));
  return work_.noted(Note::is_smothered, *rebound.lows > most_lows,
                     static_cast<std::int64_t>(rebound.function));
}

// The group's function is always of the side that the sample is on, so a positive rate heads deeper.
Term Rebounds::group_sinks(const Point& point, const EventValue& value) const {
  const Cell& is_under_way = group_->is_under_way;
  actions_.set_equations_thawed();
  const Term is_clear = value.is_crossed && actions_.has_changed(work_.ode.read(point.t, point.y).conditions);
  is_under_way.set(*is_under_way && !is_clear && !value.rate.is(0));
  return work_.noted(Note::is_smothered, *is_under_way && value.rate > 0,
                     static_cast<std::int64_t>(group_->function));
}

Term Rebounds::review(const Point& point, const EventValues& before, Term has_kicked) {
  for (const Rebound& rebound : rebounds_)
    face_from_near_side_if(before[rebound.function].is_crossed, rebound);
  const EventValues after = functions_.at(point);
  const std::vector<Term> is_rough = are_rough(point, after);
  std::vector<Term> pins(work_.ode.setting.frozen.size(), work_.truth(false));
  const auto goes_on = [&](const Cell& is_under_way, std::size_t i, Term rate) {
    const Term begins = before[i].is_crossed && !is_rough[i] && is_bounce(before[i].rate, rate, has_kicked);
    return (*is_under_way || begins) && has_stayed(before[i], after[i]);
  };
  for (const Rebound& rebound : rebounds_) {
    const EventValue& value = after[rebound.function];
    rebound.is_under_way.set(goes_on(rebound.is_under_way, rebound.function, value.rate));
    rebound.lows.set_if(!value.is_crossed, value.value.like(0));
    const Term rests = value.is_crossed && abs(value.rate) <= *rebound.resting_rate;
    const Term is_pinned = *rebound.is_under_way && !rests;
    actions_.impose_if(is_pinned, rebound.which_switch, *rebound.near_side);
    pins[rebound.which_switch] = pins[rebound.which_switch] || is_pinned;
  }
  if (group_)
    group_->is_under_way.set(goes_on(group_->is_under_way, group_->function, -after[group_->function].rate));
  Term any_changed = work_.truth(false);
  for (std::size_t i = 0; i < pins.size(); ++i) {
    any_changed = any_changed || actions_.is_pinned(i).with(Op::not_equal, pins[i]);
    actions_.set_pinned(i, pins[i]);
  }
  return any_changed;
}

void Rebounds::face_from_near_side_if(Term condition, const Rebound& rebound) const {
  Value& outcome = work_.ode.setting.frozen[rebound.which_switch];
  outcome = select(condition, *rebound.near_side, work_.term(outcome));
}

// What a step misses is the bend of the drift. Where a step's noise is larger than that, the bridge shows the
// path as it is, and the path may well leave for good on the far side.
std::vector<Term> Rebounds::are_rough(const Point& point, const EventValues& values) const {
  const Term dt = abs(work_.term(work_.keys.dt));
  const Term t_next = point.t + work_.progress(dt);
  const Tensor y_next = work_.advanced(point.y, point.slope, work_.progress(dt));
  const EventValues next = functions_.at({t_next, y_next, work_.ode.read(t_next, y_next).slope});
  const lower::Flow::Frame frame(work_.flow);
  std::vector<Cell> variances;
  while (variances.size() < values.size()) variances.emplace_back(work_.flow, dt.like(0));
  diffusion_.for_each_noise([&](const Tensor& unit) {
    const Tensor y = work_.advanced(point.y, diffusion_.times(point.t, point.y, unit), sqrt(dt));
    const EventValues pushed = functions_.at({point.t, y, point.slope});
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Term shift = pushed[i].value - values[i].value;
      variances[i].set(fma(shift, shift, *variances[i]));
    }
  });
  std::vector<Term> all;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Term bend = (next[i].rate - values[i].rate) * dt;
    all.push_back(*variances[i] > select(is_finite(bend), bend * bend, 0));
  }
  return all;
}

// About as near its root as it was before the actions.
Term Rebounds::has_stayed(const EventValue& before, const EventValue& after) const {
  const Term moment = abs(work_.term(work_.keys.dt)) * Crossings::pause;
  return abs(after.value) <= fma(abs(before.rate), moment, abs(before.value) * 2);
}

}  // namespace kernelc::solve
