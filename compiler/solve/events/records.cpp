#include "compiler/solve/events/records.hpp"

namespace kernelc::solve {

Records::Records(Workspace& work, lower::Interface& interface) : work_(work), interface_(interface) {
  for (const dsl::Action& action : work.ode.model().actions) {
    if (!action.record) continue;
    const dsl::Type& type = action.record->output->type;
    std::optional<Place> copy;
    if (action.record->is_read)
      copy = work.tensors.allocate(work.lowering.type_of(type.kind), type.shape, true);
    carried_.emplace(&*action.record, Carried{{work.flow, work.build.integer(0)}, copy});
  }
}

void Records::take(const dsl::Record& record, Term t, const Tensor& y) {
  const dsl::Variable& output = *record.output;
  const Carried& carried = carried_.at(&record);
  const Term row = *carried.count;
  carried.count.set(row + 1);
  work_.flow.branch(row < static_cast<double>(output.type.shape[0]), [&] {
    lower::Environment moment = work_.ode.at(t.with(Op::isolate), work_.isolated(y));
    lower::Evaluator evaluator(work_.lowering, moment);
    const Tensor value = evaluator.tensors.worked_out(evaluator.evaluate(*output.definition));
    work_.fail_on(evaluator.flow.fault());
    const Elements elements = interface_.unless_failed(evaluator.flow.fault(), value);
    work_.tensors.for_each(value.size(), [&](Value within_row) {
      const Value element = elements(within_row);
      const Term position = row * static_cast<double>(value.size()) + work_.term(within_row);
      interface_.write_element(output.name, position, element);
      if (carried.copy) work_.tensors.write(*carried.copy, position, element);
    });
  });
}

void Records::finish(std::unordered_map<const dsl::Variable*, Tensor>& observed) {
  for (const dsl::Action& action : work_.ode.model().actions) {
    if (!action.record) continue;
    const dsl::Variable& output = *action.record->output;
    const Carried& carried = carried_.at(&*action.record);
    const Tensor count = observed[action.record->count] = work_.tensors.scalar(*carried.count);
    interface_.write(action.record->count->name, count);

    const Value missing = work_.lowering.missing(work_.lowering.type_of(output.type.kind));
    const Term filled = *carried.count * static_cast<double>(output.definition->type.size());
    work_.flow.branch(carried.copy ? work_.truth(true) : interface_.is_kept(output.name), [&] {
      work_.flow.repeat(filled, work_.build.integer(output.type.size()), false, [&](Value position) {
        interface_.write_element(output.name, position, missing);
        if (carried.copy) work_.tensors.write(*carried.copy, position, missing);
      });
    });
    if (carried.copy) observed[&output] = work_.tensors.freeze(*carried.copy);
  }
}

}  // namespace kernelc::solve
