#pragma once

#include "import/sbml/declarations.hpp"

namespace kernelc::sbml {

/// A model in the terms of the language, but not yet as text.
struct System {
  /// `coefficient * state / volume`, where a coefficient or a volume of 1 is not written.
  struct Share {
    Formula coefficient;
    std::string state;
    Formula volume;
  };
  struct ReactionLine {
    std::vector<Share> reactants;
    std::vector<Share> products;
    Formula rate;
  };
  struct Assignment {
    std::string name;
    Formula value;
  };
  struct Action {
    std::string comment;
    Formula condition;
    bool fires_at_start = false;
    std::optional<Formula> delay;
    std::optional<Formula> priority;
    bool is_persistent = true;
    std::vector<Assignment> captures;
    std::vector<Assignment> lets;  ///< at the start of its block
    std::vector<Assignment> assignments;
    bool fails = false;
  };

  std::vector<std::string> functions;
  Declarations declarations;
  std::vector<ReactionLine> reactions;
  std::vector<Assignment> equations;
  std::vector<Formula> constraints;
  std::vector<Action> actions;
};

}  // namespace kernelc::sbml
