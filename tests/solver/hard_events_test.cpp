#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/hard_event_cases.hpp"

namespace kernelc::testing {

TEST_CASE("the hard cases of events, switches and saved values come out right both ways") {
  for (const TwoWayCase& subject : hard_event_cases()) check_with_each_method(subject);
}

TEST_CASE("the step after a dose never lands on a zero of the error estimate") {
  std::vector<double> rates(20'000);
  for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = 0.05 + 1.5e-4 * static_cast<double>(i);
  Request request;
  request.each("k", rates);
  for (const char* method : {"bs3", "dopri5", "tsit5", "rkf78", "dop853"}) {
    const RunResult run = model_of("param k; state x = 0\n x' = -k * x\n at 1 { x += 1 }",
                                   fmt::format("t1 = 6; rtol = 1e-4; atol = 1e-4; method = {}", method))
                              .run(request);
    double worst = 0;
    for (std::size_t i = 0; i < rates.size(); ++i)
      worst = std::max(worst, std::abs(at(run, "x", i) - std::exp(-5 * rates[i])));
    CHECK_MESSAGE(worst < 1e-3, method);
  }
}

}  // namespace kernelc::testing
