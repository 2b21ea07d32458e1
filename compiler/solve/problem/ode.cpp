#include "compiler/solve/problem/ode.hpp"

#include <algorithm>
#include <utility>

#include "compiler/lower/reroll.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/solve/linear/iteration_matrix.hpp"
#include "compiler/solve/problem/equations.hpp"
#include "compiler/solve/problem/sliding_field.hpp"

namespace kernelc::solve {
namespace {

/// Has loops work out the elements of a slope in a buffer that were written one by one, from node `first` on.
/// Gives the stores that they replace.
Values reroll_slope(lower::Lowering& lowering, ir::BufferId slope, std::size_t first) {
  ir::Builder& build = lowering.build;
  Values stores;
  for (std::size_t i = first; i < build.function().nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    const ir::Node node = build[value];
    if (node.op == Op::load && node.immediate == slope) stores.clear();
    if (node.op == Op::store && node.immediate == slope && build.known(node[0]) &&
        build.depth_of({&value, 1}) == build.position().depth)
      stores.push_back(value);
  }
  std::vector<lower::Assignment> assignments;
  for (const Value store : stores)
    assignments.push_back({build.known(build[store][0])->bits, build[store][1]});
  if (!lower::store_by_loops(lowering, slope, assignments)) return {};
  for (std::size_t i = 0; lowering.probes.map() != nullptr && i < assignments.size(); ++i) {
    const auto [position, value] = assignments[i];
    lowering.probes.note(lower::Note::as_written, 0, value);
    lowering.probes.note(lower::Note::as_stored, 0, build.load(slope, build.integer(position)));
  }
  return stores;
}

Tensor no_noise(const dsl::Model& model, lower::Lowering& lowering, lower::Flow& flow) {
  return lower::Tensors(flow, lowering.spills).generate(lowering.real, {model.noise_size()}, [&](Value) {
    return lowering.build.real(lowering.real, 0);
  });
}

}  // namespace

Ode::Ode(const dsl::Model& model, lower::Lowering& lowering, lower::Environment& params, lower::Flow& flow,
         const Tensor& y0, std::vector<Tensor> initial_vars)
    : vars(std::move(initial_vars)),
      watched_slope(y0),
      noise(no_noise(model, lowering, flow)),
      model_(model),
      lowering_(lowering),
      params_(params),
      flow_(flow),
      structure_(analyse_structure(model)),
      equations_(capture(y0)),
      switches_(equations_, lowering.discontinuities,
                model.noises.empty() ? Switches::Policy::usual : Switches::Policy::locates_conditions,
                conditions_read_slopes() ? std::optional(2 + vars.size()) : std::nullopt) {
  if (equations_.length() * method().a.size() > ir::most_nodes) throw ir::TooLarge();
  setting = switches_.all_thawed(lowering.build);
  if (!model.constraints.empty()) constraints_ = std::make_unique<Constraints>(*this, lowering, y0);
  if (constraints_ || !model.noises.empty()) return;
  std::vector<SurfaceFamily> surfaces = find_surfaces(equations_, switches_, lowering.discontinuities);
  if (!surfaces.empty())
    sliding_field_ = std::make_unique<SlidingField>(*this, lowering, std::move(surfaces), y0);
}

Ode::~Ode() = default;

ir::Term Ode::is_algebraic(Value position) const {
  return constraints_ ? constraints_->is_algebraic(position)
                      : ir::Term(lowering_.build, lowering_.build.boolean(false));
}

bool Ode::is_autonomous() const {
  const ir::Dataflow flow(equations_.function());
  return !switches_.has_curve_in_time() &&
         !is_any_of(flow, equations_.result(0), dependents_on_time(equations_, flow));
}

Tensor Ode::with_partials(const Tensor& y, lower::Environment& moment) const {
  if (model_.partials_by.empty()) return y;
  ir::Builder& build = lowering_.build;
  lower::Flow flow(build, lowering_.sites);
  lower::Tensors tensors(flow, lowering_.spills);
  const Place marked = tensors.allocate(y.type, y.shape);
  tensors.assign(marked, tensors.elements(y));
  std::int64_t offset = 0;
  for (const dsl::State& state : model_.states) {
    const std::int64_t first = std::exchange(offset, offset + state.value->type.size());
    if (std::ranges::count(model_.partials_by, state.value) == 0) continue;
    moment.partial_directions[state.value] = lowering_.directions_used;
    for (std::int64_t i = first; i < offset; ++i) {
      const Value element = tensors.read(y, build.integer(i));
      tensors.write(
          marked, build.integer(i),
          build.access(Op::vary, y.type, lowering_.directions_used++, element, build.real(y.type, 1)));
    }
  }
  return tensors.freeze(marked);
}

lower::Environment Ode::at(Value t, const Tensor& y) {
  lower::Environment marks;
  const Tensor marked = with_partials(y, marks);
  lower::Environment moment = at(t, marked, model_.reads_slopes() ? slope_if_sound(t, marked) : Tensor{});
  moment.partial_directions = marks.partial_directions;
  return moment;
}

Tensor Ode::slope_if_sound(Value t, const Tensor& y) {
  const Reading reading = read(t, y);
  const ir::Term is_sound = ir::Term(lowering_.build, reading.fault).is(0);
  lower::Tensors tensors(flow_, lowering_.spills);
  const Tensor slope = corrected(t, y, reading.slope);
  const auto element = [&](Value i) {
    return lowering_.build.select(is_sound, tensors.read(slope, i), lowering_.missing(y.type));
  };
  return tensors.generate(y.type, y.shape, element);
}

Tensor Ode::corrected(Value t, const Tensor& y, const Tensor& slope) {
  if (!slope_correction) return slope;
  std::vector<Tensor> changes;
  if (!slope_correction->shift.shape.empty()) {
    changes.push_back(rate_of(t, y, slope_correction->shift,
                              [&](Value, const Tensor& moving) { return read(t, moving).slope; }));
  }
  if (!slope_correction->rest.shape.empty()) changes.push_back(slope_correction->rest);
  lower::Flow flow(lowering_.build, lowering_.sites);
  lower::Tensors tensors(flow, lowering_.spills);
  return tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    ir::Term sum(lowering_.build, tensors.read(slope, i));
    for (const Tensor& vector : changes) {
      const ir::Term change(lowering_.build, tensors.read(vector, i));
      sum = sum + select(is_finite(change), change, 0);
    }
    return sum;
  });
}

lower::Environment Ode::at(Value t, const Tensor& y, const Tensor& slope) const {
  lower::Environment moment{.outer = &params_, .depth = lowering_.build.position().depth};
  moment.values[model_.time] = scalar(t);
  std::int64_t offset = 0;
  for (const dsl::State& state : model_.states) {
    Tensor& value = moment.values[state.value] = slice(y, offset, state.value->type.shape);
    value.may_change = false;
    for (const Value element : value.elements) lowering_.build.label(element, {state.value->name});
    offset += value.size();
  }
  for (std::size_t i = 0; i < vars.size(); ++i) moment.values[model_.vars[i]] = vars[i];
  if (!slope.shape.empty()) name_slopes(slope, moment);
  return moment;
}

void Ode::name_slopes(const Tensor& slope, lower::Environment& moment) const {
  std::int64_t offset = 0;
  for (const dsl::State& state : model_.states) {
    if (state.slope != nullptr) moment.values[state.slope] = slice(slope, offset, state.value->type.shape);
    offset += state.value->type.size();
  }
}

bool Ode::conditions_read_slopes() const {
  return std::ranges::any_of(model_.actions, [](const dsl::Action& action) {
    return action.condition != nullptr && action.condition->uses.slope;
  });
}

bool Ode::peaks_read_slopes() const {
  return std::ranges::any_of(model_.peaks,
                             [](const dsl::Peak& peak) { return peak.height->definition->uses.slope; });
}

// t, y, the vars, and then the noise, or the `watched_slope` if a condition reads it.
std::vector<Tensor> Ode::arguments(Value t, const Tensor& y) const {
  std::vector<Tensor> all = {scalar(t), y};
  all.insert(all.end(), vars.begin(), vars.end());
  if (!model_.noises.empty()) all.push_back(noise);
  if (conditions_read_slopes()) all.push_back(watched_slope);
  return all;
}

lower::Routine Ode::capture(const Tensor& y0) {
  Values replaced;
  const auto body = [&](const std::vector<Tensor>& arguments) {
    lowering_.discontinuities.equations = lowering_.build.position();
    const auto all = [&] { return lower_all(arguments, replaced); };
    std::vector<Tensor> results = model_.partials_by.empty() ? all() : with_derivatives_taken(lowering_, all);
    lowering_.discontinuities.equations.reset();
    return results;
  };
  lower::Routine equations(lowering_, arguments(lowering_.build.real(lowering_.real, 0), y0), body);
  equations.drop(replaced);
  is_rerolled_ = !replaced.empty();
  return equations;
}

std::vector<Tensor> Ode::lower_all(const std::vector<Tensor>& arguments, Values& replaced) {
  const std::size_t first = lowering_.build.function().nodes.size();
  lower::Environment marks;
  lower::Environment moment = at(arguments[0].elements[0], with_partials(arguments[1], marks), {});
  moment.partial_directions = marks.partial_directions;
  for (std::size_t i = 0; i < vars.size(); ++i) moment.values[model_.vars[i]] = arguments[2 + i];
  std::int64_t offset = 0;
  for (const dsl::Variable* own : model_.noises)
    moment.values[own] =
        slice(arguments.back(), std::exchange(offset, offset + own->type.size()), own->type.shape);
  lower::Evaluator evaluator(lowering_, moment);
  const Place slope = evaluator.tensors.allocate(lowering_.real, {size()});
  std::vector<Place> slopes;
  offset = 0;
  for (const dsl::State& state : model_.states) {
    slopes.push_back(slice(slope, offset, state.value->type.shape));
    offset += state.value->type.size();
  }
  lowering_.discontinuities.kinks_make_jumps = !model_.partials_by.empty();
  lower_equations(model_, slopes, evaluator, moment);
  if (slope.stored && model_.partials_by.empty())
    replaced = reroll_slope(lowering_, slope.stored->buffer, first);
  std::vector<Tensor> results = {evaluator.tensors.freeze(slope), scalar(evaluator.flow.take_fault()), {}};
  if (conditions_read_slopes()) {
    name_slopes(arguments.back(), moment);
    std::erase_if(moment.named, [](const auto& let) { return let.first->definition->uses.slope; });
  }
  // Under noise, only a switch that a condition has marked is located. So conditions work out their `let`s
  // anew.
  if (!model_.noises.empty()) moment.named.clear();
  lowering_.discontinuities.is_in_condition = true;
  for (const dsl::Action& action : model_.actions) {
    if (action.condition != nullptr) results.push_back(evaluator.evaluate(*action.condition));
  }
  lowering_.discontinuities.is_in_condition = false;
  results[2] = scalar(evaluator.flow.fault());
  return results;
}

Reading Ode::right_side(Value t, const Tensor& y) {
  return sliding_field_ ? sliding_field_->read(t, y) : read_one_side(t, y, setting);
}

Reading Ode::read(Value t, const Tensor& y) {
  Reading reading = right_side(t, y);
  if (constraints_) reading.slope = with_algebraic_slopes(t, y, reading.slope);
  return reading;
}

// They are those that keep the constraints as they are.
Tensor Ode::with_algebraic_slopes(Value t, const Tensor& y, const Tensor& right_side) {
  ir::Builder& build = lowering_.build;
  lower::Flow flow(build, lowering_.sites);
  lower::Tensors tensors(flow, lowering_.spills);
  const ir::Term time(build, t);
  IterationMatrix matrix(*this, lowering_, flow, time, y);
  return matrix.solve([&](Value i) -> Value {
    return select(is_algebraic(i), matrix.by_time(i).value_or(time.like(0)),
                  ir::Term(build, tensors.read(right_side, i)));
  });
}

Reading Ode::read(Value t, const Tensor& y, const Tensor& watched) {
  const Tensor outside = std::exchange(watched_slope, watched);
  Reading reading = read(t, y);
  watched_slope = outside;
  return reading;
}

Reading Ode::read_one_side(Value t, const Tensor& y, const SwitchSetting& side) {
  Reading reading{.has_drifted = lowering_.build.boolean(false)};
  const std::vector<Tensor> results =
      switches_.call(lowering_.build, arguments(t, y), side, reading.switches);
  reading.slope = results[0];
  reading.fault = results[1].elements[0];
  reading.conditions_fault = results[2].elements[0];
  for (const Tensor& condition : std::span(results).subspan(3))
    reading.conditions.push_back(condition.elements[0]);
  return reading;
}

std::vector<Tensor> Ode::read_with_event_functions(Value t, const Tensor& y) {
  return sliding_field_ ? sliding_field_->read_with_event_functions(t, y)
                        : read_one_side_with_event_functions(t, y, setting);
}

std::vector<Tensor> Ode::read_one_side_with_event_functions(Value t, const Tensor& y,
                                                            const SwitchSetting& side) {
  // A step that is thawed begins in the frozen arm, whose end is what the guard must close in on.
  SwitchSetting frozen = side;
  std::ranges::fill(frozen.is_thawed, lowering_.build.boolean(false));
  return switches_.call_with_event_functions(lowering_.build, arguments(t, y), frozen);
}

Tensor Ode::derivative(Value t, const Tensor& y) {
  const Reading reading = read(t, y);
  flow_.inherit(reading.fault);
  return reading.slope;
}

Tensor Ode::checked_right_side(Value t, const Tensor& y) {
  const Reading reading = right_side(t, y);
  flow_.inherit(reading.fault);
  return reading.slope;
}

Values Ode::splice_rates(Value t, const Tensor& y, const Tensor& slope, bool is_jacobian,
                         const std::function<Values(Value, const Tensor&, std::int64_t)>& body) {
  ir::Builder& build = lowering_.build;
  const std::int64_t direction = lowering_.directions_used++;
  const auto at_moving_point = [&] {
    lower::Flow flow(build, lowering_.sites);
    lower::Tensors tensors(flow, lowering_.spills);
    const Value moving_t = build.access(Op::vary, y.type, direction, t, build.real(y.type, 1));
    const auto moving = [&](Value i) {
      const Value element = tensors.read(y, i);
      return build.access(Op::vary, y.type, direction, element, build(Op::isolate, tensors.read(slope, i)));
    };
    return body(moving_t, slope.shape.empty() ? y : tensors.generate(y.type, y.shape, moving), direction);
  };
  return passes::splice_differentiated(build.capture(false, at_moving_point), build, is_jacobian);
}

Values Ode::rates(Value t, const Tensor& y, const Tensor& slope, const Observation& observe,
                  bool is_jacobian) {
  return splice_rates(t, y, slope, is_jacobian, [&](Value time, const Tensor& state, std::int64_t direction) {
    Values values = observe(time, state);
    for (Value& value : values) value = derivative_inside(lowering_.build, direction, value);
    return values;
  });
}

Tensor Ode::rate_of(Value t, const Tensor& y, const Tensor& slope, const VectorObservation& observe,
                    bool is_jacobian) {
  ir::Builder& build = lowering_.build;
  Tensor rate;
  const auto body = [&](Value time, const Tensor& state, std::int64_t direction) {
    lower::Flow flow(build, lowering_.sites);
    lower::Tensors tensors(flow, lowering_.spills);
    const Tensor seen = observe(time, state);
    rate = tensors.generate(seen.type, seen.shape, [&](Value i) {
      return derivative_inside(build, direction, tensors.read(seen, i));
    });
    // The copy of this load tells which buffer the copy has.
    return rate.stored ? Values{build.load(rate.stored->buffer, build.integer(0))} : rate.elements;
  };
  const Values values = splice_rates(t, y, slope, is_jacobian, body);
  if (rate.stored) {
    rate.stored->buffer = build[values[0]].immediate;
  } else {
    rate.elements = values;
  }
  return rate;
}

Value Ode::call(const dsl::Function& function, const std::vector<Tensor>& arguments, bool rough_powers) {
  lower::Evaluator evaluator(lowering_, params_);
  evaluator.arithmetic.rough_powers = rough_powers;
  const Value result = evaluator.tensors.read(evaluator.call(function, arguments));
  flow_.inherit(evaluator.flow.fault());
  return lowering_.build.convert(result, lowering_.real);
}

Value Ode::norm(const Tensor& error, const Tensor& y0, const Tensor& y1, const Tensor& atol, Value rtol) {
  // A sample with a negative tolerance has failed already. This tells the passes that there is none.
  return call(*model_.solve.norm, {error, y0, y1, atol, scalar(lowering_.build(Op::abs, rtol))}, false);
}

Value Ode::step_factor(Value error, Value previous_error, Value accepted) {
  const Value order = lowering_.build.integer(method().estimate_order());
  return call(*model_.solve.controller,
              {scalar(error), scalar(previous_error), scalar(accepted), scalar(order)}, true);
}

}  // namespace kernelc::solve
