#pragma once

#include <set>

#include "import/sbml/reading.hpp"

namespace kernelc::sbml {

/// Replaces a document's submodels by their elements, and gives the other files that it has read. Throws
/// `Error` if that fails. A document with no submodels stays as it is.
[[nodiscard]] std::set<std::string> flatten(SBMLDocument& document, const std::string& path);

/// The id of a local parameter in its file.
[[nodiscard]] std::string written_id(const Parameter& local);

}  // namespace kernelc::sbml
