#include "import/sbml/declarations.hpp"

#include <algorithm>
#include <unordered_set>

namespace kernelc::sbml {

void Declarations::add(Declaration declaration) {
  const Declaration& added = all_.emplace_back(std::move(declaration));
  by_name_.emplace(added.name, &added);
}

Declarations::Uses Declarations::uses_of(const Formula& formula) const {
  Uses uses;
  formula.for_each_part([&](const Formula& part) {
    const bool is_time = part->form == Formula::Form::time;
    const bool is_delay = part->form == Formula::Form::delay;
    const Uses own = part->form == Formula::Form::name
                         ? uses_of(*by_name_.at(part->text))
                         : Uses{.solution = is_time || is_delay, .time = is_time, .delay = is_delay};
    uses = {uses.solution || own.solution, uses.time || own.time, uses.history || own.history,
            uses.delay || own.delay, uses.guess != nullptr ? uses.guess : own.guess};
  });
  return uses;
}

Declarations::Uses Declarations::uses_of(const Declaration& declaration) const {
  if (const auto [known, is_new] = uses_.try_emplace(&declaration); !is_new) {
    if (!known->second) refuse_invalid(declaration.element, "needs its own value");
    return *known->second;
  }
  Uses uses = declaration.value ? uses_of(*declaration.value) : Uses{};
  if (declaration.kind != Declaration::Kind::let) {
    uses = {.solution = uses.solution || declaration.kind != Declaration::Kind::constant,
            .time = uses.time,
            .history = uses.time,
            .guess = declaration.is_guess ? &declaration : nullptr};
  }
  uses.history |= declaration.history.has_value();
  uses_[&declaration] = uses;
  return uses;
}

std::vector<const Declaration*> Declarations::in_order() const {
  std::vector<const Declaration*> order;
  std::unordered_set<const Declaration*> placed;
  const auto place = [&](const auto& self, const Declaration& declaration) -> void {
    if (!placed.insert(&declaration).second) return;
    static_cast<void>(uses_of(declaration));
    if (declaration.value) {
      const Formula& value = *declaration.value;
      (declaration.kind == Declaration::Kind::let ? with_history(value) : at_start(value))
          .for_each_part([&](const Formula& part) {
            if (part->form == Formula::Form::name) self(self, *by_name_.at(part->text));
          });
    }
    order.push_back(&declaration);
  };
  for (const Declaration& declaration : all_) place(place, declaration);
  return order;
}

std::set<std::string> Declarations::needed_by(std::vector<Formula> formulas) const {
  std::set<std::string> names;
  while (!formulas.empty()) {
    const Formula formula = formulas.back();
    formulas.pop_back();
    formula.for_each_part([&](const Formula& part) {
      if (part->form != Formula::Form::name || !names.insert(part->text).second) return;
      if (const std::optional<Formula>& value = by_name_.at(part->text)->value) formulas.push_back(*value);
    });
  }
  return names;
}

bool Declarations::starts_with_time(const SBase& element) const {
  return std::ranges::any_of(all_, [&](const Declaration& own) {
    return &own.element == &element && own.kind != Declaration::Kind::let && uses_of(own).time;
  });
}

// A name stays, where it would have the same value: in the history of a `delayed`, a `let` sees the earlier
// time, and a state has its initial value.
Formula Declarations::before_start(const Formula& formula, const Formula& time) const {
  if (formula->form == Formula::Form::time) return time;
  if (formula->form == Formula::Form::delay)
    return before_start(formula->operands[0], time - before_start(formula->operands[1], time));
  if (formula->form != Formula::Form::name)
    return formula.with_operands([&](const Formula& operand) { return before_start(operand, time); });
  const Declaration& declaration = *by_name_.at(formula->text);
  const Uses uses = uses_of(declaration);
  if (declaration.history && declaration.kind == Declaration::Kind::let &&
      starts_with_time(declaration.element))
    refuse(declaration.element,
           "starts from a function of time, whose `rateOf` before the start is not known");
  if (declaration.history) return before_start(*declaration.history, time);
  const bool differs = uses.delay || uses.history || (uses.time && time->form != Formula::Form::time);
  return differs ? before_start(*declaration.value, time) : formula;
}

Formula Declarations::with_history(const Formula& formula) const {
  Formula result = formula.with_operands([&](const Formula& operand) { return with_history(operand); });
  if (formula->form != Formula::Form::delay) return result;
  if (const Uses uses = uses_of(formula->operands[0]); !uses.time && !uses.history) return result;
  return call("delayed", {result->operands[0], result->operands[1],
                          before_start(formula->operands[0], Formula::time())});
}

Formula Declarations::at_start(const Formula& formula) const {
  if (!uses_of(formula).delay) return formula;
  if (formula->form == Formula::Form::delay)
    return before_start(formula->operands[0], Formula::time() - at_start(formula->operands[1]));
  if (formula->form == Formula::Form::name) return at_start(*by_name_.at(formula->text)->value);
  return formula.with_operands([&](const Formula& operand) { return at_start(operand); });
}

}  // namespace kernelc::sbml
