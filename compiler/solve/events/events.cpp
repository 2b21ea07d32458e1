#include "compiler/solve/events/events.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/solve/events/steep_rise.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Events::Events(Workspace& work, StepControl& control, const Place& state, const PhaseCell& phase,
               Records& records, const Poise& poise, WatchedSlopes& slopes, History& history,
               const Diffusion* diffusion)
    : work_(work),
      control_(control),
      state_(state),
      phase_(phase),
      poise_(poise),
      slopes_(slopes),
      history_(history),
      exist_(exist_in(work.ode)),
      actions_(work, state, control, records, poise, slopes),
      functions_(work, actions_, slopes),
      tstop_(work.flow, work.t1),
      tstop_reach_(work.flow, work.never()) {
  if (diffusion != nullptr && Rebounds::are_possible_in(work.ode))
    rebounds_.emplace(work, *diffusion, actions_, functions_);
  const dsl::Model& model = work.ode.model();
  if (work.ode.switches().has_timed() &&
      (model.solve.saves_after_actions || std::ranges::any_of(model.actions, &dsl::Action::fires_at_start)))
    last_split_.emplace(work.flow, -work.never());
}

void Events::start(const Point& point) {
  if (!exist_) return;
  if (may_be_pending_at_start()) phase_.set_if(actions_.are_due_at_start(), Phase::at_instant);
  actions_.set_equations_for_step();
  poise_.start();
  const EventValues values = functions_.at(point, work_.ode.read(point.t, point.y));
  functions_.move_if(work_.truth(true), values);
  plan_next_tstop(point, values);
}

bool Events::may_be_pending_at_start() const {
  return exist_ && (has_tstops() || has_derivatives(work_) ||
                    std::ranges::any_of(work_.ode.model().actions, &dsl::Action::fires_at_start));
}

bool Events::has_tstops() const {
  return work_.ode.switches().has_timed() ||
         std::ranges::any_of(work_.ode.model().actions, [](const dsl::Action& action) {
           return action.time != nullptr || (action.queueing && action.queueing->delay != nullptr);
         });
}

void Events::plan_next_tstop(const Point& point, const EventValues& values) {
  if (!has_tstops()) return;
  const Switches& switches = work_.ode.switches();
  const Term now = work_.progress(point.t) + work_.slack(point.t);
  const Term end = work_.progress(work_.t1);
  const Term end_slack = work_.slack(work_.t1);
  Term next = actions_.next_time();
  // From the value at time 0, `t > 0.1` gives exactly 0.1.
  const Values at_zero =
      switches.has_timed() ? work_.ode.read(point.t.like(0), point.y).switches.values : Values{};
  for (std::size_t i = 0; i < at_zero.size(); ++i) {
    if (!switches.is_timed(switches.switch_of(i))) continue;
    const Term root = work_.term(at_zero[i]) / -values[i].rate;
    next = select(values[i].rate < 0 && root > now && root <= end + end_slack && root < next, root, next);
  }
  const Term is_before_end = next + end_slack < end;
  tstop_.set(select(is_before_end, work_.progress(next), work_.t1));
  tstop_reach_.set(select(is_before_end, next - work_.slack(next), select(next < work_.never(), end, next)));
}

Term Events::reaches_tstop(Term t_next) const {
  return has_tstops() ? work_.progress(t_next) >= *tstop_reach_ : work_.truth(false);
}

Term Events::limit(Term t_next) const { return select(reaches_tstop(t_next), *tstop_, t_next); }

Events::Outlook Events::look_ahead(const Point& end, const Reading& reading,
                                   const std::optional<Interpolant>& sketch) const {
  if (!exist_) return {{}, work_.truth(false), work_.truth(false), work_.truth(false)};
  const EventValues values = functions_.at(end, reading);
  const Term has_changed = work_.ode.switches().conditions_may_change()
                               ? actions_.has_changed(reading.conditions)
                               : work_.truth(false);
  const Term may_have_root = slopes_.need_paths()
                                 ? work_.truth(true)
                                 : functions_.may_have_root(values, abs(end.t - *control_.t), sketch);
  const Term rebounds = rebounds_ ? rebounds_->need_instant(values) : work_.truth(false);
  return {values, may_have_root, reaches_tstop(end.t) || has_changed || rebounds,
          work_.term(reading.has_drifted)};
}

Term Events::is_blocked(Term is_spoiled, const Point& end) const {
  if (!work_.ode.switches().may_block()) return work_.truth(false);
  return (is_spoiled || !work_.poison(end.slope).is(0)) && !actions_.is_thawed();
}

Events::Landing Events::locate(const Interpolant& path, const Outlook& outlook) const {
  return functions_.locate(path, outlook.values, outlook.may_have_root);
}

void Events::note_releases_if(Term reaches_end, const Outlook& outlook) const {
  phase_.set_if(reaches_end && functions_.any_released(outlook.values), Phase::at_instant);
}

void Events::move_if(Term has_moved, const Outlook& outlook) const {
  functions_.move_if(has_moved, outlook.values);
  poise_.move_if(has_moved);
  actions_.refreeze_if(has_moved && !phase_.is(Phase::retracing));
  const Term has_drifted = outlook.has_drifted && !phase_.is(Phase::retracing);
  phase_.set_if(has_moved && (outlook.ends_on_instant || has_drifted), Phase::at_instant);
}

Term Events::are_pending() const {
  if (!exist_) return work_.truth(false);
  const Term is_blocked = work_.ode.switches().may_block() ? phase_.is(Phase::blocked) : work_.truth(false);
  return (work_.is_sound() && (phase_.is(Phase::at_instant) || is_blocked)) || is_stuck();
}

bool Events::may_rise_steeply() const {
  return work_.ode.can_adapt() && work_.ode.switches().has_one_of_state();
}

Term Events::is_stuck() const {
  return may_rise_steeply() ? (*work_.failure).is(work_.code(Status::step_too_small)) : work_.truth(false);
}

void Events::rise_to_root(const std::function<void(const Point&)>& on_arrival) {
  work_.flow.branch(rarely(is_stuck() && !work_.term(work_.keys.is_fixed)), [&] {
    actions_.set_equations_for_step();
    follow_steep_rise(work_, control_, state_, *tstop_, [&](const Point& point) {
      work_.failure.set(work_.code(Status::ok));
      phase_.set(Phase::at_instant);
      slopes_.leap_to(point.slope);
      on_arrival(point);
    });
  });
}

// The equations may end at a root, as those of a tank that drains do, so that no step can cross it. From
// within rounding of it, the sample leaps over. Otherwise the switches follow their arguments for a step.
void Events::unblock() {
  const Term t = *control_.t;
  const Term way = functions_.way_to_root();
  const Term beyond = work_.progress(t) + way + work_.slack(t);
  const Term can_leap = work_.truth(!work_.ode.model().actions.empty()) && way <= work_.slack(t) * 64 &&
                        beyond < lesser(actions_.next_time(), work_.progress(work_.t1));
  const auto leap = [&] {
    actions_.set_equations_for_step();
    const Tensor y = work_.tensors.freeze(state_);
    const Term time = work_.progress(way + work_.held(work_.slack(t)));
    work_.assign(state_, work_.advanced(y, work_.ode.read(t, y).slope, time));
    control_.t.set(t + time);
    phase_.set(Phase::at_instant);
  };
  control_.attempts.set(*control_.attempts + 1);
  work_.flow.branch(can_leap, leap, [&] { actions_.thaw(); });
}

// A condition such as `t <= 0` holds at one time and not past it, so it could not fire otherwise.
std::optional<Term> Events::begin_exact_part() {
  if (!last_split_) return std::nullopt;
  const Term t = work_.held(*control_.t);
  const Term is_wanted = work_.truth(work_.ode.model().solve.saves_after_actions) || t.is(work_.t0);
  // The switches were frozen as they are a moment past the last, and must not go back.
  const Term is_exact = is_wanted && work_.progress(t) > **last_split_ + work_.slack(t) * 2;
  last_split_->set_if(is_exact && phase_.is(Phase::at_instant), work_.progress(t));
  return is_exact;
}

Events::Restart Events::resolve() {
  const Cell has_acted(work_.flow, work_.truth(false));
  const Cell has_kicked(work_.flow, work_.truth(false));
  const Cell is_disturbed(work_.flow, work_.truth(true));
  const bool may_block = work_.ode.switches().may_block();
  if (may_block) work_.flow.branch(rarely(phase_.is(Phase::blocked)), [&] { unblock(); });
  const std::optional<Term> is_exact = begin_exact_part();
  actions_.set_equations_for_step();
  const Tensor y = work_.tensors.freeze(state_);
  slopes_.begin_instant(*control_.t, y);
  const Reading earlier = work_.ode.read(*control_.t, y);
  const EventValues before = functions_.at({*control_.t, y, earlier.slope}, earlier);
  work_.flow.branch(may_block || may_rise_steeply() ? phase_.is(Phase::at_instant) : work_.truth(true), [&] {
    history_.begin_instant(*control_.t, y);
    actions_.read_time_exactly_if(is_exact);
    const Actions::Effect effect =
        rebounds_ ? rebounds_->take_instant(control_.t, state_) : actions_.take_instant();
    actions_.read_time_exactly_if(std::nullopt);
    history_.end_instant(*control_.t, work_.tensors.freeze(state_), effect.has_intervened,
                         effect.has_flipped);
    is_disturbed.set(effect.has_intervened || effect.has_flipped);
    has_acted.set(effect.has_acted);
    has_kicked.set(effect.has_kicked);
  });
  phase_.set(Phase::stepping);
  if (is_exact) {
    work_.flow.branch(*is_exact && !has_stopped(),
                      [&] { phase_.set_if(actions_.is_switch_due(*control_.t), Phase::at_instant); });
  }
  control_.catch_up_with_grid();

  actions_.set_equations_for_step();
  Point point{*control_.t, work_.tensors.freeze(state_), {}};
  work_.fail_if(!work_.poison(point.y).is(0), Status::non_finite);
  const Reading reading = work_.ode.read(point.t, point.y);
  // If thawing may cure a fault, the next attempt is spoiled to bring that about.
  const Term is_faulty = !work_.term(reading.fault).is(0);
  const Term may_thaw = work_.truth(may_block) && !actions_.is_thawed();
  work_.fail_on(reading.fault, !may_thaw && !has_stopped() && !point.t.is(work_.t1));
  point.slope = work_.tensors.generate(point.y.type, point.y.shape, [&](Value i) -> Value {
    return select(!is_faulty, work_.element(reading.slope, i), std::numeric_limits<double>::quiet_NaN());
  });
  const EventValues values = functions_.at(point, reading);
  if (work_.ode.model().noises.empty())
    functions_.note_bounces(point.t, *has_acted, *has_kicked, before, values);
  functions_.move_if(work_.truth(true), values);
  plan_next_tstop(point, values);
  return {point, *is_disturbed};
}

}  // namespace kernelc::solve
