#pragma once

#include <complex>
#include <deque>
#include <string>
#include <vector>

#include "compiler/sample_program.hpp"
#include "runtime/model.hpp"

namespace kernelc::testing {

/// A `RunRequest` that owns its inputs.
class Request : public RunRequest {
 public:
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  Request& shared(const std::string& name, double value) { return array(name, {}, {value}); }
  Request& each(const std::string& name, const std::vector<double>& values) {
    return array(name, {std::ssize(values)}, values);
  }
  Request& array(const std::string& name, const Shape& shape, const std::vector<double>& values);
  Request& complex_array(const std::string& name, const Shape& shape,
                         const std::vector<std::complex<double>>& values);
  Request& give(const std::string& name, Array values);
  Request& count(std::int64_t number) {
    samples = number;
    return *this;
  }

 private:
  std::deque<Array> arrays_;
};

[[nodiscard]] Model compile(const std::string& source, const CompileOptions& options = {});
[[nodiscard]] SampleProgram lower(const std::string& source, const CompileOptions& options = {});
[[nodiscard]] RunResult interpret(const SampleProgram& program, const RunRequest& request, Isa isa);
[[nodiscard]] std::vector<Isa> isas_here();

/// An element of any result but a complex one, as a double.
[[nodiscard]] double at(const RunResult& run, std::string_view name, std::size_t element = 0);
[[nodiscard]] std::complex<double> complex_at(const RunResult& run, std::string_view name,
                                              std::size_t element = 0);
[[nodiscard]] std::string status_of(const RunResult& run, std::size_t sample = 0);
/// The first result whose bits differ between `count` rows of two runs, with both values; empty if there is
/// none.
[[nodiscard]] std::string difference(const RunResult& a, std::int64_t row_a, const RunResult& b,
                                     std::int64_t row_b, std::int64_t count);
[[nodiscard]] inline std::string difference(const RunResult& a, const RunResult& b) {
  return difference(a, 0, b, 0, a.samples);
}

}  // namespace kernelc::testing
