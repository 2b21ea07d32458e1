#include "import/sbml/events.hpp"

#include <algorithm>

namespace kernelc::sbml {
namespace {

std::string text_in(const XMLNode& node) {
  std::string text = node.getCharacters();
  for (unsigned i = 0; i < node.getNumChildren(); ++i) text += text_in(node.getChild(i));
  return text;
}

std::string message_of(const Constraint& constraint) {
  return constraint.isSetMessage() ? ": " + on_one_line(text_in(*constraint.getMessage())) : "";
}

class EventTranslator {
 public:
  EventTranslator(const Quantities& quantities, Names& names, Dynamics& dynamics,
                  const Declarations& declarations)
      : quantities_(quantities), names_(names), dynamics_(dynamics), declarations_(declarations) {}

  /// SBML runs one event at a time, and reads the triggers between any two. So do queued `when`s.
  System::Action translate(const Event& event, bool is_alone) {
    const Trigger& trigger = *event.getTrigger();
    System::Action action{.comment = title_of(event).empty() ? on_one_line(event.getId()) : title_of(event),
                          .condition = read(trigger).as_truth(),
                          .fires_at_start = !trigger.getInitialValue(),
                          .delay = read_number(event.getDelay()),
                          .priority = read_number(event.getPriority())};
    const bool waits = action.delay || !is_alone;
    action.is_persistent = trigger.getPersistent() || !waits;
    add_assignments(event, waits && event.getUseValuesFromTriggerTime(), action);
    if (waits && !action.delay && !action.priority && action.is_persistent && action.captures.empty())
      action.delay = Formula::number(0);
    return action;
  }

 private:
  Formula read(const SBase& element) {
    const Formula formula = dynamics_.maths().read(element);
    dynamics_.define_rates();
    return formula;
  }

  std::optional<Formula> read_number(const SBase* element) {
    if (element == nullptr || element->getMath() == nullptr) return std::nullopt;
    return read(*element).as_number();
  }

  /// One for each quantity and purpose, so that events can share it.
  std::string temporary(const std::string& wish) {
    if (!temporaries_.contains(wish)) temporaries_[wish] = names_.fresh(wish);
    return temporaries_.at(wish);
  }

  // All the values are worked out before any is assigned.
  void add_assignments(const Event& event, bool captures, System::Action& action) {
    auto assignments = items_of<EventAssignment>(event.getListOfEventAssignments());
    std::erase_if(assignments, [](const EventAssignment* assignment) { return !assignment->isSetMath(); });
    std::set<const Quantity*> targets;
    for (const EventAssignment* assignment : assignments) {
      const Quantity& target = quantities_.named(assignment->getVariable(), *assignment);
      if (target.law == Law::algebraic) refuse_invalid(*assignment, "sets what an algebraic rule determines");
      targets.insert(&target);
      Formula value = read(*assignment).as_number();
      const auto set_aside = [&](std::vector<System::Assignment>& list, const std::string& wish) {
        value = Formula::literal(list.emplace_back(System::Assignment{temporary(wish), value}).name);
      };
      if (captures && !declarations_.is_fixed(value)) set_aside(action.captures, "new_" + target.id);
      auto [name, stored] = dynamics_.assignment(target, value);
      const bool is_own = name == names_.of(target);
      value = stored;
      if (assignments.size() > 1 && !declarations_.is_fixed(value))
        set_aside(action.lets, "new_" + target.id + (is_own ? "" : "_amount"));
      action.assignments.push_back({name, value});
    }
    keep_amounts(targets, action);
  }

  /// A concentration with a rate rule is a state itself, so it must be told of a jump in its compartment's
  /// size.
  void keep_amounts(const std::set<const Quantity*>& targets, System::Action& action) {
    for (const Quantity& species : quantities_.all()) {
      if (!species.is_concentration || species.law != Law::rate || !species.compartment->may_change())
        continue;
      const Formula size = dynamics_.value_of(*species.compartment);
      if (!may_jump(*species.compartment, targets)) continue;
      const std::string before = temporary("old_" + species.compartment->id);
      if (std::ranges::count(action.lets, before, &System::Assignment::name) == 0)
        action.lets.push_back({before, size});
      action.assignments.push_back(
          {names_.of(species), dynamics_.value_of(species) * Formula::literal(before) / size});
    }
  }

  [[nodiscard]] bool may_jump(const Quantity& quantity, const std::set<const Quantity*>& targets) const {
    if (quantity.law == Law::algebraic)
      refuse(quantity.element,
             "may jump at an event by an algebraic rule, but holds a species with a rate rule");
    if (quantity.law != Law::assignment) return targets.contains(&quantity);
    const std::set<std::string> read = declarations_.needed_by({dynamics_.value_of(quantity)});
    return std::ranges::any_of(targets,
                               [&](const Quantity* target) { return read.contains(names_.of(*target)); });
  }

  const Quantities& quantities_;
  Names& names_;
  Dynamics& dynamics_;
  const Declarations& declarations_;
  std::map<std::string, std::string> temporaries_;
};

}  // namespace

void translate_events(const Model& model, const Quantities& quantities, Names& names, Dynamics& dynamics,
                      System& system) {
  std::vector<const Event*> events = items_of<Event>(model.getListOfEvents());
  std::erase_if(events, std::not_fn(can_fire));
  EventTranslator translator(quantities, names, dynamics, system.declarations);
  for (const Event* event : events)
    system.actions.push_back(translator.translate(*event, events.size() == 1));

  for (const auto* constraint : items_of<Constraint>(model.getListOfConstraints())) {
    if (!constraint->isSetMath()) continue;
    if (std::ranges::count(nodes_of(constraint->getMath()), AST_RELATIONAL_EQ, &ASTNode::getType) > 0)
      refuse(*constraint, "tests for equality, which rounding alone would break; give it a tolerance");
    system.actions.push_back({.comment = "a constraint is broken" + message_of(*constraint),
                              .condition = !dynamics.maths().read(*constraint),
                              .fires_at_start = true,
                              .fails = true});
  }
  dynamics.define_rates();
}

}  // namespace kernelc::sbml
