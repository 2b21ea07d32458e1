#pragma once

#include <optional>
#include <string>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// The first way in which a function breaks the rules of the IR: each value is defined once, before its uses
/// and in a region around them; operands, yields and results have the right number and types; and the body
/// has one `steps` loop.
[[nodiscard]] std::optional<std::string> find_violation(const Function& function);

}  // namespace kernelc::ir
