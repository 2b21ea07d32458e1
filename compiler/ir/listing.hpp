#pragma once

#include <string>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// The function as text for people, with the source places of named values.
[[nodiscard]] std::string to_listing(const Function& function, const dsl::Sources& sources);

}  // namespace kernelc::ir
