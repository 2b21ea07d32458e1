#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "compiler/ir/op.hpp"

namespace kernelc::ir {

/// The values that an int can take, both ends included. It lets needless index and overflow checks fold away.
struct IntRange {
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

[[nodiscard]] IntRange hull(IntRange a, IntRange b);
/// The range of an `add`, `subtract`, `multiply` or `divide`, if it can neither overflow nor divide by 0.
[[nodiscard]] std::optional<IntRange> exact_range(Op op, IntRange a, IntRange b);
/// The outcome of a comparison, if the ranges settle it.
[[nodiscard]] std::optional<bool> compare(Op op, IntRange a, IntRange b);

}  // namespace kernelc::ir
