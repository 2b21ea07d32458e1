#include <doctest/doctest.h>

#include <cmath>

#include "compiler/pipeline.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* formula = R"(kernel decay {
  param times[n]; param seen[n]; param a = 1.0; param k = uniform(0.5, 2)
  output level = a * exp(-k * times)
})";

constexpr const char* equation = R"(model decay {
  param times[n]; param seen[n]; param a = 1.0; param k = uniform(0.5, 2)
  state x = a
  x' = -k * x
  when x < 0.01 { x = x }
  output level = x at times
  solve { t1 = 3; method = tsit5 }
})";

double rate_of(std::size_t sample) { return 0.25 + 0.125 * static_cast<double>(sample); }

/// The first has no rows.
void add_decays(Request& request, std::size_t samples) {
  std::vector<double> lengths;
  std::vector<double> times;
  std::vector<double> seen;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t rows = sample == 0 ? 0 : 3 + sample % 5;
    lengths.push_back(static_cast<double>(rows));
    for (std::size_t row = 0; row < rows; ++row)
      seen.push_back(2 * std::exp(-rate_of(sample) * times.emplace_back(0.4 * static_cast<double>(row))));
  }
  request.each("n", lengths)
      .each("times", times)
      .each("seen", seen)
      .shared("fit.starts", 2)
      .shared("k.lower", 0);
  request.keep = {"a", "k", "k.se", "fit.cost", "fit.iterations", "fit.converged"};
}

TEST_CASE("a fit has the interpreter's bits on every instruction set, in every mode") {
  constexpr std::size_t samples = 21;
  const FitPlan plan{.fitted = {"a", "k"}, .matches = {{"level", "seen"}}, .has_several_starts = true};
  Request request;
  request.device = Device::cpu;
  add_decays(request, samples);
  for (const std::string source : {formula, equation}) {
    for (const Isa isa : isas_here()) {
      INFO(source, " on ", info(isa).name);
      const CompileOptions options{.isa = isa, .variant = {.fit = plan}};
      const Model model = compile(source, options);
      SampleProgram program = lower(source, options);
      program.function = settle_rounding_for_cpu(program.function, isa);
      const RunResult run = interpret(program, request, isa);
      for (const Mode mode : all_modes) {
        request.mode = mode;
        CHECK_MESSAGE(difference(model.run(request), run) == "", name_of(mode));
      }
      for (std::size_t sample = 0; sample < samples; ++sample) {
        CHECK(at(run, "fit.converged", sample) == (sample > 0 ? 1 : 0));
        if (sample > 0) CHECK(std::abs(at(run, "k", sample) / rate_of(sample) - 1) < 1e-5);
      }
    }
  }
}

}  // namespace
}  // namespace kernelc::testing
