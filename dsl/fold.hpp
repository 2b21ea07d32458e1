#pragma once

#include <optional>
#include <span>

#include "dsl/program.hpp"

namespace kernelc::dsl {

/// The exact result of an operation on constants. Nothing where it has none that is worth keeping, as for
/// `1/0` or `sin(1)`; it is then worked out in floating point like any other value.
[[nodiscard]] std::optional<Number> fold(Operation operation, Kind result,
                                         std::span<const Number* const> operands);

}  // namespace kernelc::dsl
