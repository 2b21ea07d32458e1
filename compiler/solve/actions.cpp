#include "compiler/solve/actions.hpp"

namespace kernelc::solve {

Actions::Actions(Workspace& work, const Place& state)
    : work_(work), state_(state), has_stopped_(work.flow, work.truth(false)) {
  Ode& ode = work.ode;
  for (const Tensor& initial : ode.vars) vars_.push_back(work.carry(initial));
  const Reading start = ode.read(work.t0, work.tensors.freeze(state));
  work.fail_on(start.conditions_fault);
  for (const Value outcome : start.switches.outcomes) frozen_.emplace_back(work.flow, outcome);
  for (const Value holds : start.conditions) were_true_.emplace_back(work.flow, holds);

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

void Actions::inform(Term thaws) {
  Ode& ode = work_.ode;
  for (std::size_t i = 0; i < vars_.size(); ++i) ode.vars[i] = work_.tensors.freeze(vars_[i]);
  ode.setting = {{}, thaws, thaws};
  for (const Cell& outcome : frozen_) ode.setting.frozen.push_back(*outcome);
}

Term Actions::next_time() const {
  Term next = work_.never();
  for (const Schedule& schedule : schedules_) next = lesser(schedule.next(), next);
  return next;
}

Term Actions::has_changed(const Values& conditions) const {
  Term any = work_.truth(false);
  for (std::size_t i = 0; i < conditions.size(); ++i)
    any = any || (*were_true_[i]).with(Op::not_equal, conditions[i]);
  return any;
}

// A step has landed on a timed switch, and not past it, so those are read a moment later. Gives the
// conditions.
Values Actions::freeze_switches(Term t) {
  Ode& ode = work_.ode;
  const Tensor y = work_.tensors.freeze(state_);
  inform(work_.truth(true));
  const Term later = select(t.is(work_.t1), t, t + work_.progress(work_.slack(t) * 2));
  const Values outcomes = ode.read(later, y).switches.outcomes;
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    if (ode.switches().is_timed(i)) frozen_[i].set(outcomes[i]);
  }
  inform(work_.truth(true));
  ode.setting.thaws_timed = work_.truth(false);
  const Reading now = ode.read(t, y);
  for (std::size_t i = 0; i < frozen_.size(); ++i) {
    if (!ode.switches().is_timed(i)) frozen_[i].set(now.switches.outcomes[i]);
  }
  work_.fail_on(now.conditions_fault);
  return now.conditions;
}

void Actions::run(const dsl::Action& action, Term t, Value index) {
  const dsl::Model& model = work_.ode.model();
  inform(work_.truth(true));
  const Tensor y = work_.tensors.freeze(state_);
  lower::Environment moment = work_.ode.at(t, y);
  lower::Evaluator evaluator(work_.lowering, moment);
  const auto own_copy = [&](const Tensor& value) {
    Place place = evaluator.tensors.allocate(value.type, value.shape);
    evaluator.tensors.assign(place, evaluator.tensors.elements(value));
    return place;
  };
  const Place state = own_copy(y);
  std::int64_t offset = 0;
  for (const dsl::State& part : model.states) {
    evaluator.bind(*part.value, slice(state, offset, part.value->type.shape));
    offset += part.value->type.size();
  }
  for (std::size_t i = 0; i < vars_.size(); ++i) evaluator.bind(*model.vars[i], own_copy(work_.ode.vars[i]));
  if (index != Value::none) evaluator.bind(*action.iteration.index, evaluator.tensors.scalar(index));
  evaluator.has_stopped = evaluator.flow.add_slot(*has_stopped_);
  evaluator.allow_jumps();
  evaluator.execute(action.body);

  work_.fail_on(evaluator.flow.fault());
  work_.lowering.refuse_certain(evaluator.flow.fault());
  // A failed sample reports where it got to, and not what a faulty action made of that.
  work_.flow.branch((*work_.failure).is(0), [&] {
    work_.assign(state_, evaluator.tensors.contents(state));
    for (std::size_t i = 0; i < vars_.size(); ++i) work_.assign(vars_[i], evaluator.value_of(*model.vars[i]));
    has_stopped_.set(evaluator.flow[*evaluator.has_stopped]);
  });
}

Term Actions::take_instant(Term t) {
  // Actions that go on setting one another off for this long never end.
  constexpr std::int64_t most_rounds = 1000;
  lower::Flow& flow = work_.flow;
  const Cell any_ran(flow, work_.truth(false));
  if (work_.ode.model().actions.empty()) {
    freeze_switches(t);
    return *any_ran;
  }
  const Cell goes_on(flow, work_.truth(true));
  const auto round = [&](Value) {
    const Values conditions = freeze_switches(t);
    goes_on.set(false);
    std::size_t when = 0;
    auto schedule = schedules_.begin();
    for (const dsl::Action& action : work_.ode.model().actions) {
      const auto fire = [&](Value index) {
        run(action, t, index);
        goes_on.set(true);
      };
      if (action.time != nullptr) {
        schedule++->take_due(t, [&](Value index, Term) { fire(index); });
        continue;
      }
      const Term fires = work_.term(conditions[when]) && !*were_true_[when];
      were_true_[when].set(conditions[when]);
      ++when;
      flow.branch(fires, [&] { fire(Value::none); });
    }
    any_ran.set(*any_ran || *goes_on);
    goes_on.set(*goes_on && (*work_.failure).is(0));
  };
  flow.repeat(work_.build.integer(0), work_.build.integer(most_rounds), false, round, goes_on.slot());
  work_.fail_if(*goes_on, Status::too_many_events);
  return *any_ran;
}

}  // namespace kernelc::solve
