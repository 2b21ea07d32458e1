#pragma once

#include <fmt/format.h>

#include <cmath>

#include "tests/support/models.hpp"

namespace kernelc::testing {

/// A model from the lines of its body and of its `solve`, after any other items.
inline Model model_of(std::string_view body, std::string_view keys, const CompileOptions& options = {},
                      std::string_view items = "") {
  return compile(fmt::format("{}\nmodel m {{\n{}\nsolve {{ {} }}\n}}", items, body, keys), options);
}

inline double relative_error(double found, double expected) { return std::abs(found / expected - 1); }

}  // namespace kernelc::testing
