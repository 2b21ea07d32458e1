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

  [[nodiscard]] const Array& status() const {
    const auto found = std::ranges::find(run.results, "status", &NamedArray::name);
    if (found == run.results.end()) throw std::logic_error("a run gave no status");
    return found->values;
  }

  [[nodiscard]] std::int64_t failed_samples() const {
    std::int64_t failed = 0;
    for (std::size_t code = 0; code < status_names.size(); ++code) {
      if (is_failure(static_cast<Status>(code))) failed += run.status_counts[code];
    }
    return failed;
  }

  [[nodiscard]] std::string_view precision_name() const {
    return precision == Precision::f32 ? "f32" : "f64";
  }
};

}  // namespace kernelc::cli
