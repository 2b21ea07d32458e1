// How random programs are run.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>

#include "compiler/pipeline.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {

// Not a multiple of any number of lanes.
inline constexpr std::size_t samples = 37;

/// KERNELC_TEST_SEEDS=1000 makes a longer search.
inline std::uint64_t seeds(std::uint64_t usually) {
  const char* asked = std::getenv("KERNELC_TEST_SEEDS");
  return asked != nullptr ? std::stoull(asked) : usually;
}

struct Inputs {
  explicit Inputs(std::uint64_t seed, double huge = 1e308) {
    a.push_back(huge);
    b.push_back(-huge);
    std::mt19937_64 random(seed);
    const auto real = [&] { return static_cast<double>(random() % 8001) / 1000 - 4; };
    while (a.size() < samples) a.push_back(real());
    while (b.size() < samples) b.push_back(real());
    while (k.size() < samples) k.push_back(static_cast<double>(random() % 13) - 3);
    request.each("a", a).each("b", b).each("k", k);
  }

  std::vector<double> a = {0.0, -0.0, std::numeric_limits<double>::quiet_NaN(), 1};
  std::vector<double> b = {-0.0, 0.0, 1, std::numeric_limits<double>::infinity()};
  std::vector<double> k;
  Request request;
};

inline bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// Compiled code must give exactly what the interpreter makes of the same IR.
inline RunResult run_against_interpreter(const std::string& source, const CompileOptions& options,
                                         const RunRequest& request) {
  SampleProgram program = lower(source, options);
  program.function = optimise_for_cpu(program.function, options.isa);
  RunResult compiled = compile(source, options).run(request);
  REQUIRE(difference(compiled, interpret(program, request, options.isa)) == "");
  return compiled;
}

}  // namespace kernelc::testing
