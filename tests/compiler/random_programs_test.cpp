#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/compiler/program_generator.hpp"
#include "tests/compiler/random_runs.hpp"

namespace kernelc::testing {

TEST_CASE("random functions give what plain C++ does: as lowered, after each pass, and compiled") {
  for (std::uint64_t seed = 0; seed < seeds(6); ++seed) {
    const RandomProgram random = generate_program(seed);
    const std::string source = random.source +
                               "model m { param a; param b; param k: int; state y; y' = 0; output o = f(a, "
                               "b, k); solve { t1 = 0; dt = 1 } }";
    const Isa isa = isas_here()[seed % isas_here().size()];
    INFO("seed ", seed, " on ", info(isa).name, "\n", source);
    const Inputs inputs(seed);
    const auto judge = [&](std::string_view stage, const RunResult& run) {
      for (std::size_t i = 0; i < samples; ++i) {
        const std::optional<double> expected =
            random.evaluate(inputs.a[i], inputs.b[i], static_cast<std::int64_t>(inputs.k[i]));
        REQUIRE_MESSAGE(status_of(run, i) == (expected ? "ok" : "invalid"), stage, ", sample ", i);
        if (expected)
          REQUIRE_MESSAGE(same(at(run, "o", i), *expected), stage, ", sample ", i, ": ", at(run, "o", i),
                          " for ", *expected);
      }
    };
    const SampleProgram lowered = lower(source);
    judge("lowered", interpret(lowered, inputs.request, isa));
    (void)optimise_for_cpu(lowered.function, isa, [&](std::string_view pass, const ir::Function& function) {
      judge(pass, interpret({lowered.description, function}, inputs.request, isa));
    });
    judge("compiled", run_against_interpreter(source, {.isa = isa}, inputs.request));
  }
}

TEST_CASE("random right-hand sides give the same bits compiled and interpreted") {
  const std::array methods = {"bs3", "heun; dt = 0.125", "dopri5"};
  for (std::uint64_t seed = 0; seed < seeds(6); ++seed) {
    const CompileOptions options{.precision = seed % 2 == 0 ? Precision::f64 : Precision::f32,
                                 .isa = isas_here()[seed / 2 % isas_here().size()]};
    const std::string source =
        generate_program(1000 + seed).source + fmt::format(R"(
      model m {{
        param a = normal(0, 2); param b = uniform(-2, 2); param k: int = int(uniform(-3, 10))
        state x = a; state v = b
        x' = v
        v' = sin(f(x, t, k)) - x^3 / 3 + (if k > 8 then exp(-t * x) else a)
        solve {{ t1 = abs(b); rtol = 1e-3; max_steps = 12; method = {} }}
      }})",
                                                           methods.at(seed % 5 % methods.size()));
    INFO("seed ", seed, "\n", source);
    CHECK(run_against_interpreter(source, options, Request().count(3 * samples)).samples == 3 * samples);
  }
}

}  // namespace kernelc::testing
