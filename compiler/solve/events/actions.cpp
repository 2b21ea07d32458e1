#include "compiler/solve/events/actions.hpp"

#include <cmath>

#include "compiler/solve/events/equalities.hpp"
#include "compiler/solve/events/interventions.hpp"
#include "compiler/solve/notes.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Actions::Actions(Workspace& work, const Place& state, StepControl& control, Records& records,
                 const Poise& poise, const WatchedSlopes& slopes)
    : work_(work),
      state_(state),
      clock_(control.t),
      records_(records),
      poise_(poise),
      slopes_(slopes),
      fires_at_start_(work.truth(false)),
      blocks_(work, state, vars_),
      sliding_(work, state, control, frozen_),
      consistency_(work, state),
      is_thawed_(work.flow, work.truth(false)),
      has_stopped_(work.flow, work.truth(false)) {
  Ode& ode = work.ode;
  for (const Tensor& initial : ode.vars) vars_.push_back(work.carry(initial));
  if (ode.switches().count() == 0 && ode.model().actions.empty()) return;
  const Reading start = ode.read(work.t0, work.tensors.freeze(state));
  work.fail_on(start.conditions_fault);
  for (const Value outcome : start.switches.outcomes) frozen_.emplace_back(work.flow, outcome);
  if (ode.switches().has_group())
    reference_ = {work.carry(work.tensors.scalar(work.t0)), work.carry(work.tensors.freeze(state))};
  if (!reference_.empty() && ode.conditions_read_slopes())
    reference_.push_back(work.carry(ode.watched_slope));
  // A switch that is timed at the very start must still be seen to flip, or its time would have no effect.
  const Term earlier = work.t0 - work.progress(work.slack(work.t0) * 2);
  const Values before =
      has_derivatives(work) ? ode.read(earlier, work.tensors.freeze(state)).switches.outcomes : Values{};
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (ode.switches().is_equality(i)) {
      frozen_[i].set_if(!is_finite(*frozen_[i]), work.term(before[i]));
    } else if (ode.switches().is_timed(i)) {
      frozen_[i].set(before[i]);
    }
  }
  for (const dsl::Action& action : ode.model().actions) {
    if (action.condition == nullptr) continue;
    const Term holds = work.term(start.conditions[were_true_.size()]);
    were_true_.emplace_back(work.flow, action.fires_at_start ? work.truth(false) : holds);
    if (action.fires_at_start) fires_at_start_ = fires_at_start_ || holds;
  }
  if (Queue::is_needed(ode.model())) queue_.emplace(work);

  for (const dsl::Action& action : ode.model().actions) {
    if (action.time == nullptr) continue;
    const auto of_inputs = [&work, &action](const dsl::Expr& expr, Value index) {
      lower::Evaluator evaluator(work.lowering, work.ode.params());
      if (index != Value::none) evaluator.bind(*action.iteration.index, evaluator.tensors.scalar(index));
      const Value value = evaluator.tensors.read(evaluator.evaluate(expr));
      work.flow.inherit(evaluator.flow.fault());
      return work.term(value);
    };
    const Value first = of_inputs(*action.iteration.first, Value::none);
    const Value end = of_inputs(*action.iteration.end, Value::none);
    work.fail_on(work.flow.take_fault());
    schedules_.emplace_back(work, first, end,
                            [of_inputs, &action](Value index) { return of_inputs(*action.time, index); });
  }
}

void Actions::set_equations(bool thaws_timed, bool thaws_located) {
  Ode& ode = work_.ode;
  for (std::size_t i = 0; i < vars_.size(); ++i) ode.vars[i] = work_.tensors.freeze(vars_[i]);
  sliding_.set_equations();
  slopes_.set_equations();
  ode.setting = {};
  for (const Place& part : reference_) ode.setting.reference.push_back(work_.tensors.freeze(part));
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    ode.setting.frozen.push_back(*frozen_[i]);
    ode.setting.is_thawed.push_back(
        work_.truth(follows_argument(i) && (ode.switches().is_timed(i) ? thaws_timed : thaws_located)) &&
        !is_pinned(i));
  }
}

void Actions::set_equations_for_step() {
  set_equations(false, false);
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    if (work_.ode.switches().guards_domain(i)) work_.ode.setting.is_thawed[i] = *is_thawed_;
  }
}

void Actions::refreeze_if(Term condition) const {
  if (work_.ode.switches().may_block()) is_thawed_.set(*is_thawed_ && !condition);
}

Term Actions::are_due_at_start() {
  // The end of an empty span still moves with the inputs.
  const Term acts = work_.has_reached(work_.t0, next_time()) || fires_at_start_ ||
                    (work_.truth(has_derivatives(work_)) && work_.t0.is(work_.t1));
  return acts || is_switch_due(work_.t0);
}

Term Actions::is_switch_due(Term t) {
  Term any = work_.truth(false);
  const Values outcomes = outcomes_after(t);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (work_.ode.switches().is_timed(i)) any = any || (*frozen_[i]).with(Op::not_equal, outcomes[i]);
  }
  return any;
}

Term Actions::next_time() const {
  Term next = queue_ ? queue_->next() : work_.never();
  for (const Schedule& schedule : schedules_) next = lesser(schedule.next(), next);
  return next;
}

Term Actions::has_changed(const Values& conditions) const {
  Term any = work_.truth(false);
  for (std::size_t i = 0; i < conditions.size(); ++i)
    any = any || (*were_true_[i]).with(Op::not_equal, conditions[i]);
  return any;
}

void Actions::allow_pins() {
  while (pinned_.size() < frozen_.size()) pinned_.emplace_back(work_.flow, work_.truth(false));
}

void Actions::rearm_conditions() {
  set_equations(false, false);
  const Values conditions = work_.ode.read(*clock_, work_.tensors.freeze(state_)).conditions;
  for (std::size_t i = 0; i < conditions.size(); ++i)
    were_true_[i].set(*were_true_[i] && work_.term(conditions[i]));
}

// A step lands on a timed switch, and not past it, so those are read a moment later.
Values Actions::outcomes_after(Term t) {
  if (!work_.ode.switches().has_timed()) return {};
  set_equations_thawed();
  const Term stays = reads_time_exactly_ ? *reads_time_exactly_ || t.is(work_.t1) : t.is(work_.t1);
  const Term later = select(stays, t, t + work_.progress(work_.slack(t) * 2));
  return work_.ode.read(later, work_.tensors.freeze(state_)).switches.outcomes;
}

void Actions::move_reference_if(Term condition) {
  if (reference_.empty()) return;
  work_.assign_if(condition, reference_[0], work_.tensors.scalar(*clock_));
  work_.assign_if(condition, reference_[1], work_.tensors.freeze(state_));
  if (!work_.ode.conditions_read_slopes()) return;
  slopes_.set_equations();
  work_.assign_if(condition, reference_[2], work_.ode.watched_slope);
}

Reading Actions::freeze_located(Term t) {
  set_equations(false, true);
  Reading now = work_.ode.read(t, work_.tensors.freeze(state_));
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    if (!work_.ode.switches().is_timed(i) && follows_argument(i))
      frozen_[i].set_if(!is_pinned(i), work_.term(now.switches.outcomes[i]));
  }
  return now;
}

void Actions::restore_constraints() {
  if (work_.ode.constraints() == nullptr) return;
  set_equations(false, true);
  consistency_.restore(*clock_);
}

// The group has no outcome to compare.
Term Actions::has_flipped_since(const Values& outcomes) const {
  const std::vector<bool> are_in_equations = work_.ode.switches().reach_first_result();
  const std::map<std::size_t, Value> single = work_.ode.switches().nodes();
  Term any = work_.truth(false);
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    if (are_in_equations[i])
      any = any || work_.truth(!single.contains(i)) || (*frozen_[i]).with(Op::not_equal, outcomes[i]);
  }
  return any;
}

// Gives the conditions.
Values Actions::freeze_switches(Term t) {
  Ode& ode = work_.ode;
  const Values outcomes = outcomes_after(t);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (ode.switches().is_timed(i) && follows_argument(i)) frozen_[i].set(outcomes[i]);
  }
  restore_constraints();
  // The slope follows from the switches of the equations, and those of the conditions from the slope.
  if (ode.conditions_read_slopes() || poise_.is_possible()) {
    if (poise_.is_possible()) freeze_located(t);
    set_equations(false, false);
    poise_.update(t, work_.tensors.freeze(state_), *has_stopped_);
    slopes_.catch_up(t, work_.tensors.freeze(state_));
  }
  const Reading now = freeze_located(t);
  work_.fail_on(now.conditions_fault);
  return now.conditions;
}

// A condition that holds with the slope that the sample has taken from `t0` was true at `t0`.
void Actions::revise_start(Term before_actions) {
  if (!poise_.is_possible()) return;
  set_equations(false, false);
  poise_.revise_start(before_actions, [&](const Point& start) {
    if (!work_.ode.conditions_read_slopes()) return;
    set_equations(false, true);
    const Values conditions = work_.ode.read(start.t, start.y, start.slope).conditions;
    std::size_t when = 0;
    for (const dsl::Action& action : work_.ode.model().actions) {
      if (action.condition == nullptr) continue;
      if (action.condition->uses.slope && !action.fires_at_start) were_true_[when].set(conditions[when]);
      ++when;
    }
  });
}

// `revise` freezes the switches that do not simply follow their arguments, and says whether it has changed
// any. That may bring others within reach of the equations.
Values Actions::settle_switches(Term before_actions, const Revision& revise) {
  // An `==` in the group compares its sides with those at the reference.
  move_reference_if(!(before_actions && work_.truth(work_.ode.switches().has_grouped_equality())));
  if (!work_.ode.switches().has_equality() && !sliding_.is_possible()) return freeze_switches(*clock_);
  const std::vector<Cell> conditions = [&] {
    std::vector<Cell> cells;
    for (const Cell& was_true : were_true_) cells.emplace_back(work_.flow, *was_true);
    return cells;
  }();
  const Cell goes_on(work_.flow, work_.truth(true));
  const auto pass = [&](Value) {
    const Values now = freeze_switches(*clock_);
    for (std::size_t i = 0; i < now.size(); ++i) conditions[i].set(now[i]);
    set_equations(false, false);
    goes_on.set(revise(before_actions));
  };
  work_.flow.repeat(work_.build.integer(0), work_.build.integer(2 * std::ssize(frozen_) + 4), false, pass,
                    goes_on.slot());
  Values settled;
  for (const Cell& condition : conditions) settled.push_back(*condition);
  return settled;
}

// Says whether it may assign to a state.
bool Actions::run(const dsl::Action& action, Term t, const Values& arguments) {
  set_equations_thawed();
  const bool may_kick = blocks_.run(action, t, arguments, has_stopped_);
  if (work_.ode.constraints() != nullptr && may_change_course(work_.ode, action.body)) restore_constraints();
  note_action(work_, action, t, state_, vars_);
  return may_kick;
}

void Actions::set_clock(Term time, bool thaws_located) {
  if (!has_derivatives(work_)) return;
  set_equations(false, thaws_located);
  const Term lag = drift(work_, time) - drift(work_, *clock_);
  const Tensor y = work_.tensors.freeze(state_);
  work_.assign(state_, drifted(work_, y, work_.ode.read(*clock_, y).slope, lag));
  clock_.set(*clock_ + lag);
}

// A switch that is on a root moves so as to stay there. Any other has no time of its own: it follows
// another.
std::vector<Term> Actions::switch_times(const Reading& reading) {
  Ode& ode = work_.ode;
  const Term t = *clock_;
  const Values rates =
      ode.rates(t, work_.tensors.freeze(state_), reading.slope,
                [&](Value time, const Tensor& y) { return ode.read(time, y).switches.values; });
  std::vector<Term> times(frozen_.size(), work_.never());
  for (std::size_t i = 0; i < rates.size(); ++i) {
    const Term value = work_.term(reading.switches.values[i]);
    const Term rate = work_.held(work_.term(rates[i]));
    const Term lag = -drift(work_, value) / rate;
    const Term is_on_it = abs(value / rate) <= work_.slack(t) / std::sqrt(t.epsilon());
    Term& time = times[ode.switches().switch_of(i)];
    time = select(is_on_it && is_finite(lag), t + lag, time);
  }
  return times;
}

// Also finds the time at which each condition turns true.
void Actions::flip_in_turn(const std::vector<Cell>& turn_times, const Revision& revise,
                           const Sliding::Instant& sliding) {
  lower::Flow& flow = work_.flow;
  const auto read = [&] {
    set_equations(false, false);
    return work_.ode.read(*clock_, work_.tensors.freeze(state_));
  };
  const Reading start = read();
  std::vector<Term> times = switch_times(start);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = select(!sliding.has_arrived_at(i), times[i], work_.never());
  const Values before = work_.ode.setting.frozen;
  settle_switches(work_.truth(true), revise);
  std::vector<Term> after;
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    after.push_back(*frozen_[i]);
    frozen_[i].set(before[i]);
  }
  std::vector<Cell> held;
  for (const Value holds : start.conditions) held.emplace_back(flow, holds);

  flow.repeat(work_.build.integer(0), work_.build.integer(std::ssize(frozen_)), false, [&](Value turn) {
    const auto is_turn_of = [&](std::size_t i) { return work_.term(turn).is(static_cast<double>(i)); };
    Term time = *clock_;
    Term flips = work_.truth(false);
    for (std::size_t i = 0; i < frozen_.size(); ++i) {
      time = select(is_turn_of(i) && is_finite(times[i]), times[i], time);
      flips = flips || (is_turn_of(i) && after[i].with(Op::not_equal, before[i]));
    }
    flow.branch(flips, [&] {
      set_clock(time, false);
      for (std::size_t i = 0; i < frozen_.size(); ++i) frozen_[i].set_if(is_turn_of(i), after[i]);
      const Values conditions = read().conditions;
      for (std::size_t i = 0; i < conditions.size(); ++i) {
        turn_times[i].set_if(work_.term(conditions[i]) && !*held[i], time);
        held[i].set(conditions[i]);
      }
    });
  });
}

Actions::Effect Actions::take_instant() {
  refreeze_if(work_.truth(true));
  const Cell last_time(work_.flow, select((*clock_).is(work_.t1), work_.t1, *clock_));
  std::vector<Cell> turn_times;
  while (turn_times.size() < were_true_.size()) turn_times.emplace_back(work_.flow, *clock_);
  set_equations(false, false);
  const Values outcomes = work_.ode.setting.frozen;
  consistency_.begin_instant(*clock_);
  const Equalities equalities(work_, frozen_, pinned_, *clock_, work_.tensors.freeze(state_));
  Sliding::Instant sliding(sliding_);
  const auto refreeze = [&](Term before_actions) {
    return equalities.refreeze(*clock_, work_.tensors.freeze(state_), before_actions);
  };
  if (has_derivatives(work_) && !frozen_.empty()) flip_in_turn(turn_times, refreeze, sliding);
  sliding.enter();
  const auto revise = [&](Term before_actions) {
    const Term has_changed = refreeze(before_actions);
    return has_changed || sliding.revise();
  };
  Effect effect = run_rounds(turn_times, last_time, revise, sliding);
  effect.has_flipped = has_flipped_since(outcomes);
  if (work_.ode.switches().has_grouped_equality() || work_.ode.conditions_read_slopes())
    move_reference_if(work_.truth(true));
  set_clock(*last_time, true);
  return effect;
}

Term Actions::passes_guard(const dsl::Action& action, Term has_turned) {
  if (action.guard == nullptr) return has_turned;
  return work_.term(work_.flow.choose(
      has_turned,
      [&]() -> Value {
        set_equations_thawed();
        lower::Environment moment = work_.ode.at(*clock_, work_.tensors.freeze(state_));
        lower::Evaluator evaluator(work_.lowering, moment);
        const Term holds = work_.term(evaluator.tensors.read(evaluator.evaluate(*action.guard)));
        work_.fail_on(evaluator.flow.fault());
        return holds && work_.term(evaluator.flow.fault()).is(0);
      },
      [&]() -> Value { return work_.truth(false); }));
}

// Says which `when`s fire. Guards are read, records taken and firings queued before any action of the round,
// so the order of the lines does not matter to them.
std::vector<Term> Actions::begin_round(const Values& conditions, Term is_first,
                                       const std::vector<Cell>& turn_times, const Sliding::Instant& sliding) {
  const std::vector<bool> intervenes = find_interventions(work_.ode);
  std::vector<const dsl::Action*> whens;
  for (const dsl::Action& action : work_.ode.model().actions) {
    if (action.condition != nullptr) whens.push_back(&action);
  }
  if (queue_) {
    queue_->cancel([&](const dsl::Action& action) {
      const auto when = std::ranges::find(whens, &action) - whens.begin();
      return *were_true_[when] && work_.term(conditions[when]);
    });
  }
  std::vector<Term> fires;
  for (const dsl::Action* own : whens) {
    const dsl::Action& action = *own;
    const std::size_t when = fires.size();
    const Term held = work_.truth(intervenes[when]) && is_first && sliding.held_beyond(when);
    const Term has_turned = (work_.term(conditions[when]) || held) && !*were_true_[when];
    were_true_[when].set(conditions[when]);
    fires.push_back(passes_guard(action, has_turned));
    if (!action.record && !action.queueing) continue;
    work_.flow.branch(fires.back() && work_.is_sound(), [&] {
      set_clock(select(is_first, *turn_times[when], *clock_), true);
      set_equations_thawed();
      if (action.queueing) return queue_->add(action, *clock_, work_.tensors.freeze(state_));
      records_.take(*action.record, *clock_, work_.tensors.freeze(state_));
      note_action(work_, action, *clock_, state_, vars_);
    });
  }
  return fires;
}

void Actions::run_queued(const std::function<void(const dsl::Action&, const Values&, Term)>& fire) {
  set_equations_thawed();
  const Queue::Firing firing = queue_->take(*clock_, work_.tensors.freeze(state_));
  const std::vector<dsl::Action>& actions = work_.ode.model().actions;
  for (std::size_t i = 0; i < actions.size(); ++i) {
    if (!actions[i].queueing) continue;
    work_.flow.branch(firing.action.is(static_cast<double>(i)),
                      [&] { fire(actions[i], firing.captures, firing.time); });
  }
}

Actions::Effect Actions::run_rounds(const std::vector<Cell>& turn_times, const Cell& stop_time,
                                    const Revision& revise, const Sliding::Instant& sliding) {
  // Actions that go on setting one another off for this long never end.
  const std::int64_t most_rounds = 1000 + (queue_ ? queue_->capacity() : 0);
  lower::Flow& flow = work_.flow;
  const Cell any_ran(flow, work_.truth(false));
  if (work_.ode.model().actions.empty()) {
    settle_switches(work_.truth(true), revise);
    revise_start(work_.truth(true));
    const Term no = work_.truth(false);
    return {no, no, no, no};
  }
  const Cell any_kicked(flow, work_.truth(false));
  const Cell any_intervened(flow, work_.truth(false));
  const Cell goes_on(flow, work_.truth(true));
  const auto round = [&](Value number) {
    const Values conditions = settle_switches(work_.term(number).is(0), revise);
    const Term is_first = work_.term(number).is(0);
    revise_start(is_first);
    const std::vector<Term> fires = begin_round(conditions, is_first, turn_times, sliding);
    goes_on.set(false);
    const auto fire = [&](const dsl::Action& action, const Values& arguments, Term time) {
      set_clock(time, true);
      const Term had_stopped = *has_stopped_;
      if (run(action, *clock_, arguments)) any_kicked.set(true);
      if (may_change_course(work_.ode, action.body)) any_intervened.set(true);
      stop_time.set_if(*has_stopped_ && !had_stopped, *clock_);
      goes_on.set(true);
    };
    std::size_t when = 0;
    auto schedule = schedules_.begin();
    for (const dsl::Action& action : work_.ode.model().actions) {
      if (action.time != nullptr) {
        schedule++->take_due(*clock_, [&](Value index, Term time) { fire(action, {index}, time); });
        continue;
      }
      if (!action.record && !action.queueing)
        flow.branch(fires[when], [&] { fire(action, {}, select(is_first, *turn_times[when], *clock_)); });
      ++when;
    }
    // A queued firing has a round to itself, so the conditions are read between any two.
    if (queue_) flow.branch(!*goes_on, [&] { run_queued(fire); });
    any_ran.set(*any_ran || *goes_on);
    goes_on.set(*goes_on && (*work_.failure).is(0));
  };
  flow.repeat(work_.build.integer(0), work_.build.integer(most_rounds), false, round, goes_on.slot());
  work_.fail_if(*goes_on, Status::too_many_events);
  return {*any_ran, *any_kicked, *any_intervened, work_.truth(false)};
}

}  // namespace kernelc::solve
