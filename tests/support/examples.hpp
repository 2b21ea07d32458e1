#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "runtime/model.hpp"

/// What the tests and gpu-check need to run everything in examples/.
namespace kernelc::testing {

struct Example {
  std::filesystem::path file;
  std::string name;  ///< of a model or a kernel, of which a file may have several
};

/// In the order of the files' names.
[[nodiscard]] std::vector<Example> examples_in(const std::filesystem::path& folder);

/// Made-up inputs for a kernel, and a model's own defaults, but a short span for a long one. A sample's
/// values do not depend on how many samples there are.
class ExampleRequest : public RunRequest {
 public:
  ExampleRequest(const Description& description, std::int64_t count);
  ExampleRequest(const ExampleRequest&) = delete;
  ExampleRequest& operator=(const ExampleRequest&) = delete;

 private:
  std::deque<Array> arrays_;
};

/// Throws `Error` at the first result of an f64 kernel that two devices disagree on by more than their maths
/// functions explain. Returns the largest share of that allowance that was used.
double require_same_but_for_rounding(const RunResult& found, const RunResult& expected);

}  // namespace kernelc::testing
