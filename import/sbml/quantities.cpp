#include "import/sbml/quantities.hpp"

#include <fmt/format.h>

#include "import/sbml/algebraic_rules.hpp"

namespace kernelc::sbml {

std::vector<Participant> participants_of(const Reaction& reaction) {
  std::vector<Participant> participants;
  for (const auto* reactant : items_of<SpeciesReference>(reaction.getListOfReactants()))
    participants.push_back({*reactant, true});
  for (const auto* product : items_of<SpeciesReference>(reaction.getListOfProducts()))
    participants.push_back({*product, false});
  return participants;
}

std::vector<std::string> ids_in(const SBase& element) {
  const auto* law = dynamic_cast<const KineticLaw*>(&element);
  std::vector<std::string> ids;
  for (const ASTNode* node : nodes_of(element.getMath())) {
    if (node->getType() == AST_NAME && node->getName() != nullptr &&
        (law == nullptr || law->getParameter(node->getName()) == nullptr))
      ids.emplace_back(node->getName());
  }
  return ids;
}

Quantities::Quantities(const Model& model) {
  for (const auto* compartment : items_of<Compartment>(model.getListOfCompartments()))
    add(*compartment, compartment->getConstant(), compartment->isSetSize(), compartment->getSize());
  for (const auto* parameter : items_of<Parameter>(model.getListOfParameters()))
    add(*parameter, parameter->getConstant(), parameter->isSetValue(), parameter->getValue());
  for (const auto* species : items_of<Species>(model.getListOfSpecies())) add_species(*species);
  const auto reactions = items_of<Reaction>(model.getListOfReactions());
  for (const Reaction* reaction : reactions) add_reaction(*reaction);

  add_rules(model);
  for (const Reaction* reaction : reactions) add_changes_by(*reaction);
  for (const auto* event : items_of<Event>(model.getListOfEvents())) {
    std::set<std::string> assigned;
    for (const auto* assignment : items_of<EventAssignment>(event->getListOfEventAssignments())) {
      if (!assignment->isSetMath()) continue;
      Quantity& quantity = changing_target(assignment->getVariable(), *assignment);
      if (quantity.law == Law::assignment) refuse_invalid(*assignment, "sets what an assignment rule gives");
      if (!assigned.insert(quantity.id).second) refuse_invalid(*assignment, "is the event's second for it");
      quantity.is_set_by_events |= can_fire(event);
    }
  }
  for (const Quantity* unknown : unknowns_of_algebraic_rules(model, *this))
    by_id_.at(unknown->id)->law = Law::algebraic;

  // Level 2 says that a point has no size. Level 3 only expects it to have none.
  for (Quantity& species : all_) {
    if (!species.is_concentration) continue;
    const Quantity& size = *species.compartment;
    const bool has_size = size.value || size.initial_assignment != nullptr || size.may_change();
    const bool is_point = static_cast<const Compartment&>(size.element).getSpatialDimensionsAsDouble() == 0;
    species.is_concentration = !is_point || (model.getLevel() > 2 && has_size);
  }
}

Quantity& Quantities::add(const SBase& element, bool is_constant, bool has_value, double value) {
  Quantity& quantity = all_.emplace_back(
      Quantity{element, element.getId(), is_constant, has_value ? std::optional(value) : std::nullopt});
  if (!SyntaxChecker::isValidSBMLSId(quantity.id)) refuse_invalid(element, "has no valid id");
  if (!by_id_.emplace(quantity.id, &quantity).second)
    refuse_invalid(element, "has the id of another element");
  return quantity;
}

void Quantities::add_species(const Species& species) {
  const bool has_concentration = species.isSetInitialConcentration();
  if (has_concentration && species.isSetInitialAmount())
    refuse_invalid(species, "has both an initial amount and an initial concentration");
  Quantity& quantity =
      add(species, species.getConstant(), has_concentration || species.isSetInitialAmount(),
          has_concentration ? species.getInitialConcentration() : species.getInitialAmount());
  quantity.compartment = &named(species.getCompartment(), species);
  if (quantity.compartment->element.getTypeCode() != SBML_COMPARTMENT)
    refuse_invalid(species, "is not in a compartment");
  quantity.is_concentration = !species.getHasOnlySubstanceUnits();
  quantity.is_value_a_concentration = has_concentration;
}

void Quantities::add_reaction(const Reaction& reaction) {
  for (const auto& [reference, is_reactant] : participants_of(reaction)) {
    if (!reference.isSetId()) continue;
    const bool is_level_2 = reference.getLevel() == 2;
    Quantity& stoichiometry =
        add(reference, is_level_2 || reference.getConstant(), is_level_2 || reference.isSetStoichiometry(),
            reference.getStoichiometry() / reference.getDenominator());
    if (!reference.isSetStoichiometryMath()) continue;
    stoichiometry.law = Law::assignment;
    stoichiometry.rule = reference.getStoichiometryMath();
  }
  Quantity& rate = add(reaction, true, false, 0);
  if (!reaction.isSetKineticLaw() || !reaction.getKineticLaw()->isSetMath()) return;
  rate.law = Law::assignment;
  rate.rule = reaction.getKineticLaw();
}

// Since Level 3 Version 2, an element with no maths is allowed, and does nothing.
void Quantities::add_rules(const Model& model) {
  for (const auto* rule : items_of<Rule>(model.getListOfRules())) {
    if (rule->isAlgebraic() || !rule->isSetMath()) continue;
    Quantity& quantity = changing_target(rule->getVariable(), *rule);
    if (quantity.law != Law::none) refuse_invalid(*rule, "is the second rule for it");
    quantity.law = rule->isRate() ? Law::rate : Law::assignment;
    quantity.rule = rule;
  }
  for (const auto* assignment : items_of<InitialAssignment>(model.getListOfInitialAssignments())) {
    if (!assignment->isSetMath()) continue;
    Quantity& quantity = target(assignment->getSymbol(), *assignment);
    if (quantity.initial_assignment != nullptr || quantity.law == Law::assignment)
      refuse_invalid(*assignment, "sets what has its initial value already");
    quantity.initial_assignment = assignment;
  }
}

void Quantities::add_changes_by(const Reaction& reaction) {
  for (const auto& [reference, is_reactant] : participants_of(reaction)) {
    Quantity& species = *by_id_.at(species_of(reference).id);
    if (static_cast<const Species&>(species.element).getBoundaryCondition()) continue;
    if (species.is_constant || species.rule != nullptr)
      refuse_invalid(reference, fmt::format("changes `{}`, which is constant or has a rule", species.id));
    if (find(reaction.getId())->rule == nullptr)
      refuse(reaction, "has no kinetic law, so its rate is not known");
    if (species.law != Law::fast_reactions)
      species.law = reaction.getFast() ? Law::fast_reactions : Law::reactions;
  }
}

const Quantity* Quantities::find(const std::string& id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

const Quantity& Quantities::named(const std::string& id, const SBase& user) const {
  const Quantity* quantity = find(id);
  if (quantity == nullptr)
    refuse_invalid(user, fmt::format("names `{}`, which stands for no value", on_one_line(id)));
  return *quantity;
}

const Quantity& Quantities::species_of(const SimpleSpeciesReference& reference) const {
  const Quantity& species = named(reference.getSpecies(), reference);
  if (species.compartment == nullptr) refuse_invalid(reference, "names no species");
  return species;
}

Quantity& Quantities::target(const std::string& id, const SBase& user) {
  Quantity& quantity = *by_id_.at(named(id, user).id);
  if (quantity.element.getTypeCode() == SBML_REACTION) refuse_invalid(user, "sets a reaction's rate");
  return quantity;
}

Quantity& Quantities::changing_target(const std::string& id, const SBase& user) {
  Quantity& quantity = target(id, user);
  if (quantity.is_constant) refuse_invalid(user, "changes a constant");
  return quantity;
}

}  // namespace kernelc::sbml
