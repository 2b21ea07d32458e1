#include "compiler/solve/outputs/saved_values.hpp"

#include <set>

#include "compiler/solve/outputs/slope_correction.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"
#include "compiler/variant/kept_outputs.hpp"

namespace kernelc::solve {

Shape result_shape(const dsl::Saved& saved, lower::Lowering& lowering, lower::Environment& params) {
  Shape shape = saved.output->type.shape;
  if (saved.times->type.is_sized()) return shape;
  const Tensor times = lower::Evaluator(lowering, params).evaluate(*saved.times);
  shape[0] = named_extent(lowering.rows_of(times, saved.times->span, "times").size);
  return shape;
}

std::set<const dsl::Variable*> params_that_are_times(const dsl::Model& model) {
  std::set<const dsl::Variable*> params;
  for (const dsl::Saved& saved : model.saved) {
    if (const auto* name = std::get_if<dsl::Reference>(&saved.times->node)) params.insert(name->variable);
  }
  return params;
}

bool has_several_times(const dsl::Saved& saved) { return !saved.times->type.shape.empty(); }

SavedValues::SavedValues(Workspace& work, lower::Interface& interface) : work_(work), interface_(interface) {
  std::set<const dsl::Expr*> seen;
  for (const dsl::Saved& saved : work.ode.model().saved) {
    if (seen.insert(saved.times).second) add_group(*saved.times);
  }
}

void SavedValues::add_group(const dsl::Expr& written_times) {
  Workspace& work = work_;
  lower::Evaluator evaluator(work.lowering, work.ode.params());
  const Tensor times = evaluator.evaluate_unstored(written_times);
  work.fail_on(evaluator.flow.fault());
  const Term count = work.term(times.view ? times.view->extents[0] : work.build.integer(times.size()));
  const auto time_at = [&work, times](Value index) { return work.element(times, index); };

  std::vector<Output> outputs;
  for (const dsl::Saved& saved : work.ode.model().saved) {
    if (saved.times != &written_times) continue;
    const dsl::Variable& variable = *saved.output;
    if (has_several_times(saved)) {
      const std::string name = times_of(variable.name);
      const auto write_times = [&] {
        work.flow.repeat(count.like(0), count, false,
                         [&](Value index) { interface_.write_element(name, index, time_at(index)); });
      };
      work.flow.deferring_fault([&] { work.flow.branch(interface_.is_kept(name), write_times); });
    }
    Output& output = outputs.emplace_back(Output{variable});
    const Value missing = work.lowering.missing(work.lowering.type_of(variable.type.kind));
    output.is_written_last = work.lowering.gradient && variable.definition->uses.slope;
    const bool is_read = saved.is_read || output.is_written_last;
    if (is_read && variable.type.is_sized()) {
      output.copy = work.tensors.allocate(work.build.type(missing), variable.type.shape);
      work.tensors.assign(*output.copy, [&](Value) { return missing; });
    } else if (is_read) {
      output.rows.emplace(work.build, work.lowering.rows_of(times, written_times.span, "times"),
                          work.build.type(missing), variable.type.shape);
    }
  }
  const auto pass_over = [this, outputs](Value index, bool may_yet_be_taken) {
    write_missing(outputs, index, may_yet_be_taken);
  };
  groups_.push_back({outputs, count, time_at, {work, count.like(0), count, time_at, pass_over}});
}

void SavedValues::write_missing(std::span<const Output> outputs, Value index, bool may_yet_be_taken) {
  // To a gradient, every write is final.
  const bool waits = may_yet_be_taken && work_.lowering.gradient;
  for (const Output& output : outputs) {
    const dsl::Variable& variable = output.variable;
    const Value missing = work_.lowering.missing(work_.lowering.type_of(variable.type.kind));
    const std::int64_t size = variable.definition->type.size();
    const Term row = work_.term(index) * static_cast<double>(size);
    work_.flow.repeat(row.like(0), work_.build.integer(size), size == 1, [&](Value position) {
      if (!output.is_written_last && !waits)
        interface_.write_element(variable.name, row + work_.term(position), missing);
      if (output.rows) output.rows->write(row + work_.term(position), missing);
    });
  }
}

// A time that misses the end by rounding is the end, beyond which the value may not exist.
Term SavedValues::within_span(Term given) const {
  const Term end = work_.held(work_.t1);
  return select(work_.progress(given) > work_.progress(end), end, work_.held(given));
}

// Of the point's time and the given one, only the given one's derivatives count.
void SavedValues::take(std::span<const Output> outputs, Value index, Term given, const Point& point) {
  const Term lag = drift(work_, given) - drift(work_, point.t);
  const Term t = has_derivatives(work_) ? point.t + lag : point.t;
  const Tensor y = drifted(work_, point.y, point.slope, lag);
  const std::optional<Correction> outside = work_.ode.slope_correction;
  if (SlopeCorrection::is_needed(work_.ode))
    work_.ode.slope_correction = Correction{.rest = SlopeCorrection::at(work_, point)};
  lower::Environment moment = work_.ode.at(t, y);
  work_.ode.slope_correction = outside;
  for (const Output& output : outputs) {
    lower::Evaluator evaluator(work_.lowering, moment);
    const Tensor value = evaluator.tensors.worked_out(evaluator.evaluate(*output.variable.definition));
    if (!variant::is_kept_output(output.variable.name)) work_.fail_on(evaluator.flow.fault());
    work_.fail_if_past_is_lost(evaluator.flow.fault());
    const Elements elements = interface_.unless_failed(evaluator.flow.fault(), value);
    const Term row = work_.term(index) * static_cast<double>(value.size());
    work_.tensors.for_each(value.size(), [&](Value position) {
      const Value element = elements(position);
      if (!output.is_written_last)
        interface_.write_element(output.variable.name, row + work_.term(position), element);
      if (output.copy) work_.tensors.write(*output.copy, row + work_.term(position), element);
      if (output.rows) output.rows->write(row + work_.term(position), element);
    });
  }
}

void SavedValues::take_at(const Point& point) {
  const Tensor slope = work_.isolated(point.slope);
  for (Group& group : groups_) {
    group.schedule.take_due(point.t, [&](Value index, Term given) {
      const Term t = greater(work_.progress(within_span(given)), work_.held(work_.progress(point.t)));
      const Term way = work_.progress(t) - work_.held(point.t);
      take(group.outputs, index, given,
           {(point.t + way).with(Op::isolate), work_.advanced(work_.isolated(point.y), slope, way), slope});
    });
  }
}

void SavedValues::revise_start(const Point& start) {
  for (const Group& group : groups_) {
    std::vector<Output> outputs;
    for (const Output& output : group.outputs) {
      if (output.variable.definition->uses.slope) outputs.push_back(output);
    }
    if (outputs.empty()) continue;
    work_.flow.repeat(group.count.like(0), group.count, false, [&](Value index) {
      const Term given = group.time_at(index);
      work_.flow.branch(abs(given - start.t) <= work_.slack(start.t),
                        [&] { take(outputs, index, given, start); });
    });
  }
}

Term SavedValues::may_be_due(Term t) const {
  Term any = work_.truth(false);
  for (const Group& group : groups_) any = any || group.schedule.may_be_due(t);
  return any;
}

Term SavedValues::are_ahead() const {
  Term any = work_.truth(false);
  for (const Group& group : groups_) any = any || group.schedule.next() < work_.never();
  return any;
}

void SavedValues::take_along(const Interpolant& path, Term end) {
  for (Group& group : groups_) {
    group.schedule.take_due(end, [&](Value index, Term given) {
      Point point = path.near(within_span(given));
      if (SlopeCorrection::is_needed(work_.ode)) point.slope = path.slope(point.t, point.y);
      take(group.outputs, index, given, point);
    });
  }
}

void SavedValues::finish(std::unordered_map<const dsl::Variable*, Tensor>& observed) {
  for (const Group& group : groups_) {
    const auto miss = [&](Value index) { write_missing(group.outputs, index, false); };
    work_.flow.repeat(group.schedule.index(), group.count, false, miss);
    if (work_.lowering.gradient) group.schedule.each_left_over(miss);
    for (const Output& output : group.outputs) {
      if (output.copy) observed[&output.variable] = work_.tensors.freeze(*output.copy);
      if (output.rows) observed[&output.variable] = output.rows->view();
      if (!output.is_written_last) continue;
      work_.tensors.for_each_element(observed.at(&output.variable), [&](Value position, Value element) {
        interface_.write_element(output.variable.name, position, element);
      });
    }
  }
}

}  // namespace kernelc::solve
