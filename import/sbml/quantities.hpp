#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "import/sbml/document.hpp"

namespace kernelc::sbml {

/// What gives a quantity its value. Events may change it besides.
enum class Law {
  none,
  assignment,  ///< an assignment rule, a reaction's kinetic law, or a `stoichiometryMath`
  rate,        ///< a rate rule
  algebraic,   ///< the algebraic rules
  reactions,
  fast_reactions,  ///< and perhaps slow ones too
};

/// Anything whose id stands for a number: a compartment, a parameter, a species, a stoichiometry or a
/// reaction.
struct Quantity {
  const SBase& element;
  std::string id;
  bool is_constant = false;
  std::optional<double> value;  ///< as declared. A species' is either an amount or a concentration
  const InitialAssignment* initial_assignment = nullptr;
  Law law = Law::none;
  const SBase* rule = nullptr;  ///< the element that has the maths of its law
  bool is_set_by_events = false;

  // Of a species.
  const Quantity* compartment = nullptr;
  bool is_concentration = false;  ///< whether the id stands for that, and not for the amount
  bool is_value_a_concentration = false;

  [[nodiscard]] bool may_change() const { return law != Law::none || is_set_by_events; }
  /// A concentration in a compartment that changes, where only the amount has a law that is simple.
  [[nodiscard]] bool is_kept_as_amount() const {
    return is_concentration && compartment->may_change() && (law == Law::none || law == Law::reactions);
  }
};

/// A model's quantities, each with the law that governs it. Throws `Refusal` where SBML leaves that in doubt.
class Quantities {
 public:
  explicit Quantities(const Model& model);

  [[nodiscard]] const std::deque<Quantity>& all() const { return all_; }
  /// Null if there is none.
  [[nodiscard]] const Quantity* find(const std::string& id) const;
  /// `user` is the element that names it.
  [[nodiscard]] const Quantity& named(const std::string& id, const SBase& user) const;
  [[nodiscard]] const Quantity& species_of(const SimpleSpeciesReference& reference) const;

 private:
  Quantity& add(const SBase& element, bool is_constant, bool has_value, double value);
  Quantity& target(const std::string& id, const SBase& user);
  Quantity& changing_target(const std::string& id, const SBase& user);
  void add_species(const Species& species);
  void add_reaction(const Reaction& reaction);
  void add_rules(const Model& model);
  void add_changes_by(const Reaction& reaction);

  std::deque<Quantity> all_;
  std::unordered_map<std::string, Quantity*> by_id_;
};

struct Participant {
  const SpeciesReference& reference;
  bool is_reactant;
};
[[nodiscard]] std::vector<Participant> participants_of(const Reaction& reaction);

/// The ids in an element's maths, other than those of its own local parameters.
[[nodiscard]] std::vector<std::string> ids_in(const SBase& element);

/// One with no trigger never happens.
[[nodiscard]] inline bool can_fire(const Event* event) {
  return event->isSetTrigger() && event->getTrigger()->isSetMath();
}

}  // namespace kernelc::sbml
