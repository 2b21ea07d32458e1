#pragma once

#include "compiler/replay/stepwise.hpp"

namespace kernelc::replay {

struct SpoiledInput {
  std::int64_t input = 0;
  std::int64_t element = 0;
  double value = 0;
};

/// The first element that is not finite, in the arrays that a table or a spline is made from.
[[nodiscard]] std::optional<SpoiledInput> find_spoiled_source(const Sample& sample, std::int64_t table);

}  // namespace kernelc::replay
