#include "import/sbml/dynamics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/words.hpp"
#include "import/sbml/algebraic_rules.hpp"
#include "import/sbml/flattening.hpp"

namespace kernelc::sbml {
namespace {

bool is_of_type(const Quantity& quantity, int type) { return quantity.element.getTypeCode() == type; }

bool is_boundary(const Quantity& species) {
  return static_cast<const Species&>(species.element).getBoundaryCondition();
}

}  // namespace

std::string title_of(const SBase& element) {
  return element.getName() == element.getId() ? "" : on_one_line(element.getName());
}

Dynamics::Dynamics(const Model& model, const Quantities& quantities, Names& names, System& system)
    : model_(model),
      quantities_(quantities),
      names_(names),
      system_(system),
      maths_(model, quantities, names, std::bind_front(&Dynamics::rate_of, this)) {
  for (const Quantity& quantity : quantities.all()) {
    by_name_[names.of(quantity)] = &quantity;
    if (quantity.law == Law::fast_reactions) slow_amounts_[&quantity] = names.fresh(quantity.id + "_slow");
  }
}

void Dynamics::translate() {
  // The rates of reactions go last, below all that a reader needs to know.
  for (const Quantity& quantity : quantities_.all()) {
    if (!is_of_type(quantity, SBML_REACTION)) declare(quantity);
  }
  for (const Quantity& quantity : quantities_.all()) {
    if (!is_of_type(quantity, SBML_REACTION)) continue;
    declare_reaction(quantity);
    add_reaction(static_cast<const Reaction&>(quantity.element));
  }
  for (const Quantity& quantity : quantities_.all()) {
    if (quantity.law == Law::rate)
      system_.equations.push_back({names_.of(quantity), maths_.read(*quantity.rule).as_number()});
    if (quantity.law == Law::fast_reactions) add_fast_species(quantity);
  }
  for (const Rule* rule : algebraic_rules(model_))
    system_.constraints.push_back(maths_.read(*rule).as_number());
  for (const Quantity& quantity : quantities_.all()) {
    if (quantity.compartment != nullptr) declare_units(quantity);
  }
  define_rates();
  for (const Quantity& quantity : quantities_.all()) {
    if (quantity.law == Law::fast_reactions) check_fast_coefficients(quantity);
  }
}

/// What turns the value of a species into its amount.
Formula Dynamics::size_of(const Quantity& species) const {
  return species.is_concentration ? value_of(*species.compartment) : Formula::number(1);
}

std::optional<Formula> Dynamics::initial_value(const Quantity& quantity) {
  if (quantity.initial_assignment != nullptr) return maths_.read(*quantity.initial_assignment).as_number();
  if (!quantity.value) return std::nullopt;
  Formula value = names_.number(*quantity.value);
  if (quantity.is_value_a_concentration == quantity.is_concentration || value.is("0")) return value;
  const Formula size = value_of(*quantity.compartment);
  return quantity.is_concentration ? value / size : value * size;
}

void Dynamics::declare(const Quantity& quantity) {
  using enum Declaration::Kind;
  const std::string name = names_.of(quantity);
  const auto add = [&](Declaration::Kind kind, std::string own, std::optional<Formula> value) {
    Declaration declaration{quantity.element, kind, std::move(own), std::move(value)};
    if (declaration.name == name) declaration.comment = title_of(quantity.element);
    declaration.is_guess = quantity.law == Law::algebraic;
    if (quantity.law == Law::fast_reactions)
      declaration.history = Formula::name(slow_amounts_.at(&quantity)) / size_of(quantity);
    system_.declarations.add(std::move(declaration));
  };
  if (quantity.law == Law::assignment) return add(let, name, maths_.read(*quantity.rule).as_number());
  std::optional<Formula> initial = initial_value(quantity);
  // Some tools give every stoichiometry an id. As inputs, those would hide the structure of the network.
  if (is_of_type(quantity, SBML_SPECIES_REFERENCE) && !quantity.may_change() && initial &&
      quantity.initial_assignment == nullptr)
    return add(let, name, initial);
  if (quantity.law == Law::algebraic && !initial) initial = Formula::number(1);

  const Declaration::Kind kind = quantity.law != Law::none   ? state
                                 : quantity.is_set_by_events ? variable
                                                             : constant;
  if (!quantity.is_kept_as_amount()) return add(kind, name, initial);
  // A size that an algebraic rule determines is not known in time to convert an input, so that is the amount.
  if (quantity.compartment->law == Law::algebraic && quantity.value && !quantity.is_value_a_concentration &&
      quantity.initial_assignment == nullptr) {
    add(kind, amount_of(quantity), names_.number(*quantity.value));
  } else if (const std::string input = std::string(dsl::initial_prefix) + name;
             dsl::input_name(input) != name) {
    add(kind, amount_of(quantity), initial ? std::optional(*initial * size_of(quantity)) : std::nullopt);
  } else {
    add(constant, input, initial);
    add(kind, amount_of(quantity), Formula::name(input) * size_of(quantity));
  }
  add(let, name, Formula::name(amount_of(quantity)) / size_of(quantity));
}

void Dynamics::declare_units(const Quantity& species) {
  const auto add = [&](std::string name, const Formula& value) {
    system_.declarations.add({species.element, Declaration::Kind::let, std::move(name), value});
  };
  const Formula value = value_of(species);
  const Formula size = value_of(*species.compartment);
  if (!species.is_kept_as_amount()) add(amount_of(species), species.is_concentration ? value * size : value);
  add(concentration_of(species), species.is_concentration ? value : value / size);
}

void Dynamics::declare_reaction(const Quantity& rate) {
  const auto* law = static_cast<const KineticLaw*>(rate.rule);
  std::optional<Formula> value;
  if (law != nullptr) {
    MathReader::Scope locals;
    for (unsigned i = 0; i < law->getNumParameters(); ++i) {
      const Parameter& local = *law->getParameter(i);
      const std::string name = names_.of_local(rate.id, written_id(local));
      if (!SyntaxChecker::isValidSBMLSId(name) || !locals.emplace(local.getId(), Formula::name(name)).second)
        refuse_invalid(local, "has no valid id of its own");
      system_.declarations.add(
          {local, Declaration::Kind::constant, name,
           local.isSetValue() ? std::optional(names_.number(local.getValue())) : std::nullopt,
           title_of(local)});
    }
    value = maths_.read(*law, locals).as_number();
  }
  system_.declarations.add({rate.element, value ? Declaration::Kind::let : Declaration::Kind::constant,
                            names_.of(rate), value, title_of(rate.element)});
}

Formula Dynamics::coefficient_of(const SpeciesReference& reference) {
  const Formula stoichiometry = [&] {
    if (reference.isSetId()) return value_of(quantities_.named(reference.getId(), reference));
    if (reference.isSetStoichiometryMath()) return maths_.read(*reference.getStoichiometryMath()).as_number();
    if (reference.getLevel() > 2 && !reference.isSetStoichiometry())
      refuse(reference, "has no stoichiometry");
    return names_.number(reference.getStoichiometry() / reference.getDenominator());
  }();
  const auto& species = static_cast<const Species&>(quantities_.species_of(reference).element);
  const std::string& factor =
      species.isSetConversionFactor() ? species.getConversionFactor() : model_.getConversionFactor();
  return factor.empty() ? stoichiometry : scaled(value_of(quantities_.named(factor, species)), stoichiometry);
}

void Dynamics::add_reaction(const Reaction& reaction) {
  System::ReactionLine line{.rate = value_of(quantities_.named(reaction.getId(), reaction))};
  for (const auto& [reference, is_reactant] : participants_of(reaction)) {
    const Quantity& species = quantities_.species_of(reference);
    if (is_boundary(species)) continue;
    System::Share share{coefficient_of(reference), names_.of(species), size_of(species)};
    changes_[&species].push_back({&reaction, share.coefficient, is_reactant});
    if (species.is_kept_as_amount()) share = {share.coefficient, amount_of(species), Formula::number(1)};
    if (slow_amounts_.contains(&species))
      share = {share.coefficient, slow_amounts_.at(&species), Formula::number(1)};
    (is_reactant ? line.reactants : line.products).push_back(share);
  }
  if (line.reactants.empty() && line.products.empty()) return;
  if (!reaction.getFast()) return system_.reactions.push_back(std::move(line));
  add_fast_reaction(reaction, line.rate);
}

// Its rate may also be 0 where it would run away, as autocatalysis does. The constraint has no value there.
void Dynamics::add_fast_reaction(const Reaction& reaction, const Formula& rate) {
  const Formula zero = Formula::number(0);
  Formula slope = zero;
  for (const auto& [reference, is_reactant] : participants_of(reaction)) {
    const Quantity& species = quantities_.species_of(reference);
    if (is_boundary(species)) continue;
    const Formula by_amount = call("diff", {rate, value_of(species)}) / size_of(species);
    slope = accumulate(slope, scaled(coefficient_of(reference), by_amount), is_reactant);
  }
  const std::string& extent = extents_[&reaction] = names_.fresh(reaction.getId() + "_extent");
  const std::string feedback = names_.fresh(reaction.getId() + "_feedback");
  system_.declarations.add(
      {reaction, Declaration::Kind::state, extent, zero, "how far this fast reaction has gone"});
  system_.declarations.add(
      {reaction, Declaration::Kind::let, feedback, slope, "above 0, its balance is unstable"});
  const Formula may_rest = compare("<=", Formula::name(feedback), zero) || compare("==", rate, zero);
  system_.constraints.push_back(choose(may_rest, rate, names_.constant("nan")));
}

void Dynamics::add_fast_species(const Quantity& species) {
  const std::string& slow = slow_amounts_.at(&species);
  const Formula amount = scaled(value_of(species), size_of(species));
  system_.declarations.add({species.element, Declaration::Kind::state, slow, amount,
                            fmt::format("the amount of {}, but for the fast reactions", species.id)});
  Formula total = Formula::name(slow);
  bool has_slow_reaction = false;
  for (const auto& [reaction, coefficient, is_loss] : changes_.at(&species)) {
    has_slow_reaction |= !reaction->getFast();
    if (reaction->getFast())
      total = accumulate(total, scaled(coefficient, Formula::name(extents_.at(reaction))), is_loss);
  }
  if (!has_slow_reaction) system_.equations.push_back({slow, Formula::number(0)});
  system_.constraints.push_back(total - amount);
}

// An extent says how much has been converted only if each unit of it has converted as much.
void Dynamics::check_fast_coefficients(const Quantity& species) const {
  for (const auto& [reaction, coefficient, is_loss] : changes_.at(&species)) {
    if (reaction->getFast() && !system_.declarations.is_fixed(coefficient))
      refuse(*reaction, fmt::format("is fast, and its stoichiometry of `{}` may change", species.id));
  }
}

System::Assignment Dynamics::assignment(const Quantity& quantity, const Formula& value) const {
  if (quantity.is_kept_as_amount()) return {amount_of(quantity), value * size_of(quantity)};
  if (!slow_amounts_.contains(&quantity)) return {names_.of(quantity), value};
  const std::string& slow = slow_amounts_.at(&quantity);
  return {slow, Formula::name(slow) + scaled(value - value_of(quantity), size_of(quantity))};
}

// A `let`, and not `x'`, which may not stand in initial values or delays.
Formula Dynamics::rate_of(const Formula& name, const SBase& user) {
  if (name->form != Formula::Form::name) refuse_invalid(user, "takes `rateOf` of more than an id");
  const auto found = by_name_.find(name->text);
  if (found == by_name_.end()) return Formula::number(0);  // a local parameter
  const Quantity& quantity = *found->second;
  if (quantity.law == Law::assignment || quantity.law == Law::algebraic ||
      quantity.law == Law::fast_reactions)
    refuse_invalid(user,
                   fmt::format("needs the rate of `{}`, which no rate rule or reaction gives", quantity.id));
  if (quantity.law == Law::none && !quantity.is_kept_as_amount()) return Formula::number(0);
  if (!rates_.contains(&quantity)) {
    rates_[&quantity] = names_.fresh(quantity.id + "_rate");
    undefined_rates_.push_back(&quantity);
  }
  return Formula::name(rates_.at(&quantity));
}

Formula Dynamics::define_rate(const Quantity& quantity) {
  if (quantity.law == Law::rate) return maths_.read(*quantity.rule).as_number();
  Formula rate = Formula::number(0);
  for (const auto& [reaction, coefficient, is_loss] : changes_[&quantity])
    rate = accumulate(rate, scaled(coefficient, value_of(*quantities_.find(reaction->getId()))), is_loss);
  if (quantity.is_kept_as_amount())
    rate = accumulate(rate, value_of(quantity) * rate_of(size_of(quantity), quantity.element), true);
  return quantity.is_concentration ? rate / size_of(quantity) : rate;
}

void Dynamics::define_rates() {
  while (!undefined_rates_.empty()) {
    const Quantity& quantity = *undefined_rates_.back();
    undefined_rates_.pop_back();
    const Formula rate = define_rate(quantity);
    // Nothing runs before `t0`.
    system_.declarations.add({.element = quantity.element,
                              .kind = Declaration::Kind::let,
                              .name = rates_.at(&quantity),
                              .value = rate,
                              .history = Formula::number(0)});
  }
}

}  // namespace kernelc::sbml
