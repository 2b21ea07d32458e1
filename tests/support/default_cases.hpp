#pragma once

#include "tests/support/two_way_case.hpp"

/// Models that most solvers get wrong, held to their right values with only the keys that they state.
namespace kernelc::testing {

struct DefaultCase {
  std::string name;
  std::string body;
  std::string keys;
  /// Unless one says otherwise, each is allowed 1e-4 of its size: a hundred steps, each within the default
  /// rtol.
  std::vector<Expectation> expected;
  std::map<std::string, Numbers> inputs;
  std::string items;  ///< before the model
  std::string status = "ok";
  Precision precision = Precision::f64;
};

/// Pulses, poles, crossings and peaks that a step could pass over.
[[nodiscard]] std::vector<DefaultCase> narrow_feature_cases();
/// States far from 1, and estimates that miss an error.
[[nodiscard]] std::vector<DefaultCase> scale_cases();
/// Events, switches and saved values, each in the form that a user would write first.
[[nodiscard]] std::vector<DefaultCase> default_event_cases();

/// In every mode.
void check_default(const DefaultCase& subject, Device device, Isa isa = CompileOptions{}.isa);
/// With that method, in the interpreter, which saves a compile. Gives the number of attempts.
double interpret_default(const DefaultCase& subject, const std::string& method);

}  // namespace kernelc::testing
