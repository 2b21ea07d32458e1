#pragma once

#include <map>

#include "dsl/check/reporter.hpp"

namespace kernelc::dsl {

/// The lines of a tableau or a `solve`, by their keys.
using Settings = std::map<std::string_view, const ast::Setting*>;

/// Reports those that are not among `keys`, or are set twice.
[[nodiscard]] Settings gather(const std::vector<ast::Setting>& settings, const std::vector<std::string>& keys,
                              Reporter& report);

}  // namespace kernelc::dsl
