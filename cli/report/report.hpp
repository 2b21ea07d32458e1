#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "runtime/model.hpp"

namespace kernelc::cli {

/// A finished run, and how it was made.
struct Report {
  std::string model;
  RunResult run;
  Isa isa = Isa::sse2;
  Precision precision = Precision::f64;
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  CacheUse cache = CacheUse::none;
  double compile_seconds = 0;
  bool is_kernel = false;
  bool is_built = false;  ///< it came from a module

  [[nodiscard]] const Array& status() const {
    const auto found = std::ranges::find(run.results, "status", &NamedArray::name);
    if (found == run.results.end()) throw std::logic_error("a run gave no status");
    return found->values;
  }
};

}  // namespace kernelc::cli
