#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "import/importer.hpp"

/// `kernelc-sbml FILE` writes a `Translation` on standard output, as JSON, or else its reasons on standard
/// error. It is a program of its own, so that no user's process loads libSBML or can be brought down by a
/// file.
namespace kernelc::import {

inline constexpr std::string_view sbml_program_name = "kernelc-sbml";
inline constexpr int file_refused = 4;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Translation, source, other_files, warnings)

}  // namespace kernelc::import
