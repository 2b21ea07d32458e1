#pragma once

#include "import/sbml/mathml.hpp"
#include "import/sbml/system.hpp"

namespace kernelc::sbml {

/// Translates all that a model says of the time between its events: its quantities, rules and reactions.
///
/// A species is a state in the unit that its id stands for, with two exceptions. In a compartment that
/// changes, the state is its amount. And a fast reaction has an algebraic state, its extent, which keeps its
/// rate at 0. Each of its species is then algebraic too: the sum of a state for the slow reactions, and of
/// the extents.
class Dynamics {
 public:
  Dynamics(const Model& model, const Quantities& quantities, Names& names, System& system);

  void translate();
  /// Declares what the `rateOf`s so far stand for.
  void define_rates();
  [[nodiscard]] MathReader& maths() { return maths_; }
  [[nodiscard]] Formula value_of(const Quantity& quantity) const {
    return Formula::name(names_.of(quantity));
  }
  /// The assignment that gives a quantity the value, in the unit that its id stands for.
  [[nodiscard]] System::Assignment assignment(const Quantity& quantity, const Formula& value) const;

 private:
  /// A reaction adds `coefficient` times its rate to the amount of a species.
  struct Change {
    const Reaction* reaction;
    Formula coefficient;
    bool is_loss;
  };

  void declare(const Quantity& quantity);
  void declare_reaction(const Quantity& rate);
  void declare_units(const Quantity& species);
  [[nodiscard]] std::optional<Formula> initial_value(const Quantity& quantity);
  [[nodiscard]] Formula size_of(const Quantity& species) const;
  [[nodiscard]] Formula coefficient_of(const SpeciesReference& reference);
  void add_reaction(const Reaction& reaction);
  void add_fast_reaction(const Reaction& reaction, const Formula& rate);
  void add_fast_species(const Quantity& species);
  void check_fast_coefficients(const Quantity& species) const;
  [[nodiscard]] Formula rate_of(const Formula& name, const SBase& user);
  [[nodiscard]] Formula define_rate(const Quantity& quantity);

  const Model& model_;
  const Quantities& quantities_;
  Names& names_;
  System& system_;
  MathReader maths_;
  std::unordered_map<std::string, const Quantity*> by_name_;
  std::unordered_map<const Quantity*, std::vector<Change>> changes_;
  std::unordered_map<const Quantity*, std::string> slow_amounts_;
  std::unordered_map<const Reaction*, std::string> extents_;
  std::unordered_map<const Quantity*, std::string> rates_;  ///< the `let`s for `rateOf`
  std::vector<const Quantity*> undefined_rates_;
};

/// An element's `name`, unless that only repeats its id.
[[nodiscard]] std::string title_of(const SBase& element);

}  // namespace kernelc::sbml
