#pragma once

#include "import/sbml/dynamics.hpp"

namespace kernelc::sbml {

/// Adds a `when` for each event, and one that fails the sample for each of SBML's constraints, past whose
/// breach a model means nothing. Needs: the dynamics are translated.
void translate_events(const Model& model, const Quantities& quantities, Names& names, Dynamics& dynamics,
                      System& system);

}  // namespace kernelc::sbml
