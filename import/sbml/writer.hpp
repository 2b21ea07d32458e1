#pragma once

#include "import/sbml/names.hpp"
#include "import/sbml/system.hpp"

namespace kernelc::sbml {

/// The text of a `.dsl` file. Throws `Refusal` if an initial value cannot be worked out.
[[nodiscard]] std::string write_source(const Model& model, const System& system, Names& names);

}  // namespace kernelc::sbml
