#pragma once

#include <string>

#include "module/description.hpp"
#include "module/isa.hpp"
#include "module/variant.hpp"

namespace kernelc {

struct CompileOptions {
  std::string name;  ///< which model or kernel; may be empty where the file has one
  Precision precision = Precision::f64;
  Isa isa = best_isa();
  /// Asks for the second program of `method = auto`, which runs the samples that turn stiff.
  bool is_for_stiff = false;
  Variant variant;
};

}  // namespace kernelc
