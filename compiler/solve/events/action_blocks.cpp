#include "compiler/solve/events/action_blocks.hpp"

namespace kernelc::solve {

ActionBlocks::ActionBlocks(Workspace& work, const Place& state, const std::vector<Place>& vars)
    : work_(work), state_(state), vars_(vars) {
  for (std::size_t i = 0; i < work.ode.vars.size(); ++i) {
    if (work.ode.vars[i].stored) twins_.emplace(i, work.carry(work.ode.vars[i]));
  }
  // Far past the draws of any initial value of the same name, whether or not the run has replaced those.
  constexpr std::int64_t first_draw = std::int64_t{1} << 62;
  while (draws_.size() < work.ode.model().drawing_names.size())
    draws_.emplace_back(work.flow, work.build.integer(first_draw));
}

bool ActionBlocks::run(const dsl::Action& action, Term t, const Values& arguments, const Cell& has_stopped) {
  const Tensor before = work_.tensors.freeze(state_);
  const Outcome first = execute(action, t, arguments, *has_stopped, true);
  work_.fail_on(work_.noted(Note::fault_of_action, work_.term(first.fault)));
  work_.lowering.refuse_certain(first.fault);
  work_.flow.branch(work_.is_sound(), [&] {
    const Outcome outcome = twins_.empty() ? first : execute(action, t, arguments, *has_stopped, false);
    work_.assign(state_, outcome.state);
    for (std::size_t i = 0; i < vars_.size(); ++i) {
      if (!twins_.contains(i)) work_.assign(vars_[i], outcome.vars[i]);
    }
    has_stopped.set(outcome.has_stopped);
    for (std::size_t i = 0; i < draws_.size(); ++i) draws_[i].set(outcome.draws[i]);
  });
  return before.stored || first.state.elements != before.elements;
}

ActionBlocks::Outcome ActionBlocks::execute(const dsl::Action& action, Term t, const Values& arguments,
                                            Term has_stopped, bool rehearses) {
  const dsl::Model& model = work_.ode.model();
  const Tensor y = work_.tensors.freeze(state_);
  lower::Environment moment = work_.ode.at(t, y);
  lower::Evaluator evaluator(work_.lowering, moment,
                             {model.drawing_names.begin(), model.drawing_names.end()});
  for (std::size_t i = 0; i < draws_.size(); ++i) evaluator.flow.draws()[i] = *draws_[i];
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
  for (std::size_t i = 0; i < vars_.size(); ++i) {
    if (twins_.contains(i)) {
      evaluator.bind(*model.vars[i], rehearses ? twins_.at(i) : vars_[i]);
    } else {
      evaluator.bind(*model.vars[i], own_copy(work_.ode.vars[i]));
    }
  }
  const std::vector<const dsl::Variable*> parameters =
      action.queueing ? action.queueing->captures : std::vector{action.iteration.index};
  for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i)
    evaluator.bind(*parameters[i], evaluator.tensors.scalar(arguments[i]));
  evaluator.has_stopped = evaluator.flow.add_slot(has_stopped);
  evaluator.allow_jumps();
  evaluator.execute(action.body);

  Outcome outcome{evaluator.flow.fault(),
                  evaluator.flow[*evaluator.has_stopped],
                  evaluator.tensors.contents(state),
                  {},
                  evaluator.flow.draws()};
  for (const dsl::Variable* var : model.vars) outcome.vars.push_back(evaluator.value_of(*var));
  return outcome;
}

}  // namespace kernelc::solve
