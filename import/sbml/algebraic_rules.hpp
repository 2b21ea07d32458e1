#pragma once

#include "import/sbml/quantities.hpp"

namespace kernelc::sbml {

[[nodiscard]] std::vector<const Rule*> algebraic_rules(const Model& model);

/// The quantities that the algebraic rules determine, one for each. SBML does not name them: they are matched
/// among those that may change and have no other law. Throws `Refusal` if there are too few of those, or no
/// way to tell which are meant.
[[nodiscard]] std::set<const Quantity*> unknowns_of_algebraic_rules(const Model& model,
                                                                    const Quantities& quantities);

}  // namespace kernelc::sbml
