#pragma once

#include <limits>

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// The values that a real can take.
struct RealRange {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  bool may_be_nan = true;

  [[nodiscard]] bool is_within(double low, double high) const {
    return !may_be_nan && low <= least && most <= high;
  }
};

/// As far as constants and selects tell, which is enough for a value that has been clamped.
[[nodiscard]] ValueMap<RealRange> find_real_ranges(const Function& function);

}  // namespace kernelc::ir
