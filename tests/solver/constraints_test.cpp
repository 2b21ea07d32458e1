#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/equation_cases.hpp"

namespace kernelc::testing {

TEST_CASE("constraints are kept in every mode") {
  for (const DefaultCase& subject : constraint_cases()) check_default(subject, Device::cpu);
}

TEST_CASE("Robertson's problem with a constraint is right at t = 1e11, on any instruction set") {
  DefaultCase subject = constraint_cases()[0];
  subject.keys = "t1 = 1e11";
  // From the Test Set for IVP Solvers.
  subject.expected = {{"a", 0.2083340149701255e-7}, {"b", 0.8333360770334713e-13}, {"c", 0.9999999791665050}};
  for (const Isa isa : isas_here()) check_default(subject, Device::cpu, isa);
}

TEST_CASE("the transistor amplifier agrees with the Test Set for IVP Solvers") {
  const std::array y = {-0.5562145012262709e-2, 3.006522471903042, 2.849958788608128, 2.926422536206241,
                        2.704617865010554,      2.761837778393145, 4.770927631616772, 1.236995868091548};
  const Model model = Model::load(KERNELC_SOURCE_DIR "/examples/amplifier.dsl", {});
  Request request;
  request.array("base", {3, 2}, {3, 3, 0, 0, 4, -20}).each("rtol", {1e-12, 1e-6, 1e-6});
  const RunResult run = model.run(request);
  for (const int sample : {0, 1, 2}) {
    const double within = sample == 0 ? 1e-9 : 1e-5;
    check_results(run,
                  {{"across", {y[0] - y[1], y[2], y[3] - y[4], y[5], y[6] - y[7]}, within},
                   {"base", {y[1], y[4]}, within},
                   {"out", y[7], within}},
                  sample);
  }
}

TEST_CASE("a constraint costs neither Rosenbrock method its order") {
  for (const auto& [method, order] : {std::pair("rodas4", 4), std::pair("rodas5p", 5)}) {
    const Model model =
        model_of("state x = 1; state z = 1; x' = -z; 0 = sqrt(z) - x; output error = z - 1 / (1 + t)^2",
                 fmt::format("t1 = 1; dt = 1; method = {}", method));
    const RunResult run = model.run(Request().each("dt", {1.0 / 32, 1.0 / 64}));
    CHECK(std::log2(std::abs(at(run, "error", 0) / at(run, "error", 1))) > order - 0.2);
  }
}

TEST_CASE("consistent values are found from poor guesses") {
  const RunResult cube = model_of("state x = 1; state z; x' = -z; 0 = z^3 - x", "t1 = 1")
                             .run(Request().each("z", {0, 1e6, -50, 1e-9}));
  const RunResult diode = model_of(
                              "state z; let left = 1e-12 * (exp(z / 0.026) - 1) - (5 - z) / 10; 0 = left\n"
                              "output residual = left",
                              "t1 = 0")
                              .run(Request().each("z", {0, 5, 100, -50}));
  for (std::int64_t i = 0; i < 4; ++i) {
    CHECK(relative_error(at(cube, "x", i), std::pow(3, -1.5)) < 1e-5);
    CHECK(std::abs(at(diode, "residual", i)) < 1e-10);
  }
}

TEST_CASE("of several solutions, the one near the guess is followed") {
  const RunResult run = model_of("state z; 0 = z^2 - 1 - t", "t1 = 3").run(Request().each("z", {0.7, -0.7}));
  check_results(run, {{"z", 2, 1e-5}}, 0);
  check_results(run, {{"z", -2, 1e-5}}, 1);
}

TEST_CASE("a solution is followed round a sharp corner, where another nearly meets it") {
  const std::vector<DefaultCase> cases = {
      {"tight binding",
       "state L = 100; state c; L' = -0.1 * L; 0 = (1 - c) * (L - c) - 1e-10 * c",
       "t1 = 100",
       {{"c", 100 * std::exp(-10)}}},
      {"a titration",
       "state base = -0.1; state h = 0.1; base' = 0.01; 0 = h * (base + h) - 1e-14",
       "t1 = 20",
       {{"h", 1e-13}}},
      {"a titration, with two unknowns",
       "state base = -0.1; state h = 0.1; state oh; base' = 0.01; 0 = base + h - oh; 0 = h * oh - 1e-14",
       "t1 = 20",
       {{"h", 1e-13}}},
      // From SciPy's Radau, with the constraint solved for q.
      {"a flow through an orifice, which turns round",
       "state h; state q; h' = q; 0 = q * abs(q) + 1e-4 * q - (1 + sin(t) - h)",
       "t1 = 10",
       {{"h", 1.01119230153}}},
      {"tight binding at a loose tolerance",
       "state L = 100; state c; L' = -0.1 * L; 0 = (1 - c) * (L - c) - 1e-8 * c",
       "t1 = 100; rtol = 1e-3",
       {{"c", 100 * std::exp(-10), 1e-4}}},
      {"many titrations",
       "state base = -0.1; state h[40] = 0.1; base' = 0.01; 0 = h * (base + h) - 1e-14 * [1 + i for i in "
       "0..40]\n"
       "output last = h[39]",
       "t1 = 20",
       {{"last", 4e-12}}},
  };
  for (const DefaultCase& subject : cases) interpret_default(subject, "rodas5p");
}

TEST_CASE("beside a dense Jacobian, constraints keep their solution and their pivots") {
  const RunResult run = model_of(R"(
    param a = 0
    state u[40] = 1; u' = -0.01 * (u + mean(u))
    state base = -0.1; base' = 0.01
    state alone = 0.1; 0 = alone * (base + alone) - 1e-14
    state h = 0.1; state oh; 0 = base + h - oh; 0 = h * oh - 1e-14
    state p; state q; 0 = a * p + (1 - a) * q - sin(t); 0 = (1 - a) * p + a * q - u[0])",
                                 "t1 = 20")
                            .run(Request().each("a", {0, 1}));
  for (const int a : {0, 1}) {
    check_results(run,
                  {{"alone", 1e-13, 1e-18},
                   {"h", 1e-13, 1e-18},
                   {a == 0 ? "p" : "q", std::exp(-0.4), 1e-6},
                   {a == 0 ? "q" : "p", std::sin(20), 1e-6}},
                  a);
  }
}

TEST_CASE("before `t0`, an algebraic element has its consistent value and not its guess") {
  interpret_default({"a constraint that reads its own past",
                     "state x = 1; state z = 7; x' = 1; 0 = z - delayed(z, 1) / 2 - x",
                     "t1 = 1.5",
                     {{"z", 2.5 + (1.5 + 1) / 2}}},
                    "rodas5p");
}

TEST_CASE("the search stays on the guess's side of a pole") {
  // Free ligand beside a receptor, and the protons in a strong base. Each has a negative root too.
  const RunResult run = model_of(
                            "state free; state h; 0 = free + 5 * free / (0.01 + free) - 0.1\n"
                            "0 = h + 0.05 - 1e-14 / h",
                            "t1 = 1")
                            .run(Request().each("free", {1, 0, 100}).each("h", {1, 1e-7, 0}));
  for (const int i : {0, 1, 2}) {
    CHECK(relative_error(at(run, "free", i), 0.002 / (4.91 + std::sqrt(4.91 * 4.91 + 0.004))) < 1e-9);
    CHECK(relative_error(at(run, "h", i), 2e-13) < 1e-9);
  }
}

TEST_CASE("an algebraic element that starts from 0 keeps to its constraint") {
  const std::vector<DefaultCase> cases = {
      {"Kepler's equation, near a parabola",
       "state M; state E; M' = 1; 0 = E - 0.99 * sin(E) - M",
       "t1 = 20 - 0.99 * sin(20)",
       {{"E", 20}}},
      {"a link in a chain",
       "state a = 1; state b; state c; state d; state z; a' = -a; b' = a - b; c' = b - z; d' = z - d; 0 = z "
       "- c",
       "t1 = 1; max_steps = 300",
       {{"d", std::exp(-1) / 6}}},
  };
  for (const DefaultCase& subject : cases) {
    for (const char* method : {"rodas4", "rodas5p"}) interpret_default(subject, method);
  }
}

TEST_CASE("constraints work with switches, peaks, slopes, delays, large arrays and fixed steps") {
  const std::vector<DefaultCase> cases = {
      {"no equation at all",
       "state z; 0 = z - sin(t); output top = peak(z); output rate = z'",
       "t1 = 10",
       {{"z", std::sin(10)}, {"top", 1}, {"rate", std::cos(10)}}},
      {"switches",
       "state x; state z; x' = z; 0 = z - (if t > 1 then 2 else 1) - (if x > 2 then 1 else 0)",
       "t1 = 3",
       {{"x", 6.5}, {"z", 3}}},
      {"Poisson's equation",
       "const n = 101; state u[n]; state q = 1; q' = -u[50]; 0 = u[0]; 0 = u[n - 1]\n"
       "for i in 1..n - 1 { 0 = (u[i - 1] - 2 * u[i] + u[i + 1]) * 1e4 + 8 * q }",
       "t1 = 1",
       {{"q", std::exp(-1)}}},
      {"a delay",
       "state x = 1; state z = 7; x' = -delayed(z, 1); 0 = z - x",
       "t1 = 4.5",
       {{"x", delayed_decay(4.5, 1)}}},
      {"fixed steps", "state x = 1; state z; x' = -z; 0 = z - x", "t1 = 1; dt = 0.1", {{"z", std::exp(-1)}}},
      {"a run backwards", "state x = 1; state z; x' = -z; 0 = z - x", "t1 = -1", {{"z", std::exp(1)}}},
  };
  for (const DefaultCase& subject : cases) {
    for (const char* method : {"rodas4", "rodas5p"}) interpret_default(subject, method);
  }
}

TEST_CASE("a sample fails where its constraints have no solution, or leave a state open") {
  const auto status = [](const char* body) {
    return status_of(interpret(lower(fmt::format("model m {{ {}; solve {{ t1 = 2 }} }}", body)), {},
                               CompileOptions{}.isa));
  };
  CHECK(status("state x = 1; state z; x' = z; 0 = z^2 + x") == "invalid");
  CHECK(status("state x = 1; state a; state b; x' = a; 0 = a + b - x; 0 = 2 * a + 2 * b - t") == "invalid");
  CHECK(status("state x = 1; state z = 1; x' = -1; 0 = z^2 - x") == "step_too_small");
}

}  // namespace kernelc::testing
