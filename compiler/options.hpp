#pragma once

#include <string>

#include "module/description.hpp"
#include "module/isa.hpp"
#include "module/variant.hpp"

namespace kernelc {

/// A model with delays first keeps this many steps of its past, and never more than that many reals for a
/// sample.
inline constexpr std::int64_t least_history_steps = 256;
inline constexpr std::int64_t most_history_reals = std::int64_t{1} << 21;

struct CompileOptions {
  std::string name;  ///< which model or kernel; may be empty where the file has one
  Precision precision = Precision::f64;
  Isa isa = best_isa();
  /// Asks for the second program of `method = auto`, which runs the samples that turn stiff.
  bool is_for_stiff = false;
  Variant variant;
};

}  // namespace kernelc
