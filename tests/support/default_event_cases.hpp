#pragma once

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

/// A model that must come out right with no key but those of its span.
struct DefaultCase {
  std::string name;
  std::string body;
  std::string span;
  std::vector<Expectation> expected;
  std::string status = "ok";
  Precision precision = Precision::f64;
};

/// Events, switches and saved values, each in the form that a user would write first.
[[nodiscard]] std::vector<DefaultCase> default_event_cases();

/// Runs it in every mode.
void check_default_case(const DefaultCase& subject, Device device, Isa isa = CompileOptions{}.isa);

}  // namespace kernelc::testing
