#include "compiler/solve/problem/blind_spots.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::solve {
namespace {

void warn_of_unlocated_changes(const Ode& ode, dsl::Diagnostics& diagnostics) {
  for (const dsl::Span span : ode.switches().fleeting()) {
    diagnostics.report({span, "fleeting-condition",
                        "a value that moves is equal to another only in passing, and the `when` will miss it",
                        "compare with `>=` or `<=`; for a given time, use `at`", std::nullopt,
                        dsl::Severity::warning});
  }
}

}  // namespace

void warn_of_blind_spots(const Ode& ode, lower::Lowering&, const Tensor&, dsl::Diagnostics& diagnostics) {
  warn_of_unlocated_changes(ode, diagnostics);
}

}  // namespace kernelc::solve
