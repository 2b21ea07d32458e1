#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/model.hpp"

/// Models that are held to known values while running forwards in time, and mirrored to run backwards.
namespace kernelc::testing {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// A number, or the elements of an array in row-major order.
struct Numbers {
  Numbers(double value) : elements{value} {}
  Numbers(std::initializer_list<double> values) : elements(values) {}

  std::vector<double> elements;
};

struct Expectation {
  std::string result;
  Numbers values;
  /// The largest error. Unset: that of a hundred steps, each within rtol = 1e-8 and atol = 1e-10.
  std::optional<double> within;
};

void check_results(const RunResult& run, const std::vector<Expectation>& expected, std::int64_t sample = 0);

/// Checks that all the modes give the same bits.
[[nodiscard]] RunResult run_in_every_mode(const Model& model, RunRequest request, Device device);

struct Scenario {
  std::map<std::string, Numbers> inputs;
  std::vector<Expectation> expected;
  std::vector<std::string> statuses = {"ok"};  ///< any one of them
};

/// The body sees `way`, which is 1 or -1, and `clock = way * t`, which runs from the param `start` (0) to the
/// param `end` (1) and can be expected as `ended`. So it multiplies its derivatives and its `at` times by
/// `way`, and then has the same results both ways. Unless the keys start with `dt`, rtol is 1e-8 and atol
/// 1e-10.
struct TwoWayCase {
  std::string name;
  std::string items;  ///< before the model
  std::string body;
  std::string keys;
  std::vector<Scenario> scenarios;
};

/// Runs each scenario with both ways in one batch, in every mode.
void check_both_ways(const TwoWayCase& subject, Device device = Device::cpu);
/// That for the default method, and then dop853 and rodas4 in the interpreter, which saves their compiles.
void check_with_each_method(const TwoWayCase& subject);
void interpret_both_ways(const TwoWayCase& subject,
                         const std::vector<std::string>& methods = {"dopri5", "dop853", "rodas4"});

}  // namespace kernelc::testing
