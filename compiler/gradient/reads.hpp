#pragma once

#include <map>

#include "compiler/gradient/adjoint_flow.hpp"

namespace kernelc::gradient {

/// The marks at which an adjoint reaches one input.
struct Reads {
  /// A number for each mark. They come in **runs** of `width`, which are of consecutive elements.
  std::map<ir::Value, std::int64_t> slots;
  std::int64_t width = 1;
  bool are_in_loop = false;
  bool are_certain = true;  ///< every sample comes to each of them
};

/// By the input's position.
[[nodiscard]] std::map<std::int64_t, Reads> find_reads(const AdjointFlow& adjoints, bool has_steps);

}  // namespace kernelc::gradient
