#pragma once

#include <string>

#include "module/description.hpp"
#include "module/isa.hpp"

namespace kernelc {

struct CompileOptions {
  std::string name;  ///< which model or kernel; may be empty where the file has one
  Precision precision = Precision::f64;
  Isa isa = best_isa();
};

}  // namespace kernelc
