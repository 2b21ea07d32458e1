#include "compiler/solve/notes.hpp"

namespace kernelc::solve {
namespace {

void map_switches(const Ode& ode, lower::SourceMap& map) {
  const ir::Function& equations = ode.equations().function();
  const std::vector<bool> are_in_equations = ode.switches().reach_first_result();
  map.switches.resize(ode.switches().count());
  for (const auto& [which, node] : ode.switches().nodes()) {
    if (const std::optional<std::size_t> site = equations.origins[node].site)
      map.switches[which] = {map.sites[*site].span, are_in_equations[which]};
  }
  for (std::size_t i = 0; i < ode.switches().event_function_count(); ++i)
    map.switch_of_event_function.push_back(ode.switches().switch_of(i));
}

}  // namespace

void note_problem(Workspace& work) {
  lower::Probes& probes = work.lowering.probes;
  lower::SourceMap* map = probes.map();
  if (map == nullptr) return;
  map->model = std::make_shared<dsl::Model>(work.ode.model());
  map->vars = map->model->vars;
  map->method = work.ode.method().name;
  map_switches(work.ode, *map);
  const Keys& keys = work.keys;
  for (const auto& [note, value] :
       std::initializer_list<std::pair<Note, Value>>{{Note::t0, keys.t0},
                                                     {Note::t1, keys.t1},
                                                     {Note::max_steps, keys.max_steps},
                                                     {Note::is_fixed, keys.is_fixed},
                                                     {Note::dt, keys.dt},
                                                     {Note::rtol, keys.rtol},
                                                     {Note::has_dt0, keys.has_dt0},
                                                     {Note::dt0, keys.dt0},
                                                     {Note::dt_max, keys.dt_max}}) {
    probes.note(note, 0, value);
  }
  if (keys.rtol != Value::none) work.note(Note::atol, keys.atol);
}

void note_point(Workspace& work, Term t, const Tensor& y, std::span<const Tensor> vars) {
  work.noted(Note::time, t);
  work.note(Note::state, y);
  work.lowering.probes.note(Note::vars, work.tensors, vars);
}

void note_step(Workspace& work, Term t, const Tensor& y, Term t_next) {
  const lower::SourceMap* map = work.lowering.probes.map();
  if (map == nullptr) return;
  const Values& frozen = work.ode.setting.frozen;
  for (std::int64_t i = 0; i < std::ssize(frozen); ++i) {
    if (map->switches.at(i).is_in_equations) work.noted(Note::switches, work.term(frozen[i]), i);
  }
  note_point(work, t, y, work.ode.vars);
  work.noted(Note::next_time, t_next);
}

void note_verdict(Workspace& work, Term is_counted, Term is_blocked, Term is_accepted) {
  work.noted(Note::is_counted, is_counted);
  work.noted(Note::is_blocked, is_blocked);
  work.noted(Note::is_accepted, is_accepted);
}

void note_action(Workspace& work, const dsl::Action& action, Term t, const Place& state,
                 const std::vector<Place>& vars) {
  if (work.lowering.probes.map() == nullptr) return;
  work.noted(Note::action, work.term(work.build.integer(&action - work.ode.model().actions.data())));
  std::vector<Tensor> values;
  for (const Place& var : vars) values.push_back(work.tensors.freeze(var));
  note_point(work, t, work.tensors.freeze(state), values);
}

}  // namespace kernelc::solve
