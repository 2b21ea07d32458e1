#include "compiler/solve/events/rebounds.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/solve/events/interventions.hpp"
#include "compiler/solve/notes.hpp"

namespace kernelc::solve {
namespace {

// On a straight line, the root may come while the true rate points away from it. Any kick then counts.
Term is_stopped(const EventValue& before, const EventValue& after) {
  return before.rate > 0 || abs(after.rate) <= before.rate * -std::sqrt(before.rate.epsilon());
}

}  // namespace

Rebounds::Rebounds(Workspace& work, const Diffusion& diffusion, Actions& actions,
                   const EventFunctions& functions)
    : work_(work), diffusion_(diffusion), actions_(actions), functions_(functions) {
  const Switches& switches = work.ode.switches();
  const std::map<std::size_t, Value> single = switches.nodes();
  actions.allow_holds();
  for (std::size_t i = 0; i < switches.event_function_count(); ++i) {
    const std::size_t which = switches.switch_of(i);
    if (switches.is_timed(which)) continue;
    const Term outcome = actions.outcome(which);
    if (single.contains(which)) {
      rebounds_.push_back({i, which, {work.flow, outcome}, {work.flow, outcome}, {work.flow, work.never()}});
    } else {
      group_ = {i, {work.flow, work.truth(false)}};
    }
  }
}

bool Rebounds::are_possible_in(const Ode& ode) {
  return std::ranges::any_of(ode.model().actions, [&](const dsl::Action& action) {
    return action.condition != nullptr && may_steer(ode, action.body);
  });
}

Term Rebounds::are_under_way() const {
  Term any = group_ ? *group_->must_clear : work_.truth(false);
  for (const Rebound& rebound : rebounds_) any = any || actions_.is_held(rebound.which_switch);
  return any;
}

void Rebounds::begin_instant(Term t, const Tensor& y, const EventValues& before) {
  // One that has not got clear in this many steps is sinking.
  constexpr double most_steps = 100;
  const Term now = work_.held(work_.progress(t));
  Term any_sinks = work_.truth(false);
  const auto note = [&](std::size_t function, Term sinks) {
    any_sinks = any_sinks || work_.noted(Note::is_smothered, sinks, static_cast<std::int64_t>(function));
  };
  std::map<std::size_t, Term> holds;
  for (const Rebound& rebound : rebounds_) {
    const EventValue& value = before[rebound.function];
    const Term is_beyond = actions_.is_held(rebound.which_switch) && value.is_crossed;
    const Term has_returned = is_beyond && value.rate < 0;
    const Term since = *rebound.first_return;
    note(rebound.function, has_returned && now - since > abs(work_.term(work_.keys.dt)) * most_steps);
    rebound.first_return.set(
        select(has_returned, lesser(since, now), select(is_beyond, since, work_.never())));
    rebound.near_side.set(actions_.outcome(rebound.which_switch));
    Term& goes_on = holds.try_emplace(rebound.which_switch, work_.truth(false)).first->second;
    goes_on = goes_on || (is_beyond && !has_returned);
  }
  for (const auto& [which, goes_on] : holds) actions_.set_held(which, goes_on);
  if (group_) {
    // A bounce that gets clear does so at once, so this instant must be the one that releases its `when`.
    actions_.set_equations_thawed();
    const Term is_stuck = *group_->must_clear && !actions_.has_changed(work_.ode.read(t, y).conditions);
    note(group_->function, is_stuck && !before[group_->function].rate.is(0));
    group_->must_clear.set(is_stuck);
    actions_.set_equations_for_step();
  }
  work_.fail_if(work_.noted(Note::piles_up, any_sinks), Status::too_many_events);
}

EventValues Rebounds::from_near_sides(const Point& point, const EventValues& before) {
  for (const Rebound& rebound : rebounds_) {
    Value& outcome = work_.ode.setting.frozen[rebound.which_switch];
    outcome = select(before[rebound.function].is_crossed, *rebound.near_side, work_.term(outcome));
  }
  return functions_.at(point);
}

std::vector<Term> Rebounds::are_driven_directly(const Point& point) const {
  const EventValues plain = functions_.at(point);
  const lower::Flow::Frame frame(work_.flow);
  std::vector<Cell> differ;
  while (differ.size() < plain.size()) differ.emplace_back(work_.flow, work_.truth(false));
  diffusion_.for_each_noise([&](const Tensor& unit) {
    const Tensor y = work_.advanced(point.y, diffusion_.times(point.t, point.y, unit), point.t.like(1));
    const EventValues pushed = functions_.at({point.t, y, point.slope});
    for (std::size_t i = 0; i < plain.size(); ++i)
      differ[i].set(*differ[i] || !pushed[i].value.is(plain[i].value));
  });
  std::vector<Term> all;
  for (const Cell& differs : differ) all.push_back(*differs);
  return all;
}

Term Rebounds::is_on_root(const EventValue& before, const EventValue& after) const {
  const Term moment = abs(work_.term(work_.keys.dt)) * Crossings::pause;
  return before.is_crossed && abs(after.value) <= fma(abs(before.rate), moment, before.value * -2);
}

void Rebounds::end_instant(Term t, const Tensor& y, const EventValues& before, Term has_intervened,
                           Term has_kicked) {
  work_.flow.branch(has_intervened, [&] {
    const Point point{t, y, work_.ode.read(t, y).slope};
    const EventValues after = from_near_sides(point, before);
    const std::vector<Term> is_rough = are_driven_directly(point);
    for (const auto& [i, which, near_side, far_side, first_return] : rebounds_) {
      const Term was_held = actions_.is_held(which);
      const Term is_sent_back = after[i].rate > 0 || (has_kicked && is_stopped(before[i], after[i]));
      const Term begins = !was_held && !is_rough[i] && is_on_root(before[i], after[i]) && is_sent_back;
      // A condition that has rested on its root has been true all along.
      const Term wakes = was_held && before[i].is_crossed && before[i].rate.is(0) && after[i].rate < 0;
      far_side.set_if(begins, actions_.outcome(which));
      first_return.set_if(!after[i].is_crossed, work_.never());
      actions_.impose_if(begins || wakes, which, select(begins, *near_side, *far_side));
      actions_.set_held(which, begins || (was_held && !wakes));
    }
    actions_.recall_conditions();
    if (!group_) return;
    // Its function is of the side that the sample is now on.
    const std::size_t i = group_->function;
    group_->must_clear.set(!is_rough[i] && is_on_root(before[i], after[i]) &&
                           (after[i].rate < 0 || (has_kicked && is_stopped(before[i], after[i]))));
  });
  actions_.set_equations_for_step();
}

}  // namespace kernelc::solve
