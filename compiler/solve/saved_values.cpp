#include "compiler/solve/saved_values.hpp"

namespace kernelc::solve {

Shape result_shape(const dsl::Saved& saved, lower::Lowering& lowering, lower::Environment& params) {
  Shape shape = saved.output->type.shape;
  if (saved.times->type.is_sized()) return shape;
  const ir::Node count =
      lowering.build[lower::Evaluator(lowering, params).evaluate(*saved.times).view->extents[0]];
  if (count.op != Op::extent) {
    lowering.errors.push_back(
        {saved.times->span, "shape", "the number of these times is not one of the arrays' own sizes",
         "use a whole `array`, or a whole column of one; times outside the span are passed over"});
  }
  shape[0] = named_extent(count.op == Op::extent ? count.immediate : 0);
  return shape;
}

bool has_several_times(const dsl::Saved& saved) { return !saved.times->type.shape.empty(); }

std::pair<Term, Tensor> set_apart(Workspace& work, Term t, const Tensor& y) {
  const auto same = [](Term value) { return fma(value, 1, -0.0); };
  if (y.stored) return {same(t), y};
  return {same(t), work.tensors.generate(y.type, y.shape, [&](Value i) -> Value {
            return same(work.term(work.tensors.read(y, i)));
          })};
}

SavedValues::SavedValues(Workspace& work, lower::Interface& interface) : work_(work), interface_(interface) {
  for (const dsl::Saved& saved : work.ode.model().saved) {
    const dsl::Variable& variable = *saved.output;
    lower::Evaluator evaluator(work.lowering, work.ode.params());
    const Tensor times = evaluator.evaluate(*saved.times);
    work.fail_on(evaluator.flow.fault());
    const Term count = work.term(times.view ? times.view->extents[0] : work.build.integer(times.size()));

    const Value missing = work.lowering.missing(work.lowering.type_of(variable.type.kind));
    const Value size = count * static_cast<double>(variable.definition->type.size());
    work.flow.repeat(count.like(0), size, false,
                     [&](Value position) { interface.write_element(variable.name, position, missing); });
    if (has_several_times(saved)) {
      work.flow.repeat(count.like(0), count, false, [&](Value index) {
        interface.write_element(times_of(variable.name), index, work.tensors.read(times, index));
      });
    }
    std::optional<Place> copy;
    if (saved.is_read) {
      copy = work.tensors.allocate(work.build.type(missing), variable.type.shape);
      work.tensors.assign(*copy, [&](Value) { return missing; });
    }
    outputs_.push_back({variable, copy, {work, count.like(0), count, [&work, times](Value index) {
                                           return work.term(work.tensors.read(times, index));
                                         }}});
  }
}

Term SavedValues::next_time() const {
  Term next = work_.never();
  for (const Output& output : outputs_) next = lesser(output.schedule.next(), next);
  return next;
}

void SavedValues::take_due(Term t, const Tensor& y, const Tensor& slope) {
  for (Output& output : outputs_) {
    output.schedule.take_due(t, [&](Value index, Term given) {
      // The two times are one instant, but only the given one's derivatives count.
      const Term lag = work_.drift(given) - work_.drift(t);
      const auto [time, state] = set_apart(work_, t + lag, work_.drifted(y, slope, lag));
      lower::Environment moment = work_.ode.at(time, state);
      lower::Evaluator evaluator(work_.lowering, moment);
      const Tensor value = evaluator.tensors.worked_out(evaluator.evaluate(*output.variable.definition));
      work_.fail_on(evaluator.flow.fault());
      const Elements elements = interface_.unless_failed(evaluator.flow.fault(), value);
      const Term row = work_.term(index) * static_cast<double>(value.size());
      work_.tensors.for_each(value.size(), [&](Value position) {
        const Value element = elements(position);
        interface_.write_element(output.variable.name, row + work_.term(position), element);
        if (output.copy) work_.tensors.write(*output.copy, row + work_.term(position), element);
      });
    });
  }
}

void SavedValues::report(std::unordered_map<const dsl::Variable*, Tensor>& observed) {
  for (const Output& output : outputs_) {
    if (output.copy) observed[&output.variable] = work_.tensors.freeze(*output.copy);
  }
}

}  // namespace kernelc::solve
