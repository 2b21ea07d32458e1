#pragma once

#include <string>

#include "module/description.hpp"
#include "module/isa.hpp"
#include "module/rerun.hpp"
#include "module/variant.hpp"

namespace kernelc {

struct CompileOptions {
  std::string name;  ///< which model or kernel; may be empty where the file has one
  Precision precision = Precision::f64;
  Isa isa = best_isa();
  ProgramChoice program;
  Variant variant;
  /// For a built module, which holds no program for a `t1` that turns out infinite.
  bool is_ahead_of_time = false;
};

}  // namespace kernelc
